"""faiss's inverted file: a query reads only the k-means cells that lie nearest to it."""

from collections.abc import Iterator
from contextlib import contextmanager

import faiss
import numpy as np
from faiss.contrib.ivf_tools import add_preassigned

from graphroles import Array, Run

from .search import NOISE, Found

CELLS_PER_ROOT = 3
TRAINING_ROWS_PER_CELL = 24


@contextmanager
def _one_thread() -> Iterator[None]:
    """Every thread that calls faiss has a setting of its own."""
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)


class Cells:
    """Scores are exact, so only the choice of cells costs recall. A seed fixes the results."""

    @_one_thread()
    def __init__(self, rows: Array, run: Run) -> None:
        size, width = rows.shape
        self.rows, self.count = rows, min(int(CELLS_PER_ROOT * size**0.5), size)
        centres = faiss.IndexFlatIP(width)
        self.index = faiss.IndexIVFFlat(centres, width, self.count, faiss.METRIC_INNER_PRODUCT)
        training = self.index.cp
        training.niter, training.seed, training.spherical = 6, run.seed % 2**31, True
        training.min_points_per_centroid = 1
        training.max_points_per_centroid = TRAINING_ROWS_PER_CELL
        self.index.train(rows)
        axes = centres.reconstruct_n().T
        cells = run.local.stack(
            lambda block: (rows[block] @ axes).argmax(axis=1), size, size=512, label="Indexing"
        )
        add_preassigned(self.index, rows, cells)
        self.order = np.argsort(cells, kind="stable")  # such queries find their cells in the cache

    @_one_thread()
    def __call__(self, queries: Array, count: int, effort: int) -> Found:
        probes = min(max(effort * self.count // len(self.rows), 1), self.count)
        choices = faiss.SearchParametersIVF()
        choices.nprobe = probes
        cosines, others = self.index.search(self.rows[queries], count + 1, params=choices)
        cosines[(others == queries[:, None]) | (cosines <= NOISE)] = 0
        best = np.argsort(-cosines, axis=1, kind="stable")[:, :count]
        return np.take_along_axis(others, best, 1), np.take_along_axis(cosines, best, 1)
