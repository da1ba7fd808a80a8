"""The look-alikes of one node, from the vectors that are stored."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array
from ..errors import InputError, OptionError, suggest
from . import cypher
from .bookkeeping import StoredRun
from .connection import Database
from .indexes import vector_indexes
from .keys import Key, constrained_keys, parse_keys
from .names import Properties
from .nodes import read_nodes, read_properties
from .selection import as_names
from .stored import stored_run

if TYPE_CHECKING:
    from neo4j import Driver

MOST_RESULTS = 10_000
SPARE_CANDIDATES = 100
"""An index is approximate, so it is asked for more, and the exact distances decide."""
CROWD = 32
"""This many equal vectors fill each other's links in the index, where a search can get stuck."""


@dataclass(frozen=True)
class StoredNode:
    key: Any
    """The value of its key, or else its element id."""
    labels: tuple[str, ...]
    role: int | None
    role_name: str | None
    distance: float


@dataclass(frozen=True)
class LookAlikes:
    prefix: str
    node: StoredNode
    nearest: list[StoredNode]
    used_index: bool


def similar(
    driver: Driver | Database,
    node: Any,
    *,
    prefix: str | None = None,
    count: int = 10,
    label: str | None = None,
    key: str | Iterable[str] | None = None,
) -> LookAlikes:
    """The `count` nodes whose vectors are nearest to that of `node`, a key's value or element id.

    `label` keeps the search for both to one label. `key` defaults to the keys of the run.
    """
    if not 1 <= count <= MOST_RESULTS:
        raise OptionError(f"The count must be from 1 to {MOST_RESULTS:,}, not {count}.")
    db = Database.of(driver)
    db.identify()
    record = stored_run(db, prefix)
    known = db.read(cypher.LABELS)[0][0]
    if label is not None and label not in known:
        raise InputError(f"The database has no label {label!r}. {suggest(label, known)}")
    keys = parse_keys(as_names(key), known) or [*record.keys, *constrained_keys(db, record.labels)]
    search = _Search(db, record, list(dict.fromkeys(keys)), label)
    place, vector = search.find(str(node))
    indexed = search.by_index(vector, count + 1)
    found = search.describe([place, *indexed], vector)
    if not (used_index := _is_sound(found, place in indexed, count)):
        found = search.describe([place, *search.by_scan(vector, count + 1)], vector)
    itself = found.pop(place)
    nearest = sorted(found.values(), key=lambda each: each.distance)[:count]
    return LookAlikes(record.prefix, itself, nearest, used_index)


@dataclass(frozen=True)
class _Search:
    db: Database
    record: StoredRun
    keys: list[Key]
    label: str | None

    @property
    def names(self) -> Properties:
        return Properties.of(self.record.prefix)

    @property
    def labels(self) -> list[str]:
        return [self.label] if self.label else self.record.labels

    def find(self, text: str) -> tuple[int, Array]:
        """The id and the vector of the one written node that `text` names."""
        exists = False
        for ids in filter(None, self._candidates(text)):
            exists, vectors = True, self._vectors(ids)
            if len(vectors) == 1:
                return vectors.popitem()
            if vectors:
                nodes = read_nodes(self.db, np.array(list(vectors)), (), ())
                labels = ", ".join(":".join(names) for names in nodes.label_sets)
                raise InputError(
                    f"Several nodes ({labels}) have the key {text!r}. Choose with --label or --key."
                )
        if exists:
            raise InputError(
                f"The node {text!r} has no {self.names.embedding} of the last run, or lacks the "
                "label. Run embed with a selection that includes it."
            )
        tried = ", ".join([*map(str, self.keys), "element id"])
        raise InputError(f"No node has {text!r} as its {tried}. Name its property with --key.")

    def by_index(self, vector: Array, count: int) -> list[int]:
        """Nothing unless every label has an index that is ready."""
        ready = {
            index.label: index.name
            for index in vector_indexes(self.db, self.names)
            if (index.state, index.similarity) == ("ONLINE", "euclidean")
            and index.fits(len(vector))
        }
        if not set(self.labels) <= set(ready):
            return []
        asked = {"vector": vector, "count": count + SPARE_CANDIDATES}
        return [
            found
            for label in self.labels
            for (found,) in self.db.read(cypher.NEAREST_BY_INDEX, index=ready[label], **asked)
        ]

    def by_scan(self, vector: Array, count: int) -> list[int]:
        statement = cypher.nearest_by_scan(self.labels, self.names)
        rows = self.db.read(statement, run=self.record.run, vector=vector, count=count)
        return [found for (found,) in rows]

    def describe(self, ids: Sequence[int], vector: Array) -> dict[int, StoredNode]:
        """Those of the nodes that the run wrote."""
        names = self.names
        nodes = read_nodes(self.db, np.unique(ids), (), self.keys)
        values = read_properties(self.db, nodes, names)
        return {
            int(nodes.ids[row]): StoredNode(
                nodes.values[[row]].tolist()[0],
                nodes.label_sets[nodes.labels[row]],
                values[names.role][row],
                values[names.role_name][row],
                float(np.linalg.norm(values[names.embedding][row] - vector)),
            )
            for row in range(len(nodes.ids))
            if self._is_written(values[names.run][row], values[names.embedding][row])
        }

    def _candidates(self, text: str) -> Iterator[list[int]]:
        """The nodes for each reading of `text`, the likeliest and cheapest first."""
        yield self._with_key(self.keys, text, as_text=False)
        for key in self.keys:
            if key.label and text.startswith(f"{key.label}:"):
                yield self._with_key([key], text[len(key.label) + 1 :], as_text=False)
        yield [found for (found,) in self.db.read(cypher.FIND_BY_ELEMENT_ID, text=text)]
        yield self._with_key(self.keys, text, as_text=True)  # such as a date

    def _with_key(self, keys: Sequence[Key], text: str, as_text: bool) -> list[int]:
        statements = [cypher.find_by_key(key, self.labels, as_text) for key in keys]
        rows = (self.db.read(each, text=text, values=_readings(text)) for each in statements)
        return [found for each in rows for (found,) in each]

    def _vectors(self, ids: Sequence[int]) -> dict[int, Array]:
        nodes = read_nodes(self.db, np.unique(ids), (), ())
        values = read_properties(self.db, nodes, [self.names.run, self.names.embedding])
        return {
            int(found): np.array(vector)
            for found, code, run, vector in zip(
                nodes.ids, nodes.labels, *values.values(), strict=True
            )
            if self._is_written(run, vector) and self.label in (None, *nodes.label_sets[code])
        }

    def _is_written(self, run: Any, vector: Any) -> bool:
        whole = isinstance(vector, list) and len(vector) == self.record.settings["dimensions"]
        return whole and run == self.record.run


def _is_sound(found: dict[int, StoredNode], found_itself: bool, count: int) -> bool:
    """Whether to believe the index: nothing could be nearer, or it shows no sign of being stuck."""
    at_distance = Counter(each.distance for each in found.values())
    plausible = found_itself and len(found) > count and max(at_distance.values()) < CROWD
    return at_distance[0] > count or plausible


def _readings(text: str) -> list[Any]:
    """The text, and the number that is written just so: 007 is not 7."""
    readings: list[Any] = [text]
    for kind in (int, float):
        with suppress(ValueError):
            if str(number := kind(text)) == text and (kind is float or abs(number) < 2**63):
                readings.append(number)
    return readings
