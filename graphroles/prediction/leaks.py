"""Takes out of a graph whatever merely restates the classes that are to be predicted."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.stats import rankdata
from sklearn.metrics import homogeneity_score
from sklearn.tree import DecisionTreeClassifier

from ..compute.arrays import Array, Matrix
from ..compute.groups import Groups
from ..compute.run import Run
from ..graph.attributes import Attribute
from ..graph.graph import Graph
from ..measuring.measure import Measures
from .classes import Classes

# The share of a column's variance that the class explains. A label is often set on only most of
# a class, while an attribute may follow it closely and still be a measurement of its own.
LABEL_LIMIT = 0.8
ATTRIBUTE_LIMIT = 0.99
DETERMINED = 0.95
GIVEN_AWAY, SUSPECTS = 0.98, 5
SAMPLE = 20_000
NODES_PER_VALUE = 10  # values that few nodes share determine any class, by chance


def without_leaks(graph: Graph, classes: Classes, notes: list[str]) -> Graph:
    """The graph less the attributes and labels that mirror the classes: itself, if none does."""
    classes = classes.thinned(SAMPLE)
    cleaned = tuple(_cleaned(attribute, classes, notes) for attribute in graph.attributes)
    if cleaned != graph.attributes:
        graph = replace(graph, attributes=tuple(each for each in cleaned if each is not None))
    if graph.labels is None or not (names := graph.label_names):
        return graph
    carried = sparse.csr_array([[name in each for name in names] for each in graph.label_sets])
    leaks = _leaking(carried[graph.labels[classes.nodes]], classes.codes, LABEL_LIMIT)
    if not (hidden := [name for name, leaked in zip(names, leaks, strict=True) if leaked]):
        return graph
    notes.append(f"Labels that mirror the target are hidden: {', '.join(hidden)}.")
    return without_labels(graph, hidden)


def without_labels(graph: Graph, hidden: Collection[str]) -> Graph:
    reduced = [tuple(name for name in each if name not in hidden) for each in graph.label_sets]
    label_sets = sorted(set(reduced))
    return replace(
        graph,
        labels=np.array([label_sets.index(each) for each in reduced])[graph.labels],
        label_sets=tuple(label_sets),
        named_labels=tuple(name for name in graph.named_labels if name not in hidden),
    )


def giveaways(table: Measures, classes: Classes, suspects: Sequence[str]) -> list[str]:
    """A note on each of the first `suspects` that tells the classes apart almost alone."""
    classes, notes = classes.thinned(SAMPLE), []
    if classes.sizes.min() < NODES_PER_VALUE:  # some column sets any few nodes apart
        return []
    weights = 1 / classes.sizes[classes.codes]
    for name in suspects[:SUSPECTS]:
        if len((column := table.only([name])).columns) != 1:
            continue
        values = rankdata(column.rows(classes.nodes), "dense", axis=0)
        rule = DecisionTreeClassifier(max_leaf_nodes=len(classes.names) + 1, random_state=0)
        rule.fit(values, classes.codes, weights)
        if rule.score(values, classes.codes, weights) >= GIVEN_AWAY:
            notes.append(
                f"The measure {name!r} alone all but gives the classes away. If it was recorded "
                "after they were known, leave it out: it won't find new cases."
            )
    return notes


def _cleaned(attribute: Attribute, classes: Classes, notes: list[str]) -> Attribute | None:
    leaks = _leaking(attribute.matrix[classes.nodes], classes.codes, ATTRIBUTE_LIMIT)
    if not leaks.any():
        return attribute
    if leaks.all():
        notes.append(f"The attribute {attribute.name!r} mirrors the target, and is left out.")
        return None
    notes.append(
        f"Columns of {attribute.name!r} that mirror the target are left out: {leaks.sum()}."
    )
    columns = [name for name, leaked in zip(attribute.columns, leaks, strict=False) if not leaked]
    return replace(attribute, matrix=attribute.matrix[:, np.flatnonzero(~leaks)], columns=columns)


def _leaking(rows: Matrix, codes: Array, limit: float) -> Array:
    """The columns that the class determines, and the others if together they determine it."""
    rows = rows.astype(np.float32)
    varies, explained = _explained(rows.astype(float), codes)
    mirrors: Array = varies & (explained >= limit)
    rest = rows[:, np.flatnonzero(~mirrors)]
    groups = Groups.of(
        rest if sparse.issparse(rest) else np.ascontiguousarray(rest), Run(threads=1)
    )
    few = len(groups.sizes) <= max(len(codes) / NODES_PER_VALUE, codes.max() + 1)
    return varies if few and homogeneity_score(codes, groups.of_node) >= DETERMINED else mirrors


def _explained(rows: Matrix, codes: Array) -> tuple[Array, Array]:
    """Whether each column varies, and the share of its variance that lies between classes."""
    members = sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    sums, squares = (sparse.csr_array(members @ each) for each in (rows, rows * rows))
    sizes, level = np.bincount(codes), sums.sum(axis=0) ** 2 / len(codes)
    total = squares.sum(axis=0) - level
    varies = total > 1e-12 * level
    return varies, ((1 / sizes) @ (sums * sums) - level) / np.where(varies, total, 1)
