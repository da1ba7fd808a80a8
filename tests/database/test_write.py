import json

import numpy as np
import pytest

from database_helpers import add_stars, assert_written, compute, operators, run_once, stored
from graphroles import (
    DatabaseError,
    Graph,
    InputError,
    OptionError,
    drop,
    embed,
    read_neo4j,
    write_neo4j,
)
from graphroles.database import tuning
from graphroles.database.cypher import asking, reading, writing
from graphroles.database.prefix import earlier_roles
from graphroles.database.selection import Key
from graphroles.database.stored import stored_run
from graphroles.properties import Properties, quote


@pytest.mark.parametrize("key", [None, "id"])
def test_each_node_gets_its_own_values(db, monkeypatch, key):
    monkeypatch.setattr(tuning, "NODES_PER_WRITE", 5)
    add_stars(db)
    result = compute(db.driver, key=key)
    done = write_neo4j(db.driver, result)
    assert (done.prefix, done.written, done.vanished, done.indexes) == ("degree", 22, 0, [])
    assert_written(db, result, "degree")
    hub, row = stored(db)[100], np.argmax(result.graph.degrees)
    assert set(hub) == {"id", *Properties.of("degree")} - {"degree_previous_role"}
    assert hub["degree_role_name"] == result.role_names[row]
    assert hub["degree_outlier_score"] == pytest.approx(result.outlier_scores[row])
    assert hub["degree_run"] == done.run

    record = stored_run(db)
    assert (record.run, record.edge_count, record.node_count) == (done.run, 19, 22)
    assert record.profiles == result.profiles and record.selection == result.graph.origin.selection
    assert record.settings == json.loads(json.dumps(result.settings))
    assert read_neo4j(db).node_count == 22


def test_a_rerun_keeps_numbers_marks_movers_and_clears_what_is_stale(db):
    add_stars(db, (9, 9, 9))
    run_once(db, labels=["N"])
    before = stored(db)
    hub, leaf = before[0]["p_role"], before[1]["p_role"]
    db.write("MATCH (n {id: 1}) FOREACH (i IN range(1, 9) | CREATE (n)-[:T]->(:N {id: -i}))")
    db.write("MATCH (n {id: 102}) REMOVE n:N")
    result, done = run_once(db, labels=["N"])
    after = stored(db)
    assert (after[0]["p_role"], after[2]["p_role"], after[1]["p_role"]) == (hub, leaf, hub)
    assert {name for name, values in after.items() if "p_previous_role" in values} == {1}
    assert after[1]["p_previous_role"] == leaf
    assert after[102] == {"id": 102} and done.cleared == 1
    assert_written(db, result)

    run_once(db, labels=["N"])
    assert not any("p_previous_role" in values for values in stored(db).values())
    run_once(db, roles=None, force=True, labels=["N"])
    assert set(stored(db)[0]) == {"id", "p_embedding", "p_run"}


def test_numbers_follow_the_database_not_the_sizes(newest_db):
    add_stars(newest_db, (9, 9))
    run_once(newest_db)
    newest_db.write("MATCH (n:N) SET n.p_role = 1 - n.p_role")
    swapped = {name: values["p_role"] for name, values in stored(newest_db).items()}
    run_once(newest_db)
    assert {name: values["p_role"] for name, values in stored(newest_db).items()} == swapped


def test_write_label_leaves_the_other_nodes_alone(newest_db):
    add_stars(newest_db)
    newest_db.write("MATCH (n) WHERE n.id % 100 = 0 SET n:Hub")
    newest_db.write("MATCH (n {id: 1}) SET n.p_role = 'mine'")
    result = embed(read_neo4j(newest_db, key="id"), "degree", roles=2, write_label="Hub")
    assert write_neo4j(newest_db, result, prefix="p").written == 3
    assert_written(newest_db, result)
    assert stored(newest_db)[1] == {"id": 1, "p_role": "mine"}


def test_another_selection_or_method_needs_overwrite(newest_db):
    add_stars(newest_db)
    run_once(newest_db)
    before, narrower = stored(newest_db), compute(newest_db, labels=["N"])
    with pytest.raises(DatabaseError, match=r"labels the default, not N.*--overwrite"):
        write_neo4j(newest_db, narrower, prefix="p")
    graph = read_neo4j(newest_db)
    with pytest.raises(DatabaseError, match="method degree, not rolx"):
        write_neo4j(newest_db, embed(graph, "rolx"), prefix="p")
    assert stored(newest_db) == before
    nodes, record = np.arange(22), stored_run(newest_db)
    assert earlier_roles(newest_db, narrower.graph, nodes, record, {"method": "degree"}) is None
    assert earlier_roles(newest_db, graph, nodes, record, {"method": "rolx"}) is None
    assert (earlier_roles(newest_db, graph, nodes, record, {"method": "degree"}).roles >= 0).all()
    write_neo4j(newest_db, narrower, prefix="p", overwrite=True)
    assert stored_run(newest_db).selection.labels == ("N",)


@pytest.mark.parametrize("name", ["p_role", "p_embedding", "p_run", "p_previous_role"])
def test_a_property_that_is_not_ours_is_kept(newest_db, name):
    add_stars(newest_db)
    newest_db.write(f"MATCH (n {{id: 2}}) SET n.{name} = 'mine'")
    before, result = stored(newest_db), compute(newest_db, key="id")
    with pytest.raises(DatabaseError, match=f"node 2 has a property '{name}'.*--overwrite"):
        write_neo4j(newest_db, result, prefix="p")
    assert stored(newest_db) == before and not newest_db.read(writing.PREFIXES)
    write_neo4j(newest_db, result, prefix="p", overwrite=True)
    assert_written(newest_db, result)


def test_drop_removes_ours_and_nothing_else(db, cli):
    add_stars(db)
    db.write("CREATE (:Other {id: -1, p_role: 'mine'}), (:Other {id: -2, p_role: 1, p_run: 'x'})")
    db.write(asking.create_index("theirs", "Other", Properties.of("p"), 4))
    run_once(db, prefix="q", labels=["N"])
    before = stored(db)
    run_once(db, labels=["N"], index=True, dimensions=4)
    summary = json.loads(cli("drop", "--prefix", "p", "--json").stdout)
    assert summary == {"prefix": "p", "nodes": 22, "indexes": ["p_embedding_N"]}
    assert stored(db) == before and stored_run(db).prefix == "q"
    assert [name for (name,) in db.read("SHOW VECTOR INDEXES YIELD name")] == ["theirs"]
    assert "no prefix 'p'" in cli("drop", "--prefix", "p", fails=True).stderr


def test_an_index_of_another_width_is_replaced_if_ours_and_refused_if_not(db):
    def widths():
        return {name: width for name, _, width, *_ in db.read(asking.VECTOR_INDEXES, **which)}

    which = {"property": "p_embedding"}
    add_stars(db)
    add_stars(db, (2,), label="M", first=1000)
    _, done = run_once(db, dimensions=4, index=True)
    assert done.indexes == ["p_embedding_M", "p_embedding_N"]
    run_once(db, dimensions=6)
    assert widths() == {"p_embedding_M": 6, "p_embedding_N": 6}
    drop(db, "p")
    db.write(asking.create_index("theirs", "N", Properties.of("p"), 3))
    with pytest.raises(DatabaseError, match=r"'theirs'.* 3 dimensions, not 4"):
        run_once(db, dimensions=4, index=True)
    assert widths() == {"theirs": 3} and stored(db)[0] == {"id": 0}


def test_an_index_for_unlabelled_nodes_is_refused_before_any_write(newest_db, cli):
    newest_db.write("CREATE ()-[:R]->()-[:R]->()")
    assert "needs a label" in cli("embed", "--index", fails=True).stderr
    assert newest_db.read("MATCH (n) RETURN collect(keys(n))") == [([[], [], []],)]


def test_awkward_names_work_from_end_to_end(db, cli):
    label, kind, key, weight, prefix = (f"{each} `\\u0060\\ 名.$x'" for each in "LTkwp")
    db.write(
        f"""CREATE (hub:{quote(label)} {{{quote(key)}: 'hub'}}) FOREACH (i IN range(1, 4) | CREATE
        (hub)-[:{quote(kind)} {{{quote(weight)}: 2}}]->(:{quote(label)} {{{quote(key)}: i}}))"""
    )
    choices = {"labels": [label], "types": [kind], "key": f"{label}.{key}", "weight": weight}
    run_once(db, prefix=prefix, **choices)
    result, done = run_once(db, prefix=prefix, index=True, **choices)
    assert result.graph.weights.tolist() == [2] * 8 and done.written == 5
    found = json.loads(cli("similar", 1, "--top", 3, "--json").stdout)
    assert {each["key"] for each in found["nearest"]} == {2, 3, 4} and found["used_index"]
    assert drop(db, prefix).nodes == 5


def test_only_a_graph_from_this_database_is_written(newest_db, servers):
    add_stars(newest_db)
    with pytest.raises(InputError, match="wasn't read from Neo4j"):
        write_neo4j(newest_db, embed(Graph.from_edges([(0, 1)]), "degree"))
    result = compute(newest_db, key="id")
    with servers("5.26.30").connect() as other, pytest.raises(DatabaseError, match="another data"):
        write_neo4j(other, result)
    with pytest.raises(OptionError, match="belongs to the prefix 'p'"):
        write_neo4j(newest_db, result, prefix="p_previous")


def test_the_record_is_asked_for_by_prefix_and_checked(newest_db):
    add_stars(newest_db)
    with pytest.raises(DatabaseError, match="no roles yet"):
        stored_run(newest_db)
    result, _ = run_once(newest_db)
    run_once(newest_db, prefix="quick")
    with pytest.raises(OptionError, match=r"p, quick\. Choose one with --prefix"):
        stored_run(newest_db)
    with pytest.raises(OptionError, match="Did you mean 'quick'"):
        stored_run(newest_db, "quik")
    newest_db.write("MATCH (r {prefix: 'p'}) SET r.profiles = '[{'")
    with pytest.raises(DatabaseError, match="damaged"):
        write_neo4j(newest_db, result, prefix="p")
    write_neo4j(newest_db, result, prefix="p", overwrite=True)
    assert stored_run(newest_db, "p").node_count == 22
    newest_db.write("MATCH (r {prefix: 'p'}) SET r.format = 3")
    for action in (stored_run, drop):
        with pytest.raises(DatabaseError, match="newer graphroles"):
            action(newest_db, "p")


def test_two_records_from_simultaneous_first_runs_become_one(newest_db):
    add_stars(newest_db)
    run_once(newest_db)
    newest_db.write(
        """MATCH (r:__GraphRolesRun) CREATE (twin:__GraphRolesRun)
        SET twin = properties(r), twin.run = r.run + '0', twin.finished = false"""
    )
    with pytest.raises(DatabaseError, match="unfinished"):
        stored_run(newest_db)
    _, done = run_once(newest_db)
    assert newest_db.read("MATCH (r:__GraphRolesRun) RETURN r.run") == [(done.run,)]


@pytest.mark.parametrize("labels", [(), ("N",), ("N", "Rare")])
def test_batches_seek_their_nodes(db, labels):
    """A scan in any of these would be repeated for every batch, or even every node."""
    add_stars(db, (50,) * 20)
    db.write("CREATE (:Rare {id: -1})")
    db.write("CREATE CONSTRAINT FOR (n:N) REQUIRE n.id IS UNIQUE")
    keys = [Key("N", "id"), Key(None, "name")]
    statements = [
        reading.nodes(labels, keys, ()),
        reading.node_properties(["id"]),
        reading.degrees(reading.Scan(["T"], None, None)),
        reading.relationships(reading.Scan(["T"], "w", "at"), in_parts=False),
        reading.relationships(reading.Scan([], None, None), in_parts=True),
        writing.write_nodes("p", writing.same_node(labels, keys), {"role": False}, True, ["score"]),
        writing.write_nodes("p", writing.same_node(labels, []), {"class": True}, False, []),
        writing.stored_values("p", writing.same_node(labels, keys), ["role"]),
        writing.held_values("p", writing.same_node(labels, keys), ["role"]),
        writing.count_same(writing.same_node(labels, keys)),
        writing.remove_values("p", ["role"], keys),
        writing.forget_moves("p"),
        writing.rename_role("p"),
        asking.ranked_members(Properties.of("p")),
        asking.nearest_among(Properties.of("p"), labels[-1] if labels else None),
        asking.written_among(Properties.of("p"), labels[-1] if labels else None),
    ]
    with db.session(write=True) as session:
        for statement in statements:
            summary = session.run(f"EXPLAIN {statement}", ids=list(range(5000)), limit=9).consume()
            steps = list(operators(summary.plan))
            assert "NodeByIdSeek" in steps, statement
            assert not [step for step in steps if "Scan" in step or "Join" in step], statement
