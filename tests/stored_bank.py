"""A small generated bank in Neo4j, with half of its launderers marked."""

import pandas as pd

from graphroles.demo.bank import bank

BANK = bank(accounts=600)
PAID = BANK.transactions[BANK.transactions["at"] < "2025-02-10"]
BAD = BANK.accounts["id"][BANK.accounts["bad"]].tolist()


def fill(db):
    db.write("CREATE CONSTRAINT FOR (a:Account) REQUIRE a.id IS UNIQUE")
    db.write("UNWIND $ids AS id CREATE (:Account {id: id})", ids=BANK.accounts["id"].tolist())
    db.write("MATCH (a:Account) WHERE a.id IN $ids SET a:Fraud", ids=BAD[::2])
    db.write(
        """UNWIND $rows AS row MATCH (a:Account {id: row[0]}), (b:Account {id: row[1]})
        CREATE (a)-[:SENT]->(:Tx {amount: row[2], at: datetime(row[3])})-[:TO]->(b)""",
        rows=PAID.assign(at=PAID["at"].map(pd.Timestamp.isoformat)).to_numpy().tolist(),
    )
