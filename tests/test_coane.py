"""COANE's Gibbs sampler, margin and topics."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from graphroles import Graph, Run, embed
from graphroles_plugins.coane import Margin
from graphroles_plugins.coane.gibbs import _redraw, add_documents
from graphroles_plugins.coane.margins import with_margin
from graphroles_plugins.node2vec import Biased

RUN = Run(threads=1)
PLANTED = Graph.from_networkx(nx.planted_partition_graph(4, 60, 0.2, 0.015, seed=0))


def walks(stage):
    return stage.walker(PLANTED, None, RUN).sentences(np.arange(240), 80, 0)


@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 5))
def test_counts_tally_the_topics_of_all_tokens_so_far(seed, size, width):
    random = np.random.default_rng(seed)
    counts, tally = np.zeros((7, width), np.int32), np.zeros((7, width))
    for turn in range(2):
        documents = random.integers(7, size=(size, 6), dtype=np.int32)
        documents[np.arange(6) >= random.integers(7, size=(size, 1))] = -1
        topics = add_documents(counts, documents, 0.1, 3, Run(seed=seed), turn)
        np.add.at(tally, (documents[documents >= 0], topics[documents >= 0]), 1)
        assert (counts == tally).all()


def test_a_token_is_redrawn_by_the_collapsed_formula():
    counts = np.array([[3, 1, 0], [1, 4, 2]], np.int32)
    documents = np.tile(np.array([0, 1, 1], np.int32), (40_000, 1))
    topics = np.tile(np.array([0, 1, 2], np.int16), (40_000, 1))
    _redraw(counts, counts.sum(axis=0, dtype=np.int64), documents, topics, 0.5, 7)
    # Without the first token: word 0 has 2, 1, 0; the topics 3, 5, 2; the document 0, 1, 1.
    chances = np.array([2.5 / 4 * (1 / 3), 1.5 / 6 * (4 / 3), 0.5 / 3 * (4 / 3)])
    assert np.bincount(topics[:, 0]) / 40_000 == pytest.approx(chances / chances.sum(), abs=0.01)


def test_the_margin_scales_a_link_by_how_much_its_ends_differ():
    links = sparse.csr_array(np.array([[0, 2.0, 1], [2, 0, 0], [1, 0, 0]]))
    counts = np.array([[9, 0], [9, 0], [0, 9]], np.int32)
    crossing = 1 - 0.5 * 9 / 9.2
    expected = np.array([[0, 2, crossing], [2, 0, 0], [crossing, 0, 0]])
    assert with_margin(links, counts, 0.5).toarray() == pytest.approx(expected)


def test_the_margin_cuts_crossings_between_planted_communities():
    none, half, full = (
        (np.diff(walks(Margin(margin=margin)) // 60) != 0).mean() for margin in (0, 0.5, 1)
    )
    assert full < half < none and full < 0.6 * none


@pytest.mark.parametrize("options", [{"margin": 0}, {"margin_growth": 0}, {"communities": 1}])
def test_without_a_margin_the_walks_are_deepwalks(options):
    assert (walks(Margin(**options)) == walks(Biased())).all()


@pytest.mark.parametrize("encoder", ["ppmi", "skipgram"])
def test_unlinked_nodes_are_told_apart_by_their_topics(encoder):
    subject = np.arange(200) % 2
    words = np.random.default_rng(0).random((200, 60)) < 0.4 * (
        np.arange(60) % 2 == subject[:, None]
    )
    words[199] = False
    graph = Graph.from_edges([], nodes=range(200), attributes=words)
    vectors = embed(graph, "coane", encoder=encoder, roles=None, topics=2, topic_weight=3).vectors
    assert not vectors[:, :126].any()
    shares = (vectors[:, 126:] / 3) ** 2
    assert shares[:199, shares[0].argmax()] == pytest.approx(1 - subject[:199], abs=0.02)
    assert shares[199] == pytest.approx([0.5, 0.5])


def test_topics_are_pooled_over_the_start_of_a_walk():
    words = np.kron(np.eye(2), np.ones((30, 20)))
    graph = Graph.from_edges([(0, 59)], nodes=range(60), attributes=words)
    vectors = embed(graph, "coane", roles=None, topics=2, pooled_nodes=3).vectors
    shares = vectors[:, 126:] ** 2
    assert shares[[1, 0, 59, 58], shares[1].argmax()] == pytest.approx(
        [1, 2 / 3, 1 / 3, 0], abs=0.02
    )
