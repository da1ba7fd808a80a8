"""Reads relationships by type, in chunks of bounded size."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import ceil
from typing import Any, TypeVar

import numpy as np

from ..compute.arrays import Array
from . import tuning
from .batches import in_batches
from .chunks import Chunk
from .connection import Database, TooLargeError
from .cypher import reading, surroundings
from .selection import Selection

T = TypeVar("T")

COUNTED_EXACTLY = 1_000_000


def count_relationships(
    db: Database, labels: Sequence[str], types: Sequence[str], via: Sequence[str] = ()
) -> int:
    """Exact, except that for a large selection by label it is the count store's upper bound.

    Those that begin or end at an event of `via` are left out.
    """

    def count(sources: Sequence[str], kinds: Sequence[str], targets: Sequence[str]) -> int:
        return int(db.scan(reading.relationship_count(sources, kinds, targets))[0][0])

    each_type = [[name] for name in types] or [[]]

    def at(some: Sequence[str]) -> tuple[int, int]:
        """How many leave nodes with these labels, and how many arrive."""
        pairs = list(product(some, each_type))
        leaving = sum(count([label], kinds, []) for label, kinds in pairs)
        return leaving, sum(count([], kinds, [label]) for label, kinds in pairs)

    bound = max(sum(count([], kinds, []) for kinds in each_type) - sum(at(via)), 0)
    if not labels:
        return bound
    leaving, arriving = at(labels)
    if leaving <= COUNTED_EXACTLY:
        return count(labels, types, labels)
    return min(bound, leaving, arriving)


def links_of(db: Database, selection: Selection) -> str:
    """The Cypher of `surroundings.links` for a selection, which sees through its events."""

    def present(sources: Sequence[str], targets: Sequence[str]) -> list[str]:
        counts = (reading.relationship_count(sources, [name], targets) for name in selection.types)
        return [
            name for name, each in zip(selection.types, counts, strict=True) if db.scan(each)[0][0]
        ]

    legs = {label: (present([], [label]), present([label], [])) for label in selection.via}
    return surroundings.links(selection, legs)


def read_edges(
    db: Database,
    scan: reading.Scan,
    ids: Array,
    expected: int,
    label: str,
    valued: Sequence[str] = (),
) -> Iterator[Chunk]:
    """The relationships that leave the nodes `ids`, of which there are about `expected`.

    If `valued` names types, the weights and times of the others are passed over.
    """
    limit = tuning.EDGES_PER_READ
    whole, in_parts = (reading.relationships(scan, cut) for cut in (False, True))

    def pack(row: Any) -> Chunk:
        return Chunk.of(*row) if not valued or row[0] in valued else Chunk.of(*row[:3])

    def read(sources: Array) -> list[Chunk]:
        # Most batches fit, and counting their relationships first would cost as much as reading.
        with suppress(TooLargeError):
            chunks = [pack(row) for row in db.read(whole, ids=sources, limit=limit)]
            if sum(len(chunk.sources) for chunk in chunks) < limit:
                return chunks
        found, degrees = map(np.array, db.read(reading.degrees(scan), ids=sources)[0])
        return [
            chunk
            for piece, count in _pieces(found, degrees, limit)
            for chunk in read_parts(db, in_parts, count, pack, ids=piece)
        ]

    size = min(tuning.NODES_PER_READ, ceil(limit / 2 * len(ids) / max(expected, 1)))
    for chunks in in_batches(read, ids, size, label):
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
