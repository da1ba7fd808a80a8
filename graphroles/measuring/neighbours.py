"""The measures of the nodes at the other ends of a node's relationships."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel, prefetch
from ..compute.run import Run
from .measure import Measure, Measures, block_size, from_logarithms
from .setting import Setting
from .sides import AHEAD, Side
from .wording import in_plural

GRID = 2.0**40
"""Terms are rounded to multiples of one over this, so that their sum is exact in any order."""


def neighbour_measures(
    own: Measures, sides: Sequence[Side], setting: Setting, run: Run
) -> Measures:
    """Means over one and two hops: by amount where there are amounts, and of `scaled` values."""
    count, found = setting.graph.node_count, []
    columns = [column for column in own.columns if column.carried]
    places = [place for place, column in enumerate(own.columns) if column.carried]

    def first_values(block: slice) -> Array:
        return Measures(columns, [own.parts[0][block].take(places, axis=1)]).scaled_rows(
            slice(None)
        )

    values = run.local.stack(first_values, count, size=block_size(count))
    while columns:
        moved = [_moved(column, side, setting) for side in sides for column in columns]
        table = Measures(moved, [np.empty((count, len(moved)), np.float32)])
        columns = [column for column in moved if column.carried]
        values = _hop(values, sides, table, run.local)
        found.append(table)
    return Measures.joined(found)


def _hop(values: Array, sides: Sequence[Side], table: Measures, run: Run) -> Array:
    """Fill the table with the means of `values`, and return those that are carried further."""
    places = [place for place, column in enumerate(table.columns) if column.carried]
    logarithmic = np.array([column.logarithmic for column in table.columns])

    def fill(nodes: slice) -> Array:
        means = np.hstack([_means(side.block(nodes), values) for side in sides])
        table.parts[0][nodes] = np.where(logarithmic, from_logarithms(means), means)
        return means.take(places, axis=1)

    return run.stack(fill, len(values), size=block_size(len(values)))


def _moved(column: Measure, side: Side, setting: Setting) -> Measure:
    words = side.words
    nodes = (
        f"{words.verb} {words.preposition} nodes" if setting.graph.directed else "has neighbours"
    )
    return replace(
        column,
        name=f"{words.ends}' {column.name}",
        phrase=f"{nodes} that {in_plural(column.phrase)}",
        needs=column.needs | (setting.has & {"weights"}),
        hops=column.hops + 1,
        path=(words.ends, *column.path),
        carried=column.carried - 1,
    )


def _means(side: Side, values: Array) -> Array:
    means = np.empty((side.node_count, values.shape[1]), np.float32)
    _weighted_means(
        side.starts, side.others, side.weights, values, np.empty(values.shape[1]), means
    )
    return means


@kernel
def _weighted_means(
    starts: Array, others: Array, weights: Array, values: Array, sums: Array, means: Array
) -> None:
    """An entry without an amount weighs as much as the node's others do on average."""
    cells, width = values.ravel(), values.shape[1]
    for node in range(len(means)):
        first, end = starts[node], starts[node + 1]
        total, paid = 0.0, 0
        for entry in range(first, end if len(weights) else first):
            total += max(weights[entry], 0)
            paid += weights[entry] > 0
        even = GRID / (end - first)
        for column in range(width):
            sums[column] = 0
        for entry in range(first, end):
            soon = np.int64(others[min(entry + AHEAD, len(others) - 1)]) * width
            for column in range(0, width + 15, 16):
                prefetch(cells, soon + min(column, width - 1))
            part = even * paid * weights[entry] / total if paid and weights[entry] > 0 else even
            other = others[entry]
            for column in range(width):
                sums[column] += np.rint(part * values[other, column])
        for column in range(width):
            means[node, column] = sums[column] / GRID
