"""Cosine searches that keep the best as they go, so that no matrix of all pairs ever exists."""

import numpy as np

from graphroles import Array, Matrix, kernel

TILE = 512
CHUNK = 64
SHORTLIST = 8
NOISE = 1e-6  # rounding leaves cosines of this size between unrelated rows

Found = tuple[Array, Array]
"""For each query, the nearest other rows and their cosines, best first and filled with zeros."""


def exact(rows: Array, queries: Array, count: int) -> Found:
    found = nothing(len(queries), count)
    compare(rows[queries], np.arange(len(queries)), rows, np.arange(len(rows)), queries, found)
    return found


def compare(
    asked: Array, slots: Array, rows: Array, candidates: Array, queries: Array, found: Found
) -> None:
    """Offer the `candidates` among `rows` to `queries[slots]`, whose own rows are `asked`.

    The float32 products come in tiles, which are scanned while they are still in the cache.
    """
    for first in range(0, len(candidates), TILE):
        tile = rows.take(chosen := candidates[first : first + TILE], axis=0).T
        for start in range(0, len(slots), TILE):
            part = slice(start, start + TILE)
            _scan(asked[part] @ tile, slots[part], chosen, queries, *found)


class Postings:
    """An inverted index of sparse rows. It is exact if the effort covers the longest list.

    Otherwise a query reads the heaviest entries of each of its columns, and the best of those
    candidates are scored in full.
    """

    def __init__(self, rows: Matrix) -> None:
        lists = rows.tocsc()
        column = np.repeat(np.arange(rows.shape[1]), np.diff(lists.indptr))
        order = np.lexsort([-abs(lists.data), column])
        self.rows = rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data
        self.lists = (
            lists.indptr.astype(np.int64),
            lists.indices[order].astype(np.int32),
            lists.data[order],
        )

    def __call__(self, queries: Array, count: int, effort: int) -> Found:
        shortlists, _ = found = nothing(len(queries), count * SHORTLIST)
        _accumulate(*self.rows, *self.lists, queries, effort, *found)
        best = nothing(len(queries), count)
        _rescore(*self.rows, len(self.lists[0]), queries, shortlists, *best)
        return best


def nothing(queries: int, count: int) -> Found:
    return np.full((queries, count), -1, np.int32), np.zeros((queries, count), np.float32)


@kernel
def _offer(others: Array, cosines: Array, query: int, other: int, cosine: float) -> None:
    place = others.shape[1] - 1
    if cosine <= max(cosines[query, place], NOISE):
        return
    while place and cosines[query, place - 1] < cosine:
        others[query, place] = others[query, place - 1]
        cosines[query, place] = cosines[query, place - 1]
        place -= 1
    others[query, place], cosines[query, place] = other, cosine


@kernel
def _scan(
    scores: Array, slots: Array, candidates: Array, queries: Array, others: Array, cosines: Array
) -> None:
    width, passed = scores.shape[1], np.empty(CHUNK, np.uint64)
    for row in range(len(slots)):
        slot = slots[row]
        for start in range(0, width, CHUNK):
            floor, better = cosines[slot, -1], start + CHUNK > width
            if not better:  # a loop of fixed length and unsigned indices becomes vector code
                for offset in range(CHUNK):
                    better |= scores[row, np.uint64(start + offset)] > floor
            if not better:
                continue
            count = 0
            for column in range(start, min(start + CHUNK, width)):
                passed[count] = column
                count += scores[row, np.uint64(column)] > floor
            for place in range(count):
                other = candidates[passed[place]]
                if other != queries[slot]:
                    _offer(others, cosines, slot, other, scores[row, passed[place]])


@kernel
def _accumulate(
    indptr: Array,
    columns: Array,
    values: Array,
    starts: Array,
    holders: Array,
    held: Array,
    queries: Array,
    effort: int,
    others: Array,
    cosines: Array,
) -> None:
    totals = np.zeros(len(indptr) - 1, np.float32)
    for query in range(len(queries)):
        row = queries[query]
        depth = max(effort // max(indptr[row + 1] - indptr[row], 1), 1)
        for collecting in range(2):
            for entry in range(indptr[row], indptr[row + 1]):
                start, value = starts[columns[entry]], values[entry]
                for posting in range(start, min(start + depth, starts[columns[entry] + 1])):
                    other = holders[posting]
                    if not collecting:
                        totals[other] += value * held[posting]
                        continue
                    total, totals[other] = totals[other], 0
                    if total > cosines[query, -1] and other != row:
                        _offer(others, cosines, query, other, total)


@kernel
def _rescore(
    indptr: Array,
    columns: Array,
    values: Array,
    width: int,
    queries: Array,
    shortlists: Array,
    others: Array,
    cosines: Array,
) -> None:
    asked = np.zeros(width, np.float32)
    for query in range(len(queries)):
        row = queries[query]
        for entry in range(indptr[row], indptr[row + 1]):
            asked[columns[entry]] = values[entry]
        for place in range(shortlists.shape[1]):
            other, cosine = shortlists[query, place], 0.0
            if other < 0:
                break
            for entry in range(indptr[other], indptr[other + 1]):
                cosine += asked[columns[entry]] * values[entry]
            _offer(others, cosines, query, other, cosine)
        for entry in range(indptr[row], indptr[row + 1]):
            asked[columns[entry]] = 0
