"""The graph's measures, on a scale where each has about the same say.

A measure is centred on its median and divided by its spread, and its tails are drawn in. So the
many nodes that lack a direction or a type don't flatten the differences among those that have it.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from graphroles import Array, Graph, Measure, Measures, Run, State, Yardsticks, measure

from .folding import MOST_COLUMNS, directions, folded, folded_attribute

SAMPLE = 2**13
EMBEDDED = ("counts", "amounts", "types", "timing", "flow", "attributes")
"""The shape has columns of its own, and recency moves with the end of the data."""
FOLDED: dict[str, Callable[[Measure], bool]] = {
    "rare types": lambda column: column.topic == "rare types",
    "own kinds": lambda column: column.topic == "kinds" and column.unit == "flag",
    "neighbours' kinds": lambda column: column.topic == "kinds" and column.unit != "flag",
}
"""Sparse measures, of which there may be hundreds."""
WEIGHT = 0.5
"""Of a measure's spread, beside the shape's logarithms."""
FOLDED_WEIGHT = 1.5
LEAST_SPREAD, LEAST_OWN_SPREAD = 0.1, 0.3
"""So that a measure which barely varies is not blown up. The second is for logarithms of a node's
own counts and amounts, where the step from none to one is 0.7."""
ATTRIBUTES_SHARE = 0.5
"""The variance of all attributes together, as a share of that of the other measures."""


def fit_measures(graph: Graph, node_labels: bool, run: Run) -> State:
    yardsticks = Yardsticks.of(graph, run)
    yardsticks = replace(yardsticks, kinds=yardsticks.kinds and node_labels)
    table = _table(graph, yardsticks, run)
    wide = [each.name for each in graph.attributes if each.name not in yardsticks.attributes]
    state = yardsticks.to_state() | {"wide attributes": np.array(wide, str)}
    for group, belongs in FOLDED.items():
        state[group] = np.array([each.name for each in table.columns if belongs(each)], str)
    table = _dense(table)
    places = [place for place, each in enumerate(table.columns) if each.topic in EMBEDDED]
    columns = [table.columns[place] for place in places]
    rows = table.scaled_rows(table.sample(SAMPLE, run))[:, places] if places else np.zeros((1, 0))
    names = np.array([column.name for column in columns], str)
    return state | {"measures": names} | _fit_scales(columns, rows.astype(float), len(wide))


def measured_columns(graph: Graph, state: State, run: Run) -> Callable[[slice], Iterator[Array]]:
    """A function that gives the state's columns for a block of nodes."""
    table = _table(graph, Yardsticks.from_state(state), run)
    folds = [_fold(table, state[group], FOLDED[group]) for group in FOLDED if len(state[group])]
    wide = [_wide(graph, name, run) for name in state["wide attributes"].tolist()]
    table = _dense(table)
    place_of = {name: place for place, name in enumerate(table.names)}
    places = np.array([place_of.get(name, -1) for name in state["measures"].tolist()], int)

    def columns(block: slice) -> Iterator[Array]:
        if len(places):
            rows = np.zeros((block.stop - block.start, len(places)), np.float32)
            if table.columns:
                rows = table.scaled_rows(block).take(places, axis=1)
                rows[:, places < 0] = 0  # such as the amounts of a type that this graph lacks
            yield _squashed(rows, state["middles"], state["spreads"]) * state["weights"]
        for counts, axes in folds:
            yield FOLDED_WEIGHT * folded(counts[block], axes)
        for rows in wide:
            yield state["wide weight"] * rows[block]

    return columns


def _table(graph: Graph, yardsticks: Yardsticks, run: Run) -> Measures:
    if not graph.directed and yardsticks == Yardsticks():
        return Measures([], [])
    return measure(graph, run, yardsticks=yardsticks)


def _dense(table: Measures) -> Measures:
    apart = ("shape", "rare types", "kinds")
    return table.only(column.name for column in table.columns if column.topic not in apart)


def _fit_scales(columns: list[Measure], rows: Array, wide: int) -> State:
    ordered = np.sort(rows.T)
    lower, middles, upper = (ordered[:, round(at * (len(rows) - 1))] for at in (0.25, 0.5, 0.75))
    spreads = np.maximum((upper - lower) / 2, ordered.std(axis=1) / 4)
    spreads = np.maximum(spreads, [_least_spread(column) for column in columns])
    spreads[spreads < 1e-30] = 1
    variances = (WEIGHT * _squashed(rows, middles, spreads)).var(axis=0)
    # Attributes were asked for, so they get their share whether they are 2 columns or 200.
    given = np.array([column.topic == "attributes" for column in columns], bool)
    wanted = ATTRIBUTES_SHARE * (variances[~given].sum() + SHAPE_VARIANCE)
    gain = min(np.sqrt(wanted / max(variances[given].sum() + 2 * wide, 1e-9)), MOST_GAIN)
    weights = WEIGHT * np.where(given, gain, 1)
    scales = {"middles": middles, "spreads": spreads, "weights": weights, "wide weight": gain}
    return {name: np.array(values, np.float32) for name, values in scales.items()}


SHAPE_VARIANCE, MOST_GAIN = 8.0, 4.0


def _least_spread(column: Measure) -> float:
    if column.unit == "number":  # an attribute, in whatever unit
        return 0.0
    return LEAST_OWN_SPREAD if column.logarithmic and not column.hops else LEAST_SPREAD


def _squashed(rows: Array, middles: Array, spreads: Array) -> Array:
    with np.errstate(over="ignore"):
        squashed: Array = np.arcsinh(((rows - middles) / spreads).clip(-1e30, 1e30))
    return squashed


def _fold(
    table: Measures, fitted: Array, belongs: Callable[[Measure], bool]
) -> tuple[Array, Array]:
    """The logarithms of a group of sparse measures, and the direction of each."""
    group = table.only(column.name for column in table.columns if belongs(column))
    none = sparse.csr_array((table.parts[0].shape[0], 0), dtype=np.float32)
    return sparse.hstack([none, *group.parts], "csr").log1p(), directions(group.names, fitted)


def _wide(graph: Graph, name: str, run: Run) -> Array:
    """A wide attribute of each node, and its mean over the neighbours."""
    own = np.zeros((graph.node_count, MOST_COLUMNS), np.float32)
    for attribute in graph.attributes:
        if attribute.name == name:
            own = folded_attribute(attribute)
    return np.hstack([own, graph.neighbour_means(own, run.local)])
