"""Feeds gensim a block of walks at a time. Each pass makes the same walks again from the seed."""

from collections.abc import Iterator

import numpy as np
from gensim.models import Word2Vec

from graphroles import Array, Run, Walker

from .options import SkipGramOptions

STEPS_PER_BLOCK = 2**19


def train(options: SkipGramOptions, walker: Walker, run: Run) -> Array:
    """A token that never meets another keeps a vector of zeros."""
    counts = np.zeros(walker.token_count, np.int64)
    for walks in _corpus(options, walker, run, "Counting visits"):
        counts += np.bincount(walks[walks >= 0], minlength=len(counts))
    seen = np.flatnonzero(counts)
    vectors = np.zeros((len(counts), run.dimensions or 0), np.float32)
    if len(seen) < 2 or not vectors.size:
        return vectors
    model = Word2Vec(
        vector_size=run.dimensions,
        sg=1,
        window=options.window,
        negative=options.negative,
        hs=options.hierarchical,
        min_count=1,
        seed=run.seed,
        workers=run.threads,
    )
    model.build_vocab_from_freq(dict(zip(seen.tolist(), counts[seen].tolist(), strict=True)))
    # Blocks are handed over one by one, since gensim hangs if an iterator that it reads raises.
    rate, fall = model.alpha, (model.alpha - model.min_alpha) / (options.epochs * counts.sum())
    for epoch in range(options.epochs):
        for walks in _corpus(options, walker, run, f"Training, pass {epoch + 1}"):
            sentences = [walk[walk >= 0].tolist() for walk in walks]
            start, rate = rate, rate - fall * sum(map(len, sentences))
            if sentences:
                model.train(
                    sentences,
                    total_examples=len(sentences),
                    epochs=1,
                    start_alpha=start,
                    end_alpha=rate,
                )
    vectors[model.wv.index_to_key] = (
        model.wv.get_normed_vectors() if options.unit else model.wv.vectors
    )
    return vectors


def _corpus(options: SkipGramOptions, walker: Walker, run: Run, label: str) -> Iterator[Array]:
    order = np.random.default_rng(run.seed).permutation(walker.size)
    shared = walker, order, options.walk_length, run.seed
    size = STEPS_PER_BLOCK // options.walk_length
    return run.map(_walks, options.walk_count * walker.size, *shared, size=size, label=label)


def _walks(block: slice, walker: Walker, order: Array, length: int, seed: int) -> Array:
    starts = order[np.arange(block.start, block.stop) % len(order)]
    walks = walker.sentences(starts, length, seed, block.start)
    moving: Array = walks[walks[:, 1] >= 0]
    return moving
