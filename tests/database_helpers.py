"""Small graphs for the tests that need Neo4j, and ways to look at what was written."""

import math
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

from neo4j.exceptions import DriverError, Neo4jError

from graphroles import embed, read_neo4j, write_neo4j
from graphroles.database.leases import open_guard
from graphroles.local.server import _has_ended
from graphroles.properties import quote

GUARDS = """SHOW TRANSACTIONS YIELD transactionId, metaData
    WHERE metaData.graphroles_guard = $token RETURN transactionId"""


def add_stars(db, sizes=(3, 8, 8), label="N", first=0):
    """Stars with these numbers of leaves. Hubs have the ids `first + 0, 100, ...`."""
    db.write(
        f"""UNWIND range(0, size($sizes) - 1) AS star
        CREATE (hub:{quote(label)} {{id: $first + 100 * star}})
        FOREACH (leaf IN range(1, $sizes[star]) |
            CREATE (hub)-[:T]->(:{quote(label)} {{id: hub.id + leaf}}))""",
        sizes=list(sizes),
        first=first,
    )


def compute(db, roles=2, dimensions=None, **selection):
    return embed(read_neo4j(db, **selection), "degree", roles=roles, dimensions=dimensions)


def run_once(db, roles=2, prefix="p", index=False, force=False, **choices):
    done = write_neo4j(db, compute(db, roles, **choices), prefix=prefix, index=index, force=force)
    return done.result, done


def stored(db, key="id"):
    """Every property of the nodes that have `key`, by its value."""
    rows = db.read(f"MATCH (n) WHERE n.{key} IS NOT NULL RETURN n.{key}, properties(n)")
    return dict(map(tuple, rows))


def assert_written(db, result, prefix="p", but=(), within=0):
    """Each node holds its own row of the result, whether a key or an element id names it."""
    rows = db.read("MATCH (n) RETURN elementId(n), n.id, properties(n)")
    nodes = {name: values for *names, values in rows for name in names}
    for row, name in enumerate(result.ids.tolist()):
        if name not in but:
            assert math.dist(nodes[name][f"{prefix}_embedding"], result.vectors[row]) <= within
            assert nodes[name][f"{prefix}_role"] == result.roles[row]


def wait_until(condition, seconds=120, pause=0.05, must=True):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(pause)
    assert met or not must
    return met


@contextmanager
def locked(db, name):
    """Another client holds the lock of the node with this `id`, which stalls a write there."""

    def await_waiter(count=1):
        waiting = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
        wait_until(lambda: len(db.read(waiting)) >= count)

    with db.session(write=True) as session:
        tx = session.begin_transaction()
        tx.run("MATCH (n {id: $name}) SET n.id = n.id", name=name).consume()
        yield SimpleNamespace(tx=tx, await_waiter=await_waiter)
        with suppress(DriverError, Neo4jError):  # the test may have stopped the server
            tx.commit()


def guard_of(graph):
    return open_guard(graph.origin.lease)


def end_guard(db, result):
    ids = [found for (found,) in db.read(GUARDS, token=guard_of(result.graph).token)]
    assert db.write("TERMINATE TRANSACTIONS $ids", ids=ids)


def crash(server):
    """Also the quick way to end a server whose data is not needed."""
    if process := server.process:
        process.kill()
        wait_until(lambda: _has_ended(process))  # until then it holds its port


def operators(plan):
    yield plan["operatorType"].split("@")[0]
    for child in plan.get("children", ()):
        yield from operators(child)
