"""Puts rows of columns on their nodes, from threads or from workers on other machines."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..compute.columns import Coded, Columns
from ..errors import DatabaseError
from ..properties import property_name
from . import tuning
from .batches import patiently
from .bookkeeping import Claim
from .cypher import writing
from .drop import known_columns
from .indexes import CROWD, nudge_size
from .origin import Origin
from .prefix import Prefix
from .record import StoredRun
from .recovery import guarded, vouch

if TYPE_CHECKING:
    from neo4j import Transaction


@dataclass(frozen=True, eq=False, repr=False)
class _Rows:
    """All that a thread or a worker needs to write some of the rows."""

    claim: Claim
    origin: Origin
    statement: str
    nodes: Array
    vectors: Any
    columns: dict[str, Any]
    constants: dict[str, Any]
    crowded: Array | None
    """The rows whose vectors are nudged apart, each value by up to `nudge`."""
    nudge: float

    def write(self, rows: Array, token: str | None) -> Array:
        """Returns those of the rows whose nodes have vanished."""
        parameters = self.constants | self.origin.parameters(self.nodes[rows])
        parameters |= {name: column[rows] for name, column in self.columns.items()}
        if self.vectors is not None:
            parameters["vectors"] = self._vectors(rows)

        def work(tx: Transaction) -> Array:
            written, refused = tx.run(self.statement, parameters).single(strict=True)
            vouch(token, tx)
            if refused:
                raise DatabaseError(
                    f"Something else set {property_name(self.claim.prefix, refused[0])} during the "
                    "run, so the write stopped. Use another --prefix, or --overwrite to replace it."
                )
            return np.delete(rows, written)

        return self.claim.write(work)

    def _vectors(self, rows: Array) -> Array:
        """The driver packs one array of doubles ten times as fast as lists."""
        vectors = np.array(self.vectors[rows], np.float64)
        if self.crowded is not None:
            crowded, random = self.crowded[rows], np.random.default_rng(rows[0])
            vectors[crowded] += random.uniform(-self.nudge, self.nudge, vectors[crowded].shape)
        return vectors


def write_rows(
    claim: Claim, prefix: Prefix, columns: Columns, record: StoredRun, rows: Array
) -> Array:
    """Returns those of the rows whose nodes have vanished."""
    writer = _writer(claim, prefix, columns, record)
    run = columns.run if claim.db.login else columns.run.local  # a caller's driver can't travel
    size = min(tuning.NODES_PER_WRITE, tuning.FLOATS_PER_WRITE // max(columns.width, 1))
    done, vanished = np.zeros(len(prefix.nodes), bool), [rows[:0]]

    def write_the_rest(token: str | None) -> None:
        write = partial(writer.write, token=token)
        for tried, missed in patiently(write, rows[~done[rows]], size, run, "Writing"):
            done[tried] = True
            vanished.append(missed)

    guarded(claim.db, prefix.graph, write_the_rest)
    return np.concatenate(vanished)


def forget_moves(claim: Claim, ids: Array, run: str) -> None:
    """Remove the previous role from those of the nodes that are `run`'s."""
    statement = writing.forget_moves(claim.prefix)

    def forget(some: Array) -> object:
        return claim.write(lambda tx: tx.run(statement, ids=some, run=run).consume())

    list(patiently(forget, ids))


def _writer(claim: Claim, prefix: Prefix, columns: Columns, record: StoredRun) -> _Rows:
    overwrite, origin = prefix.target.overwrite, prefix.graph.origin
    constants = {"run": record.run, "overwrite": overwrite, "columns": record.columns}
    constants["embedding"] = property_name(claim.prefix, "embedding")
    lists, coded = {}, {}
    for place, (name, column) in enumerate(columns.values.items()):
        coded[name] = isinstance(column, Coded)
        lists[f"c{place}"] = column.codes if coded[name] else column
        constants[f"v{place}"] = list(column.values) if coded[name] else []
    # Only --overwrite gets past values whose run the record doesn't know.
    former = known_columns(record.columns) if overwrite else set().union(*record.columns.values())
    obsolete = sorted(set(former) - set(columns.names))
    vectors = columns.vectors is not None
    statement = writing.write_nodes(claim.prefix, origin.same_node, coded, vectors, obsolete)
    crowded = columns.twins >= CROWD if record.indexed and columns.twins is not None else None
    nudge = nudge_size(columns.width, record.tolerance)
    chosen = prefix.nodes, columns.vectors, lists, constants
    return _Rows(claim, origin, statement, *chosen, crowded, nudge)
