"""`prefixes.json` is a database as release 0.1.0 left it, after these commands and a few changes:

graphroles embed --label Account --type PAID --weight amount --index    (twice)
graphroles embed --label Account --prefix bare --roles none
"""

import json
from pathlib import Path

import pytest

from database_helpers import stored

RELEASED = json.loads((Path(__file__).parent / "prefixes.json").read_text())
EMBED = "embed", "--label", "Account", "--type", "PAID", "--weight", "amount"


@pytest.fixture
def released(db):
    db.write("UNWIND $rows AS row CREATE (n:Account) SET n = row", rows=RELEASED["accounts"])
    db.write("UNWIND $rows AS row CREATE (n:__GraphRolesRun) SET n = row", rows=RELEASED["runs"])
    db.write(
        """UNWIND $rows AS row MATCH (a:Account {id: row[0]}), (b:Account {id: row[1]})
        CREATE (a)-[:PAID {amount: row[2]}]->(b)""",
        rows=RELEASED["payments"],
    )
    for statement in RELEASED["schema"]:
        db.write(statement)
    db.write("CALL db.awaitIndexes()")
    return db


def ask(cli, *words):
    return json.loads(cli(*words, "--json").stdout)


def test_it_opens_whole(released, cli, tmp_path):
    accounts = {each["id"]: each for each in RELEASED["accounts"]}
    (run,) = (each for each in RELEASED["runs"] if each["prefix"] == "signature")
    for now, then in zip(ask(cli, "roles")["roles"], json.loads(run["profiles"]), strict=True):
        assert then.items() <= now.items()
    listed = ask(cli, "members", "--top", 1000)["nodes"]
    assert {each["key"]: each["role"] for each in listed} == {
        name: each["signature_role"] for name, each in accounts.items()
    }
    moved = {name for name, each in accounts.items() if "signature_previous_role" in each}
    assert {each["key"] for each in ask(cli, "members", "--changed")["nodes"]} == moved != set()
    found = ask(cli, "similar", "shop-0", "--top", 2)
    assert found["used_index"] and {each["key"][:4] for each in found["nearest"]} == {"shop"}
    cli("report", "--output", tmp_path / "roles.html")
    assert accounts["shop-0"]["signature_role_name"] in (tmp_path / "roles.html").read_text()


def test_the_next_night_continues_its_roles(released, cli):
    before = stored(released)
    cli(*EMBED)
    after = stored(released)
    kept = [
        name for name in after if after[name]["signature_role"] == before[name]["signature_role"]
    ]
    assert len(kept) >= 0.9 * len(before) and "shop-0" in kept
    assert ask(cli, "similar", "shop-0", "--top", 2)["used_index"]


def test_drop_leaves_the_users_own_data(released, cli):
    assert ask(cli, "drop", "--prefix", "signature")["indexes"] == ["signature_embedding_Account"]
    cli("drop", "--prefix", "bare")
    assert all(values == {"id": name} for name, values in stored(released).items())
    assert not released.read("MATCH (run:__GraphRolesRun) RETURN run")
