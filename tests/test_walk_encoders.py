"""The two encoders of walks: ppmi and skipgram."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.preprocessing import normalize

from graphroles import Graph, LimitError, OptionError, Run, Walker, embed
from graphroles.compute.products import product, transposed_product
from graphroles.compute.svd import leading_axes
from graphroles_plugins.ppmi.counts import cooccurrences, to_ppmi
from graphroles_plugins.ppmi.vectors import smooth
from graphroles_plugins.skipgram import SkipGram

RUN = Run(threads=1)


@given(st.integers(0, 999), st.integers(1, 14), st.sampled_from([1, 5, 400]))
def test_the_most_met_contexts_are_kept_with_their_totals(seed, contexts, samples):
    walks = np.random.default_rng(seed).integers(12, size=(12 * samples, 5))
    walker = Walker(12, lambda starts, length, seed: walks)
    totals = np.zeros((12, 12))
    np.add.at(totals, (np.arange(len(walks))[:, None] // samples, walks[:, 1:]), [4, 3, 2, 1])
    counts = cooccurrences(walker, samples, 4, contexts, RUN).toarray()
    assert ((counts == totals) | (counts == 0)).all()
    assert (np.sort(counts)[:, -contexts:] == np.sort(totals)[:, -contexts:]).all()
    assert np.count_nonzero(counts, axis=1).max() <= contexts


def test_mutual_information_has_the_smoothed_form():
    counts = np.array([[0, 3, 1], [16, 0, 0], [0, 78, 0]], np.float32)
    expected = np.log1p(normalize(counts, "l1") / (np.array([8, 27, 1]) / 36))
    assert to_ppmi(sparse.csr_array(counts), RUN).toarray() == pytest.approx(expected)


@given(st.integers(0, 999), st.integers(1, 6))
def test_the_randomised_svd_agrees_with_the_full_one(seed, rank):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(90, 8)) * 2.0 ** -np.arange(8) @ random.normal(size=(8, 43))
    axes, values = leading_axes(sparse.csr_array(matrix, dtype=np.float32), rank, 2, RUN)
    left, expected, _ = np.linalg.svd(matrix)
    assert values == pytest.approx(expected[:rank], rel=1e-3)
    assert np.allclose(abs(axes.T @ left[:, :rank]), np.eye(rank), atol=1e-2)


@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 9))
def test_products_agree_with_scipy_on_any_number_of_threads(seed, width, threads):
    random, run = np.random.default_rng(seed), Run(threads=threads)
    matrix = sparse.random_array((150, 300), density=0.03, dtype=np.float32, rng=random).tocsr()
    left, right = (random.standard_normal((rows, width), np.float32) for rows in matrix.shape)
    assert np.allclose(product(matrix, right, run), matrix @ right, atol=1e-5)
    threaded, alone = np.ones((2, *right.shape), np.float32)
    transposed_product(matrix, left, run, threaded)
    transposed_product(matrix, left, RUN, alone)
    assert np.allclose(threaded, matrix.T @ left, atol=1e-5)
    assert (threaded == alone).all()


def test_a_wide_matrix_keeps_its_leading_values_under_the_small_sketch():
    random = np.random.default_rng(0)
    columns = np.arange(20_000)
    rows = random.integers(200, size=len(columns))
    matrix = sparse.csr_array((0.8**rows, (rows, columns)), dtype=np.float32)
    expected = np.sort(sparse.linalg.norm(matrix, axis=1))[::-1][:8]  # the rows are orthogonal
    assert leading_axes(matrix, 8, 2, RUN)[1] == pytest.approx(expected, rel=1e-3)


def test_smoothing_moves_a_vector_towards_its_contexts():
    counts = sparse.csr_array(np.array([[0, 3, 1], [2, 0, 0], [0, 0, 0]], np.float32))
    vectors = smooth(np.array([[4], [8], [0]], np.float32), counts, 0.5, False, RUN)
    assert vectors[:, 0].tolist() == [5, 6, 0]


def test_dead_ends_lie_with_the_nodes_that_lead_to_them():
    edges = [
        (10 * part + payer, 10 * part + shop)
        for part in (0, 1)
        for payer in range(8)
        for shop in (8, 9)
    ]
    vectors = embed(Graph.from_edges(edges, directed=True), "node2vec", roles=None).vectors
    cosines = vectors @ vectors[8]
    assert cosines[:10].min() > 0.3 > abs(cosines[10:]).max()


@pytest.mark.parametrize(("negative", "hierarchical"), [(5, False), (0, True), (5, True)])
def test_skipgram_separates_communities_with_either_loss(negative, hierarchical):
    network = nx.planted_partition_graph(4, 25, 0.4, 0.01, seed=0)
    network.add_node(100)
    options = {"negative": negative, "hierarchical": hierarchical, "threads": 1, "roles": None}
    graph = Graph.from_networkx(network)
    vectors = embed(graph, "node2vec", encoder="skipgram", dimensions=16, **options).vectors
    cosines = normalize(vectors[:100]) @ normalize(vectors[:100]).T - np.eye(100)
    assert (cosines.argmax(axis=1) // 25 == np.arange(100) // 25).mean() > 0.97
    assert 0 < np.linalg.norm(vectors[100]) < 0.01


def test_skipgram_states_its_limits():
    assert SkipGram().repeats(1) and not SkipGram().repeats(2)
    with pytest.raises(OptionError, match="nothing to train"):
        SkipGram(negative=0).check()
    with pytest.raises(LimitError, match="default preset"):
        SkipGram(epochs=5).memory(10**7, 10**8, 128)
