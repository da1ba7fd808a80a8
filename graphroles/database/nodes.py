"""Reads nodes: their ids, labels, keys and properties."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError
from . import tuning
from .batches import in_batches
from .connection import Database
from .cypher import reading
from .keys import as_column
from .selection import Key
from .values import require_readable

SAMPLED_FOR_NAMES = 1000


@dataclass(frozen=True, eq=False)
class Places:
    ids: Array

    def rows(self, ids: Array) -> Array:
        """The position of each id, or -1."""
        return np.asarray(self._index.get_indexer(ids), np.int32)

    @cached_property
    def _index(self) -> Any:
        """A hash table: a binary search of a million ids is several times as slow."""
        import pandas as pd

        return pd.Index(self.ids)


@dataclass(frozen=True, eq=False)
class Nodes(Places):
    """In the order of their ids, which is the store's."""

    labels: Array
    label_sets: tuple[tuple[str, ...], ...]
    key_of: Array
    values: Array
    """The value of the node's key, or else its element id."""


def candidate_ids(
    db: Database, labels: Sequence[str], count: int, low: int, high: int, via: Sequence[str] = ()
) -> Array:
    """Ascending ids, among which are those of the `count` nodes with `labels` but not `via`."""
    if high - low < tuning.SPARSEST_ID_RANGE * count:
        return np.arange(low, high + 1)
    parts = ceil(count / tuning.IDS_PER_SCAN) | 1  # odd, as ids often advance in even steps
    statement = reading.node_ids(labels, via)
    found = [db.scan(statement, parts=parts, part=part) for part in range(parts)]
    return np.unique(np.concatenate([np.array(rows[0][0], np.int64) for rows in found]))


def read_nodes(
    db: Database,
    candidates: Array,
    labels: Sequence[str],
    keys: Sequence[Key],
    label: str = "",
    via: Sequence[str] = (),
) -> Nodes:
    statement = reading.nodes(labels, keys, via)

    def read(ids: Array) -> list[tuple[Any, ...]]:
        return [
            (tuple(sorted(names)), np.array(found), np.array(which, np.int16), as_column(values))
            for names, found, which, values in db.read(statement, ids=ids)
        ]

    batches = in_batches(read, candidates, tuning.NODES_PER_READ, label)
    if not (groups := [group for batch in batches for group in batch]):
        raise InputError("The selection has no nodes. Check the labels or the query.")
    names, ids, key_of, values = zip(*groups, strict=True)
    places = {each: place for place, each in enumerate(sorted(set(names)))}
    codes = np.repeat(np.array([places[each] for each in names], np.int32), list(map(len, ids)))
    order = np.argsort(np.concatenate(ids), kind="stable")
    found, which, named = (np.concatenate(parts)[order] for parts in (ids, key_of, values))
    return Nodes(found, codes[order], tuple(places), which, named)


def read_properties(
    db: Database, nodes: Nodes, names: Sequence[str], packed: bool = False
) -> dict[str, Array]:
    """Object arrays with None for missing. `packed` keeps numbers as numbers where it can."""
    if not names:
        return {}
    statement = reading.node_properties(names)
    columns = {name: np.full(len(nodes.ids), None, object) for name in names}

    def read(ids: Array) -> None:
        found, *lists = db.read(statement, ids=ids)[0]
        rows = nodes.rows(np.array(found, np.int64))
        for (name, column), values in zip(columns.items(), lists, strict=True):
            require_readable(set(map(type, values)), f"The property {name!r}")
            column[rows] = np.fromiter(map(_pack, values) if packed else values, object, len(rows))

    list(in_batches(read, nodes.ids, tuning.NODES_PER_ATTRIBUTE_READ, "Reading properties"))
    return {name: _pack_column(column) if packed else column for name, column in columns.items()}


def property_names(db: Database, nodes: Nodes) -> tuple[str, ...]:
    """From a sample that has a node of every set of labels."""
    spread = np.linspace(0, len(nodes.ids) - 1, SAMPLED_FOR_NAMES).astype(int)
    rows = np.union1d(spread, np.unique(nodes.labels, return_index=True)[1])
    return tuple(sorted(db.read(reading.PROPERTY_NAMES, ids=nodes.ids[rows])[0][0]))


def _pack(value: Any) -> Any:
    """A list of Python floats takes eight times the memory."""
    if hasattr(value, "to_numpy"):  # a native VECTOR
        return value.to_numpy().astype(np.float32)
    if type(value) is list and value and type(value[0]) in (float, int):
        with np.errstate(over="ignore"):
            return np.array(value, np.float32)
    return value


def _pack_column(column: Array) -> Array:
    kinds = set(map(type, column))
    if kinds <= {int, float, type(None)}:
        return column.astype(np.float64)
    if kinds == {np.ndarray} and len(set(map(len, column))) == 1:
        return np.stack(column.tolist())
    return column
