import json

import numpy as np
import pytest

from graphroles import embed, read_neo4j, write_neo4j
from graphroles.database import excerpt
from graphroles.database.excerpt import read_excerpt
from graphroles.reporting.in_memory import contents_of
from graphroles.reporting.queries import example_queries

PREFIX = "odd `prefix`"


def store(db, key="name", leaves=12, **options):
    db.write(
        """UNWIND range(0, 2) AS star CREATE (hub:`An account` {name: 'hub' + star})
        CREATE (hub)-[:IN]->(:City {name: 'city' + star})
        WITH hub, star UNWIND range(1, $leaves + star) AS leaf
        CREATE (:`An account` {name: 'leaf' + star + '-' + leaf})-[:PAID]->(hub)""",
        leaves=leaves,
    )
    result = embed(
        read_neo4j(db, labels=["An account"], key=key), "degree", **{"roles": 2} | options
    )
    write_neo4j(db, result, prefix=PREFIX)
    return result


def drawn(around):
    names = {node: member.name for node, member in around.members.items()}
    links = {
        (*sorted([names[source], names[target]]), kind) for source, target, kind in around.links
    }
    return names[around.centre], around.degree, links


@pytest.mark.parametrize("key", ["name", None])
def test_what_is_stored_gives_the_report_of_the_result(db, key):
    result = store(db, key)
    stored, direct = read_excerpt(db), contents_of(result)
    assert stored.profiles == direct.profiles

    def points(contents):
        pairs = zip(contents.sample, contents.vectors.tolist(), strict=True)
        return {member.name: (member.role, vector) for member, vector in pairs}

    assert points(stored) == points(direct)
    assert np.allclose(*([each.score for each in part.outliers] for part in (stored, direct)))
    assert drawn(stored.neighbourhoods[1]) == drawn(direct.neighbourhoods[1])
    assert drawn(stored.neighbourhoods[0])[:2] == drawn(direct.neighbourhoods[0])[:2]


def test_the_example_queries_give_their_answers(db):
    store(db)
    db.write("MATCH (n {name: 'hub0'}) SET n += $moved", moved={f"{PREFIX}_previous_role": 0})
    answers = map(db.read, example_queries(read_excerpt(db)).values())
    sizes, members, outliers, alike, flows, moved = answers
    assert [(row["role"], row["nodes"]) for row in sizes] == [(0, 39), (1, 3)]
    assert sorted(row["n"]["name"] for row in members) == ["hub0", "hub1", "hub2"]
    assert outliers[0]["score"] > outliers[-1]["score"]
    assert [row["n"]["name"][:3] for row in alike[:3]] == ["hub", "hub", "lea"]
    assert [(row["type"], row["relationships"]) for row in flows] == [("PAID", 39)]
    assert [(row["n"]["name"], row["before"], row["now"]) for row in moved] == [("hub0", 0, 1)]


def test_only_a_sample_is_fetched_and_it_has_the_rare_role(newest_db, monkeypatch):
    store(newest_db, leaves=400)
    monkeypatch.setattr(excerpt, "MAP_POINTS", 100)
    contents = read_excerpt(newest_db)
    assert 80 < len(contents.vectors) < 120
    assert sum(member.role == 1 for member in contents.sample) == 3
    assert contents.neighbourhoods[1].degree == 401


def test_the_command_outlives_deleted_nodes(newest_db, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store(newest_db)
    newest_db.write("MATCH (n) WHERE n.name IN ['hub1', 'leaf0-1'] DETACH DELETE n")
    found = json.loads(cli("report", "--json").stdout)
    assert found["output"] == "graphroles-odd__prefix_.html"
    page = (tmp_path / found["output"]).read_text("utf-8")
    assert page.count("<figcaption>") == 2 and "<b>hub1</b>" not in page


def test_the_command_refuses_what_is_not_one_run_with_roles(newest_db, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "holds no roles yet" in cli("report", fails=True).stderr
    store(newest_db, roles=None)
    assert "this run has none" in cli("report", fails=True).stderr
    newest_db.write("MATCH (r:__GraphRolesRun) SET r.finished = false")
    assert "unfinished" in cli("report", fails=True).stderr
    assert not list(tmp_path.iterdir())
