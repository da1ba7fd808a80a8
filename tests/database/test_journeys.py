"""Whole jobs through the command line."""

import json
import re
import shlex

import pytest

from database_helpers import add_stars
from graphroles.demo.bank import bank
from graphroles.local.launch import NEWEST

ROLE_SIZES = "MATCH (n) WHERE n.struc2vec_run IS NOT NULL RETURN n.struc2vec_role, count(*)"


def load(cli, data, name):
    if name == "air-routes":
        edges, nodes = (
            data / name / f"air-routes-latest-{part}.csv" for part in ("edges", "nodes")
        )
    else:
        edges, nodes = (data / name / f"{part}.csv.gz" for part in ("edges", "nodes"))
    cli("load", "--edges", edges, "--nodes", nodes)


@pytest.mark.parametrize(("name", "count"), [("usa-airports", 1190), ("air-routes", 3749)])
def test_roles_come_back_from_cypher(cli, data, db, name, count):
    load(cli, data, name)
    summary = json.loads(cli("embed", "--method", "struc2vec", "--json").stdout)
    sizes = dict(row.values() for row in db.read(ROLE_SIZES))
    assert sizes == {role["number"]: role["size"] for role in summary["roles"]}
    assert sum(sizes.values()) == count and len(sizes) > 3
    assert json.loads(cli("roles", "--json").stdout)["roles"] == summary["roles"]


def test_air_routes_has_roles_for_hubs_countries_and_continents(cli, data, newest_db):
    load(cli, data, "air-routes")
    pasted = cli("embed").stdout.partition("Try: ")[2]
    assert sum(row["nodes"] for row in newest_db.read(pasted)) == 3749
    rows = newest_db.read(
        "MATCH (n) WHERE EXISTS { (n)--() } "
        "RETURN n.signature_role_name, collect(DISTINCT labels(n)[0]), collect(n.code)"
    )
    assert all(labels == [name.partition(": ")[0]] for name, labels, _ in rows)
    name, _, hubs = next(row for row in rows if "ATL" in row[2])
    assert {"FRA", "DXB", "PEK"} <= set(hubs) and len(hubs) < 200
    assert (
        re.match(r"airport: (sends|receives) at least [\d]+ route", name)
        and name in cli("roles").stdout
    )


def test_the_demo_ranks_the_hidden_launderers(cli, newest_db, servers, monkeypatch):
    monkeypatch.setenv("GRAPHROLES_HOME", str(servers(NEWEST).folder.parent))
    demo = json.loads(cli("demo", "--json").stdout)
    accounts, worklist = bank().accounts.set_index("id"), demo["prediction"]["worklist"]
    assert accounts["bad"][[node["id"] for node in worklist]].sum() == demo["hits"] >= 60
    assert demo["explanation"]["predicted"]["reasons"] == worklist[0]["reasons"]
    assert sum(role["size"] for role in demo["runs"]["struc2vec"]["roles"]) == 4000
    assert newest_db.read("MATCH (a:DemoFraud) RETURN count(a)")[0][0] == 30


def test_a_refused_rerun_and_roles_give_the_selection_to_repeat(newest_db, cli):
    add_stars(newest_db)
    newest_db.write("MATCH (n:N) SET n:`A b`")
    newest_db.write("CREATE (:M)")
    cli("embed", "--label", "A b", "--undirected", "--key", "id")
    flags = "--method signature --label 'A b' --key id --undirected"
    assert cli("embed", fails=True).stderr.rstrip().endswith(f"To continue them: {flags}")
    assert f"UTC. Its selection: {flags}\n" in cli("roles").stdout
    assert json.loads(cli("embed", *shlex.split(flags), "--json").stdout)["moved"] == 0
    dry = cli("embed", "--label", "M", "--type", "T", "--dry-run", fails=True)
    assert "No selected relationship joins" in dry.stderr
