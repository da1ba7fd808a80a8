"""Vectors laid out in a plane."""

import numpy as np

from ..compute.arrays import Array
from ..compute.threads import single_threaded_libraries

FEWEST_FOR_TSNE = 12
PERPLEXITY = 30
MOST_COPIES = 600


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
