import json
import shlex

import numpy as np
import pytest

import graphroles
from browsers import page as page
from graphroles import embed, read_neo4j, write_neo4j, write_report
from graphroles.database import around, excerpt
from graphroles.database.stored import stored_run
from graphroles.excerpt import Provenance
from graphroles.jobs.excerpts import result_contents
from graphroles.reporting.queries import example_queries, node_matches

PREFIX = "odd `prefix`"
ODD_NAME = "odd \"\\u0041\\' é\n}) DETACH DELETE n //"


def store(db, key="name", leaves=12, **options):
    db.write(
        """UNWIND range(0, 2) AS star CREATE (hub:`An account` {name: 'hub' + star})
        CREATE (hub)-[:IN]->(:City {name: 'city' + star})
        WITH hub, star UNWIND range(1, $leaves + star) AS leaf
        CREATE (:`An account` {name: 'leaf' + star + '-' + leaf})-[:PAID {amount: leaf}]->(hub)""",
        leaves=leaves,
    )
    result = embed(
        read_neo4j(db, labels=["An account"], key=key, weight="amount"),
        "degree",
        **{"roles": 2} | options,
    )
    write_neo4j(db, result, prefix=PREFIX)
    return result


def stored_contents(db, prefix=None, command="embed", **options):
    return excerpt.read_excerpt(db, stored_run(db, prefix, command), **options)


def facts(contents):
    found, nodes = contents.found, contents.nodes
    scores = contents.scores[nodes].round(5)
    rows = zip(found.numbers[nodes], scores, found.vectors.tolist(), found.twins, strict=True)
    return dict(zip(contents.graph.ids[nodes], rows, strict=True))


@pytest.mark.parametrize("key", ["name", None])
def test_what_is_stored_gives_the_report_of_the_result(db, key):
    result = store(db, key)
    stored, direct = (
        stored_contents(db, show=["name"]),
        result_contents(result, None, Provenance(), ()),
    )
    assert stored.found.profiles == direct.found.profiles and facts(stored) == facts(direct)
    assert stored.found.flows.counts.tolist() == [[0, 39], [0, 0]]
    assert stored.found.flows.amounts[0, 1] == 78 + 91 + 105
    hubs = np.flatnonzero(stored.found.numbers == 1)
    assert sorted(stored.shown["name"][hubs]) == ["hub0", "hub1", "hub2"]
    for clause, value, name in zip(
        *node_matches(stored, hubs), stored.shown["name"][hubs], strict=True
    ):
        assert db.read(f'{clause}{value}" RETURN n.name')[0][0] == name


def test_the_example_queries_give_their_answers(db):
    store(db)
    db.write("MATCH (n {name: 'hub0'}) SET n += $moved", moved={f"{PREFIX}_previous_role": 0})
    answers = map(db.read, example_queries(stored_contents(db)).values())
    sizes, outliers, flows, moved = answers
    assert [(row["role"], row["nodes"]) for row in sizes] == [(0, 39), (1, 3)]
    assert outliers[0]["score"] > outliers[-1]["score"]
    assert [(row["type"], row["relationships"]) for row in flows] == [("PAID", 39)]
    assert [(row["n"]["name"], row["before"], row["now"]) for row in moved] == [("hub0", 0, 1)]


def test_the_copied_cypher_finds_the_node_and_the_whole_role(newest_db, page, tmp_path):
    db = newest_db
    db.write("CREATE (:`An account` {name: $odd})-[:PAID]->(:`An account` {name: 7})", odd=ODD_NAME)
    store(db)
    write_report(db.driver, tmp_path / "r.html")
    page.open(tmp_path / "r.html")
    assert "--label 'An account'" in page.text("header dl") and "those of the run" in page.text(
        "header"
    )
    for typed, name in ("odd", ODD_NAME), ("7", 7):
        page.look_up(typed)
        (row,) = db.read(page.copied("#panel .query"))
        assert row["n"]["name"] == name and len(row["path"]) == 1
    page.look_up("hub0")
    alike = db.read(page.copied("#panel .query + .query"))
    assert [row["other"]["name"] for row in alike[:2]] == page.texts(".alike b")[:2]
    page.click(".legend .role")
    assert len(db.read(page.copied("#panel .query"))) == 41


def test_the_cypher_of_a_report_from_files_works_as_it_says(newest_db, page, cli, tmp_path):
    edges = tmp_path / "e.csv"
    edges.write_text(
        "source,target\n" + "".join(f"{n % 2},{n}\n{n + 50},{n % 2}\n" for n in range(2, 20))
    )
    cli("report", "--edges", edges, "--output", tmp_path / "r.html")
    page.open(tmp_path / "r.html")
    load, run, direction, prefix = page.texts("#cypher p code")
    cli(*load.split()[1:], "--edges", edges)
    cli(*run.split()[1:], direction, "--prefix", prefix)
    sizes = newest_db.read(page.copied("#cypher .query"))
    assert [f"{row['role']} {row['name']}" for row in sizes] == page.texts(".legend .role")
    page.look_up("1")
    assert len(newest_db.read(page.copied("#panel .query"))) == 18


def test_nodes_that_are_numbered_apart_are_found_after_a_load(newest_db, cli, tmp_path):
    (edges := tmp_path / "e.csv").write_text("source,target\n1,1\n1,2\n2,1\n")
    cli("load", "--edges", edges, "--source-label", "User", "--target-label", "Film")
    graph = graphroles.read_files(edges, source_label="User", target_label="Film")
    contents = result_contents(embed(graph, "degree"), None, Provenance(), ())
    for node, (clause, value) in enumerate(zip(*node_matches(contents, np.arange(4)), strict=True)):
        (row,) = newest_db.read(f'{clause}{value}" RETURN labels(n), COUNT {{ (n)--() }}')
        assert list(row) == [[graph.ids[node][:4]], graph.degrees[node]]


def test_of_a_large_run_only_what_matters_is_read(newest_db, page, cli, tmp_path, monkeypatch):
    store(newest_db, leaves=400)
    monkeypatch.setattr(excerpt, "MOST_NODES", 1000)
    monkeypatch.setattr(excerpt, "ALWAYS_MEASURED", 0)
    monkeypatch.setattr(around, "BUSIEST_PEER", 100)
    for name in "BEST", "SAMPLED", "PEERS":
        monkeypatch.setattr(f"graphroles.excerpt.{name}", 30)
    contents = stored_contents(newest_db)
    assert len(contents.nodes) < 110 and contents.total == 1206 and contents.graph.node_count < 520
    hubs = contents.nodes[contents.found.numbers[contents.nodes] == 1]
    assert sorted(contents.complete[hubs]) == [False, False, True]

    cli("report", "--output", tmp_path / "r.html")
    page.open(tmp_path / "r.html")
    assert page.texts(".flows td") == ["0", "1", "1,203", "241,804"]
    assert "24 of 401 neighbours" in page.text("article figcaption")
    assert page.text("header dd") == "the Neo4j database neo4j"
    page.look_up(contents.graph.ids[hubs[~contents.complete[hubs]][0]])
    assert "has no measures of it" in page.text("#panel")
    page.look_up("it's")
    assert shlex.split(page.text(".matches pre")) == [
        "graphroles",
        "explain",
        "--prefix",
        PREFIX,
        "it's",
    ]


@pytest.mark.parametrize("given", ["--known-label", "--target", "--known"])
def test_a_stored_prediction_leads_with_its_worklist(newest_db, cli, tmp_path, monkeypatch, given):
    newest_db.write(
        """UNWIND range(0, 19) AS star CREATE (hub:N {id: 'hub' + star})
        FOREACH (_ IN CASE WHEN star < 8 THEN [1] END | SET hub:Fraud, hub.fraud = true)
        WITH hub, star UNWIND range(0, 5 + star % 3) AS leaf
        CREATE (:N {id: 'leaf' + star + '-' + leaf})-[:PAID]->(hub)"""
    )
    (file := tmp_path / "known.txt").write_text("".join(f"hub{n}\n" for n in range(8)))
    value = {"--known-label": "Fraud", "--target": "fraud", "--known": file}[given]
    cli("predict", "--label", "N", "--key", "id", given, value, "--prefix", "risk")
    known = file.read_text().split()
    contents = stored_contents(newest_db, "risk", "predict")
    ids = contents.graph.ids[contents.nodes].tolist()
    assert set(ids[:12]) == {f"hub{n}" for n in range(8, 20)} and all(contents.found.reasons[:12])
    assert sorted(ids[contents.ranked :]) == known
    top = newest_db.read(next(iter(example_queries(contents).values())))
    assert len(top) == (len(ids) if given == "--known" else contents.ranked)

    assert "a worklist from 159 nodes" in cli("report", "--output", tmp_path / "r.html").output
    assert '"ranked": 151' in (tmp_path / "r.html").read_text("utf-8")
    assert set(contents.found.known[contents.ranked :]) == {contents.settings["positive"]}
    monkeypatch.setattr(excerpt, "MOST_EDGES", 0)
    for name in "BEST", "PEERS":
        monkeypatch.setattr(f"graphroles.excerpt.{name}", 12)
    part = stored_contents(newest_db, "risk", "predict")
    assert part.graph.ids[part.nodes[: part.ranked]].tolist() == ids[:12] and len(part.nodes) < 33
    newest_db.write("MATCH (r:__GraphRolesRun) SET r.attachments = '{}'")
    assert "known cases is lost" in write_report(newest_db.driver, tmp_path / "r.html").notes[0]


def test_events_are_links_in_the_report_and_in_its_cypher(newest_db):
    newest_db.write(
        """CREATE (hub:N {id: 0}) WITH hub UNWIND range(1, 9) AS n
        CREATE (:N {id: n})-[:SENT]->(:Tx {amount: n})-[:TO]->(hub)"""
    )
    graph = read_neo4j(newest_db, via=["Tx"], key="id", weight="amount")
    write_neo4j(newest_db, graphroles.embed(graph, "degree", roles=2))
    contents = stored_contents(newest_db)
    assert contents.graph.type_names == ("Tx",) and contents.found.flows.amounts.sum() == 45
    (row,) = newest_db.read(example_queries(contents)["Relationships between roles"])
    assert (row["type"], row["relationships"]) == ("Tx", 9)


def test_the_command_outlives_deleted_nodes(newest_db, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store(newest_db)
    newest_db.write("MATCH (n) WHERE n.name IN ['hub1', 'leaf0-1'] DETACH DELETE n")
    found = json.loads(cli("report", "--json").stdout)
    assert found["output"] == "graphroles-odd__prefix_.html"
    text = (tmp_path / found["output"]).read_text("utf-8")
    assert text.count("data-drawn=") == 2 and found["nodes"] == 40
    assert found["notes"] == ["Nodes that have gone since the run are left out: 2."]
    assert "'name'" in cli("report", "--show", "nme", fails=True).stderr


def test_the_command_refuses_what_is_not_one_run_with_roles(newest_db, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "holds no roles yet" in cli("report", fails=True).stderr
    store(newest_db, roles=None)
    assert "this run has none" in cli("report", fails=True).stderr
    newest_db.write("MATCH (r:__GraphRolesRun) SET r.finished = false")
    assert "unfinished" in cli("report", fails=True).stderr
    assert not list(tmp_path.iterdir())
