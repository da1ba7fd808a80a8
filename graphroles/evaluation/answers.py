"""What the user knows of each node, and the shuffled graph that keeps it from the methods."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..compute.arrays import Array
from ..errors import InputError, OptionError
from ..graph.graph import Graph
from ..plan import labelled
from ..prediction.cases import of_their_kinds, unmarked, with_background
from ..prediction.classes import Classes, property_values, values_by_id
from ..prediction.leaks import without_leaks
from .scores import Fold, stratified

MAX_CLASSIFIED = 50_000
DOMINANT = 0.75
"""Where one class has this share of the nodes, accuracy says little."""


@dataclass(frozen=True, eq=False)
class Answers:
    """Everything has a row for each node of the graph."""

    graph: Graph
    values: Array | None
    splits: Sequence[Array]
    vectors: Mapping[str, Array]

    def reordered(self, order: Array) -> Answers:
        """With the nodes renumbered too, and no properties."""
        graph = replace(self.graph, properties={}).reordered(order)
        return Answers(
            replace(graph, ids=np.arange(graph.node_count)),
            None if self.values is None else self.values[order],
            [split[order] for split in self.splits],
            {name: rows[order] for name, rows in self.vectors.items()},
        )


@dataclass(frozen=True, eq=False)
class Exam:
    """The classes to score on, and their splits."""

    graph: Graph
    classes: Classes
    positives_only: bool
    """Then class 1 is the known cases, and class 0 a sample of the other nodes of their kinds."""
    rare: int
    hunted: bool
    """Whether the rare class is also scored by how high its nodes rank."""

    @classmethod
    def of(
        cls, graph: Graph, values: Array, write_label: str | None, rare: Any, notes: list[str]
    ) -> Exam:
        selected = np.zeros(graph.node_count, bool)
        selected[labelled(graph, write_label)] = True
        classes = Classes.of(np.where(selected, values, np.array(None)), notes)
        if positives_only := len(classes.names) == 1:
            classes.rare(rare)
            others = np.setdiff1d(of_their_kinds(graph, classes.nodes), classes.nodes)
            classes = with_background(classes, others[selected[others]], graph.ids)
            notes.append(
                f"Nobody is known to be innocent, so {classes.sizes[0]:,} other nodes stand in. "
                "The cases among them count as errors: the figures are lower bounds."
            )
        elif unknown := graph.node_count - len(classes.nodes):
            notes.append(f"Nodes with no class, which serve as context only: {unknown:,}.")
        hunted = rare is not None or len(classes.names) == 2 or _lopsided(classes)
        code = 1 if positives_only else classes.rare(rare)
        return cls(without_leaks(graph, classes, notes), classes, positives_only, code, hunted)

    @property
    def lopsided(self) -> bool:
        return self.positives_only or _lopsided(self.classes)

    def random_folds(self, share: float, count: int) -> list[Fold]:
        """Places among `classes`, of at most about `MAX_CLASSIFIED` of them."""
        sample, width = self.classes.thinned(MAX_CLASSIFIED), len(self.classes.names)
        if not width <= int(share * len(sample.nodes)) <= len(sample.nodes) - width:
            raise InputError(
                f"Training on {share:g} of {len(sample.nodes):,} nodes leaves one side fewer nodes "
                f"than the {width} classes. Choose a training share nearer to 0.5."
            )
        places = np.flatnonzero(np.isin(self.classes.nodes, sample.nodes))
        return [(places[a], places[b]) for a, b in stratified(sample.codes, share, count)]

    def given_fold(self, split: Array) -> Fold:
        sides = pd.Series(split[self.classes.nodes], dtype=str).str.lower()
        learnt, tested = np.flatnonzero(sides == "train"), np.flatnonzero(sides == "test")
        if not (len(learnt) and len(tested)):
            raise InputError(
                "A split must say 'train' for some nodes that have a class, and 'test' for others."
            )
        return learnt, tested


def known_values(
    graph: Graph, target: Any, known: Any, known_label: str | None, notes: list[str]
) -> tuple[Graph, Array | None]:
    """The graph without the label that marks the cases, and each node's class, if any is given."""
    if sum(each is not None for each in (target, known, known_label)) > 1:
        raise OptionError("Give the classes in one way: as target, known or known_label.")
    if known is not None or known_label is not None:
        return unmarked(graph, known, known_label, None, notes)
    return graph, None if target is None else per_node(graph, target, "target", notes)


def per_node(graph: Graph, given: Any, what: str, notes: list[str]) -> Array:
    """From a property's name, a mapping by id, or a sequence in the order of the nodes."""
    if isinstance(given, str):
        return property_values(graph, given)
    indexed = isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex)
    if indexed or isinstance(given, Mapping):
        return values_by_id(graph, given, notes)
    values = np.fromiter(given, object)
    if len(values) != graph.node_count:
        raise InputError(f"The {what} has {len(values):,} values for {graph.node_count:,} nodes.")
    return values


def _lopsided(classes: Classes) -> bool:
    return bool(classes.sizes.max() >= DOMINANT * len(classes.nodes))
