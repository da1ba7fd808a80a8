"""Reading payments that are stored as nodes: with `--via`, and the same by `--query`.

python benchmarks/events.py [PAYMENTS]
"""

import sys
from functools import partial

import numpy as np

import graphroles
from against_neo4j import own_server
from graphroles.database import Database
from timing import seconds, table

PAYMENTS_PER_ACCOUNT = 5
BATCH = 25_000
QUERY = """MATCH (a:Account)-->(t:Tx)-->(b:Account)
    RETURN a AS source, b AS target, t.amount AS weight, t.at AS time, 'Tx' AS type"""
CREATE = """UNWIND range(0, size($sources) - 1) AS i
    MATCH (a) WHERE id(a) = $sources[i] MATCH (b) WHERE id(b) = $targets[i]
    CREATE (a)-[:SENT]->(:Tx {amount: $amounts[i], at: datetime({epochSeconds: $times[i]})})
        -[:TO]->(b)"""


def add_payments(db: Database, payments: int) -> None:
    """Over one year, between accounts of which a few take a large share."""
    random, count = np.random.default_rng(0), payments // PAYMENTS_PER_ACCOUNT
    db.write("CREATE CONSTRAINT FOR (n:Account) REQUIRE n.id IS UNIQUE")
    accounts = "UNWIND $ids AS id CREATE (n:Account {id: id}) RETURN collect(id(n))"
    batches = np.array_split(np.arange(count), count // BATCH + 1)
    ids = np.concatenate([db.write(accounts, ids=batch)[0][0] for batch in batches])
    for start in range(0, payments, BATCH):
        size = min(BATCH, payments - start)
        sources, targets = ids[(count * random.random((2, size)) ** 2).astype(int)]
        amounts = random.lognormal(4, 1.5, size).round(2) + 0.01
        times = 1_700_000_000 + random.integers(365 * 86_400, size=size)
        db.write(CREATE, sources=sources, targets=targets, amounts=amounts, times=times)


def main(payments: int) -> None:
    with own_server() as (db, _):
        add_payments(db, payments)
        read = partial(graphroles.read_neo4j, db)
        by_via = partial(read, labels="Account", via="Tx", weight="amount", time="at")
        by_query = partial(read, query=QUERY)
        # These first reads also warm the server.
        one, other = by_via().relationships, by_query().relationships
        assert len(one) == len(other) and np.isclose(one.weights.sum(), other.weights.sum())
        via, query = seconds(by_via), seconds(by_query)
    row = f"{payments:,}", f"{via:.1f} s", f"{query:.1f} s", f"{query / via:.1f}x"
    table("Reading events", ["Payments", "`--via`", "`--query`", "Ratio"], [row])


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5_000_000)
