"""Everything that the page's script knows of nodes, as packed columns.

The script numbers nodes by row. The held nodes come first, in their order. After them come those
that only appear as their counterparties.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..compute.groups import Groups
from ..compute.run import Run
from ..excerpt import Contents, FoundClasses, FoundRoles
from ..explaining.dealings import Dealings
from ..explaining.peers import of_own_links
from .lookalikes import look_alikes, vectors_of
from .packing import Packed, repeated_texts, size_of, texts, whole_numbers
from .projection import lay_out
from .queries import node_matches
from .unusual import Oddities

UNUSUAL = LOOK_ALIKES = 5
REASONS, MOST_OUTLIERS = 3, 5000
ORDINARY = 0.1
"""The outlier score of a member at the usual distance from its centre."""
MOST_DEALINGS, FEWEST_DEALINGS = 24, 2
BUDGET = 14_000_000
"""Characters. Nodes keep as many counterparties as the rest leaves room for."""
LONGEST_VALUE = 100
SCORE_STEPS = 10**6

Columns = dict[str, Packed]


def node_columns(contents: Contents, groups: Array, drawn: Sequence[int], run: Run) -> Columns:
    """`groups` has each node's group, and `drawn` are the rows that stand for roles."""
    columns = _unusual(contents, run) | _findings(contents, groups, run)
    columns |= _likeness(contents, groups[contents.nodes], run)
    dealings = Dealings.of(contents.graph, contents.nodes)
    ranks = dealings.ranks()
    for rows in [_in_picture(dealings, ranks, contents.nodes[row]) for row in drawn]:
        ranks[rows] = 0
    room, most = BUDGET - size_of(columns.values()), MOST_DEALINGS
    while True:
        linked = _linked(contents, groups, dealings, np.flatnonzero(ranks < most))
        if (size := size_of(linked.values())) <= room or most == FEWEST_DEALINGS:
            return columns | linked
        most = max(int(0.85 * most * room / size), FEWEST_DEALINGS)


def _in_picture(dealings: Dealings, ranks: Array, centre: int) -> Array:
    """The rows that a node's picture needs: its spokes, and the links among their ends."""

    def rows_of(nodes: Array) -> Array:
        starts, stops = (dealings.nodes.searchsorted(nodes, side) for side in ("left", "right"))
        return np.concatenate([np.empty(0, int), *map(np.arange, starts, stops)])

    spokes = rows_of(np.array([centre]))
    spokes = spokes[ranks[spokes] < MOST_DEALINGS]
    onward = rows_of(ends := np.unique(dealings.others[spokes]))
    return np.concatenate([spokes, onward[np.isin(dealings.others[onward], ends)]])


def _linked(contents: Contents, groups: Array, dealings: Dealings, kept: Array) -> Columns:
    """The kept dealings, node by node, and what is told of every node that they name."""
    graph = contents.graph
    nodes = np.r_[contents.nodes, np.setdiff1d(dealings.others[kept], contents.nodes)]
    rows = np.empty(graph.node_count, int)
    rows[nodes] = np.arange(len(nodes))
    kept = kept[np.argsort(rows[dealings.nodes[kept]], kind="stable")]
    degrees = graph.degrees[nodes]
    labels = np.zeros(len(nodes)) if graph.labels is None else graph.labels[nodes]
    numbers = {
        "group": groups[nodes],
        "labels": labels,
        "score": np.rint(np.nan_to_num(contents.scores[nodes] * SCORE_STEPS, nan=-1)),
        "degree": degrees
        if contents.complete is None
        else np.where(contents.complete[nodes], degrees, -1),
        "dealings": np.bincount(rows[dealings.nodes[kept]], minlength=len(nodes)),
        "other": rows[dealings.others[kept]],
        "side": 2 * dealings.types[kept] + dealings.leaves[kept],
        "count": dealings.counts[kept],
    }
    if dealings.amounts is not None:
        # The bits of a float32, which has the seven digits that measures have.
        numbers["amount"] = np.minimum(dealings.amounts[kept], 1e38).astype("<f4").view("<i4")
    columns = {name: whole_numbers(values) for name, values in numbers.items()}
    ids, (matches, keys) = list(map(str, graph.ids[nodes].tolist())), node_matches(contents, nodes)
    columns |= {"id": texts(ids), "match": repeated_texts(matches)}
    if keys != ids:
        columns["key"] = texts(keys)
    for place, values in enumerate(contents.shown.values()):
        columns[f"shown{place}"] = texts(map(_as_text, values[nodes].tolist()))
    return columns


def _unusual(contents: Contents, run: Run) -> Columns:
    measures = of_own_links(contents.measures)
    found = Oddities.of(contents, measures, contents.nodes, contents.graph.kinds, UNUSUAL, run)
    said, usual = found.in_words()
    return {
        "said": repeated_texts(said),
        "usual": repeated_texts(usual),
        "percentile": whole_numbers(np.rint(10 * found.percentiles)),
    }


def _findings(contents: Contents, groups: Array, run: Run) -> Columns:
    found = contents.found
    if isinstance(found, FoundClasses):
        return {
            "reasons": repeated_texts(
                x for own in found.reasons for x in [*own, "", "", ""][:REASONS]
            ),
            "class": repeated_texts(map(_as_text, found.classes)),
            "known": repeated_texts(map(_as_text, found.known)),
        }
    best = contents.nodes[: min(contents.ranked, MOST_OUTLIERS)]
    outliers = best[contents.scores[best] > ORDINARY]
    nearby = contents.measures.only(x.name for x in contents.measures.columns if x.hops < 2)
    odd = Oddities.of(contents, nearby, outliers, groups, REASONS, run)
    reasons = zip(*odd.in_words(), strict=True)
    return {
        "reasons": repeated_texts(said and f"{said} (typical member: {x})" for said, x in reasons)
    }


def _likeness(contents: Contents, groups: Array, run: Run) -> Columns:
    vectors = vectors_of(contents)
    equal = Groups.of(vectors, run)
    numbers = lay_out(vectors, equal, groups, run)
    numbers["alike"] = look_alikes(vectors, equal, LOOK_ALIKES, run)
    if isinstance(contents.found, FoundRoles) and contents.found.twins is not None:
        numbers["twins"] = contents.found.twins - 1
    return {name: whole_numbers(values) for name, values in numbers.items()}


def _as_text(value: Any) -> str:
    text = "" if value is None or value != value else str(value)
    return text if len(text) <= LONGEST_VALUE else f"{text[: LONGEST_VALUE - 1]}…"
