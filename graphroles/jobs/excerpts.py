"""The contents of a report, from a result or a prediction in memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..compute.arrays import Array
from ..errors import OptionError, suggest
from ..excerpt import (
    MOST_NODES,
    NEEDS_ROLES,
    Choice,
    Contents,
    FoundClasses,
    FoundRoles,
    Provenance,
    flows_of,
    spread,
)
from ..graph.graph import Graph
from ..measuring.table import measure
from ..prediction.outcome import Prediction
from ..properties import DEFAULT_PREDICTION_PREFIX
from ..result import Result
from .write import known_classes, prediction_settings


def result_contents(
    result: Result, prefix: str | None, provenance: Provenance, show: Sequence[str]
) -> Contents:
    if (found := result.assignment) is None:
        raise OptionError(NEEDS_ROLES)
    graph, nodes, groups = result.source, result.nodes, result.embedding.groups
    order = np.argsort(-found.outlier_scores, kind="stable")
    choice = Choice.of(order, len(order), found.roles, whole=len(order) <= MOST_NODES)
    numbers = spread(graph, nodes, found.roles, -1)
    return Contents(
        prefix=prefix or result.method,
        settings=result.settings,
        provenance=replace(provenance, labels=[result.write_label] if result.write_label else []),
        total=len(nodes),
        graph=graph,
        nodes=nodes[choice.rows],
        ranked=choice.ranked,
        peers=nodes[choice.fair],
        scores=spread(graph, nodes, found.outlier_scores, np.nan),
        measures=measure(graph, result.run.local),
        found=FoundRoles(
            profiles=result.profiles,
            numbers=numbers,
            vectors=result.embedding.vectors[choice.rows],
            twins=groups.sizes[groups.of_node[choice.rows]],
            flows=flows_of(graph, numbers, result.profiles),
            ruled=result.subject.measures,
        ),
        shown=_shown(graph, show),
        notes=result.notes,
    )


def prediction_contents(
    prediction: Prediction, prefix: str | None, provenance: Provenance, show: Sequence[str]
) -> Contents:
    graph, nodes, cases = prediction.graph, prediction.nodes, prediction.held_out.cases
    worklist, known = prediction.ranked(None), np.flatnonzero(prediction.known)
    order = np.r_[worklist, known[np.argsort(-prediction.scores[known], kind="stable")]]
    choice = Choice.of(order, len(worklist), None, whole=len(order) <= MOST_NODES)
    rows = choice.rows
    given = spread(graph, *known_classes(prediction), None)
    return Contents(
        prefix=prefix or DEFAULT_PREDICTION_PREFIX,
        settings=prediction_settings(prediction),
        provenance=provenance,
        total=len(nodes),
        graph=graph,
        nodes=nodes[rows],
        ranked=choice.ranked,
        peers=nodes[choice.fair],
        scores=spread(graph, nodes, prediction.scores, np.nan),
        measures=measure(cases.graph, prediction.reasons.run.local),
        found=FoundClasses(prediction.classes[rows], given[nodes[rows]], prediction.reasons[rows]),
        shown=_shown(graph, show),
        notes=prediction.notes,
    )


def _shown(graph: Graph, show: Sequence[str]) -> dict[str, Array]:
    if absent := [name for name in show if name not in graph.properties]:
        raise OptionError(
            f"The graph holds no property {absent[0]!r} to show. Read it with "
            f"properties=[{absent[0]!r}]. {suggest(absent[0], list(graph.properties))}"
        )
    return {name: graph.properties[name] for name in show}
