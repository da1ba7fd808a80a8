"""What a node and its neighbours are: their kinds and their attributes."""

import numpy as np
from scipy import sparse

from ..compute.arrays import Matrix, dense
from ..compute.run import Run
from ..graph.attributes import Attribute
from ..graph.graph import Graph
from .measure import LARGEST, Measure, Measures, Unit
from .wording import in_name, in_phrase

MOST_COLUMNS = 64
"""A wider attribute, such as a text or an embedding, has no columns that a person would read."""
LABELS, ATTRIBUTES = frozenset({"labels"}), frozenset({"attributes"})
Said = tuple[str, Unit]


def kind_flag(kind: str) -> Measure:
    """The measure that is 1 for the nodes of a kind."""
    if not kind:
        return Measure("has no label", "has no label", "flag", LABELS, topic="kinds")
    return Measure(f"is {in_name(kind)}", f"is {in_phrase(kind)}", "flag", LABELS, topic="kinds")


def kind_measures(graph: Graph, run: Run) -> Measures:
    """There may be hundreds of kinds, so the tables are sparse."""
    shape, simple = (graph.node_count, len(graph.kind_names)), graph.simple
    cells = np.ones(graph.node_count, np.float32), graph.kinds, np.arange(graph.node_count + 1)
    own = sparse.csr_array(cells, shape, copy=True)
    cells = np.ones(len(simple.indices), np.float32), simple.indices, simple.indptr
    counts = sparse.csr_array(cells, (graph.node_count, graph.node_count)) @ own
    around = [
        Measure(
            f"neighbours of kind {in_name(kind)}" if kind else "neighbours with no label",
            f"has {{}} {in_phrase(kind) or 'unlabelled'} neighbour(s)",
            "count",
            LABELS,
            topic="kinds",
        )
        for kind in graph.kind_names
    ]
    return Measures([*map(kind_flag, graph.kind_names), *around], [own, counts])


def attribute_measures(graph: Graph, run: Run, names: tuple[str, ...]) -> Measures:
    narrow = [each for each in graph.attributes if each.name in names and each.matrix.shape[1]]
    if not narrow:
        return Measures([], [])
    values = np.hstack([dense(_own_values(each)) for each in narrow], dtype=np.float32)
    own, around = zip(*(pair for each in narrow for pair in _described(each)), strict=True)
    return Measures([*own, *around], [values, graph.neighbour_means(values, run.local)])


def _own_values(attribute: Attribute) -> Matrix:
    if attribute.numbers is None:
        return attribute.matrix
    return attribute.numbers.clip(-LARGEST, LARGEST)[:, None]


def _described(attribute: Attribute) -> list[tuple[Measure, Measure]]:
    """For each column, the node's own measure and that of its neighbours."""
    name, said, pairs = in_name(attribute.name), in_phrase(attribute.name), []
    width, category = attribute.matrix.shape[1], f"{attribute.name} = "
    for place, column in enumerate(attribute.columns or [attribute.name] * width):
        if column.startswith(category):
            value = column.removeprefix(category)
            title, subject = f"{name} = {in_name(value)}", f"{said} {in_phrase(value)}"
            own: Said = f"has {subject}", "flag"
            around: Said = f"has {{}} of its neighbours with {subject}", "share"
        elif column != attribute.name:
            title, subject = f"{name}[{in_name(column)}]", f'"{in_phrase(column)}" in its {said}'
            own = f"has {subject} {{}} time(s)", "number"
            around = f"has neighbours that each have {subject} {{}} time(s) on average", "number"
        else:
            index = f"[{place}]" if width > 1 else ""
            title, subject = name + index, said + index
            own = f"has {subject} of {{}}", "number"
            around = f"has neighbours with {subject} of {{}} on average", "number"
        pairs.append(
            (
                Measure(f"attribute {title}", *own, ATTRIBUTES, 0, "attributes"),
                Measure(f"neighbours' attribute {title}", *around, ATTRIBUTES, 1, "attributes"),
            )
        )
    return pairs
