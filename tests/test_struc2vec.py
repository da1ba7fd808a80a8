"""struc2vec's kernels against the definitions, written out plainly."""

from collections import Counter
from functools import cache
from itertools import combinations
from math import e, exp, inf, log

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphroles
import protocol
from graphroles import Graph, Run
from graphroles_plugins.rings import Rings
from graphroles_plugins.struc2vec import Multilayer
from graphroles_plugins.struc2vec.layers import choose_pairs, step_probabilities, up_probabilities
from graphroles_plugins.struc2vec.sequences import Sequences, distances
from shapes import renumbered

HOPS = 3
small_graphs = st.builds(
    nx.gnm_random_graph, st.integers(2, 9), st.integers(0, 14), st.integers(0, 99)
)


def ring(graph, node, hop, compress):
    at = nx.single_source_shortest_path_length(graph, node)
    degrees = sorted(graph.degree[other] for other in at if at[other] == hop)
    return list(Counter(degrees).items()) if compress else [(degree, 1) for degree in degrees]


def dtw(left, right):
    @cache
    def best(i, j):
        if i < 0 or j < 0:
            return 0 if i == j else inf
        (a, m), (b, n) = left[i], right[j]
        cost = ((max(a, b) + 0.5) / (min(a, b) + 0.5) - 1) * max(m, n)
        return cost + min(best(i - 1, j), best(i, j - 1), best(i - 1, j - 1))

    return best(len(left) - 1, len(right) - 1) if left and right else inf


def plain_distances(graph, u, v, compress=True):
    rings = (
        (ring(graph, u, hop, compress), ring(graph, v, hop, compress)) for hop in range(HOPS + 1)
    )
    return np.cumsum([dtw(*pair) for pair in rings])


def plain_layers(graph):
    """The step probabilities [layer, from, to], and the chance of going up [layer, node]."""
    steps = np.zeros((HOPS + 1, len(graph), len(graph)))
    for u, v in combinations(graph, 2):
        steps[:, u, v] = steps[:, v, u] = [exp(-gap) for gap in plain_distances(graph, u, v)]
    steps /= np.maximum(steps.sum(axis=2, keepdims=True), 1e-300)
    up = np.zeros(steps.shape[:2])
    for layer, shares in enumerate(steps):
        for node in graph:
            strong = (shares[node] > shares[shares > 0].mean() + 1e-9).sum() if shares.any() else 0
            up[layer, node] = log(strong + e) / (log(strong + e) + 1)
    return steps, up


def rings_of(graph, **options):
    stage = Rings(**{"hops": HOPS, "bins_per_doubling": 0, "budget": 0} | options)
    graph = Graph.from_networkx(graph)
    return stage.compute(graph, stage.fit(graph, Run()), Run())


@given(small_graphs, st.booleans())
def test_distances_match_plain_dtw(graph, compress):
    rings = Sequences.of(rings_of(graph), 0, compress)
    lefts, rights = choose_pairs(rings, "all", 0)
    expected = [plain_distances(graph, u, v, compress) for u, v in zip(lefts, rights, strict=True)]
    assert distances(rings, rings, lefts, rights) == pytest.approx(np.array(expected), rel=1e-5)


def test_distances_on_a_path():
    rings = Sequences.of(rings_of(nx.path_graph(4)), 0, False)
    found = distances(rings, rings, np.array([0, 0]), np.array([1, 3]))
    assert found == pytest.approx(np.array([[2 / 3, 4 / 3, 2, inf], [0, 0, 0, 0]]))


@given(small_graphs)
def test_layer_weights_match_the_definition(graph):
    rings, count = Sequences.of(rings_of(graph), 0, True), len(graph)
    pairs = choose_pairs(rings, "all", 0)
    steps = step_probabilities(count, *pairs, distances(rings, rings, *pairs))
    expected_steps, expected_up = plain_layers(graph)
    blocks = steps.toarray().reshape(HOPS + 1, count, HOPS + 1, count).sum(axis=2)
    assert blocks == pytest.approx(expected_steps, abs=1e-5)
    assert up_probabilities(steps, count) == pytest.approx(expected_up.ravel())


def test_walk_frequencies_match_a_walker_that_draws_every_move():
    graph = nx.lollipop_graph(4, 3)
    graph.add_edges_from([(0, 7), (8, 9)])
    steps, up = plain_layers(graph)
    random, expected = np.random.default_rng(0), np.zeros((5, len(graph)))
    for _ in range(6000):
        node, layer, step = 5, 0, 0
        while step < 5:
            if random.random() < 0.3:
                node = steps[layer, node].cumsum().searchsorted(random.random())
                expected[step, node] += 1 / 6000
                step += 1
            elif random.random() >= up[layer, node]:
                layer = max(layer - 1, 0)
            elif layer < HOPS and steps[layer + 1, node].any():
                layer += 1
    stage = Multilayer(partners="all", bins_per_doubling=0)
    walks = stage.walker(None, rings_of(graph), Run()).sentences(np.full(50_000, 5), 6, 0)
    found = [np.bincount(column, minlength=len(graph)) / len(walks) for column in walks.T[1:]]
    assert np.array(found) == pytest.approx(expected, abs=0.02)


def test_partners_by_degree_spread_over_a_large_class():
    rings = Sequences.of(rings_of(nx.cycle_graph(400)), 0, True)
    partners = np.bincount(np.concatenate(choose_pairs(rings, "degree", 0)))
    assert partners.min() >= 18 and partners.max() < 60  # 2 log2(400) + 1 each, and no favourite


def test_rings_are_binned_and_a_hub_is_not_scanned_by_its_leaves():
    star = nx.star_graph(40_000)
    rows = rings_of(star, bins_per_doubling=4, budget=512)[[0, 1]].toarray()
    hub_bin = 1 + int(4 * np.log2(40_000))
    assert {at: rows[0, at] for at in np.flatnonzero(rows[0])} == {hub_bin: 1, 128 + 1: 40_000}
    assert {at: rows[1, at] for at in np.flatnonzero(rows[1])} == {1: 1, 128 + hub_bin: 1}


def mirrored_karate():
    club = nx.Graph(nx.karate_club_graph().edges)
    graph = nx.disjoint_union(*[nx.convert_node_labels_to_integers(club, ordering="sorted")] * 2)
    graph.add_edge(0, 34)
    return graph


@pytest.mark.parametrize("shape", [nx.barbell_graph(10, 10), mirrored_karate()])
def test_equivalent_nodes_alone_share_a_vector_whatever_their_numbers(shape):
    graph = Graph.from_edges(list(shape.edges))
    result = graphroles.embed(graph, "struc2vec")
    nx.set_node_attributes(shape, "", "same")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(shape, node_attr="same", iterations=8)
    classes = np.array([hashes[node][-1] for node in graph.ids])
    same_vector = (result.vectors[:, None] == result.vectors).all(axis=2)
    assert (same_vector == (classes[:, None] == classes)).all()

    other, place = renumbered(graph)
    again = graphroles.embed(other, "struc2vec")
    assert (again.vectors[place] == result.vectors).all()
    assert (again.roles[place] == result.roles).all()


def test_nodes_beyond_the_representatives_keep_vectors_of_their_own():
    graph = Graph.from_networkx(nx.powerlaw_cluster_graph(3000, 3, 0.3, seed=0))
    result = graphroles.embed(graph, "struc2vec", representatives=200, roles=None)
    assert len(np.unique(result.vectors, axis=0)) > 2900
    hubs = np.argsort(-graph.degrees)[:10]
    gaps = np.linalg.norm(result.vectors - result.vectors[hubs[0]], axis=1)
    assert graph.degrees[np.argsort(gaps)[:5]].min() > 50


def test_the_paper_preset_walks_all_nodes_and_puts_equivalent_ones_close():
    graph = Graph.from_networkx(nx.barbell_graph(10, 10))
    result = graphroles.embed(graph, "struc2vec", preset="paper", dimensions=8, threads=1, roles=2)
    assert len(np.unique(result.vectors, axis=0)) == 30
    in_clique = graph.degrees >= 9
    assert (result.roles[graph.degrees == 9] == result.roles[0]).all()
    assert (result.roles[~in_clique] != result.roles[0]).all()


def test_the_paper_preset_is_refused_on_a_large_graph():
    graph = Graph.from_edges(np.c_[np.arange(500_000), np.arange(500_000) + 1])
    with pytest.raises(graphroles.LimitError, match="default settings"):
        graphroles.embed(graph, "struc2vec", preset="paper")


def test_accuracy_on_usa_airports(data):
    assert protocol.score("usa-airports", "struc2vec", splits=10) >= 0.61
