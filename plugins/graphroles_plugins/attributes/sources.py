"""Attributes grouped into sources: sets of columns within which a cosine means something.

A wide attribute is a source by itself. The narrow ones (numbers, booleans, small categories) say
little alone, and form one source together. A source's rows are as long as the root of its weight.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
from scipy import sparse

from graphroles import Array, Attribute, Graph, Matrix, Run, dense, leading_axes, product

NARROW = 16
WORDS_OF_A_TEXT = 8
LATENT_SAMPLE = 2**16


def join(graph: Graph, weights: Mapping[str, float], rescale: bool) -> Matrix:
    """All sources side by side, sparse if any of them is."""
    blocks = []
    for source in _sources(graph):
        shares = [weights[each.name] for each in source]
        parts = [_encoded(each.matrix, rescale) for each in source]
        if len(source) > 1:
            parts = [np.hstack([part * w**0.5 for part, w in zip(parts, shares, strict=True)])]
        blocks.append(_resized(parts[0], max(shares) ** 0.5))
    if len(blocks) == 1:
        return blocks[0]
    if any(map(sparse.issparse, blocks)):
        return sparse.hstack(list(map(sparse.csr_array, blocks)), format="csr")
    return np.hstack(blocks)


def split(graph: Graph, features: Matrix) -> Iterator[tuple[Matrix, float]]:
    """The rows and weight of each source that counts. Another stage's features are one source."""
    sources = _sources(graph)
    widths = [sum(_width(each.matrix) for each in source) for source in sources]
    if sum(widths) != features.shape[1]:
        yield _resized(_encoded(features, True)), 1.0
        return
    for (first, *_), (start, stop) in zip(sources, pairwise(np.cumsum([0, *widths])), strict=True):
        rows = features if len(widths) == 1 else features[:, start:stop]
        if weight := float(_squares(rows).max()):
            thin = first.matrix.shape[1] > NARROW and _is_thin(first.matrix)
            rows = rows if thin else dense(rows)
            yield rows if abs(weight - 1) < 1e-5 else _resized(rows.copy()), weight


def latent_rows(rows: Matrix, rank: int, run: Run) -> Matrix:
    """Latent semantic analysis, under which texts on one subject are alike without shared words."""
    if not (sparse.issparse(rows) and 0 < rank < min(rows.shape)):
        return rows
    if rows.nnz < WORDS_OF_A_TEXT * len(filled := np.flatnonzero(np.diff(rows.indptr))):
        return rows
    chosen = np.random.default_rng(run.seed).permutation(filled)[:LATENT_SAMPLE]
    axes, _ = leading_axes(rows[chosen].T.tocsr(), rank, 2, run)
    return _resized(product(rows, axes, run))


def _sources(graph: Graph) -> list[list[Attribute]]:
    ordered = sorted(graph.attributes, key=lambda each: each.name)
    narrow = [each for each in ordered if each.matrix.shape[1] <= NARROW]
    wide = [[each] for each in ordered if each.matrix.shape[1] > NARROW]
    return [narrow, *wide] if narrow else wide


def _is_thin(matrix: Matrix) -> bool:
    """Counts and categories are told from measurements by their zeros, not by their storage."""
    filled = matrix.count_nonzero() if sparse.issparse(matrix) else np.count_nonzero(matrix)
    return bool(matrix.shape[1] > 1 and 2 * filled <= matrix.shape[0] * matrix.shape[1])


def _width(matrix: Matrix) -> int:
    columns: int = matrix.shape[1]
    return 2 * columns if columns <= NARROW and not _is_thin(matrix) else columns


def _encoded(matrix: Matrix, rescale: bool) -> Matrix:
    """A fresh float32 matrix."""
    narrow = matrix.shape[1] <= NARROW
    if _is_thin(matrix):
        rows = sparse.csr_array(matrix, dtype=np.float32, copy=True)
        rows.eliminate_zeros()
        if rescale:
            spread = np.bincount(rows.indices, minlength=rows.shape[1])
            rarity = (1 + np.log((1 + rows.shape[0]) / (1 + spread))).astype(np.float32)
            rows.data = np.sign(rows.data) * np.log1p(abs(rows.data)) * rarity[rows.indices]
        return _resized(rows).toarray() if narrow else rows
    if narrow:
        return _angles(dense(matrix))
    rows = np.array(dense(matrix), np.float32, order="C")
    if rescale:
        rows /= np.maximum(np.maximum(rows.max(axis=0), -rows.min(axis=0)), 1e-30)
        rows -= rows.mean(axis=0, dtype=float).astype(np.float32)
        spread = np.sqrt(np.einsum("ij,ij->j", rows, rows, dtype=float) / len(rows))
        rows /= np.where(spread > 0, spread, 1).astype(np.float32)
    return rows


def _angles(numbers: Array) -> Array:
    """Each number's rank as a point on a half circle, so that the cosine falls with the gap."""
    points = np.zeros((len(numbers), 2 * numbers.shape[1]), np.float32)
    for place, column in enumerate(numbers.T):
        _, value, counts = np.unique(column, return_inverse=True, return_counts=True)
        if len(counts) > 1:
            angles = np.pi * (counts.cumsum() - counts / 2) / len(column)
            points[:, 2 * place : 2 * place + 2] = np.c_[np.cos(angles), np.sin(angles)][value]
    return points


def _squares(rows: Matrix) -> Array:
    if sparse.issparse(rows):
        return np.asarray(rows.astype(float).power(2).sum(axis=1))
    return np.asarray(np.einsum("ij,ij->i", rows, rows, dtype=float))


def _resized(rows: Matrix, length: float = 1.0) -> Matrix:
    """In place. Empty rows stay empty."""
    squares = _squares(rows)
    scales = (length / np.sqrt(np.where(squares > 1e-60, squares, np.inf))).astype(np.float32)
    if sparse.issparse(rows):
        rows.data *= np.repeat(scales, np.diff(rows.indptr))
    else:
        rows *= scales[:, None]
    return rows
