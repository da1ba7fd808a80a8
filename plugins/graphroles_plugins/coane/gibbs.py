"""Latent Dirichlet allocation by collapsed Gibbs sampling (Griffiths and Steyvers, PNAS 2004).

A document's counts follow every draw. The words' counts are brought up to date after each batch of
documents, so that the blocks of a batch can run in any order and on any number of threads.
"""

import numpy as np

from graphroles import Array, Run, kernel, prefetch, uniform

BATCHES = 4
TOKENS_PER_BLOCK = 2**14
AHEAD = 32  # words


def add_documents(
    counts: Array, documents: Array, prior: float, sweeps: int, run: Run, *stream: int
) -> Array:
    """Add rows of words, filled with -1, to the words-by-topics `counts`. Returns their topics."""
    random = np.random.default_rng([run.seed, *stream])
    topics = random.integers(counts.shape[1], size=documents.shape, dtype=np.int16)
    totals = counts.sum(axis=0, dtype=np.int64)
    _recount(counts, totals, documents, topics, topics, False)
    parts = np.array_split(documents, BATCHES), np.array_split(topics, BATCHES)
    size = max(TOKENS_PER_BLOCK // documents.shape[1], 1)

    def redraw(block: slice, words: Array, now: Array, seed: int) -> None:
        _redraw(counts, totals, words[block], now[block], prior, seed + block.start)

    for _ in range(sweeps):
        for words, now in zip(*parts, strict=True):
            before, seed = now.copy(), int(random.integers(2**62))
            list(run.local.map(redraw, len(words), words, now, seed, size=size))
            _recount(counts, totals, words, before, now, True)
    return topics


@kernel
def _recount(
    counts: Array, totals: Array, documents: Array, before: Array, now: Array, counted: bool
) -> None:
    words, olds, news = documents.ravel(), before.ravel(), now.ravel()
    for place in range(len(words)):
        prefetch(counts, words[min(place + AHEAD, len(words) - 1)])
        if words[place] >= 0:
            counts[words[place], olds[place]] -= counted
            totals[olds[place]] -= counted
            counts[words[place], news[place]] += 1
            totals[news[place]] += 1


@kernel
def _redraw(
    counts: Array, totals: Array, documents: Array, topics: Array, prior: float, seed: int
) -> None:
    """A topic's chance is (n_word + prior) / (n_topic + words * prior) * (n_document + 1 / K)."""
    width, length = counts.shape[1], documents.shape[1]
    own, sums = np.empty(width, np.float32), np.empty(width, np.float32)
    scales = np.empty(width, np.float32)
    for topic in range(width):
        scales[topic] = 1 / (totals[topic] + len(counts) * prior)
    chances = np.empty((length, width), np.float32)
    for document in range(len(documents)):
        for topic in range(width):
            own[topic] = 0
        filled, soon = 0, min(document + 1 + AHEAD // length, len(documents) - 1)
        for place in range(length):
            prefetch(counts, documents[soon, place])
            prefetch(counts, documents[soon, place] + 1)  # the row may end in the next cache line
        while filled < length and documents[document, filled] >= 0:
            word, old = documents[document, filled], topics[document, filled]
            for topic in range(width):
                chances[filled, topic] = (
                    np.float32(counts[word, topic]) + np.float32(prior)
                ) * scales[topic]
            chances[filled, old] = (counts[word, old] - 1 + prior) / (
                totals[old] - 1 + len(counts) * prior
            )
            own[old] += 1
            filled += 1
        for place in range(filled):
            own[topics[document, place]] -= 1
            total, new = np.float32(0), 0
            for topic in range(width):
                total += chances[place, topic] * (own[topic] + np.float32(1 / width))
                sums[topic] = total
            mark = np.float32(uniform(seed, document * length + place) * total)
            for topic in range(width - 1):
                new += sums[topic] <= mark
            topics[document, place] = new
            own[new] += 1
