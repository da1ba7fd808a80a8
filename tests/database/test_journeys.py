"""Whole jobs through the command line."""

import json
import shlex

import pytest

from database_helpers import add_stars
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
    assert all(len(labels) == 1 and name.startswith(f"{labels[0]}: ") for name, labels, _ in rows)
    hubs = next(codes for name, _, codes in rows if name == "airport: hub")
    assert {"ATL", "FRA", "DXB", "PEK"} <= set(hubs) and len(hubs) < 200
    assert "airport: hub" in cli("roles").stdout


def test_the_demo_finds_the_mules(cli, newest_db, servers, monkeypatch):
    monkeypatch.setenv("GRAPHROLES_HOME", str(servers(NEWEST).folder.parent))
    demo = json.loads(cli("demo", "--json").stdout)
    by_struc2vec, by_signature, _ = (answer["rows"] for answer in demo["answers"])
    assert (by_struc2vec[0]["planted"], by_struc2vec[0]["accounts"]) == ("mule", 36)
    assert sum(row["accounts"] for row in by_struc2vec) <= 38
    mules = {"role": "receives PAID from many and passes on", "planted": "mule", "accounts": 36}
    assert [row for row in by_signature if row["role"] == mules["role"]] == [mules]

    found = cli("similar", demo["mule"], "--prefix", "demo_signature", "--top", 35, "--json")
    planted = newest_db.read("MATCH (a:DemoAccount {kind: 'mule'}) RETURN collect(a.id)")[0][0]
    assert {demo["mule"], *(node["key"] for node in json.loads(found.stdout)["nearest"])} == set(
        planted
    )
    assert "Neither method saw" in cli("demo").stdout  # it can be run again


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
