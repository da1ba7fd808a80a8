"""A server that restarts, has little memory, limits transactions, speaks TLS or is read-only."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from time import monotonic, sleep

import numpy as np
import pytest
from neo4j.exceptions import TransientError

from database_helpers import (
    add_stars,
    assert_written,
    compute,
    crash,
    guard_of,
    locked,
    run_once,
    wait_until,
)
from graphroles import DatabaseError, embed, read_neo4j, write_neo4j
from graphroles.database import Database, tuning
from graphroles.database.failures import TooLargeError
from graphroles.local.server import LocalServer


@dataclass
class Strict:
    server: LocalServer
    settings: dict

    def start(self, **settings):
        self.server.start(heap="512m", page_cache="128m", settings=self.settings | settings)


@pytest.fixture(scope="module")
def strict(tmp_path_factory, servers):
    if not shutil.which("openssl"):
        pytest.skip("openssl is needed to make a certificate")
    home = tmp_path_factory.mktemp("strict")
    making = "openssl req -x509 -newkey rsa:2048 -nodes -keyout private.key -out public.crt"
    naming = "-subj /CN=graphroles -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), *naming.split()], cwd=home, check=True, capture_output=True)
    settings = {
        "db.memory.transaction.max": "8m",
        "dbms.memory.transaction.total.max": "64m",
        "server.bolt.tls_level": "OPTIONAL",
        "dbms.ssl.policy.bolt.enabled": "true",
        "dbms.ssl.policy.bolt.base_directory": home.as_posix(),
    }
    strict = Strict(LocalServer(home), settings)
    strict.start()
    yield strict
    crash(strict.server)


@pytest.fixture
def stars(strict, monkeypatch):
    """The database, with fresh stars as its only nodes labelled N."""
    for name, value in strict.server.environment.items():
        monkeypatch.setenv(name, value)
    with strict.server.connect() as db:
        emptying = "MATCH (n:N|__GraphRolesRun) WITH n LIMIT 100 DETACH DELETE n RETURN count(*)"
        wait_until(lambda: not db.write(emptying)[0][0], pause=0)
        add_stars(db)
        yield db


def test_tls_checks_the_certificate(strict, stars, monkeypatch):
    address, password = strict.server.uri.removeprefix("bolt"), stars.login.password
    for scheme in ("bolt+s", "neo4j+s"):
        with pytest.raises(DatabaseError, match=r"certificate .* is not trusted"):
            Database.connect(scheme + address, "neo4j", password)
    Database.connect(f"bolt+ssc{address}", "neo4j", password).close()
    monkeypatch.setenv("SSL_CERT_FILE", str(strict.server.folder.parent / "public.crt"))
    with Database.connect(f"neo4j+s{address}", "neo4j", password) as db:
        assert_written(db, run_once(db, labels=["N"])[0])


def test_batches_shrink_to_what_the_server_can_hold(stars, monkeypatch):
    monkeypatch.setattr(tuning, "FLOATS_PER_WRITE", 10**9)
    add_stars(stars, (400,), first=1000)
    result, refusals = compute(stars, labels=["N"], dimensions=4096), []
    monkeypatch.setattr(TooLargeError, "__init__", lambda _, message: refusals.append(message))
    assert write_neo4j(stars, result, prefix="p").written == 423 and refusals
    assert stars.read("MATCH (n:N) WHERE size(n.p_embedding) = 4096 RETURN count(n)")[0][0] == 423


def test_a_crash_during_the_read_starts_it_again(strict, stars):
    def restart_once(nodes, relationships):
        counts.append(nodes)
        if len(counts) == 1:
            crash(strict.server)
            strict.start()
            stars.write("CREATE (:N {id: -1})")

    counts = []
    graph = read_neo4j(stars.driver, labels=["N"], admit=restart_once)
    assert counts == [22, 23] and (graph.node_count, graph.edge_count) == (23, 19)


def test_a_restart_during_the_write_is_ridden_out(strict, stars, monkeypatch):
    monkeypatch.setattr(tuning, "NODES_PER_WRITE", 5)
    monkeypatch.setattr(tuning, "RETRY_SECONDS", 600)
    results = {"p": compute(stars, labels=["N"]), "q": compute(stars, labels=["N"], key="id")}
    with ThreadPoolExecutor() as pool:
        with locked(stars, 104) as lock:
            writes = [pool.submit(write_neo4j, stars, results[p], prefix=p) for p in results]
            lock.await_waiter(2)
            strict.server.process.terminate()
            log = strict.server.folder / "logs" / "debug.log"
            wait_until(lambda: "Stopping 'Database" in log.read_text())
        strict.server.stop()
        assert not any(each.done() for each in writes)
        strict.start()
        assert [each.result().written for each in writes] == [22, 22]
    for prefix, result in results.items():
        assert_written(stars, result, prefix)


def test_a_hub_with_a_million_relationships(stars):
    stars.write("CREATE (:Big {id: 0})")
    with stars.session(write=True) as session:
        session.run(
            """MATCH (hub:Big) WITH collect(hub)[0] AS hub UNWIND range(1, 10000) AS i
            CALL (hub, i) {
                CREATE (leaf:Big {id: i})
                FOREACH (_ IN range(1, 100) | CREATE (hub)-[:BIG]->(leaf))
            } IN TRANSACTIONS OF 30 ROWS"""
        ).consume()
    graph = read_neo4j(stars, labels=["Big"])
    assert graph.edge_count == 10_000 and graph.dropped == {"parallel edges (merged)": 990_000}
    result = embed(graph, "degree", roles=2)
    assert write_neo4j(stars, result, prefix="big").written == 10_001
    assert sorted(np.bincount(result.roles)) == [1, 10_000]


def test_a_memory_pool_that_others_have_filled_is_waited_for(strict, stars):
    hoarding = "WITH [i IN range(1, 5000) | toString(i)] AS x UNWIND x AS y WITH collect(y) AS z"
    with ThreadPoolExecutor() as pool:
        with ExitStack() as hoarders:
            with pytest.raises(TransientError, match=r"dbms\.memory\.transaction\.total\.max"):
                for _ in range(60):
                    session = hoarders.enter_context(stars.session(fetch_size=1))
                    tx = session.begin_transaction(timeout=0)
                    tx.run(f"{hoarding} UNWIND z AS each RETURN each").peek()
            running = pool.submit(run_once, stars, labels=["N"], prefix="pool")
            sleep(3)
            assert not running.done()
        assert running.result()[1].written == 22


def test_a_limit_of_one_second_is_survived_among_many_other_nodes(strict, stars, cli):
    with stars.session(write=True) as session:
        session.run(
            "UNWIND range(1, 300000) AS i CALL () { CREATE (:Other) } IN TRANSACTIONS"
        ).consume()
    crash(strict.server)
    limits = {"db.transaction.timeout": "1s", "db.transaction.monitor.check.interval": "100ms"}
    strict.start(**limits)
    cli("embed", "--label", "N", "--key", "id", "--prefix", "brief")
    stars.write("MATCH (n:N {id: 1}) SET n:Left REMOVE n:N")
    assert "left the selection 1" in cli("rerun").stdout
    assert "101" in cli("similar", 102).stdout and cli("members").stdout.startswith("21 of 21")
    assert "from 21 nodes" in cli("drop", "--prefix", "brief").stdout


def test_a_dead_server_fails_in_one_line_and_a_read_only_one_before_computing(
    strict, stars, cli, monkeypatch
):
    result = compute(stars, labels=["N"], key="id")
    crash(strict.server)
    with monkeypatch.context() as patch, pytest.raises(DatabaseError, match="Can't reach Neo4j"):
        patch.setattr(tuning, "RETRY_SECONDS", 0.5)
        write_neo4j(stars, result)

    limits = {"db.transaction.timeout": "10s", "db.transaction.monitor.check.interval": "200ms"}
    strict.start(**{"server.databases.read_only": "neo4j"}, **limits)
    graph, since = read_neo4j(stars, labels=["N"]), monotonic()
    command = ["embed", "--method", "degree", "--label", "N"]
    for scheme in ("bolt", "neo4j"):
        uri = ["--uri", strict.server.uri.replace("bolt", scheme)]
        assert "--no-write" in cli(*command, *uri, fails=True).stderr
        cli(*command, *uri, "--no-write")
    sleep(max(since + 11 - monotonic(), 0))
    assert guard_of(graph)  # the server's limit on transactions doesn't end it
