"""Tells whether a graph is anything like the one that a model was fitted on."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ..compute.arrays import Array
from ..measuring.measure import Measures
from ..roles.lineage import Assignment, Lineage
from ..roles.subject import Subject
from .model import Model

SAMPLED = 20_000
FEWEST_NODES = 20
"""Fewer than this say nothing about a graph."""
FACTORS = {"count": 4.0, "amount": 10.0, "seconds": 20.0, "span": 20.0}
"""By how much a typical value of each unit may differ."""
SHIFTED, SHIFTED_IN_A_PART = 0.6, 1 / 3
"""By how much the shares of the roles may differ: in general, and in a far smaller graph."""
COMMON = 0.25
"""The share of nodes from which a measure counts as one that the graph has."""


def levels_of(measures: Measures, nodes: Array) -> dict[str, list[float]]:
    """For each plain measure: the share of the nodes that have any, and their geometric mean."""
    if len(nodes) < FEWEST_NODES:
        return {}
    rows, levels = measures.rows(nodes[:: len(nodes) // SAMPLED + 1]), {}
    for column, values in zip(measures.columns, rows.T, strict=True):
        if column.hops == 0 and column.unit in FACTORS and len(some := values[values > 0]):
            levels[column.name] = [len(some) / len(values), float(np.exp(np.log(some).mean()))]
    return levels


def unlikeness(
    fitted: Mapping[str, list[float]],
    measures: Measures,
    nodes: Array,
    outlier_scores: Array | None,
) -> str | None:
    """What puts these nodes far outside the model's graph, or None."""
    if not (now := levels_of(measures, nodes)) and len(nodes) < FEWEST_NODES:
        return None
    columns = {column.name: column for column in measures.columns}
    for name, (share, then) in fitted.items():
        if share >= COMMON and name not in columns:
            return f"it has no {name!r}, which {share:.0%} of the model's nodes had"
        if share >= COMMON and name in now and now[name][0] >= COMMON:
            column, value = columns[name], now[name][1]
            if max(value / then, then / value) > FACTORS[column.unit]:
                return f"{name!r} is typically {column.shown(value)}, and was {column.shown(then)}"
    # Of the model's own nodes, at most a ninth can score so high.
    if outlier_scores is not None and (far := float(np.mean(outlier_scores > 0.5))) > 0.5:
        return f"{far:.0%} of its nodes are far from every role"
    return None


def misfit(model: Model, subject: Subject, found: Assignment | None) -> str | None:
    """What puts a graph far outside a model's, or None. `found` has the roles of its centres."""
    if len(subject.nodes) < FEWEST_NODES:
        return None
    then, now = model.settings.get("types", ()), subject.graph.type_names
    if then and now and set(then).isdisjoint(now):
        return f"it has the type {now[0]}, where the model had {then[0]}"
    scores = found.outlier_scores if found else None
    if why := unlikeness(model.levels, subject.measures, subject.nodes, scores):
        return why
    return _other_mix(model, found) if found else None


def _other_mix(model: Model, found: Assignment) -> str | None:
    """A part that is cut out of a graph has the roles of its rim, and not those of the whole."""

    def sizes(lineage: Lineage) -> Array:
        by_number = {role.number: role.size for role in lineage.roles}
        numbers = (lineage.numbers[centre.fingerprint] for centre in model.centres)
        return np.array([by_number.get(number, 0) for number in numbers])

    then, now = sizes(model.lineage), sizes(found.lineage)
    shifted = float(np.abs(now / len(found.roles) - then / then.sum()).sum() / 2)
    if shifted <= (SHIFTED_IN_A_PART if 3 * len(found.roles) < then.sum() else SHIFTED):
        return None
    return (
        f"it has {len(found.roles):,} nodes where the model had {then.sum():,}, and "
        f"{shifted:.0%} of them would have to change role to give the same mix"
    )
