"""The generated bank in Neo4j, with each payment as a node."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from ..database.connection import Database
from ..jobs.load import load_files
from .bank import bank

# Labels of their own, so that the demo never meets a user's data.
ACCOUNT, PAYMENT, KNOWN = "DemoBankAccount", "DemoPayment", "DemoFraud"
KNOWN_CASES = 30


def load_demo(db: Database) -> set[str]:
    """Load what is missing of the bank, and return the ids of all its launderers.

    Only `KNOWN_CASES` of them have the label `KNOWN`. The database holds nothing else of the truth.
    """
    generated = bank()
    accounts, paid = generated.accounts, generated.transactions
    bad = accounts["id"][accounts["bad"]]
    known = accounts["id"].isin(bad.sample(KNOWN_CASES, random_state=0))
    payments = "P" + paid.index.to_series().astype(str)
    labels = np.where(known, f"{ACCOUNT};{KNOWN}", ACCOUNT)
    events = pd.DataFrame({"id": payments, ":LABEL": PAYMENT}).join(paid[["amount", "at"]])
    nodes = pd.concat([pd.DataFrame({"id": accounts["id"], ":LABEL": labels}), events])
    edges = pd.concat(
        [
            pd.DataFrame({"source": paid["source"], "target": payments, "type": "SENT"}),
            pd.DataFrame({"source": payments, "target": paid["target"], "type": "TO"}),
        ]
    )
    with TemporaryDirectory() as folder:
        edges.to_parquet(edge_file := Path(folder, "edges.parquet"), index=False)
        nodes.to_parquet(node_file := Path(folder, "nodes.parquet"), index=False)
        load_files(db, edge_file, node_file)
    return set(bad)
