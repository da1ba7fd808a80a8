"""The known classes of the nodes, checked and numbered."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..compute.arrays import Array
from ..errors import InputError, OptionError, suggest
from ..graph.graph import Graph

MAX_CLASSES = 200
MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class Classes:
    nodes: Array
    """The nodes whose class is known."""
    codes: Array
    """For each of those, an index into `names`."""
    names: list[str]

    @classmethod
    def of(cls, values: Array, notes: list[str]) -> Classes:
        """None, NaN and empty text are unknown. So is a class of one node, which can't be split."""
        try:
            codes, found = pd.factorize(values)
        except (TypeError, ValueError):
            raise InputError("The target holds lists. Choose one with a class a node.") from None
        names, of_found = np.unique([*map(class_name, found), ""], return_inverse=True)
        codes = of_found[codes]
        sizes = np.bincount(codes, minlength=len(names))
        if (count := len(names) - 1) > MAX_CLASSES:
            raise InputError(
                f"The target has {count:,} different values, and at most {MAX_CLASSES} classes "
                "can be scored. Choose a category, or cut the values into ranges."
            )
        if count == 0:
            raise InputError("No selected node has a class. Check the target and the selection.")
        kept = (names != "") & (sizes > 1)
        lone = names[(names != "") & ~kept].tolist()
        if lone and kept.sum() < 2:
            raise InputError(
                f"The class {lone[0]!r} has only one node, so nothing can be learnt about it and "
                "then checked. Mark more nodes with it, or leave it out."
            )
        if lone:
            notes.append(f"Classes of a single node are left out: {some_of(lone)}.")
        nodes = np.flatnonzero(kept[codes])
        return cls(nodes, (np.cumsum(kept) - 1)[codes[nodes]], names[kept].tolist())

    @property
    def sizes(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.names))

    def rare(self, choice: Any = None) -> int:
        """The code of the chosen class, or else of the smallest."""
        if choice is None:
            return int(self.sizes.argmin())
        if (name := class_name(choice)) not in self.names:
            raise OptionError(f"There is no class {name!r}. {suggest(name, self.names)}")
        return self.names.index(name)

    def where(self, kept: Array) -> Classes:
        """The nodes that a mask or a list of places keeps."""
        return Classes(self.nodes[kept], self.codes[kept], self.names)

    def thinned(self, limit: int) -> Classes:
        """About `limit` nodes, in the same proportions: the first few of each class."""
        quotas = np.maximum(np.ceil(self.sizes * limit / len(self.nodes)), 2)
        return self.where(self.ranks < quotas[self.codes])

    @cached_property
    def ranks(self) -> Array:
        """How many nodes of its class come before each node."""
        return pd.Series(self.codes).groupby(self.codes).cumcount().to_numpy()


def class_name(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def property_values(graph: Graph, name: str) -> Array:
    """Each node's value of a property that was read with the graph."""
    if name not in graph.properties:
        raise InputError(
            f"The graph lacks the property {name!r}. Pass a mapping from node id to class, "
            "or name it in the `properties` of read_files or read_neo4j."
        )
    return graph.properties[name]


def values_by_id(graph: Graph, given: Mapping[Any, Any] | pd.Series, notes: list[str]) -> Array:
    """Each node's value, or None. Ids match as they are given, or else as text."""
    if not len(given):
        raise InputError("No known cases were given. Name some nodes by their ids.")
    by_id = dict(given.items())
    ids, values = np.fromiter(by_id, object), np.full(graph.node_count, None, object)
    places = _places(graph.ids, ids)
    if (absent := places < 0).any():  # ids from files are text
        places[absent] = _places(id_texts(graph.ids), id_texts(ids[absent]))
    found = places >= 0
    if not found.any():
        raise InputError(
            f"None of the known ids is in the graph: {some_of(ids)}. "
            f"Its ids are like {graph.ids[:1].tolist()[0]!r}: check the key and the selection."
        )
    if not found.all():
        notes.append(f"Known ids that aren't in the graph are left out: {some_of(ids[~found])}.")
    values[places[found]] = np.fromiter(by_id.values(), object)[found]
    return values


def id_texts(ids: Array) -> Array:
    return np.fromiter(map(str, ids.tolist()), object, len(ids))


def some_of(values: Iterable[Any]) -> str:
    """The first few values, and how many more there are."""
    texts = [repr(str(value)) for value in values]
    more = f" and {len(texts) - MOST_NAMED:,} more" if len(texts) > MOST_NAMED else ""
    return ", ".join(texts[:MOST_NAMED]) + more


def _places(ids: Array, wanted: Array) -> Array:
    """The place of each wanted id among `ids`, or -1."""
    sought = set(wanted.tolist())
    places = {node: place for place, node in enumerate(ids.tolist()) if node in sought}
    return np.array([places.get(node, -1) for node in wanted.tolist()])
