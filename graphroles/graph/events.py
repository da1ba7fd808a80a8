"""Events that are stored as nodes, such as payments, read as relationships between their ends."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError, LimitError, OptionError

MOST_PAIRS_PER_LEG = 50
SMALL = 1_000_000


@dataclass(frozen=True, eq=False)
class Legs:
    """Stored relationships between events and selected nodes, all in one direction."""

    events: Array
    """Positions among the events."""
    nodes: Array
    types: Array
    """Indexes into `type_names`."""
    type_names: Sequence[str]

    def of_types(self, named: Collection[str]) -> Legs:
        """Those of the named types, or all if none is of such a type."""
        codes = [code for code, name in enumerate(self.type_names) if name in named]
        if not (kept := np.isin(self.types, codes)).any():
            return self
        return Legs(self.events[kept], self.nodes[kept], self.types[kept], self.type_names)


@dataclass(frozen=True, eq=False)
class Passages:
    """A row for each path from a node through an event to a node."""

    events: Array
    sources: Array
    targets: Array
    dropped: dict[str, int]


def check_via(labels: Collection[str], via: Collection[str]) -> None:
    if both := set(labels) & set(via):
        raise OptionError(f"{min(both)} is given to both --label and --via. Choose one.")


def through_events(
    label: str, count: int, arriving: Legs, leaving: Legs, types: Collection[str]
) -> Passages:
    """Every path `(a)-->(:label)-->(b)` through `count` events, which is what Cypher would match.

    An event with two payers and three payees gives six, and one that lacks either gives none. On a
    side where some legs are of one of `types`, only those count.
    """
    arriving, leaving = arriving.of_types(types), leaving.of_types(types)
    starts, ends = (np.bincount(legs.events, minlength=count) for legs in (arriving, leaving))
    pairs = starts * ends
    _check_pairs(label, pairs, len(arriving.events), len(leaving.events))
    # Each arriving leg is repeated for the leaving legs of its event, which lie side by side.
    by_event = leaving.nodes[np.argsort(leaving.events, kind="stable")]
    repeats = ends[arriving.events]
    first_leg, first_row = (np.cumsum(ends) - ends)[arriving.events], np.cumsum(repeats) - repeats
    targets = by_event[np.repeat(first_leg - first_row, repeats) + np.arange(repeats.sum())]
    dropped = {
        f"{label} events without a selected node at both ends": int((pairs == 0).sum()),
        f"{label} events with several ends (read once for each pair)": int((pairs > 1).sum()),
    }
    events, sources = np.repeat(arriving.events, repeats), np.repeat(arriving.nodes, repeats)
    return Passages(events, sources, targets, dropped)


def _check_pairs(label: str, pairs: Array, arriving: int, leaving: int) -> None:
    if len(pairs) and not pairs.any():
        lacking = "leads to one from" if leaving else "leads from one to"
        cause = f"no relationship {lacking}" if not arriving * leaving else "none lies between"
        raise InputError(
            f"--via {label} reads (a)-->(:{label})-->(b), but among those events {cause} "
            "selected nodes. Select the labels at both ends, or use --query for another shape."
        )
    if (total := int(pairs.sum())) > max(SMALL, MOST_PAIRS_PER_LEG * (arriving + leaving)):
        raise LimitError(
            f"{label} nodes have too many ends to be events: one alone joins {pairs.max():,} "
            f"pairs, and all of them {total:,}. Select them with --label, not --via."
        )


def via_hint(label: str) -> str:
    """The error for a selection without relationships, where nodes with `label` lie between."""
    return (
        f"No relationship joins two selected nodes, but {label} nodes lie between them. "
        f"If those are events, read them as relationships with --via {label}."
    )
