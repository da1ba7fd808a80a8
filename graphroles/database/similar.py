"""The look-alikes of some nodes, from the vectors that are stored."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from statistics import median
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError
from ..methods.options import whole_number
from ..properties import Properties
from .batches import in_parts
from .connection import Database
from .cypher import asking, common
from .indexes import vector_indexes
from .keys import constrained_keys, parse_keys
from .members import MOST_LISTED, StoredNode, describe, known_properties, with_links
from .nodes import read_nodes
from .read import check_names
from .record import StoredRun
from .selection import Key, as_names
from .stored import stored_run

if TYPE_CHECKING:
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
class LookAlikes:
    prefix: str
    began: datetime
    """When the vectors were written. The nodes' links are those of now."""
    nodes: list[StoredNode]
    """Those that were given."""
    nearest: list[LookAlike]
    used_index: bool
    usual_distance: float | None
    """For scale: the median over a sample of the nodes that share a label with the first given."""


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
    labels = db.read(common.LABELS)[0][0]
    check_names("label", as_names(label), labels)
    given = parse_keys(as_names(key), labels)
    known_properties(db, [each.property for each in given])
    keys = list(dict.fromkeys(given or [*record.keys, *constrained_keys(db, record.labels)]))
    search = _Search(db, record, keys, label, known_properties(db, properties))
    known = dict(search.find(str(node)) for node in nodes)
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

    def find(self, text: str) -> tuple[int, tuple[StoredNode, Array]]:
        """The one written node that `text` names: its id, its values and its vector."""
        others: list[int] = []
        for ids in filter(None, self._candidates(text)):
            others, found = others + ids, self._describe(ids)
            if len(found) == 1:
                return found.popitem()
            if found:
                labels = ", ".join(sorted({":".join(node.labels) for node, _ in found.values()}))
                raise InputError(
                    f"Several nodes ({labels}) have the key {text!r}. Choose with --label or --key."
                )
        if others:
            sets = read_nodes(self.db, np.unique(others), (), ()).label_sets
            raise InputError(
                f"The node {text!r} ({', '.join(':'.join(each) or 'no label' for each in sets)}) "
                f"has no {self.names.embedding} of the last run, or lacks the label. "
                "Check the key, or run embed with a selection that includes it."
            )
        tried = " or ".join(map(str, self.keys)) or "element id"
        raise InputError(
            f"No node has {text!r} as its {tried}. "
            "If another property holds it, name that with --key PROPERTY."
        )

    def around(
        self, node: int, known: StoredNode, vector: Array, count: int
    ) -> tuple[dict[int, LookAlike], bool]:
        """At least the `count` nearest, the node included, and whether an index found them."""

        def measured(ids: Sequence[int]) -> dict[int, LookAlike]:
            return {
                other: LookAlike(**vars(each), distance=math.dist(own, vector), like=known.key)
                for other, (each, own) in self._describe(ids).items()
            }

        found = measured(self.by_index(vector, count))
        if _is_sound(found, node in found, count):
            return found, True
        return measured(self.by_scan(vector, count)), False

    def usual_distance(self, known: dict[int, tuple[StoredNode, Array]]) -> float | None:
        labels = next(iter(known.values()))[0].labels
        label = next((each for each in self.labels if each in labels), None)
        sample = [node for (node,) in self.db.read(asking.some_of_label(label), count=SAMPLED)]
        distances = [
            min(math.dist(own, vector) for _, vector in known.values())
            for node, (_, own) in self._describe(sample).items()
            if node not in known
        ]
        return median(distances) if distances else None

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
            for (found,) in self.db.read(asking.NEAREST_BY_INDEX, index=ready[label], **asked)
        ]

    def by_scan(self, vector: Array, count: int) -> list[int]:
        statement = asking.nearest_by_scan(self.labels, self.names)
        rows = in_parts(self.db, statement, run=self.record.run, vector=vector, count=count)
        return [found for (found,) in rows]

    def _describe(self, ids: Sequence[int]) -> dict[int, tuple[StoredNode, Array]]:
        found = describe(self.db, self.record, self.keys, ids, self.properties)
        return {node: each for node, each in found.items() if self.label in (None, *each[0].labels)}

    def _candidates(self, text: str) -> Iterator[list[int]]:
        """The nodes for each reading of `text`, the likeliest and cheapest first."""
        yield self._with_key(self.keys, text, as_text=False)
        for key in self.keys:
            if key.label and text.startswith(f"{key.label}:"):
                yield self._with_key([key], text[len(key.label) + 1 :], as_text=False)
        yield [found for (found,) in self.db.read(asking.FIND_BY_ELEMENT_ID, text=text)]
        yield self._with_key(self.keys, text, as_text=True)  # such as a date

    def _with_key(self, keys: Sequence[Key], text: str, as_text: bool) -> list[int]:
        statements = [asking.find_by_key(key, self.labels, as_text) for key in keys]
        rows = (self.db.read(each, text=text, values=_readings(text)) for each in statements)
        return [found for each in rows for (found,) in each]


def _is_sound(found: dict[int, LookAlike], found_itself: bool, count: int) -> bool:
    """Whether to believe the index: nothing could be nearer, or it shows no sign of being stuck."""
    at_distance = Counter(each.distance for each in found.values())
    plausible = found_itself and len(found) >= count and max(at_distance.values()) < CROWD
    return at_distance[0] >= count or plausible


def _readings(text: str) -> list[Any]:
    """The text, and the number that is written just so: 007 is not 7."""
    readings: list[Any] = [text]
    for kind in (int, float):
        with suppress(ValueError):
            if str(number := kind(text)) == text and (kind is float or abs(number) < 2**63):
                readings.append(number)
    return readings
