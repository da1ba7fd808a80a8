"""Which rows equal a stored relationship, and whether they repeat it or are further events."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError
from ..graph.rows import Rows
from .connection import Database
from .cypher import loading
from .edges import read_parts

ROWS_PER_READ = 25_000
LEAST_INTERRUPTED = 1000
"""So many rows in a row are not stored by chance."""
OWN_ID = r"(tx|txn|transaction|payment|transfer|event|edge|relationship)?(id|uuid|ref|reference)"
DATE = r"\d{4}[-/]\d\d?[-/]\d|\d\d?[-./ ](\d\d?|[A-Za-z]{3,9})[-./ ]\d\d"


def stored_rows(db: Database, kind: Rows, ids: Array) -> Array:
    """Whether each row is stored. `ids` are Neo4j's for the nodes, or -1.

    A relationship stands for one row with its ends and values, so parallel rows stay apart.
    """
    statement = loading.stored_relationships(kind.names[0], kind.properties.column_names)
    sources, targets = ids[kind.key("source")], ids[kind.key("target")]
    found = np.zeros(len(kind), bool)
    for rows in _whole_sources(kind.key("source")):
        if not len(rows := rows[(sources[rows] >= 0) & (targets[rows] >= 0)]):
            continue
        parts = read_parts(db, statement, len(rows), _as_rows, ids=np.unique(sources[rows]))
        stored = Counter(chain.from_iterable(parts))
        given = _as_rows([sources[rows].tolist(), targets[rows].tolist(), *kind.values(rows)])
        for place, row in zip(rows.tolist(), given, strict=True):
            stored[row] -= 1
            found[place] = stored[row] >= 0
    return found


def judge_repeats(
    kinds: Sequence[Rows], stored: Sequence[Array], counts: Sequence[int]
) -> str | None:
    """Raise if rows that equal stored relationships may well be further events. Else any note.

    They are taken as repeats if they have a time or an id of their own, or no values at all; or if
    the files are those of an earlier load, whole, interrupted or with rows added at their end.
    `counts` says how many relationships of each kind the database has.
    """
    doubtful = [place for place, kind in enumerate(kinds) if not _equal_means_same(kind)]
    if not any(stored[place].any() for place in doubtful):
        return None
    found = np.concatenate([stored[place] for place in doubtful])
    in_files = found[np.argsort(np.concatenate([kinds[place].key("row") for place in doubtful]))]
    count = int(found.sum())
    interrupted = count >= LEAST_INTERRUPTED and found[:count].all()
    grown = count == sum(counts[place] for place in doubtful) and in_files[:count].all()
    said = f"Rows that equal stored relationships, with no time or id of their own: {count:,}."
    if found.all() or interrupted or grown:
        return f"{said} They count as loaded before; --repeats add loads them as further events."
    raise InputError(
        f"{said} If they are further events, such as next month's rent, give --repeats add. "
        "If they were loaded before, give --repeats skip."
    )


def _equal_means_same(kind: Rows) -> bool:
    """Whether the rows have no values, or one that another event would not share."""
    from pyarrow import compute, types

    for name, column in zip(kind.properties.column_names, kind.properties.columns, strict=True):
        if column.null_count or types.is_nested(column.type):
            continue
        first, plain = str(column[0].as_py()), re.sub(r"[\W_]", "", name.lower())
        if re.match(DATE, first) or plain in ("time", "timestamp"):
            return True
        numbered = re.fullmatch(OWN_ID, plain) and re.search(r"\d", first)
        if numbered and compute.count_distinct(column).as_py() == len(column):
            return True
    return not kind.properties.num_columns


def _whole_sources(sources: Array) -> list[Array]:
    """Batches of rows that never part a source's, so that a hub is read only once."""
    starts = np.unique(np.searchsorted(sources, sources[::ROWS_PER_READ]))
    return np.split(np.arange(len(sources)), starts[1:])


def _as_rows(columns: Sequence[list[Any]]) -> Iterator[tuple[Any, ...]]:
    sources, targets, *values = columns
    return zip(sources, targets, *(map(_comparable, each) for each in values), strict=True)


def _comparable(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return tuple(map(_comparable, value))
    if hasattr(value, "to_native"):
        return value.to_native()
    return "NaN" if value != value else value
