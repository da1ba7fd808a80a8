"""What is known, what is to be scored, and which examples are held out together."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..compute.arrays import Array
from ..errors import InputError, OptionError, suggest
from ..graph.graph import Graph
from .classes import Classes, class_name, id_texts, property_values, values_by_id
from .leaks import without_labels, without_leaks

Known = str | Mapping[Any, Any] | Iterable[Any]

CASE, OTHER = "case", "other"
FEWEST = 5
BACKGROUND = 20_000
"""At most so many unknown nodes stand in for the innocent, where nobody is known to be."""
FOLDS, PARTS = 5, 20


@dataclass(frozen=True, eq=False)
class Cases:
    graph: Graph
    """Without whatever marks the cases."""
    scored: Array
    """The nodes that get a score, in ascending order."""
    known: Array
    """For each node of the graph, whether its class was given."""
    examples: Classes
    """The nodes to learn from and test on, in an order that only their ids and the seed decide."""
    values: Array
    """Each class as it was given."""
    hunted: int | None
    positives_only: bool
    """Then class 1 is the known cases, and class 0 a sample of the unknown nodes."""
    draws: Array
    """For each node of the graph, a random number that follows from its id and the seed."""

    @classmethod
    def of(
        cls,
        graph: Graph,
        known: Known | None,
        known_label: str | None,
        positive: Any,
        seed: int,
        notes: list[str],
    ) -> Cases:
        graph, values = unmarked(graph, known, known_label, positive, notes)
        classes = Classes.of(values, notes)
        given = pd.Series(values, dtype=object).fillna("").to_numpy() != ""
        scored = of_their_kinds(graph, classes.nodes)
        draws = _draws(graph.ids, seed)
        hunted = classes.rare(positive) if positive is not None or len(classes.names) <= 2 else None
        _require_enough(classes, hunted)
        if positives_only := len(classes.names) == 1:
            classes, hunted = with_background(classes, scored[~given[scored]], draws), 1
            shown = np.array(classes.names, object)
        else:
            shown = _as_given(values, classes)
        examples = classes.where(np.argsort(draws[classes.nodes], kind="stable"))
        graph = without_leaks(graph, examples, notes)
        return cls(graph, scored, given, examples, shown, hunted, positives_only, draws)

    @cached_property
    def parts(self) -> Array:
        """Each example's part, of `PARTS` with a like share of each class. A fold is several."""
        codes, sizes = self.examples.codes, self.examples.sizes
        if self.positives_only:  # the background is dealt as the cases are, however few they are
            return np.asarray(self.examples.ranks % sizes[1] % PARTS)
        return np.asarray((self.examples.ranks + (np.cumsum(sizes) - sizes)[codes]) % PARTS)


def unmarked(
    graph: Graph, known: Any, label: str | None, positive: Any, notes: list[str]
) -> tuple[Graph, Array]:
    """The graph without the label or attribute that marks the cases, and each node's class."""
    if (known is None) == (label is None):
        raise OptionError("Give the known cases in one way: as `known`, or as `known_label`.")
    if label is not None:
        if not (marked := graph.has_label(label)).any():
            remedy = suggest(label, graph.label_names)
            raise InputError(f"No selected node has the label {label!r}. {remedy}")
        return without_labels(graph, [label]), np.where(marked, label, np.array(None))
    if isinstance(known, str):
        others = tuple(each for each in graph.attributes if each.name != known)
        if len(others) < len(graph.attributes):
            notes.append(f"The attribute {known!r} is the target, and is left out.")
            graph = replace(graph, attributes=others)
        return graph, property_values(graph, known)
    if isinstance(known, pd.Series) and known.is_unique:  # classes repeat, so these are ids
        known = known.tolist()
    if isinstance(known, Mapping | pd.Series):
        return graph, values_by_id(graph, known, notes)
    try:
        cases = dict.fromkeys(known, CASE if positive is None else class_name(positive))
    except TypeError:
        raise InputError(
            "The known cases must be a mapping from id to class, a list of ids or a property's "
            f"name, and this {type(known).__name__} is none of them."
        ) from None
    return graph, values_by_id(graph, cases, notes)


def of_their_kinds(graph: Graph, nodes: Array) -> Array:
    """All nodes that are of the same kind as one of these."""
    return np.flatnonzero(np.isin(graph.kinds, graph.kinds[nodes]))


def _require_enough(classes: Classes, hunted: int | None) -> None:
    count = len(classes.nodes) if hunted is None else classes.sizes[hunted]
    if count < FEWEST:
        what = "nodes have a class" if hunted is None else f"are {classes.names[hunted]!r}"
        raise InputError(
            f"Too few known cases: only {count} {what}, and learning needs at least {FEWEST}. "
            "Mark more, or look for nodes like these with `similar`."
        )


def with_background(cases: Classes, unknown: Array, draws: Array) -> Classes:
    """The cases as class 1, and as class 0 those of the unknown nodes that have the least draws."""
    if len(unknown) < 2 * FEWEST:
        raise InputError(
            f"The known cases are all {cases.names[0]!r}, and only {len(unknown)} other nodes are "
            "of their kind. Select the nodes to rank too, under a label that the cases also have."
        )
    if len(unknown) > BACKGROUND:
        unknown = unknown[np.argpartition(draws[unknown], BACKGROUND)[:BACKGROUND]]
    codes = np.repeat([0, 1], [len(unknown), len(cases.nodes)])
    other = OTHER if cases.names != [OTHER] else f"not {OTHER}"
    return Classes(np.r_[unknown, cases.nodes], codes, [other, *cases.names])


def _as_given(values: Array, classes: Classes) -> Array:
    """A value for each class: the user's own, or its name where they are of several types."""
    firsts = classes.nodes[np.unique(classes.codes, return_index=True)[1]]
    given = [each.item() if isinstance(each, np.generic) else each for each in values[firsts]]
    plain = set(map(type, given)) in ({str}, {int}, {bool}, {float})
    return np.array(given if plain else classes.names, object)


def _draws(ids: Array, seed: int) -> Array:
    return pd.util.hash_array(id_texts(ids), hash_key=f"{seed:016}", categorize=False)
