"""An inverted file over faiss's k-means: a query reads only the cells that lie nearest to it."""

from collections.abc import Iterator
from contextlib import contextmanager

import faiss
import numpy as np

from graphroles import Array, Run

from .search import Found, compare, rankings, unpacked

TRAINING_ROWS_PER_CELL = 32
SKETCHED_ROWS, SKETCHED_SHARE, FEWEST_AXES = 2**12, 0.9, 32


@contextmanager
def _one_thread() -> Iterator[None]:
    """Every thread that calls faiss has a setting of its own."""
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)


def _leading_axes(rows: Array, run: Run) -> Array:
    """Cells are chosen by the few directions that hold most of the rows' length."""
    sample = rows[np.random.default_rng(run.seed).integers(len(rows), size=SKETCHED_ROWS)]
    squares, axes = np.linalg.eigh(sample.T @ sample)
    needed = int(np.sum(squares.cumsum() > (1 - SKETCHED_SHARE) * squares.sum()))
    return np.ascontiguousarray(axes[:, -max(needed, FEWEST_AXES) :])


class Cells:
    """Scores are exact, so only the choice of cells costs recall. A seed fixes the results."""

    def __init__(self, rows: Array, run: Run) -> None:
        axes = _leading_axes(rows, run)
        self.sketch = run.local.stack(lambda block: rows[block] @ axes, len(rows))
        size, width = self.sketch.shape
        clusters = faiss.Kmeans(
            width,
            int(size**0.5),
            niter=6,
            seed=run.seed % 2**31,
            spherical=True,
            min_points_per_centroid=1,
            max_points_per_centroid=TRAINING_ROWS_PER_CELL,
        )
        with _one_thread():
            clusters.train(self.sketch)
        self.rows, self.centres, self.count = rows, clusters.index, clusters.k
        cells = run.local.stack(
            lambda block: self._nearest_cells(block, 1)[:, 0], size, label="Indexing"
        )
        self.order = np.argsort(cells, kind="stable")  # such queries want the same cells
        self.members = np.split(self.order, np.bincount(cells, minlength=self.count).cumsum())

    def __call__(self, queries: Array, count: int, effort: int) -> Found:
        """A cell meets all its queries in one matrix product. faiss's own takes them one by one."""
        asked, ranked = self.rows[queries], rankings(len(queries), count)
        probes = min(max(effort * self.count // len(self.rows), 1), self.count)
        wanted = self._nearest_cells(queries, probes).T.ravel()
        visits = np.argsort(wanted, kind="stable")
        visits_by_cell = np.split(visits, np.flatnonzero(np.diff(wanted[visits])) + 1)
        # First choices come first, so that most later candidates fail at a glance.
        for own in sorted(visits_by_cell, key=lambda own: own[0]):
            slots = own % len(queries)
            compare(asked[slots], slots, self.rows, self.members[wanted[own[0]]], queries, ranked)
        return unpacked(ranked)

    @_one_thread()
    def _nearest_cells(self, rows: Array | slice, count: int) -> Array:
        cells: Array = self.centres.search(self.sketch[rows], count)[1]
        return cells
