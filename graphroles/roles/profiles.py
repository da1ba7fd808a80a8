"""Explains each role: its measures, its name, its typical nodes and whom it links to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from heapq import nsmallest
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel, prefetch
from ..compute.run import Run
from ..graph.graph import Graph
from ..measuring.measure import Measure, Measures
from ..measuring.shape import SHAPE
from ..measuring.traits import kind_flag
from .communities import community_name
from .naming import SHAPES, rule_in_words, value_in_words
from .role import Condition, Role
from .rules import PROMISED_SHARE, Contest, Rule, find_rule
from .subject import Subject

SAMPLED, FEWEST_SAMPLED = 8000, 300
"""Nodes of all roles together, and of each."""
TRAITS, TYPICAL_NODES, MOST_MEASURES, MOST_PARTNERS = 4, 5, 24, 24
TELLING = 0.25
"""The contrast, in standard deviations, below which a measure sets nothing apart."""


@dataclass(frozen=True, eq=False)
class _Sample:
    """Some nodes of each role. Those that only serve as context count as one more."""

    nodes: Array
    places: Array
    weights: Array
    columns: Sequence[Measure]
    values: Array

    @classmethod
    def of(cls, subject: Subject, members: Sequence[Array]) -> _Sample:
        """`members` are each role's nodes, from its centre outwards."""
        most = max(SAMPLED // len(members), FEWEST_SAMPLED)
        drawn = [
            own[np.linspace(0, len(own) - 1, min(len(own), most)).astype(int)] for own in members
        ]
        nodes, sizes = np.concatenate(drawn), np.array(list(map(len, drawn)))
        weights = np.array(list(map(len, members))) / np.maximum(sizes, 1)
        tables = [each for each in (subject.measures, subject.own_measures) if each]
        columns = [column for table in tables for column in table.columns]
        values = np.hstack([table.rows(nodes) for table in tables])
        return cls(
            nodes, np.arange(len(drawn)).repeat(sizes), weights.repeat(sizes), columns, values
        )

    def where(self, kept: Array) -> _Sample:
        return _Sample(
            self.nodes[kept], self.places[kept], self.weights[kept], self.columns, self.values[kept]
        )


def describe(subject: Subject, roles: Array, distances: Array, known: Sequence[Role]) -> list[Role]:
    """The roles in order of number. One that is `known` keeps its rule while that holds well."""
    graph, run, sizes = subject.graph, subject.run.local, np.bincount(roles)
    numbers = np.flatnonzero(sizes)
    place_of = np.full(graph.node_count, len(numbers), np.int32)
    place_of[subject.nodes] = (np.cumsum(sizes > 0, dtype=np.int32) - 1)[roles]

    def outwards(block: slice) -> Array:
        rows = np.flatnonzero(roles == numbers[block.start])
        return rows[np.argsort(distances[rows])]

    rows = list(run.map(outwards, len(numbers), size=1))
    members = [subject.nodes[own] for own in rows]
    sample = _Sample.of(subject, [*members, np.flatnonzero(place_of == len(numbers))])
    shares = _link_shares(graph, place_of, len(numbers), run)
    rules = {role.number: tuple(role.conditions) for role in known}

    def profile(block: slice) -> Role:
        place, number = block.start, int(numbers[block.start])
        partners = np.argsort(-shares[place], kind="stable")[: np.count_nonzero(shares[place])]
        return Role(
            number=number,
            size=len(members[place]),
            typical=_typical(graph.ids, members[place], distances[rows[place]]),
            links={int(numbers[x]): _tidy(shares[place, x]) for x in partners[:MOST_PARTNERS]},
            **_explained(subject, sample, place, members[place], rules.get(number, ())),
        )

    profiles = list(run.map(profile, len(numbers), size=1))
    namesakes = Counter(role.name for role in profiles)
    return [
        replace(role, name=f"{role.name} (role {role.number})")
        if namesakes[role.name] > 1
        else role
        for role in profiles
    ]


def _explained(
    subject: Subject, sample: _Sample, place: int, members: Array, earlier: Rule
) -> dict[str, Any]:
    """The fields of a role that say what sets it apart from its peers: the nodes of its kind."""
    graph, kind, first = subject.graph, "", Rule()
    if subject.by_kind and np.ptp(kinds := graph.kinds[members]) == 0:
        kind, sample = (
            graph.kind_names[kinds[0]],
            sample.where(graph.kinds[sample.nodes] == kinds[0]),
        )
        first = (Condition(kind_flag(kind).name, "==", 1),)
    inside, columns = sample.places == place, subject.measures.columns
    contest = Contest(columns, sample.values[:, : len(columns)], sample.weights, inside)
    shapes = [SHAPES["isolated"]] if graph.directed else SHAPES.values()
    rule = _true_of(find_rule(contest, first, shapes, earlier), subject.measures, members)
    if subject.communities:
        held = "attributes" in subject.uses
        name = community_name(graph, members, sample.nodes[inside], sample.nodes, held)
    else:
        words = rule_in_words(rule[len(first) :], {column.name: column for column in columns})
        name = ": ".join(filter(None, [kind, words])) or "no label"
    described = {
        "name": name,
        "conditions": list(rule),
        "precision": _tidy(contest.precision(rule)),
    }
    return described | _measured(sample, inside, rule)


def _true_of(rule: Rule, measures: Measures, members: Array) -> Rule:
    """The rule, less its last conditions if the sample made them look better than they are."""
    held = np.ones(len(members), bool)
    for count, condition in enumerate(rule):
        values = measures.column(condition.measure)[members]
        held &= condition.holds(values)
        if held.mean() < PROMISED_SHARE:
            degrees = measures.column("degree")[members]
            return rule[:count] or (Condition("degree", ">=", float(degrees.min())),)
    return rule


def _measured(sample: _Sample, inside: Array, rule: Rule) -> dict[str, Any]:
    columns, shares = sample.columns, sample.weights / sample.weights.sum()
    scaled = np.array([each.scaled(sample.values[:, at]) for at, each in enumerate(columns)], float)
    usual = scaled @ shares
    variance = np.square(scaled - usual[:, None]) @ shares
    varies = variance > 1e-9 * usual**2 + 1e-12
    contrasts = varies * (scaled[:, inside].mean(axis=1) - usual) / np.sqrt(variance + ~varies)
    medians = _median(sample.values[inside])
    # A trait must show in the typical member, and not just in a few extreme ones.
    shown = np.sign(_median(scaled[:, inside].T) - usual)
    strength = (np.maximum(contrasts * shown, 0) / [1 + each.hops for each in columns]).round(4)
    strength[np.array([each.unit == "flag" for each in columns]) & (medians == 0)] = 0
    ranked = np.argsort(-strength, kind="stable")
    named = {each.name for each in SHAPE} | {condition.measure for condition in rule}
    kept = {
        each.name: at
        for at, each in enumerate(columns)
        if each.name in named or at in ranked[:MOST_MEASURES]
    }
    return {
        "measures": {name: _tidy(medians[at]) for name, at in kept.items()},
        "contrasts": {name: _tidy(contrasts[at]) for name, at in kept.items()},
        "traits": [columns[at].name for at in ranked[:TRAITS] if strength[at] > TELLING],
        "phrases": {
            name: columns[at].said(value_in_words(columns[at], medians[at]))
            for name, at in kept.items()
            if columns[at].unit != "flag" or medians[at]
        },
    }


def _median(rows: Array) -> Array:
    """For each column, a value that some row has."""
    middle: Array = np.sort(rows, axis=0)[(len(rows) - 1) // 2]
    return middle


def _tidy(value: float) -> float:
    return float(f"{value:.4g}") if abs(value) > 1e-6 else 0.0


def _typical(ids: Array, nodes: Array, distances: Array) -> list[Any]:
    """The first of nodes that ascend in distance. Ties, perhaps millions, go by id as text."""
    chosen: list[Any] = []
    count = min(TYPICAL_NODES, len(nodes))
    for distance in np.unique(distances[:count]):
        tied = ids[nodes[distances == distance]].tolist()
        chosen += nsmallest(count - len(chosen), tied, key=str)
    return chosen


def _link_shares(graph: Graph, place_of: Array, count: int, run: Run) -> Array:
    """The share of each role's links that lead to each role."""

    def links_from(block: slice) -> Array:
        indptr = graph.indptr[block.start : block.stop + 1]
        return _count_links(indptr, graph.indices, place_of[block], place_of, count + 1)

    links = reduce(np.add, run.map(links_from, graph.node_count, size=2**16))[:-1]
    return np.asarray(links[:, :-1] / np.maximum(links.sum(axis=1, keepdims=True), 1))


@kernel
def _count_links(indptr: Array, indices: Array, own: Array, place_of: Array, count: int) -> Array:
    links = np.zeros((count, count), np.int64)
    for node in range(len(own)):
        for entry in range(indptr[node], indptr[node + 1]):
            prefetch(place_of, indices[min(entry + 32, len(indices) - 1)])
            links[own[node], place_of[indices[entry]]] += 1
    return links
