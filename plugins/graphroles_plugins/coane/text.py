"""The text model: topics are fitted on a sample of walks, then inferred for every node."""

import numpy as np
from scipy import sparse

from graphroles import Array, Matrix, Run, Walker, kernel, product

from .gibbs import add_documents
from .options import MarginOptions

PRIOR = 0.01
INFERENCE_STEPS = 5


def topic_part(
    options: MarginOptions, topics: int, features: Matrix, links: Matrix, walker: Walker, run: Run
) -> Array:
    """The root of the mean topic shares along the start of a walk from each node."""
    words = _documents(options, features, walker, run)
    counts = np.zeros((2 * features.shape[1], topics), np.int32)
    used, numbered = np.unique(words[words >= 0], return_inverse=True)
    words[words >= 0], fitted = numbered, counts[used]
    add_documents(fitted, words, PRIOR, options.topic_sweeps, run)
    likelihoods = np.zeros(counts.shape, np.float32)
    likelihoods[used] = (fitted + PRIOR) / (fitted.sum(axis=0) + len(used) * PRIOR)
    shared = features, likelihoods
    shares = run.stack(_shares, walker.size, *shared, size=2048, label="Finding topics")
    totals = links.sum(axis=1)
    steps = (sparse.diags_array(1 / np.where(totals > 0, totals, 1)) @ links).astype(np.float32)
    pooled = shares
    for _ in range(options.pooled_nodes - 1):
        pooled = product(steps, pooled, run)
        pooled += shares
    pooled[~pooled.any(axis=1)] = 1  # with no text in reach, all topics are as likely
    part: Array = options.topic_weight * np.sqrt(pooled / pooled.sum(axis=1, keepdims=True))
    return part


def _as_words(rows: Matrix) -> Matrix:
    """A column is two words, one for its positive values and one for its negative ones."""
    cells = sparse.csr_array(rows)
    arrays = abs(cells.data), 2 * cells.indices + (cells.data < 0), cells.indptr
    return sparse.csr_array(arrays, shape=(cells.shape[0], 2 * cells.shape[1]))


def _documents(options: MarginOptions, features: Matrix, walker: Walker, run: Run) -> Array:
    """For each of a sample of walks, words drawn from the summed rows of its nodes."""
    random = np.random.default_rng(run.seed)
    worded = np.flatnonzero(
        abs(features).sum(axis=1) if sparse.issparse(features) else features.any(axis=1)
    )
    starts = np.resize(
        random.permutation(worded), min(options.documents, options.rounds * len(worded))
    )
    documents = np.empty((len(starts), options.document_words), np.int32)
    for first in range(0, len(starts), 1024):
        walks = walker.sentences(
            starts[first : first + 1024], options.pooled_nodes, run.seed, first
        )
        visited = walks >= 0
        rows = _as_words(features[walks[visited]])
        bounds = rows.indptr[np.r_[0, visited.sum(axis=1).cumsum()]]
        sums = np.r_[0, rows.data.cumsum(dtype=float)]
        low, high = sums[bounds[:-1], None], sums[bounds[1:], None]
        marks = low + (high - low) * np.sort(random.random((len(walks), options.document_words)))
        documents[first : first + 1024] = rows.indices[np.searchsorted(sums[1:], marks)]
    return documents


def _shares(block: slice, features: Matrix, likelihoods: Array) -> Array:
    rows = _as_words(features[block])
    return _infer(rows.indptr, rows.indices, rows.data, likelihoods)


@kernel
def _infer(indptr: Array, words: Array, weights: Array, likelihoods: Array) -> Array:
    """Each row's topic shares, by expectation-maximisation. Zeros if no word of it is known."""
    width = likelihoods.shape[1]
    shares = np.ones((len(indptr) - 1, width), np.float32)
    gains = np.empty(width, np.float32)
    for row in range(len(shares)):
        for _ in range(INFERENCE_STEPS):
            for topic in range(width):
                gains[topic] = 0
            mass = np.float32(1e-30)
            for entry in range(indptr[row], indptr[row + 1]):
                word, chance = words[entry], np.float32(0)
                for topic in range(width):
                    chance += shares[row, topic] * likelihoods[word, topic]
                if chance > 0:
                    mass += weights[entry]
                    scale = weights[entry] / chance
                    for topic in range(width):
                        gains[topic] += scale * likelihoods[word, topic]
            for topic in range(width):
                shares[row, topic] *= gains[topic] / mass
    return shares
