"""Other clients change the database while we work, and our own process dies."""

import gc
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import graphroles
from database_helpers import (
    GUARDS,
    add_stars,
    assert_written,
    compute,
    end_guard,
    guard_of,
    locked,
    run_once,
    stored,
    wait_until,
)
from graphroles import DatabaseError, read_neo4j, write_neo4j
from graphroles.database import tuning
from graphroles.database.bookkeeping import load_record
from graphroles.database.prefix import earlier_roles
from graphroles.database.stored import stored_run
from graphroles.jobs import embed as embed_job


def delete(db, ids, label="N"):
    """Returns the ids that Neo4j may now hand out again, and the element ids."""
    statement = f"""MATCH (n:{label}) WHERE n.id IN $ids WITH n, id(n) AS id, elementId(n) AS name
        DETACH DELETE n RETURN collect(id), collect(name)"""
    return db.write(statement, ids=ids)[0]


def took_any(db, freed, pattern):
    """Creates nodes, and keeps those that got one of the `freed` ids."""
    statement = f"""UNWIND range(1, 3000) AS i CREATE (n{pattern}) SET n.newcomer = true
        WITH n, id(n) IN $freed AS reused
        CALL (n, reused) {{ WITH n WHERE NOT reused SET n:Filler }}
        RETURN count(CASE WHEN reused THEN 1 END)"""
    return db.write(statement, freed=freed)[0][0] > 0


def newcomers_with_values(db):
    return db.read("MATCH (n {newcomer: true}) WHERE n.p_run IS NOT NULL RETURN count(n)")[0][0]


@pytest.mark.parametrize("partly_keyed", [False, True])
def test_without_a_key_ids_are_not_reused_until_the_write_is_done(db, partly_keyed):
    add_stars(db)
    if partly_keyed:
        db.write("CREATE CONSTRAINT FOR (n:K) REQUIRE n.id IS UNIQUE")
        add_stars(db, label="K", first=1000)
    result = compute(db.driver)
    freed, gone = delete(db, [0, 1, 101, 102])
    assert not wait_until(lambda: took_any(db, freed, ":N"), seconds=3, pause=1, must=False)
    done = write_neo4j(db.driver, result, prefix="p")
    assert done.vanished == 4 and newcomers_with_values(db) == 0
    assert_written(db, result, but=gone)
    wait_until(lambda: took_any(db, freed, ":N"), pause=1)  # so it was the guard that held them


def test_with_a_key_a_reused_id_gets_nothing(db):
    add_stars(db)
    result = compute(db, key="id")
    freed, _ = delete(db, [0, 1, 101, 102])
    wait_until(lambda: took_any(db, freed, ":N {id: -i}"), pause=1)
    assert write_neo4j(db, result, prefix="p").vanished == 4
    assert newcomers_with_values(db) == 0
    assert_written(db, result, but=[0, 1, 101, 102])


def test_another_label_with_the_same_key_and_id_gets_nothing(newest_db):
    add_stars(newest_db, label="A")
    add_stars(newest_db, (1, 2), label="B")
    result = compute(newest_db, key=["A.id", "B.id"])
    freed, _ = delete(newest_db, [8, 108], "A")
    wait_until(lambda: took_any(newest_db, freed, ":B {id: 108}"), pause=1)
    assert write_neo4j(newest_db, result, prefix="p").vanished == 1
    assert newcomers_with_values(newest_db) == 0


def test_if_the_guard_is_lost_and_ids_are_reused_nothing_is_written(db):
    add_stars(db)
    result = compute(db)
    end_guard(db, result)
    freed, _ = delete(db, [0, 1])
    wait_until(lambda: took_any(db, freed, ":N"), pause=1)
    db.write("MATCH (n:Filler) DELETE n")
    with pytest.raises(DatabaseError, match=r"graph has changed.*--key"):
        write_neo4j(db, result, prefix="p")
    assert not db.read("MATCH (n) WHERE n.p_run IS NOT NULL OR n:__GraphRolesRun RETURN n")


def test_a_write_that_must_stop_saves_the_result(newest_db, cli, tmp_path, monkeypatch):
    def meddling(prefix, result, *others, write=embed_job.write_result):
        end_guard(prefix.db, result)
        delete(prefix.db, [1])
        return write(prefix, result, *others)

    add_stars(newest_db)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(embed_job, "write_result", meddling)
    said = cli("embed", "--method", "degree", fails=True).stderr
    (saved,) = tmp_path.iterdir()
    assert "graph has changed" in said and saved.name in said and len(pd.read_parquet(saved)) == 22


def test_a_guard_lost_during_the_write_rolls_the_batch_back(newest_db, monkeypatch):
    monkeypatch.setattr(tuning, "WRITERS", 1)
    add_stars(newest_db)
    result = compute(newest_db)
    with ThreadPoolExecutor() as pool:
        with locked(newest_db, 208) as lock:
            writing = pool.submit(write_neo4j, newest_db, result, prefix="p")
            lock.await_waiter()
            end_guard(newest_db, result)
            newest_db.write("CREATE (:N)")
        with pytest.raises(DatabaseError, match="graph has changed"):
            writing.result()
    assert not any("p_run" in values for values in stored(newest_db).values())


def test_an_unchanged_graph_is_written_through_a_new_driver(server, db):
    add_stars(db)
    with server.connect() as first:
        result = compute(first.driver, attributes=["id"])
    assert write_neo4j(db.driver, result, prefix="p").written == 22
    assert_written(db, result)


def test_the_guard_ends_with_the_graph(newest_db):
    add_stars(newest_db)
    graph = read_neo4j(newest_db)
    token = guard_of(graph).token
    assert newest_db.read(GUARDS, token=token)
    del graph
    wait_until(lambda: not newest_db.read(GUARDS, token=token))


def test_a_property_set_by_another_during_the_write_is_kept(db):
    add_stars(db)
    result = compute(db, key="id")
    with ThreadPoolExecutor() as pool:
        with locked(db, 2) as lock:
            writing = pool.submit(write_neo4j, db, result, prefix="p")
            lock.await_waiter()
            lock.tx.run("MATCH (n {id: 2}) SET n.p_role = 'mine'")
        with pytest.raises(DatabaseError, match="Something else set"):
            writing.result()
    assert stored(db)[2] == {"id": 2, "p_role": "mine"}


def test_a_node_deleted_under_the_write_is_counted(db):
    add_stars(db)
    result = compute(db, key="id")
    with ThreadPoolExecutor() as pool:
        with locked(db, 2) as lock:
            writing = pool.submit(write_neo4j, db, result, prefix="p")
            lock.await_waiter()
            lock.tx.run("MATCH (n {id: 2}) DETACH DELETE n")
        assert writing.result().vanished == 1
    assert_written(db, result, but=[2])


def test_a_deadlock_is_retried(db):
    add_stars(db)
    result = compute(db, key="id")
    first, last = result.ids[[0, -1]].tolist()
    with ThreadPoolExecutor() as pool:
        with locked(db, last) as lock:
            # Neo4j gives up the transaction with fewer locks, which must be ours.
            lock.tx.run("UNWIND range(1, 500) AS i CREATE (n) SET n.x = 1").consume()
            writing = pool.submit(write_neo4j, db, result, prefix="p")
            lock.await_waiter()
            lock.tx.run("MATCH (n {id: $id}) SET n.theirs = 1", id=first).consume()
        assert writing.result().written == 22
    assert stored(db)[first]["theirs"] == 1
    assert_written(db, result)


def test_no_update_is_lost_on_either_side(db, monkeypatch):
    monkeypatch.setattr(tuning, "NODES_PER_WRITE", 10)
    add_stars(db, (20,) * 5)
    stop = threading.Event()

    def count_up():
        rounds = 0
        while not stop.is_set() or not rounds:
            db.write("MATCH (n:N) WITH n ORDER BY n.id DESC SET n.seen = coalesce(n.seen, 0) + 1")
            rounds += 1
        return rounds

    with ThreadPoolExecutor() as pool:
        counting = pool.submit(count_up)
        try:
            run_once(db)
            result, _ = run_once(db)
        finally:
            stop.set()
    assert {values["seen"] for values in stored(db).values()} == {counting.result()}
    assert_written(db, result)


def test_of_two_runs_with_one_prefix_the_later_wins_and_the_earlier_says_so(db, monkeypatch):
    monkeypatch.setattr(tuning, "NODES_PER_WRITE", 5)
    add_stars(db)
    earlier, later = compute(db, dimensions=2), compute(db, dimensions=3)
    owner = "MATCH (r:__GraphRolesRun) RETURN r.run"
    with ThreadPoolExecutor() as pool:
        with locked(db, 104) as lock:
            losing = pool.submit(write_neo4j, db, earlier, prefix="p")
            lock.await_waiter()
            claimed = db.read(owner)
            winning = pool.submit(write_neo4j, db, later, prefix="p")
            wait_until(lambda: db.read(owner) != claimed)
        with pytest.raises(DatabaseError, match="Another run began"):
            losing.result()
        assert stored_run_of(db, winning.result()).node_count == 22
    assert_written(db, later)


def stored_run_of(db, done):
    record = stored_run(db)
    assert record.run == done.run
    return record


SMALL_BATCHES = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits none
from graphroles.database import tuning
from graphroles_cli.main import main
tuning.NODES_PER_WRITE = 4
main("embed --method degree --prefix p --roles 2 --dimensions 3 --threads 1".split())
"""


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_client_that_dies_leaves_whole_nodes_and_a_rerun_mends_it(newest_db, cli, ending):
    db = newest_db
    add_stars(db, (9, 9, 9))
    _, first = run_once(db, dimensions=2)
    before = stored(db)
    db.write("MATCH (n {id: 1}) UNWIND range(201, 209) AS i MATCH (m {id: i}) CREATE (n)-[:T]->(m)")
    last = read_neo4j(db, key="id").ids[-1].item()
    with locked(db, last) as lock:
        client = subprocess.Popen([sys.executable, "-c", SMALL_BATCHES], stderr=subprocess.PIPE)
        lock.await_waiter()
        client.send_signal(ending)
    said = client.communicate(timeout=60)[1]
    assert client.returncode and b"Traceback" not in said

    mixed = stored(db)
    widths = {
        (values["p_run"] == first.run, len(values["p_embedding"])) for values in mixed.values()
    }
    assert widths == {(True, 2), (False, 3)}
    for command in (["roles"], ["similar", "1", "--key", "id"]):
        assert "unfinished" in cli(*command, fails=True).stderr
    graph = read_neo4j(db, key="id")
    previous = earlier_roles(db, graph, np.arange(30), load_record(db, "p"), {"method": "degree"})
    assert previous.roles.tolist() == [before[name]["p_role"] for name in graph.ids.tolist()]

    result, done = run_once(db, dimensions=3)
    assert stored_run_of(db, done).attempts == []
    assert_written(db, result)
    moved = {name: each["p_previous_role"] for name, each in stored(db).items() if len(each) > 6}
    assert moved == {1: before[1]["p_role"]}


def open_guards(db):
    return len(db.read(GUARDS.replace("= $token", "IS NOT NULL")))


def test_graphs_that_are_kept_alive_share_a_guard_that_ends_with_their_writes(newest_db):
    add_stars(newest_db)
    gc.collect()  # of other tests' graphs
    wait_until(lambda: open_guards(newest_db) == 0)
    results = [compute(newest_db) for _ in range(12)]
    assert open_guards(newest_db) == 1
    for result in results:
        write_neo4j(newest_db, result, prefix="p")
    assert wait_until(lambda: open_guards(newest_db) == 0, seconds=10)
    assert write_neo4j(newest_db, results[0], prefix="q").written == 22


def test_a_guard_ends_when_idle_but_not_while_embedding(newest_db, monkeypatch):
    class Slow(graphroles.Features):
        name = "slow"

        def compute(self, graph, state, run):
            time.sleep(1.5)
            return graph.degrees[:, None]

    monkeypatch.setattr(tuning, "HEARTBEAT_SECONDS", 0.05)
    monkeypatch.setattr(tuning, "GUARD_IDLE_SECONDS", 1)
    add_stars(newest_db)
    graph = read_neo4j(newest_db)
    result = graphroles.embed(graph, "degree", features=Slow(), roles=2)
    assert guard_of(graph)
    wait_until(lambda: not guard_of(graph), seconds=10)
    assert write_neo4j(newest_db, result, prefix="p").written == 22
