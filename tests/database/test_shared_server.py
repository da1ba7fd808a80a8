"""A server that others use and administer.

Community has no privileges and no clusters. Their errors are raised in the driver, with the codes
that Neo4j documents, in front of a real server that answers everything else.
"""

import json
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import neo4j
import numpy as np
import pytest
from neo4j.exceptions import ConnectionAcquisitionTimeoutError, Neo4jError

import graphroles
from database_helpers import (
    add_stars,
    assert_written,
    compute,
    locked,
    operators,
    run_once,
    stored,
    wait_until,
)
from graphroles import AccessError, Database, DatabaseError, OutageError, write_neo4j
from graphroles.database import connection, tuning, write
from graphroles.database.cypher import asking, common

EMBED = "embed", "--label", "N", "--key", "id", "--prefix", "p"
FORBIDDEN = "Neo.ClientError.Security.Forbidden"
BLOCKED = """SHOW TRANSACTIONS YIELD transactionId, status, activeLockCount
    WHERE status STARTS WITH 'Blocked' RETURN transactionId, activeLockCount"""


class KilledError(Exception):
    pass


@pytest.fixture
def watch(monkeypatch):
    """Has a function called with each statement and its parameters, before it is sent."""

    def install(see):
        for owner in (neo4j.Transaction, neo4j.Session):

            def run(self, query, parameters=None, real=owner.run, **more):
                see(query, (parameters or {}) | more)
                return real(self, query, parameters, **more)

            monkeypatch.setattr(owner, "run", run)

    return install


@pytest.fixture
def inject(watch):
    """Makes the statements that match a pattern fail, and returns the list of those that did."""

    def install(pattern, error, times=10**9):
        def see(query, parameters):
            if re.search(pattern, query) and len(failed) < times:
                failed.append(query)
                if isinstance(error, str):
                    raise Neo4jError._hydrate_neo4j(code=error, message="It is not allowed.")
                raise error

        failed = []
        watch(see)
        return failed

    return install


def test_no_command_searches_the_database(db, cli, watch):
    add_stars(db)
    db.write("UNWIND range(1, 2000) AS i CREATE (:Other)")
    db.write("CREATE CONSTRAINT FOR (n:N) REQUIRE n.id IS UNIQUE")
    cli(*EMBED)
    db.write("MATCH (n:N {id: 1}) REMOVE n:N")
    sent = {}
    watch(sent.setdefault)
    for words in ("rerun", "roles", "members", "similar 2", "rename 0 x", "drop --prefix p"):
        cli(*words.split())
    with db.session(write=True) as session:
        for statement, parameters in list(sent.items()):
            plan = session.run(f"EXPLAIN {statement}", parameters).consume().plan
            assert "AllNodesScan" not in operators(plan), statement
    assert len(sent) > 30 and stored(db)[1] == {"id": 1}


def test_a_prefix_from_another_database_is_searched_for(newest_db, cli):
    add_stars(newest_db)
    cli(*EMBED)
    newest_db.write("MATCH (r:__GraphRolesRun) SET r.store = 'another'")
    newest_db.write("MATCH (n:N {id: 1}) CREATE (copy:Copy) SET copy = properties(n), copy.id = -1")
    graphroles.drop(newest_db, "p")
    assert stored(newest_db)[-1] == {"id": -1}


def test_drop_finds_a_copy_within_the_selection(newest_db, cli):
    add_stars(newest_db)
    cli(*EMBED)
    newest_db.write("MATCH (n:N {id: 1}) CREATE (copy:N) SET copy = properties(n), copy.id = -1")
    assert graphroles.drop(newest_db, "p").nodes == 23 and stored(newest_db)[-1] == {"id": -1}


def test_only_the_locked_node_waits(newest_db, monkeypatch, caplog):
    monkeypatch.setattr(tuning, "BATCH_SECONDS", 1)
    db = newest_db
    add_stars(db)
    result = compute(db, key="id")
    with ThreadPoolExecutor() as pool:
        with locked(db, 104):
            writing = pool.submit(write_neo4j, db, result, prefix="p")
            wait_until(
                lambda: sum("p_run" in each for each in stored(db).values()) == 21, pause=0.3
            )
            db.write("MATCH (n:N) WHERE n.id <> 104 SET n.theirs = 1")
            assert "Waiting for another transaction's lock" in caplog.text and not writing.done()
        assert writing.result().written == 22
    assert_written(db, result)


def test_a_lock_that_stays_is_an_outage(newest_db, monkeypatch):
    monkeypatch.setattr(tuning, "BATCH_SECONDS", 1)
    monkeypatch.setattr(tuning, "LOCK_SECONDS", 0.5)
    add_stars(newest_db)
    result = compute(newest_db, key="id")
    with locked(newest_db, 104), pytest.raises(OutageError, match="SHOW TRANSACTIONS"):
        write_neo4j(newest_db, result, prefix="p")


def test_sigterm_ends_a_wait_for_a_lock(newest_db, cli):
    add_stars(newest_db)
    words = [sys.executable, "-m", "graphroles_cli", *EMBED, "--method", "degree", "--json"]
    with locked(newest_db, 104):
        client = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        assert any("Waiting for another" in line for line in client.stderr)
        client.send_signal(signal.SIGTERM)
        output, said = client.communicate(timeout=30)
    assert client.returncode == 143 and json.loads(output)["error"]["kind"] == "stopped"
    assert "Traceback" not in said and "unfinished" in cli("roles", code=5).stderr
    cli("rerun")
    assert graphroles.stored_run(newest_db).node_count == 22


def test_what_an_administrator_ends_stays_ended(db, monkeypatch):
    monkeypatch.setattr(tuning, "BATCH_SECONDS", 60)
    add_stars(db)
    result = compute(db, key="id")
    with ThreadPoolExecutor() as pool, locked(db, 104) as lock:
        writing = pool.submit(write_neo4j, db, result, prefix="p")
        lock.await_waiter()
        db.write("TERMINATE TRANSACTIONS $id", id=db.read(BLOCKED)[0][0])
        with pytest.raises(DatabaseError, match="was terminated"):
            writing.result(timeout=30)


def test_the_index_agrees_with_the_exact_answer_on_a_sparse_graph(newest_db):
    """Without the nudge, a third of these lists are wrong. An index is approximate even with it."""
    db, count, random = newest_db, 30_000, np.random.default_rng(1)
    db.write("CREATE CONSTRAINT FOR (n:N) REQUIRE n.id IS UNIQUE")
    db.write("UNWIND range(0, $last) AS i CREATE (:N {id: i})", last=count - 1)
    db.write(
        "UNWIND $ends AS e MATCH (a:N {id: e[0]}), (b:N {id: e[1]}) CREATE (a)-[:T]->(b)",
        ends=random.integers(count, size=(count * 11 // 10, 2)).tolist(),
    )
    source = graphroles.Source.neo4j(db, labels=["N"])
    done = graphroles.EmbedJob(source, "p", index=True, plan=graphroles.Plan.of("struc2vec")).run()
    ids, vectors = done.result.ids.tolist(), done.result.vectors
    assert len(np.unique(vectors[done.result.graph.degrees == 0], axis=0)) == 1
    asked = """MATCH (known:N {id: $id})
        CALL db.index.vector.queryNodes('p_embedding_N', 11, known.p_embedding)
        YIELD node RETURN node.id"""
    right = []
    for turn, row in enumerate(random.choice(count, 100)):
        distances = dict(zip(ids, np.linalg.norm(vectors - vectors[row], axis=1), strict=True))
        exact = sorted(distances.values())[:11]
        right.append(sum(distances[x] <= exact[-1] + 5e-3 for (x,) in db.read(asked, id=ids[row])))
        if turn < 5:
            found = graphroles.similar(db, ids[row])
            assert [each.distance for each in found.nearest] == pytest.approx(exact[1:], abs=5e-3)
    assert right.count(11) >= 95
    assert graphroles.rerun(db).written.written == 0


@pytest.mark.parametrize("step", ["write_rows", "create_indexes"])
def test_an_index_outlives_a_killed_change_of_width(newest_db, cli, monkeypatch, step):
    def die(*arguments):
        raise KilledError

    add_stars(newest_db)
    cli(*EMBED, "--dimensions", 4, "--index")
    with monkeypatch.context() as patch, pytest.raises(KilledError):
        patch.setattr(write, step, die)
        cli(*EMBED, "--dimensions", 6)
    cli("rerun")
    (index,) = newest_db.read(asking.VECTOR_INDEXES, property="p_embedding")
    assert (index[0], index[2]) == ("p_embedding_N", 6)
    newest_db.write(asking.drop_index("p_embedding_N"))  # on purpose, so it stays away
    assert graphroles.rerun(newest_db).written.indexes == []


@pytest.mark.parametrize(
    ("pattern", "error"),
    [
        ("SET n.`p_run` = n", "Neo.ClientError.General.ForbiddenOnReadOnlyDatabase"),
        ("SET n.`p_run` = n", "Neo.ClientError.Cluster.NotALeader"),
        ("RETURN labels", ConnectionAcquisitionTimeoutError("no connection in time")),
        (r"db\.info", "Neo.TransientError.General.DatabaseUnavailable"),
        ("^RETURN 1$", "Neo.TransientError.General.DatabaseUnavailable"),
    ],
)
def test_a_clusters_passing_errors_are_retried(newest_db, inject, pattern, error):
    add_stars(newest_db)
    login, failed = newest_db.login, inject(pattern, error, times=4)
    with Database.connect(login.uri.replace("bolt", "neo4j"), "neo4j", login.password) as routed:
        assert run_once(routed)[1].written == 22 and len(failed) == 4


def test_a_new_process_takes_the_leaders_bookmark(newest_db, monkeypatch):
    modes, session = [], Database.session
    monkeypatch.setattr(
        Database, "session", lambda db, write=False: modes.append(write) or session(db, write)
    )
    login = newest_db.login
    with Database.connect(login.uri.replace("bolt", "neo4j"), "neo4j", login.password) as routed:
        assert True in modes and routed.driver.execute_query_bookmark_manager.get_bookmarks()


@pytest.mark.parametrize(
    "pattern", ["SHOW VECTOR", "CREATE VECTOR", r"SET n\.`p_", "setNodeVector", r"CREATE \(r"]
)
def test_a_missing_privilege_is_found_before_computing(
    newest_db, cli, inject, monkeypatch, pattern
):
    add_stars(newest_db)
    cli(*EMBED)
    record = graphroles.stored_run(newest_db)
    inject(pattern, FORBIDDEN)
    monkeypatch.setattr(graphroles.Plan, "execute", None)
    assert "not allowed" in cli(*EMBED, "--index", code=6).stderr
    assert graphroles.stored_run(newest_db) == record


def test_indexes_are_no_concern_of_a_run_without_one(newest_db, cli, inject):
    add_stars(newest_db)
    inject("INDEX|SHOW CONSTRAINTS|dbms.components", FORBIDDEN)
    cli(*EMBED)
    assert len(graphroles.similar(newest_db, 1).nearest) == 10
    assert graphroles.drop(newest_db, "p").nodes == 22


def test_an_index_that_cannot_be_dropped_leaves_the_prefix_whole(newest_db, inject):
    add_stars(newest_db)
    run_once(newest_db, dimensions=4, index=True)
    inject("DROP INDEX", FORBIDDEN)
    with pytest.raises(AccessError, match="drop the index 'p_embedding_N'"):
        run_once(newest_db, dimensions=6)
    assert graphroles.stored_run(newest_db).settings["dimensions"] == 4


def test_an_old_server_is_found_before_computing(newest_db, cli, monkeypatch):
    add_stars(newest_db)
    monkeypatch.setattr(common, "VERSION", "RETURN '5.20.0'")
    assert "--index needs Neo4j 5.23 or later" in cli(*EMBED, "--index", code=1).stderr
    assert stored(newest_db)[0] == {"id": 0}
    cli(*EMBED)


def test_temporal_keys_are_found_as_they_are_printed(db, cli, tmp_path):
    keys = """[datetime('2024-05-01T10:00:00+02:00'), localdatetime('2024-05-01T10:00:00.5'),
        datetime('2024-06-01T10:00[Europe/Berlin]'), time('10:00Z'), localtime('11:00'),
        duration('P1DT2H'), date('2024-05-01'), true]"""
    db.write(
        f"CREATE (hub:N {{id: 0}}) FOREACH (id IN {keys} | CREATE (hub)-[:T]->(:N {{id: id}}))"
    )
    cli(*EMBED)
    listed = json.loads(cli("members", "--json", "--output", tmp_path / "all.csv").stdout)
    assert "P1DT2H" in [node["key"] for node in listed["nodes"]]
    assert "P1DT2H" in (tmp_path / "all.csv").read_text()
    for node in graphroles.members(db).nodes:
        assert graphroles.similar(db, str(node.key)).nodes[0].key == node.key


def test_an_index_of_several_labels_with_a_filter_is_seen(newest_db, cli):
    add_stars(newest_db)
    newest_db.write(
        """CYPHER 25 CREATE VECTOR INDEX theirs FOR (n:M|N) ON n.p_embedding WITH [n.id]
        OPTIONS {indexConfig: {`vector.dimensions`: 3,
            `vector.similarity_function`: 'euclidean'}}"""
    )
    assert "'theirs'" in cli(*EMBED, "--dimensions", 4, code=4).stderr
    assert "indexes: theirs." in cli(*EMBED, "--dimensions", 3, "--index").stdout
    newest_db.write("CALL db.awaitIndexes()")
    assert graphroles.similar(newest_db, 0, count=2).used_index


def test_a_bearer_token_reaches_the_server_and_no_log(newest_db, cli, monkeypatch):
    """Community has no single sign-on, and says which kind of login it was offered."""
    monkeypatch.delenv("NEO4J_PASSWORD")
    monkeypatch.setenv("NEO4J_BEARER_TOKEN", "hush")
    said = cli("roles", code=6).output
    assert "'bearer'" in said and "hush" not in said


def test_the_only_deprecation_that_we_rely_on_is_id(db, cli, monkeypatch):
    """`elementId` would make a read several times as slow: it is long, and text."""
    found, attach = set(), neo4j.Result._attach

    def noting(result):
        attach(result)
        results.append(result)

    results = []
    monkeypatch.setattr(connection, "NOTIFICATIONS", "INFORMATION")
    monkeypatch.setattr(neo4j.Result, "_attach", noting)
    add_stars(db)
    for words in ([*EMBED, "--index"], ["rerun"], ["similar", 0], ["members"], ["rename", 0, "x"]):
        cli(*words)
    cli("drop", "--prefix", "p")
    for result in results:
        for status in (result._metadata or {}).get("statuses", ()):
            if status.get("diagnostic_record", {}).get("_classification") == "DEPRECATION":
                found.add(status["status_description"])
    assert found and all(re.search(r"\bid\b", each) for each in found), found
