"""Vectors laid out in a plane."""

import numpy as np

from ..compute.arrays import Array
from ..compute.groups import Groups
from ..compute.run import Run
from ..compute.threads import single_threaded_libraries
from ..excerpt import sample_rows
from .lookalikes import nearest

MAP_POINTS, LEADERS, SIDE = 1800, 200, 1000
FEWEST_FOR_TSNE = 12
PERPLEXITY = 30
MOST_COPIES = 600


def lay_out(vectors: Array, equal: Groups, groups: Array, run: Run) -> dict[str, Array]:
    """The map: each point's `anchor` row, `x` and `y` from 0 to `SIDE`, and each row's `point`.

    The first rows, which have the best scores, and a sample of each group get points of their own.
    Every other row shares the point of the nearest of those in its group.
    """
    pairs = equal.of_node.astype(np.int64) * (groups.max() + 1) + groups
    distinct = np.sort(np.unique(pairs, return_index=True)[1])
    anchors = np.union1d(distinct[:LEADERS], distinct[sample_rows(groups[distinct], MAP_POINTS)])
    places = flatten(vectors[anchors], groups[anchors]).astype(float)
    extent = np.ptp(places, axis=0)
    middle = places.min(axis=0) + extent / 2
    x, y = np.rint(SIDE * (0.5 + (places - middle) / np.maximum(extent, 1e-6))).T
    points = np.empty(len(vectors), int)
    for group in np.unique(groups):
        own, rows = np.flatnonzero(groups[anchors] == group), groups == group
        points[rows] = own[nearest(vectors[anchors[own]], vectors[rows], 1, run)[:, 0]]
    points[anchors] = np.arange(len(anchors))
    return {"anchor": anchors, "x": x, "y": y, "point": points}


def flatten(vectors: Array, roles: Array) -> Array:
    """Two coordinates for each of some distinct vectors."""
    from sklearn.manifold import TSNE

    with single_threaded_libraries():
        left, strengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
        scale = max(strengths[0], 1e-30)
        components: Array = np.pad((left * strengths)[:, :50] / scale, ((0, 0), (0, 1)))
        if len(vectors) < FEWEST_FOR_TSNE:
            return components[:, :2]
        perplexity = min(PERPLEXITY, len(vectors) // 4)
        tsne = TSNE(perplexity=perplexity, max_iter=400, angle=0.8, random_state=0)
        copies = components[_company(roles, perplexity)]
        points: Array = tsne.fit_transform(np.vstack([components, copies]))
        return points[: len(vectors)]


def _company(roles: Array, wanted: int) -> Array:
    """Rows to repeat. t-SNE buries a lone point among its nearest, however far they are."""
    numbers, sizes = np.unique(roles, return_counts=True)
    wanted = min(wanted, MOST_COPIES // max(int((sizes < wanted).sum()), 1))
    rows = [
        np.resize(np.flatnonzero(roles == number), max(wanted - size, 0))
        for number, size in zip(numbers, sizes, strict=True)
    ]
    return np.concatenate(rows)
