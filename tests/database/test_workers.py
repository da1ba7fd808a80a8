"""Dask workers, each a process of its own, write their blocks."""

import os
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from database_helpers import add_stars, assert_written, end_guard, locked, stored
from graphroles import DatabaseError, embed, read_neo4j, write_neo4j
from graphroles.database import tuning

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def workers():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def result(newest_db, workers, monkeypatch):
    monkeypatch.setattr(tuning, "NODES_PER_WRITE", 4)
    add_stars(newest_db)
    result = embed(read_neo4j(newest_db), "degree", roles=2, scheduler=workers.scheduler.address)
    yield result
    result.run.cluster._client.close()  # before its scheduler goes


def waiting_worker(db, workers):
    """The worker that owns the connection on which a write is stalled."""
    statement = "SHOW TRANSACTIONS YIELD status, clientAddress WHERE status STARTS WITH 'Blocked'"
    port = int(db.read(statement)[0]["clientAddress"].rpartition(":")[2])
    (owner,) = (
        process
        for process in map(psutil.Process, workers.run(os.getpid).values())
        if any(each.laddr.port == port for each in process.net_connections())
    )
    return owner


def test_workers_write_and_one_that_is_killed_loses_nothing(newest_db, workers, result):
    with ThreadPoolExecutor() as pool:
        with locked(newest_db, 104) as lock:
            writing = pool.submit(write_neo4j, newest_db, result, prefix="p")
            lock.await_waiter()
            waiting_worker(newest_db, workers).kill()
        assert writing.result().written == 22
    assert "vectors" not in vars(result)  # nobody gathered them
    assert_written(newest_db, result)
    seen = workers.get_scheduler_logs(), workers.get_worker_logs(), workers.get_events()
    assert newest_db.login.password not in repr(seen)


def test_workers_notice_a_lost_guard(newest_db, result):
    with ThreadPoolExecutor() as pool:
        with locked(newest_db, 104) as lock:
            writing = pool.submit(write_neo4j, newest_db, result, prefix="p")
            lock.await_waiter()
            end_guard(newest_db, result)
            newest_db.write("CREATE (:N)")
        with pytest.raises(DatabaseError, match="graph has changed"):
            writing.result()
    assert stored(newest_db)[104] == {"id": 104}


def test_a_callers_own_driver_writes_from_here(newest_db, result):
    assert write_neo4j(newest_db.driver, result, prefix="p").written == 22
    assert_written(newest_db, result)


def test_workers_go_on_under_a_new_guard_if_the_graph_is_unchanged(newest_db, result):
    with ThreadPoolExecutor() as pool:
        with locked(newest_db, 104) as lock:
            writing = pool.submit(write_neo4j, newest_db, result, prefix="p")
            lock.await_waiter()
            end_guard(newest_db, result)
        assert writing.result().written == 22
    assert_written(newest_db, result)
