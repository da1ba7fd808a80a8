"""Rings as ascending degree sequences, and the structural distance between two nodes' rings."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphroles import Array, Matrix, kernel

from ..rings import bin_degrees

SOFTENING = 0.5  # added to both degrees of a ratio, which keeps an isolated node's cost finite


class Sequences(NamedTuple):
    """Ring `k` of row `u` is the elements from `bounds[u, k]` up to `bounds[u, k + 1]`."""

    bounds: Array
    elements: Array
    """For each, the softened degree, its inverse, and how many nodes have it."""
    summaries: Array
    """A few statistics of each row's rings, in which near rows make likely partners."""

    @classmethod
    def of(cls, rings: Matrix, bins_per_doubling: int, compress: bool) -> Sequences:
        degrees = bin_degrees(bins_per_doubling) + SOFTENING
        indptr, columns, counts = rings.indptr.astype(np.int64), rings.indices, rings.data
        if not compress:
            repeats = counts.astype(np.int64)
            indptr, columns = np.r_[0, repeats.cumsum()][indptr], columns.repeat(repeats)
            counts = np.ones(len(columns), np.float32)
        layers = rings.shape[1] // len(degrees)
        columns = columns.astype(np.int32, copy=False)
        return cls(*_unpack(indptr, columns, counts, degrees, np.log(degrees), layers))


@kernel
def _unpack(
    indptr: Array, columns: Array, counts: Array, degrees: Array, logs: Array, layers: int
) -> tuple[Array, Array, Array]:
    bounds = np.empty((len(indptr) - 1, layers + 1), np.int64)
    elements = np.empty((len(columns), 3), np.float32)
    summaries = np.zeros((len(bounds), 5))
    for row in range(len(bounds)):
        entry = bounds[row, 0] = indptr[row]
        for layer in range(layers):
            size = total = squares = 0.0
            while entry < indptr[row + 1] and columns[entry] < (layer + 1) * len(degrees):
                bin_, count = columns[entry] - layer * len(degrees), counts[entry]
                elements[entry, 0], elements[entry, 1] = degrees[bin_], 1 / degrees[bin_]
                elements[entry, 2] = count
                size += count
                total += count * logs[bin_]
                squares += count * logs[bin_] ** 2
                entry += 1
            bounds[row, layer + 1] = entry
            mean = total / max(size, 1.0)
            if layer == 0:
                summaries[row, 0] = 3 * mean
            elif layer == 1:
                summaries[row, 1] = mean
                summaries[row, 2] = np.sqrt(max(squares / max(size, 1.0) - mean**2, 0.0))
            elif layer == 2:
                summaries[row, 3] = 0.5 * mean
                summaries[row, 4] = 0.5 * np.log1p(size)
    return bounds, elements, summaries


@kernel
def distances(left: Sequences, right: Sequences, lefts: Array, rights: Array) -> Array:
    """For each pair and layer, the DTW distances summed up to that layer.

    From the first layer in which either ring is empty, the distance is infinite.
    """
    layers = left.bounds.shape[1] - 1
    summed = np.full((len(lefts), layers), np.inf)
    line = np.empty(len(right.elements) + 1, np.float32)
    ours, theirs = left.elements, right.elements
    for pair in range(len(lefts)):
        total = 0.0
        for layer in range(layers):
            begin, end = left.bounds[lefts[pair], layer], left.bounds[lefts[pair], layer + 1]
            offset = right.bounds[rights[pair], layer]
            width = right.bounds[rights[pair], layer + 1] - offset
            if begin == end or width == 0:
                break
            for column in range(width):
                line[column] = np.inf
            for i in range(begin, end):
                diagonal, cell = np.float32(0 if i == begin else np.inf), np.float32(np.inf)
                for column in range(width):
                    j = offset + column
                    gap = abs(ours[i, 0] - theirs[j, 0]) * max(ours[i, 1], theirs[j, 1])
                    above = line[column]
                    cell = gap * max(ours[i, 2], theirs[j, 2]) + min(min(above, diagonal), cell)
                    line[column], diagonal = cell, above
            total += line[width - 1]
            summed[pair, layer] = total
    return summed
