"""How often walks take each step, against the rules worked out in full."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from graphroles import Walker

SIZE = 6
BIASES = st.sampled_from([1e-6, 0.25, 1.0, 3.0, 1e6])


def layer(random):
    weights = random.integers(1, 5, (SIZE, SIZE)) * (random.random((SIZE, SIZE)) < 0.55)
    return weights * (1 - np.eye(SIZE))


def next_step(layers, shares, biases, before, here):
    chances = np.zeros(SIZE)
    for weights, share, (p, q) in zip(layers, shares[here], biases, strict=True):
        row = weights[here].copy()
        if before is not None and weights[before, here]:
            row *= [
                1 / p if x == before else 1 if weights[x, before] else 1 / q for x in range(SIZE)
            ]
        if row.any():
            chances += share * row / row.sum()
    return chances / (chances.sum() or 1)


@given(st.integers(0, 999), st.lists(st.tuples(BIASES, BIASES), min_size=1, max_size=3))
def test_two_steps_follow_the_layer_shares_and_biases(seed, biases):
    random = np.random.default_rng(seed)
    layers, shares = [layer(random) for _ in biases], random.random((SIZE, len(biases)))
    walker = Walker.biased(list(map(sparse.csr_array, layers)), shares, biases)
    walks = walker.sentences(np.repeat(np.arange(SIZE), 20_000), 3, seed)
    seen = np.histogramdd(walks, [np.arange(SIZE + 1) - 0.5] * 3)[0] / 20_000
    for start, middle in product(range(SIZE), repeat=2):
        first = next_step(layers, shares, biases, None, start)[middle]
        expected = first * next_step(layers, shares, biases, start, middle)
        assert np.allclose(seen[start, middle], expected, atol=0.015)


@pytest.mark.parametrize("bias", [1, 2])
def test_a_dead_end_ends_the_walk(bias):
    chain = sparse.csr_array(np.eye(3, k=1))
    walker = Walker.biased([chain], np.ones((3, 1)), [(bias, bias)])
    assert walker.sentences(np.array([0, 2]), 4, 0).tolist() == [[0, 1, 2, -1], [2, -1, -1, -1]]


def test_states_are_written_as_their_tokens():
    walker = Walker.over(np.eye(3, k=1), tokens=np.array([1, 0, 1]))
    assert walker.sentences(np.array([0]), 4, 0).tolist() == [[1, 0, 1, -1]]
    assert walker.token_count == 2


def test_a_stream_fixes_the_walks():
    walker, starts = Walker.over(np.ones((9, 9))), np.arange(9)
    assert (walker.sentences(starts, 9, 1, 2) == walker.sentences(starts, 9, 1, 2)).all()
    assert (walker.sentences(starts, 9, 1, 2) != walker.sentences(starts, 9, 1, 3)).mean() > 0.6


def test_walks_that_leave_the_graph_are_refused():
    walker = Walker(3, lambda starts, length, seed: np.full((len(starts), length), 3))
    with pytest.raises(ValueError, match="-1 to 2"):
        walker.sentences(np.arange(3), 2, 0)
