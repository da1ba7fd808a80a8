"""Reads relationships in chunks of bounded size, by type or from a user's query."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from math import ceil
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..compute.arrays import Array
from ..errors import DatabaseError, InputError
from . import tuning
from .batches import in_batches
from .connection import Database, TooLargeError
from .cypher import reading
from .selection import Selection

if TYPE_CHECKING:
    from neo4j import Transaction

T = TypeVar("T")

COUNTED_EXACTLY = 1_000_000


@dataclass(frozen=True, eq=False)
class Chunk:
    """Relationships of one type, between Neo4j's node ids."""

    type: str
    sources: Array
    targets: Array
    weights: Array
    """Empty if none were asked for."""
    weighted: int
    """How many had a weight."""

    @classmethod
    def of(
        cls, name: str, sources: list[int], targets: list[int], weights: list[Any], weighted: int
    ) -> Chunk:
        if not set(map(type, weights)) <= {int, float}:
            odd = next(at for at, weight in enumerate(weights) if type(weight) not in (int, float))
            raise InputError(
                f"A {name or 'selected'} relationship from the node with id(n) = {sources[odd]} "
                f"has the weight {weights[odd]!r:.60}, which is not a number. "
                "Correct it, or convert it with toFloat in a --query."
            )
        ends = np.array(sources, np.int64), np.array(targets, np.int64)
        return cls(name, *ends, np.array(weights, np.float64), weighted)


def count_relationships(db: Database, selection: Selection) -> int:
    """Exact, except that for a large selection by label it is the count store's upper bound."""
    labels, types = selection.labels, selection.types

    def count(sources: Sequence[str], kinds: Sequence[str], targets: Sequence[str]) -> int:
        return int(db.read(reading.relationship_count(sources, kinds, targets))[0][0])

    each_type = [[name] for name in types] or [[]]
    bound = sum(count([], kinds, []) for kinds in each_type)
    if not labels:
        return bound
    pairs = list(product(labels, each_type))
    leaving = sum(count([label], kinds, []) for label, kinds in pairs)
    arriving = sum(count([], kinds, [label]) for label, kinds in pairs)
    return (
        count(labels, types, labels)
        if leaving <= COUNTED_EXACTLY
        else min(bound, leaving, arriving)
    )


def read_edges(db: Database, selection: Selection, ids: Array, expected: int) -> Iterator[Chunk]:
    """The relationships that leave the nodes `ids`."""
    types, limit = selection.types, tuning.EDGES_PER_READ
    whole, in_parts = (reading.relationships(types, selection.weight, cut) for cut in (False, True))

    def read(sources: Array) -> list[Chunk]:
        # Most batches fit, and counting their relationships first would cost as much as reading.
        with suppress(TooLargeError):
            chunks = [Chunk.of(*row) for row in db.read(whole, ids=sources, limit=limit)]
            if sum(len(chunk.sources) for chunk in chunks) < limit:
                return chunks
        found, degrees = map(np.array, db.read(reading.degrees(types), ids=sources)[0])
        return [
            chunk
            for piece, count in _pieces(found, degrees, limit)
            for chunk in _read_parts(db, in_parts, count, ids=piece)
        ]

    size = min(tuning.NODES_PER_READ, ceil(limit / 2 * len(ids) / max(expected, 1)))
    for chunks in in_batches(read, ids, size, "Reading relationships"):
        yield from chunks


def _pieces(ids: Array, degrees: Array, limit: int) -> Iterator[tuple[Array, int]]:
    """Groups of nodes with their number of relationships. Each hub is on its own."""
    hubs = degrees > limit // 2
    for hub in np.flatnonzero(hubs):
        yield ids[[hub]], int(degrees[hub])
    ids, degrees = ids[~hubs], degrees[~hubs]
    groups = np.cumsum(degrees) // ceil(limit / 2)
    for group in np.unique(groups):
        yield ids[groups == group], int(degrees[groups == group].sum())


def _read_parts(db: Database, statement: str, count: int, **parameters: Any) -> list[Chunk]:
    return read_parts(db, statement, count, lambda row: Chunk.of(*row), **parameters)


def read_parts(
    db: Database, statement: str, count: int, pack: Callable[[Any], T], **parameters: Any
) -> list[T]:
    """The records of a statement that collects one of `$parts` parts of about `count` rows."""
    parts = ceil(count / tuning.EDGES_PER_READ) | 1  # odd, as ids often advance in even steps
    while True:
        try:
            reads = (db.read(statement, parts=parts, part=n, **parameters) for n in range(parts))
            return [pack(record) for records in reads for record in records]
        except TooLargeError:
            if parts > tuning.MOST_PARTS:
                raise
            parts = 2 * parts + 1


def query_columns(db: Database, query: str) -> list[str]:
    """Plan the query without running it, and refuse one that won't do."""

    def plan(tx: Transaction) -> tuple[list[str], str | None]:
        result = tx.run(f"EXPLAIN {query}")
        return list(result.keys()), result.consume().query_type

    columns, kind = db.transact(plan)
    if kind != "r":
        raise InputError("The query would change the database. Give one that only reads.")
    if not ({"source", "target"} <= set(columns) and _returns_nodes(db, query, columns)):
        raise InputError(
            "The query must return nodes as `source` and `target`, as in: "
            "MATCH (a)-->(b) RETURN a AS source, b AS target"
        )
    return columns


def _returns_nodes(db: Database, query: str, columns: Sequence[str]) -> bool:
    try:
        db.read(f"EXPLAIN {reading.query_rows(query, columns)}")
    except DatabaseError as error:
        if "expected Node" not in str(error):
            raise
        return False
    return True


def read_query(db: Database, query: str, columns: Sequence[str], count: int) -> list[Chunk]:
    """An end that the query left null is -1."""
    if count <= tuning.MOST_QUERY_PASSES * tuning.EDGES_PER_READ:
        return _read_parts(db, reading.query_relationships(query, columns), count)

    def stream(tx: Transaction) -> list[Chunk]:
        result = tx.run(reading.query_rows(query, columns))
        batches = iter(lambda: result.fetch(tuning.NODES_PER_READ), [])
        return [chunk for rows in batches for chunk in _gathered(rows, "weight" in columns)]

    return db.transact(stream)


def _gathered(rows: Iterable[Sequence[Any]], weighted: bool) -> Iterator[Chunk]:
    by_type = defaultdict(list)
    for name, *row in rows:
        by_type[name].append(row)
    for name, edges in by_type.items():
        sources, targets, given = map(list, zip(*edges, strict=True))
        weights = [1 if weight is None else weight for weight in given] if weighted else []
        yield Chunk.of(name, sources, targets, weights, len(given) - given.count(None))
