"""Co-occurrences, a row at a time: each row comes from short walks that start at its own node."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from graphroles import Array, Matrix, Run, Walker, kernel

STEPS_PER_BLOCK = 2**19
SPARSENESS, GOLDEN = 16, 0x9E3779B1


def cooccurrences(walker: Walker, samples: int, window: int, contexts: int, run: Run) -> Matrix:
    """Tokens by tokens. As in Skip-Gram, a meeting counts less the more steps it took."""
    size = max(STEPS_PER_BLOCK // (samples * window), 1)
    settings = walker, walker.token_count, samples, window, contexts, run.seed
    blocks = run.map(_count_block, walker.size, *settings, size=size, label="Walking")
    counts = _stacked(blocks, (walker.size, walker.token_count), min(contexts, samples * window))
    if walker.tokens is not None:
        members = np.ones(walker.size, np.float32), (walker.tokens, np.arange(walker.size))
        counts = sparse.csr_array(members) @ counts
    if walker.extra_tokens:  # they are met, but no walk starts from them
        counts.resize((walker.token_count, walker.token_count))
        return counts
    return _with_dead_ends(counts)


def to_ppmi(counts: Matrix, run: Run) -> Matrix:
    """The power 0.75 is Skip-Gram's, and keeps rare contexts from dominating."""
    popularity = counts.sum(axis=0).astype(float) ** 0.75
    expected = (popularity / max(popularity.sum(), 1)).astype(np.float32)
    values = np.empty_like(counts.data)

    def fill(block: slice) -> None:
        indptr = counts.indptr[block.start : block.stop + 1]
        entries = slice(indptr[0], indptr[-1])
        ratios = _shares(indptr, counts.data) / expected.take(counts.indices[entries])
        # A soft floor at zero: on small graphs, a hard one would empty whole rows.
        np.log1p(ratios, out=values[entries])

    list(run.local.map(fill, counts.shape[0], size=2048))
    return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)


def _stacked(blocks: Iterable[tuple[Array, ...]], shape: tuple[int, int], longest: int) -> Matrix:
    """Copies each block as it comes, where scipy's vstack would hold them all twice."""
    room = shape[0] * min(longest, shape[1])
    kind = sparse.get_index_dtype(maxval=room)
    indptr, indices = np.zeros(shape[0] + 1, kind), np.empty(room, kind)
    counts, row = np.empty(room, np.float32), 0
    for bounds, columns, values in blocks:
        start = indptr[row]
        indptr[row : row + len(bounds)] = start + bounds
        row += len(bounds) - 1
        indices[start : indptr[row]], counts[start : indptr[row]] = columns, values
    return sparse.csr_array((counts[: indptr[-1]], indices[: indptr[-1]], indptr), shape)


def _with_dead_ends(counts: Matrix) -> Matrix:
    """A token from which no walk leads is described by itself and by those whose walks reach it."""
    stuck = np.diff(counts.indptr) == 0
    if not (stuck.any() and stuck[counts.indices].any()):
        return counts
    arrivals = (counts @ sparse.diags_array(stuck, dtype=np.float32)).T
    return sparse.csr_array(counts + arrivals + sparse.diags_array(arrivals.sum(axis=1)))


def _count_block(
    block: slice, walker: Walker, tokens: int, samples: int, window: int, contexts: int, seed: int
) -> tuple[Array, Array, Array]:
    starts = np.repeat(np.arange(block.start, block.stop), samples)
    walks = walker.sentences(starts, window + 1, seed, block.start)
    return _count(walks, samples, tokens, contexts)


@kernel
def _count(walks: Array, samples: int, tokens: int, contexts: int) -> tuple[Array, Array, Array]:
    rows, length = len(walks) // samples, walks.shape[1]
    indptr = np.zeros(rows + 1, np.int32)
    indices = np.empty(rows * min(contexts, tokens) + 1, np.int32)
    counts = np.empty(len(indices), np.float32)
    # A hash table stays in the cache, where a total for every token would not.
    shift = 32 - int(np.log2(SPARSENESS * min(samples * length, tokens)))
    keys, totals = np.zeros(1 << 32 - shift, np.int32), np.zeros(1 << 32 - shift, np.int32)
    met = np.empty(samples * length + 1, np.int32)
    found = np.empty(len(met), np.int32)
    filled = 0
    for row in range(rows):
        distinct = 0
        for walk in range(row * samples, (row + 1) * samples):
            for step in range(1, length):
                token = walks[walk, step]
                if token < 0:
                    break
                slot = (token * GOLDEN & 0xFFFFFFFF) >> shift
                while totals[slot] * (keys[slot] - token):  # taken, and by another
                    slot = (slot + 1) & (len(keys) - 1)
                keys[slot], met[distinct] = token, slot
                distinct += totals[slot] == 0
                totals[slot] += length - step
        for place in range(distinct):
            slot = met[place]
            met[place], found[place], totals[slot] = keys[slot], totals[slot], 0
        floor, room = _cut(found[:distinct], contexts)
        for place in range(distinct):
            # Written first and kept after, since a branch here can't be predicted.
            indices[filled], counts[filled] = met[place], found[place]
            tied = (found[place] == floor) & (room > 0)
            filled += (found[place] > floor) | tied
            room -= tied
        indptr[row + 1] = filled
    return indptr, indices[:filled], counts[:filled]


@kernel
def _cut(totals: Array, kept: int) -> tuple[int, int]:
    """The smallest of the `kept` largest totals, and how many with just that total fit."""
    low, high, above = 0, 1, 0
    for place in range(len(totals)):
        high = max(high, totals[place] + 1)
    while high - low > 1:
        middle, reaching = np.int32((low + high) // 2), 0
        for place in range(len(totals)):
            reaching += totals[place] >= middle
        if reaching >= kept:
            low = int(middle)
        else:
            high, above = int(middle), reaching
    return low, kept - above


@kernel
def _shares(indptr: Array, counts: Array) -> Array:
    """Each entry's share of its row."""
    shares = counts[indptr[0] : indptr[-1]].copy()
    for row in range(len(indptr) - 1):
        own = shares[indptr[row] - indptr[0] : indptr[row + 1] - indptr[0]]
        own /= own.sum()
    return shares
