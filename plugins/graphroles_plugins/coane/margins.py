"""The community model, in which walks are documents and nodes words, and the margin it gives."""

import numpy as np
from scipy import sparse

from graphroles import Array, Matrix, Run, Walker, kernel, prefetch

from .gibbs import add_documents
from .options import MarginOptions

PRIOR = 0.1
FLOOR = 1e-6  # no margin leaves a node without an exit


def steered_links(options: MarginOptions, links: Matrix, run: Run) -> Matrix:
    """The links' weights under the last margin, after rounds in which walks and model alternate."""
    turns = np.arange(1, options.rounds + 2) - options.margin_onset
    margins = np.clip(turns * options.margin_growth, 0, options.margin)
    if not margins[-1] or options.communities == 1:
        return links
    counts = np.zeros((links.shape[0], options.communities), np.int32)
    starts = np.random.default_rng(run.seed).permutation(len(counts))
    for turn in run.steps(options.rounds, "Finding communities"):
        walker = Walker.over(with_margin(links, counts, margins[turn]))
        shared = walker, starts, options.round_length, run.seed, turn
        walks = run.local.stack(_walks, len(starts), *shared)
        add_documents(counts, walks, PRIOR, options.round_sweeps, run, turn)
    return with_margin(links, counts, margins[-1])


def with_margin(links: Matrix, counts: Array, margin: float) -> Matrix:
    """Each weight times 1 - margin * the total variation between its ends' memberships."""
    if not margin:
        return links
    memberships = counts + np.float32(PRIOR)
    memberships /= memberships.sum(axis=1, keepdims=True)
    factors = 1 - margin * _distances(links.indptr, links.indices, memberships)
    weights = links.data * np.maximum(factors, FLOOR)
    return sparse.csr_array((weights, links.indices, links.indptr), shape=links.shape)


def _walks(block: slice, walker: Walker, starts: Array, length: int, *stream: int) -> Array:
    return walker.sentences(starts[block], length, *stream, block.start)


@kernel
def _distances(indptr: Array, indices: Array, memberships: Array) -> Array:
    distances = np.empty(len(indices))
    for node in range(len(memberships)):
        for entry in range(indptr[node], indptr[node + 1]):
            total = 0.0
            prefetch(memberships, indices[min(entry + 32, len(indices) - 1)])
            for topic in range(memberships.shape[1]):
                total += abs(memberships[node, topic] - memberships[indices[entry], topic])
            distances[entry] = total / 2
    return distances
