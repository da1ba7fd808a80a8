from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import graphroles
import graphroles_plugins.riwalk as riwalk
from graphroles import Graph, Run

NETWORK = nx.powerlaw_cluster_graph(40, 2, 0.5, seed=0)
each_variant = pytest.mark.parametrize("variant", ["sp", "wl"])


def binned(count):
    return int(np.log2(count + 1))


def tokens_around(network, start, variant, hops):
    """The paper's name for each node within `hops` of the start, as a number in base 16."""
    distances, tokens = nx.single_source_shortest_path_length(network, start, hops), {}
    for node, hop in distances.items():
        around = Counter(distances.get(other) for other in network[node])
        counts = [around[hop - 1], around[hop], around[hop + 1]]
        digits = map(binned, counts if variant == "wl" else [network.degree[node]])
        tokens[node] = int(f"{hop:x}" + "".join(f"{digit:x}" for digit in digits), 16)
    return tokens


def plain_visits(network, variant, hops):
    adjacency = nx.to_numpy_array(network)
    step = adjacency / np.maximum(adjacency.sum(axis=1, keepdims=True), 1)
    visits = sum(np.linalg.matrix_power(step, steps + 1) for steps in range(hops))
    rows = np.zeros((len(network), (hops + 1) * 16 ** (3 if variant == "wl" else 1)))
    for start in network:
        rows[start, :16] = np.clip(np.log2(network.degree[start] + 1) - np.arange(16), 0, 1)
        for node, token in tokens_around(network, start, variant, hops).items():
            rows[start, token] += visits[start, node] * (node != start)
    return rows


def visits(network, **options):
    graph = Graph.from_networkx(network)
    return graphroles.stage_output(graph, "features", "riwalk", **options).toarray()


@given(st.integers(1, 25), st.integers(0, 50), st.integers(1, 4), st.integers(0, 99))
def test_visits_are_the_expected_counts_of_the_papers_tokens(nodes, edges, hops, seed):
    network = nx.gnm_random_graph(nodes, edges, seed)
    found = visits(network, hops=hops, budget=0)
    np.testing.assert_allclose(found, plain_visits(network, "sp", hops), atol=1e-6)


def test_wl_tokens_are_the_papers_in_all_but_the_last_ring():
    """No walk crosses the links within the last ring, so they count as leading farther."""
    found, exact = visits(NETWORK, variant="wl", hops=3), plain_visits(NETWORK, "wl", 3)
    last = 3 * 16**3
    np.testing.assert_allclose(found[:, :last], exact[:, :last], atol=1e-6)
    by_nearer = [rows[:, last:].reshape(40, 16, -1).sum(axis=2) for rows in (found, exact)]
    np.testing.assert_allclose(*by_nearer, atol=1e-6)


def test_a_budget_ends_walks_at_a_hub_but_never_at_the_start(monkeypatch):
    monkeypatch.setattr(riwalk, "SPREAD_WORK", 0)
    hub, leaf = visits(nx.star_graph(100), budget=50)[:2, 16:]
    assert leaf.sum() == 1 == leaf[binned(100)] and hub[binned(1)] == pytest.approx(1)


@each_variant
def test_the_presets_walks_meet_each_token_as_often_as_the_papers(variant):
    hops, length, count, width = 2, 6, 20_000, 3 * 16 ** (3 if variant == "wl" else 1)
    stage = riwalk.Relabelled(variant=variant, hops=hops)
    walker = stage.walker(Graph.from_networkx(NETWORK), None, Run())
    for start in (0, 17, 39):
        tokens = tokens_around(NETWORK, start, variant, hops)
        step = nx.to_numpy_array(NETWORK, list(tokens))
        chances = np.linalg.matrix_power(step / step.sum(axis=1, keepdims=True), length - 1)[0]
        first = 40 + binned(NETWORK.degree[start]) * width
        words = [start if node == start else first + token for node, token in tokens.items()]
        walks = walker.sentences(np.full(count, start), length, 0)
        assert set(walks[:, 0]) == {start} and set(walks.ravel()) == set(words)
        found = np.bincount(walks[:, -1], minlength=walker.token_count) / count
        expected = np.bincount(words, chances, walker.token_count)
        np.testing.assert_allclose(found, expected, atol=0.012)


@each_variant
@pytest.mark.parametrize("encoder", ["skipgram", "ppmi"])
def test_the_preset_brings_far_apart_twins_together(variant, encoder):
    stars = nx.disjoint_union_all([nx.star_graph(8), nx.complete_graph(5), nx.path_graph(2)] * 3)
    options = {"preset": "paper", "variant": variant, "encoder": encoder, "threads": 1}
    vectors = graphroles.embed(Graph.from_networkx(stars), "riwalk", roles=None, **options).vectors
    distances = np.linalg.norm(vectors[:16, None] - vectors[16:], axis=2)
    degrees = np.array([degree for _, degree in stars.degree])
    assert np.array_equal(degrees[16:][distances.argmin(axis=1)], degrees[:16])


def test_with_room_for_every_axis_pmi_keeps_the_distances_of_the_information():
    counts = np.random.default_rng(0).poisson(1.0, (30, 6)).astype(np.float32) + np.eye(30, 6)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    usual = shares.sum(axis=0) ** 0.75
    stage = riwalk.Pmi()
    state = stage.fit(graphroles.Sample(counts, np.ones(30), np.ones(30)), Run(6))
    expected = pdist(np.log1p(shares * usual.sum() / usual))
    np.testing.assert_allclose(pdist(stage.transform(counts, state)), expected, atol=1e-4)
    with pytest.raises(graphroles.OptionError, match="reads counts"):
        stage.transform(-counts, state)


def test_the_preset_refuses_a_graph_whose_distances_would_not_fit():
    with pytest.raises(graphroles.LimitError, match="distances between all"):
        graphroles.Plan.of("riwalk", preset="paper").admit(10**6, 5 * 10**6)
