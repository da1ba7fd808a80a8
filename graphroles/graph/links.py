"""The relationships that a reader found, made ready for a graph under the rules of all readers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError
from .events import Passages
from .relationships import Relationships
from .times import Times, mixed_times
from .window import Window

OUTSIDE = "relationships that leave the selection"
MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class Links:
    """Some relationships between positions among the nodes. NaN is a missing weight or time."""

    sources: Array
    targets: Array
    type_names: Sequence[str]
    types: Array | None = None
    """Indexes into `type_names`. None if all are of the first type."""
    weights: Array | None = None
    times: Times | None = None

    @classmethod
    def of_events(
        cls, label: str, passages: Passages, weights: Array | None, times: Times | None
    ) -> Links:
        """`weights` and `times` have a value for each event."""
        rows = passages.events
        return cls(
            passages.sources,
            passages.targets,
            [label],
            weights=None if weights is None else weights[rows],
            times=times and Times(times.values[rows], times.dated),
        )


def edge_arguments(
    parts: Sequence[Links], weight: str | None, time: str | None, window: Window
) -> dict[str, Any]:
    """The keywords of `Graph.from_indices` for these relationships, as far as the window has them.

    `weight` and `time` are the names that were asked for. A missing weight is 1, and a
    relationship without a time is kept. Both are counted, by type where there are several.
    """
    links, names = _joined(parts, bool(weight), bool(time))
    dated = _dated(parts)
    for name, values in (weight, links.weights), (time, links.times):
        if values is not None and len(values) and np.isnan(values).all():
            raise InputError(f"No selected relationship has a {name!r} value.")
    dropped = {}
    if links.times is not None and window:
        inside = window.holds(Times(links.times, dated))
        dropped[f"relationships outside the window ({window})"] = int((~inside).sum())
        links = links.where(inside)
    links, names = _present_types(links, names)
    if links.times is not None:
        dropped |= _count_missing("times", links.times, links.types, names, "kept")
    if links.weights is not None:
        dropped |= _count_missing("weights", links.weights, links.types, names, "taken as 1")
        links = replace(links, weights=np.where(np.isnan(links.weights), 1.0, links.weights))
    return {**vars(links), "type_names": names, "dated": dated, "dropped": Counter(dropped)}


def _joined(parts: Sequence[Links], weighted: bool, timed: bool) -> tuple[Relationships, list[str]]:
    names = sorted({name for part in parts for name in part.type_names})
    codes = {name: code for code, name in enumerate(names)}

    def column(pieces: list[Any], dtype: type) -> Array:
        filled: list[Array] = [
            np.broadcast_to(
                np.asarray(np.nan if piece is None else piece, dtype), len(part.sources)
            )
            for part, piece in zip(parts, pieces, strict=True)
        ]
        return filled[0] if len(filled) == 1 else np.concatenate([np.empty(0, dtype), *filled])

    def recoded(part: Links) -> Any:
        own = np.array([codes[name] for name in part.type_names] or [0], np.int32)
        return own[0 if part.types is None else part.types]

    links = Relationships(
        column([part.sources for part in parts], np.int32),
        column([part.targets for part in parts], np.int32),
        column([part.weights for part in parts], np.float64) if weighted else None,
        column([recoded(part) for part in parts], np.int32) if len(names) > 1 else None,
        column([part.times and part.times.values for part in parts], np.float64) if timed else None,
    )
    return links, names


def _dated(parts: Sequence[Links]) -> bool:
    timed = [part.times for part in parts if part.times and not np.isnan(part.times.values).all()]
    if len(kinds := {times.dated for times in timed}) > 1:
        raise mixed_times()
    return True in kinds


def _count_missing(
    what: str, values: Any, types: Array | None, names: list[str], fate: str
) -> dict[str, int]:
    missing = np.isnan(values)
    lacking = [] if types is None or len(names) < 2 else np.unique(types[missing]).tolist()
    whose = f" of {', '.join(names[code] for code in lacking[:MOST_NAMED])}" if lacking else ""
    return {f"missing {what}{whose} ({fate})": int(missing.sum())}


def _present_types(links: Relationships, names: list[str]) -> tuple[Relationships, list[str]]:
    """Without the types that no relationship has. A single type without a name is no type."""
    if links.types is not None:
        present = np.bincount(links.types, minlength=len(names)) > 0
        names = [name for name, some in zip(names, present, strict=True) if some]
        if not present.all():
            links = replace(links, types=(np.cumsum(present, dtype=np.int32) - 1)[links.types])
    return links, [] if names == [""] or not len(links) else names
