"""The nodes that a run moved to another role: how far each went, and what sets it apart now."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..compute.arrays import Array
from ..measuring.measure import Measures
from .lineage import Assignment
from .naming import value_in_words
from .subject import Subject

SAMPLED = 500
MOST_EXPLAINED, MOST_REASONS = 1000, 2
TELLING = 0.25
"""The difference, in standard deviations among all nodes, below which a measure is no reason."""


@dataclass(frozen=True, eq=False)
class Moves:
    """The largest first."""

    rows: Array
    distances: Array
    """From the node's vector to the middle of its old role."""
    reasons: list[str]
    """For the first thousand: the measures in which it is least like its old role."""


def moves_of(subject: Subject, found: Assignment) -> Moves:
    rows, vectors = np.flatnonzero(found.previous_roles >= 0), subject.embedding.vectors
    peers = {number: _peers(found, number) for number in np.unique(found.earlier[rows]).tolist()}
    if not peers:
        return Moves(rows, np.empty(0, np.float32), [])
    middles = np.zeros((max(peers) + 1, subject.embedding.width), np.float32)
    middles[list(peers)] = [vectors[own].mean(axis=0) for own in peers.values()]

    def distance(block: slice) -> Array:
        offsets = vectors[rows[block]] - middles[found.earlier[rows[block]]]
        return np.asarray(np.linalg.norm(offsets, axis=1))

    distances = subject.run.local.stack(distance, len(rows))
    order = np.argsort(-distances, kind="stable")
    explained, table, nodes = rows[order[:MOST_EXPLAINED]], subject.measures, subject.nodes
    usual = {
        number: np.quantile(table.rows(nodes[own]), 0.5, axis=0, method="lower")
        for number, own in peers.items()
    }
    theirs = np.array([usual[number] for number in found.earlier[explained].tolist()])
    reasons = _reasons(table, table.rows(nodes[explained]), theirs, table.rows(_some(nodes)))
    return Moves(rows[order], distances[order], reasons)


def _peers(found: Assignment, number: int) -> Array:
    """Some of the nodes that stayed in a role or, if it is no more, of those that had it."""
    had = found.earlier == number
    stayed = had & (found.roles == number)
    return _some(np.flatnonzero(stayed if stayed.any() else had))


def _some(rows: Array) -> Array:
    return rows[:: len(rows) // SAMPLED + 1]


def _reasons(table: Measures, own: Array, theirs: Array, sample: Array) -> list[str]:
    strengths = np.zeros(own.shape)
    for place, measure in enumerate(table.columns):
        if measure.unit != "flag":
            mine, usual, anyone = (measure.scaled(x[:, place]) for x in (own, theirs, sample))
            spread = np.r_[anyone, mine].astype(float).std() or 1.0
            strengths[:, place] = np.abs(mine - usual) / spread / (1 + measure.hops)

    def reason(row: int, place: int) -> str:
        measure = table.columns[place]
        said = measure.said(value_in_words(measure, own[row, place]))
        return f"{said} (its old role: {measure.shown(theirs[row, place])})"

    best = np.argsort(-strengths.round(4), axis=1, kind="stable")[:, :MOST_REASONS]
    return [
        "; ".join(reason(row, place) for place in places if strengths[row, place] > TELLING)
        for row, places in enumerate(best)
    ]
