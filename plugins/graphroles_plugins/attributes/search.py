"""Cosine searches that keep the best as they go, so that no matrix of all pairs ever exists."""

import numpy as np

from graphroles import Array, Matrix, kernel

TILE = 512
CHUNK = 64
SHORTLIST = 8
NOISE = 1e-6  # rounding leaves cosines of this size between unrelated rows
ROW = 2**32 - 1
VACANT = int(np.float32(NOISE).view(np.int32)) << 32 | ROW

Found = tuple[Array, Array]
"""For each query, the nearest other rows and their cosines, best first and filled with zeros."""


def rankings(queries: int, count: int) -> Array:
    """For each query, its best candidates so far in ascending order, and then a stop.

    A candidate is one integer: the bits of its cosine, which sort as it does, above its row.
    """
    ranked = np.full((queries, count + 1), VACANT)
    ranked[:, -1] = np.iinfo(np.int64).max
    return ranked


def unpacked(ranked: Array) -> Found:
    best = np.where(ranked > VACANT, ranked, 0)[:, -2::-1]
    return (best & ROW).astype(np.int32), (best >> 32).astype(np.int32).view(np.float32)


def exact(rows: Array, queries: Array, count: int) -> Found:
    ranked = rankings(len(queries), count)
    compare(rows[queries], np.arange(len(queries)), rows, np.arange(len(rows)), queries, ranked)
    return unpacked(ranked)


def compare(
    asked: Array, slots: Array, rows: Array, candidates: Array, queries: Array, ranked: Array
) -> None:
    """Offer the `candidates` among `rows` to `queries[slots]`, whose own rows are `asked`.

    The float32 products come in tiles, which are scanned while they are still in the cache.
    """
    for first in range(0, len(candidates), TILE):
        tile = rows.take(chosen := candidates[first : first + TILE], axis=0).T
        for start in range(0, len(slots), TILE):
            part = slice(start, start + TILE)
            _scan((asked[part] @ tile).view(np.int32), slots[part], chosen, queries, ranked)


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
        shortlists, best = rankings(len(queries), count * SHORTLIST), rankings(len(queries), count)
        _accumulate(*self.rows, *self.lists, queries, effort, shortlists)
        _rescore(*self.rows, len(self.lists[0]), queries, shortlists, best)
        return unpacked(best)


@kernel
def _offer(ranked: Array, query: int, other: int, bits: int) -> None:
    """Inserts without a branch, so that it becomes vector code."""
    key = np.int64(bits) << 32 | other
    for place in range(ranked.shape[1] - 1):
        ranked[query, place] = min(max(ranked[query, place], key), ranked[query, place + 1])


@kernel
def _scan(bits: Array, slots: Array, candidates: Array, queries: Array, ranked: Array) -> None:
    width, passed = bits.shape[1], np.empty(CHUNK, np.uint64)
    for row in range(len(slots)):
        slot = slots[row]
        for start in range(0, width, CHUNK):
            floor, better = np.int32(ranked[slot, 0] >> 32), start + CHUNK > width
            if not better:  # a loop of fixed length and unsigned indices becomes vector code
                for offset in range(CHUNK):
                    better |= bits[row, np.uint64(start + offset)] > floor
            if not better:
                continue
            count = 0
            for column in range(start, min(start + CHUNK, width)):
                passed[count] = column
                count += bits[row, np.uint64(column)] > floor
            for place in range(count):
                other = candidates[passed[place]]
                if other != queries[slot]:
                    _offer(ranked, slot, other, bits[row, passed[place]])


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
    ranked: Array,
) -> None:
    totals = np.zeros(len(indptr) - 1, np.float32)
    bits = totals.view(np.int32)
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
                    total, totals[other] = bits[other], 0
                    if total > ranked[query, 0] >> 32 and other != row:
                        _offer(ranked, query, other, total)


@kernel
def _rescore(
    indptr: Array,
    columns: Array,
    values: Array,
    width: int,
    queries: Array,
    shortlists: Array,
    ranked: Array,
) -> None:
    asked = np.zeros(width, np.float32)
    for query in range(len(queries)):
        row = queries[query]
        for entry in range(indptr[row], indptr[row + 1]):
            asked[columns[entry]] = values[entry]
        for place in range(shortlists.shape[1] - 1):
            if shortlists[query, place] == VACANT:
                continue
            other, cosine = shortlists[query, place] & ROW, 0.0
            for entry in range(indptr[other], indptr[other + 1]):
                cosine += asked[columns[entry]] * values[entry]
            _offer(ranked, query, other, int(np.float32(cosine).view(np.int32)))
        for entry in range(indptr[row], indptr[row + 1]):
            asked[columns[entry]] = 0
