"""Co-occurrences, a row at a time: each row comes from short walks that start at its own node."""

import numpy as np
from scipy import sparse

from graphroles import Array, Matrix, Run, Walker, kernel

STEPS_PER_BLOCK = 2**19


def cooccurrences(walker: Walker, samples: int, window: int, contexts: int, run: Run) -> Matrix:
    """Tokens by tokens. As in Skip-Gram, a meeting counts less the more steps it took."""
    size = max(STEPS_PER_BLOCK // (samples * window), 1)
    settings = walker, walker.token_count, samples, window, contexts, run.seed
    blocks = run.map(_count_block, walker.size, *settings, size=size, label="Walking")
    counts = sparse.vstack(list(blocks), format="csr")
    if walker.tokens is not None:
        members = np.ones(walker.size, np.float32), (walker.tokens, np.arange(walker.size))
        counts = sparse.csr_array(members) @ counts
    return _with_dead_ends(counts)


def to_ppmi(counts: Matrix) -> Matrix:
    """The power 0.75 is Skip-Gram's, and keeps rare contexts from dominating."""
    popularity = counts.sum(axis=0).astype(float) ** 0.75
    ratios = np.empty_like(counts.data)
    _ratios(
        counts.indptr, counts.indices, counts.data, popularity / max(popularity.sum(), 1), ratios
    )
    # A soft floor at zero: on small graphs, a hard one would empty whole rows.
    return sparse.csr_array(
        (np.log1p(ratios, out=ratios), counts.indices, counts.indptr), counts.shape
    )


def _with_dead_ends(counts: Matrix) -> Matrix:
    """A token from which no walk leads is described by itself and by those whose walks reach it."""
    stuck = np.diff(counts.indptr) == 0
    if not (stuck.any() and stuck[counts.indices].any()):
        return counts
    arrivals = (counts @ sparse.diags_array(stuck, dtype=np.float32)).T
    return sparse.csr_array(counts + arrivals + sparse.diags_array(arrivals.sum(axis=1)))


def _count_block(
    block: slice, walker: Walker, tokens: int, samples: int, window: int, contexts: int, seed: int
) -> Matrix:
    starts = np.repeat(np.arange(block.start, block.stop), samples)
    walks = walker.sentences(starts, window + 1, seed, block.start)
    indptr, indices, counts = _count(walks, samples, tokens, contexts)
    arrays = counts[: indptr[-1]].copy(), indices[: indptr[-1]].copy(), indptr
    return sparse.csr_array(arrays, shape=(block.stop - block.start, tokens))


@kernel
def _count(walks: Array, samples: int, tokens: int, contexts: int) -> tuple[Array, Array, Array]:
    rows, length = len(walks) // samples, walks.shape[1]
    indptr = np.zeros(rows + 1, np.int32)
    indices = np.empty(rows * min(contexts, tokens) + 1, np.int32)
    counts = np.empty(len(indices), np.float32)
    totals = np.zeros(tokens, np.int32)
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
                met[distinct] = token
                distinct += totals[token] == 0
                totals[token] += length - step
        for place in range(distinct):
            found[place], totals[met[place]] = totals[met[place]], 0
        floor, room = _cut(found[:distinct], contexts)
        for place in range(distinct):
            # Written first and kept after, since a branch here can't be predicted.
            indices[filled], counts[filled] = met[place], found[place]
            tied = (found[place] == floor) & (room > 0)
            filled += (found[place] > floor) | tied
            room -= tied
        indptr[row + 1] = filled
    return indptr, indices, counts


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
def _ratios(indptr: Array, indices: Array, counts: Array, expected: Array, out: Array) -> None:
    for row in range(len(indptr) - 1):
        total = 0.0
        for entry in range(indptr[row], indptr[row + 1]):
            total += counts[entry]
        for entry in range(indptr[row], indptr[row + 1]):
            out[entry] = counts[entry] / (total * expected[indices[entry]])
