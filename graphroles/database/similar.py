"""The look-alikes of some nodes, from the vectors that are stored."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from heapq import nsmallest
from itertools import islice
from statistics import median
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError
from ..methods.options import whole_number
from ..properties import Properties
from .connection import Database
from .cypher import asking
from .failures import DeniedError
from .finding import find_node, keys_to_search, rows_among, some_nodes
from .frames import Tabular, frame_of
from .indexes import nudge_size, vector_indexes
from .members import MOST_LISTED, StoredNode, describe, known_properties, with_links
from .preflight import server_version
from .record import StoredRun
from .roster import written_ids
from .selection import Key
from .stored import stored_run

if TYPE_CHECKING:
    import pandas as pd
    from neo4j import Driver

SPARE_CANDIDATES = 100
"""An index is approximate, so it is asked for more, and the exact distances decide."""
SAMPLED = 200
CROWD = 32
"""This many equal vectors fill each other's links in the index, where a search can get stuck."""


@dataclass(frozen=True)
class LookAlike(StoredNode):
    distance: float
    like: Any
    """The key of the given node that it is nearest to."""


@dataclass(frozen=True)
class LookAlikes(Tabular):
    prefix: str
    began: datetime
    """When the vectors were written. The nodes' links are those of now."""
    nodes: list[StoredNode]
    """Those that were given."""
    nearest: list[LookAlike]
    used_index: bool
    usual_distance: float | None
    """For scale: the median over a sample of the nodes that share a label with the first given."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each look-alike, and a column for each of its links and properties."""
        return frame_of(self.nearest)


def similar(
    driver: Driver | Database,
    *nodes: Any,
    prefix: str | None = None,
    count: int = 10,
    label: str | None = None,
    key: str | Iterable[str] | None = None,
    properties: str | Iterable[str] = (),
) -> LookAlikes:
    """The `count` others whose vectors are nearest to any of `nodes`: keys' values or element ids.

    `label` keeps the search for both to one label. `key` defaults to the keys of the run.
    """
    if not nodes:
        raise InputError("Name a node to find the look-alikes of.")
    whole_number("The number to list", count, 1, MOST_LISTED)
    db = Database.of(driver)
    db.identify()
    record = stored_run(db, prefix)
    keys = keys_to_search(db, record, key)
    search = _Search(db, record, keys, label, known_properties(db, properties))
    known = dict(search.load(find_node(db, record, str(node), label, key), node) for node in nodes)
    answers = [search.around(node, *known[node], count + len(known)) for node in known]
    others = (pair for found, _ in answers for pair in found.items() if pair[0] not in known)
    nearest: dict[int, LookAlike] = {}
    for node, each in sorted(others, key=lambda pair: pair[1].distance):
        nearest.setdefault(node, each)
    return LookAlikes(
        record.prefix,
        record.began,
        with_links(db, record, {node: each for node, (each, _) in known.items()}),
        with_links(db, record, dict(islice(nearest.items(), count))),
        all(used for _, used in answers),
        search.usual_distance(known),
    )


@dataclass(frozen=True)
class _Search:
    db: Database
    record: StoredRun
    keys: list[Key]
    label: str | None
    properties: Sequence[str]

    @property
    def names(self) -> Properties:
        return Properties.of(self.record.prefix)

    @property
    def labels(self) -> list[str]:
        return [self.label] if self.label else self.record.labels

    def load(self, node: int, name: Any) -> tuple[int, tuple[StoredNode, Array]]:
        """The node's id, with its values and its vector."""
        if not (found := self._describe([node])):
            raise InputError(
                f"The node {str(name)!r} has no {self.names.embedding} of the last run. Run rerun."
            )
        return found.popitem()

    def distance(self, one: Array, other: Array) -> float:
        """0 for equal vectors, also where they were nudged apart for an index."""
        nudge = nudge_size(len(one), self.record.tolerance) if self.record.indexed else 0
        return math.dist(one, other) if np.abs(one - other).max() > 2.02 * nudge else 0.0

    def around(
        self, node: int, known: StoredNode, vector: Array, count: int
    ) -> tuple[dict[int, LookAlike], bool]:
        """At least the `count` nearest, the node included, and whether an index found them."""

        def measured(ids: Sequence[int]) -> dict[int, LookAlike]:
            return {
                other: LookAlike(**vars(each), distance=self.distance(own, vector), like=known.key)
                for other, (each, own) in self._describe(ids).items()
            }

        found = measured(self.by_index(vector, count))
        if _is_sound(found, node in found, count, self.record.indexed):
            return found, True
        return measured(self.by_scan(vector, count)), False

    def usual_distance(self, known: dict[int, tuple[StoredNode, Array]]) -> float | None:
        labels = next(iter(known.values()))[0].labels
        label = next((each for each in self.labels if each in labels), None)
        sample = some_nodes(self.db, self.record, label, SAMPLED)
        distances = [
            min(math.dist(own, vector) for _, vector in known.values())
            for node, (_, own) in self._describe(sample).items()
            if node not in known
        ]
        return median(distances) if distances else None

    def by_index(self, vector: Array, count: int) -> list[int]:
        """Nothing unless every label has an index that is ready."""
        ready = self._indexes
        if not (self.labels and set(self.labels) <= set(ready)):
            return []
        asked = {"vector": vector, "count": count + SPARE_CANDIDATES}
        newer = (server_version(self.db) or ()) >= asking.SEARCH_SINCE
        return [
            found
            for index in {ready[label] for label in self.labels}
            for (found,) in self.db.read(
                asking.nearest_by_index(index, newer), index=index, **asked
            )
        ]

    @cached_property
    def _indexes(self) -> dict[str, str]:
        """The name of an index that is ready for each label that has one."""
        with suppress(DeniedError):
            return {
                label: index.name
                for index in vector_indexes(self.db, self.names)
                for label in index.labels
                if (index.state, index.similarity) == ("ONLINE", "euclidean")
                and index.fits(self.record.settings["dimensions"])
            }
        return {}

    def by_scan(self, vector: Array, count: int) -> list[int]:
        statement, ids = asking.nearest_among(self.names, self.label), self._written_ids
        rows = rows_among(self.db, statement, ids, run=self.record.run, vector=vector, count=count)
        pairs = (pair for (found,) in rows for pair in found)
        return [node for _, node in nsmallest(count + SPARE_CANDIDATES, pairs)]

    @cached_property
    def _written_ids(self) -> Array:
        return written_ids(self.db, self.record)

    def _describe(self, ids: Sequence[int]) -> dict[int, tuple[StoredNode, Array]]:
        found = describe(self.db, self.record, self.keys, ids, self.properties)
        return {node: each for node, each in found.items() if self.label in (None, *each[0].labels)}


def _is_sound(found: dict[int, LookAlike], found_itself: bool, count: int, nudged: bool) -> bool:
    """Whether to believe the index: nothing could be nearer, or it shows no sign of being stuck."""
    at_distance = Counter(each.distance for each in found.values())
    uncrowded = nudged or max(at_distance.values(), default=0) < CROWD
    return at_distance[0] >= count or (found_itself and len(found) >= count and uncrowded)
