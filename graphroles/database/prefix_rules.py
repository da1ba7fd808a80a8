"""When a run may follow a prefix's last one. Each rule returns its objection, or None."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..roles.lineage import Assignment
from .record import StoredRun
from .selection import Selection

MOST_LOST = 0.4
"""The share of its nodes or edges that a graph may lose from one run to the next."""
LEAST_AGREEMENT = 0.25
"""Adjusted mutual information, below which two sets of roles have little to do with each other."""
MEANING = {"command": "embed", "method": None, "write_label": None}
"""The settings that decide what a prefix's values mean, with their defaults."""


def other_meaning(
    record: StoredRun, selection: Selection, settings: Mapping[str, Any]
) -> str | None:
    """What would give the values of `record` another meaning."""
    then, now = _meaning(record.selection, record.settings), _meaning(selection, settings)
    changes = [
        f"{name.replace('_', ' ')} {_shown(then[name])}, not {_shown(value)}"
        for name, value in now.items()
        if then[name] != value
    ]
    return "; ".join(changes) or None


def shrinkage(record: StoredRun, nodes: int, edges: int) -> str | None:
    """What has gone missing since the last run, as when an import is half done."""
    counts = {"nodes": (nodes, record.node_count), "edges": (edges, record.edge_count)}
    shrunk = [
        f"{now:,} {what} where the last run had {then:,}"
        for what, (now, then) in counts.items()
        if too_many(then - now, then)
    ]
    return f"The graph has {', and '.join(shrunk)}" if shrunk else None


def too_many(lost: int, total: int) -> bool:
    return lost > MOST_LOST * total


def scrambling(record: StoredRun, settings: Mapping[str, Any], found: Assignment) -> str | None:
    """Whether the graph, and no choice of the user's, has moved most nodes to unrelated roles.

    Roles that were only merged or split anew agree with the old ones.
    """
    same_choices = record.settings == json.loads(json.dumps(settings, default=str))
    known = found.earlier >= 0
    moved = int(np.count_nonzero(found.previous_roles >= 0))
    if not (same_choices and 2 * moved > known.sum()):
        return None
    from sklearn.metrics import adjusted_mutual_info_score

    before, after = found.earlier[known], found.roles[known]
    if np.ptp(before) == 0:  # a single role that is split
        return None
    if (
        np.ptp(after)
        and adjusted_mutual_info_score(before, after, average_method="min") >= LEAST_AGREEMENT
    ):
        return None
    return f"{moved:,} of {int(known.sum()):,} nodes would move to unrelated roles"


def _meaning(selection: Selection, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: settings.get(name, default) for name, default in MEANING.items()
    } | selection.meaning()


def _shown(value: Any) -> str:
    if value in (None, ()):
        return "the default"
    return ", ".join(value) if isinstance(value, tuple) else f"{value!s:.60}"
