import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphroles
import protocol
from graphroles import Graph, Run
from graphroles.methods.recipe import resolve
from graphroles_plugins.refex import Refex
from graphroles_plugins.refex.columns import aggregates, egonet_statistics
from graphroles_plugins.refex.pruning import logarithmic_bins

RUN = Run(threads=1)
TAILED_TRIANGLE = Graph.from_edges([(0, 1), (1, 2), (0, 2), (2, 3)], nodes=range(5))
seeds = st.integers(0, 2**16)


def features(graph, stage):
    return stage.compute(graph, stage.fit(graph, RUN), RUN)


def test_egonet_statistics_of_a_triangle_with_a_tail_and_an_isolated_node():
    names = "inside", "volume", "inside_share", "outside_share", "degree", "clustering", "leaving"
    expected = [
        [3, 7, 3 / 7, 4 / 7, 2, 1, 1],
        [3, 7, 3 / 7, 4 / 7, 2, 1, 1],
        [4, 8, 1 / 2, 1 / 2, 3, 1 / 3, 0],
        [1, 4, 1 / 4, 3 / 4, 1, 0, 2],
        [0, 0, 0, 0, 0, 0, 0],
    ]
    np.testing.assert_allclose(egonet_statistics(TAILED_TRIANGLE, names, RUN), expected, rtol=1e-6)


@given(seeds)
def test_every_column_matches_a_plain_calculation(seed):
    network = nx.gnm_random_graph(25, 45, seed=seed)
    graph, stage = Graph.from_networkx(network), Refex(log=False)
    state = stage.fit(graph, RUN)

    def base(node):
        ego = nx.ego_graph(network, node)
        volume = sum(degree for _, degree in network.degree(ego))
        inside, leaving = ego.number_of_edges(), nx.cut_size(network, ego)
        share = inside / volume if volume else 0
        return network.degree[node], inside, leaving, share, nx.clustering(network, node)

    rounds = [np.array([base(node) for node in network])]
    for kept in state.values():
        sums = nx.to_numpy_array(network) @ rounds[-1]
        means = sums / np.maximum(rounds[0][:, :1], 1)
        rounds.append(np.column_stack([(means if j % 2 else sums)[:, j // 2] for j in kept]))
    assert state
    np.testing.assert_allclose(stage.compute(graph, state, RUN), np.hstack(rounds), rtol=1e-5)


def test_sums_do_not_depend_on_the_order_of_terms_of_very_different_sizes():
    # Added one by one in float64, the small terms count only if they come first.
    terms = np.array([1, 2**-24, *[2**-54] * 64], np.float32)
    star = Graph.from_networkx(nx.star_graph(len(terms)))
    forwards, backwards = (np.r_[np.float32(0), each][:, None] for each in (terms, terms[::-1]))
    assert np.float32(forwards.cumsum(dtype=float)[-1]) != np.float32(math.fsum(terms))
    assert (aggregates(star, forwards, RUN)[0] == aggregates(star, backwards, RUN)[0]).all()


@pytest.mark.parametrize("pruning", ["novelty", "parents", "bins"])
@given(seed=seeds)
def test_renumbering_changes_no_bit(pruning, seed):
    graph = Graph.from_networkx(nx.powerlaw_cluster_graph(80, 3, 0.4, seed=seed))
    order, stage = np.random.default_rng(seed).permutation(80), Refex(pruning=pruning)
    assert np.array_equal(features(graph, stage)[order], features(graph.reordered(order), stage))


def test_no_kept_column_correlates_with_an_earlier_one():
    graph = Graph.from_networkx(nx.powerlaw_cluster_graph(300, 3, 0.4, seed=0))
    correlations = np.abs(np.corrcoef(features(graph, Refex(correlation=0.9)).T))
    assert len(correlations) > 8
    assert np.tril(correlations, -1)[5:].max() <= 0.9


def test_recursion_stops_on_a_regular_graph_and_at_the_column_limit():
    assert Refex().fit(Graph.from_networkx(nx.cycle_graph(9)), RUN) == {}
    varied = Graph.from_networkx(nx.powerlaw_cluster_graph(300, 3, 0.4, seed=0))
    assert features(varied, Refex(correlation=1, max_columns=20)).shape[1] == 20


def test_logarithmic_bins_halve_and_take_in_ties():
    assert logarithmic_bins(np.arange(8)).tolist() == [0, 0, 0, 0, 1, 1, 2, 3]
    assert logarithmic_bins(np.array([1, 1, 1, 1, 1, 1, 5, 9])).tolist() == [0] * 6 + [1, 2]


def test_pruning_by_bins_drops_a_column_that_only_rescales_an_older_one():
    cliques = nx.disjoint_union_all(nx.complete_graph(size) for size in range(2, 20))
    assert Refex(pruning="bins").fit(Graph.from_networkx(cliques), RUN) == {}


@pytest.mark.parametrize(
    ("name", "counts"), [("brazil", [2, 4, 3]), ("europe", [5, 9, 8]), ("usa", [6, 9, 6])]
)
def test_the_resd_preset_keeps_the_known_columns_of_the_airport_graphs(data, name, counts):
    state = resolve("resd", "paper").features.fit(protocol.load(f"{name}-airports")[0], RUN)
    assert [len(kept) for kept in state.values()] == counts


def test_no_statistic_is_refused():
    with pytest.raises(graphroles.OptionError, match="statistics is empty"):
        graphroles.embed(TAILED_TRIANGLE, "rolx", statistics=())
