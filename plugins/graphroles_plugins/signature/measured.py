"""The columns that come from the graph's measures, and from attributes too wide to be measures."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from graphroles import Array, Graph, Matrix, Measure, Measures, Run, State, Yardsticks, measure

from .folding import MOST_COLUMNS, directions, folded, folded_attribute
from .scales import fit_scales, rescaled

SAMPLE = 2**13
EMBEDDED = ("counts", "amounts", "types", "timing", "flow", "attributes")
"""The shape has columns of its own, and recency moves with the end of the data."""
FOLDED: dict[str, Callable[[Measure], bool]] = {
    "rare types": lambda column: column.topic == "rare types",
    "own kinds": lambda column: column.topic == "kinds" and column.unit == "flag",
    "neighbours' kinds": lambda column: column.topic == "kinds" and column.unit != "flag",
}
"""Groups of sparse measures, each of which may have hundreds."""


def fit_measures(graph: Graph, node_labels: bool, run: Run) -> State:
    """The yardsticks, the names of the measures to embed, and their scales."""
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
    rows = np.zeros((1, 0), np.float32)
    if places:
        rows = table.scaled_rows(table.sample(SAMPLE, run)).take(places, axis=1)
    state["measures"] = np.array([column.name for column in columns], str)
    return state | fit_scales(columns, rows, len(wide))


def measured_columns(graph: Graph, state: State, run: Run) -> Callable[[slice], Iterator[Array]]:
    """A function that gives the state's columns for a block of nodes."""
    table = _table(graph, Yardsticks.from_state(state), run)
    folds = [_fold(graph, table, state, group) for group in FOLDED if len(state[group])]
    wide = [_wide(graph, name, run) for name in state["wide attributes"].tolist()]
    table = _dense(table)
    place_of = {name: place for place, name in enumerate(table.names)}
    places = np.array([place_of.get(name, -1) for name in state["measures"].tolist()], int)

    def columns(block: slice) -> Iterator[Array]:
        if table.columns:
            rows = table.scaled_rows(block).take(places, axis=1)
            rows[:, places < 0] = 0  # such as the amounts of a type that this graph lacks
        else:
            rows = np.zeros((block.stop - block.start, len(places)), np.float32)
        yield rescaled(rows, state)
        for logarithms, axes in folds:
            yield folded(logarithms[block], axes)
        for vectors in wide:
            yield state["wide weight"] * vectors[block]

    return columns


def _table(graph: Graph, yardsticks: Yardsticks, run: Run) -> Measures:
    if not graph.directed and yardsticks == Yardsticks():
        return Measures([], [])  # there is only the shape
    return measure(graph, run, yardsticks=yardsticks)


def _dense(table: Measures) -> Measures:
    """Recency stays in, since taking it out would copy the table that it shares."""
    topics = (*EMBEDDED, "recency")
    return table.only(column.name for column in table.columns if column.topic in topics)


def _fold(graph: Graph, table: Measures, state: State, group: str) -> tuple[Matrix, Array]:
    """The logarithms of a group of sparse measures, and the direction of each."""
    table = table.only(column.name for column in table.columns if FOLDED[group](column))
    none = sparse.csr_array((graph.node_count, 0), dtype=np.float32)
    return sparse.hstack([none, *table.parts], "csr").log1p(), directions(table.names, state[group])


def _wide(graph: Graph, name: str, run: Run) -> Array:
    """A wide attribute of each node, and its mean over the neighbours."""
    own = np.zeros((graph.node_count, MOST_COLUMNS), np.float32)
    for attribute in graph.attributes:
        if attribute.name == name:
            own = folded_attribute(attribute, run)
    return np.hstack([own, graph.neighbour_means(own, run.local)])
