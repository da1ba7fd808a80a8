from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import approx_fprime

import graphroles
from graphroles import Graph, Run
from graphroles_plugins.rings import bin_degrees
from graphroles_plugins.struc2gauss import RoleSim
from graphroles_plugins.struc2gauss.matching import RingMatcher
from graphroles_plugins.struc2gauss.rolesim import most_similar, rolesim
from graphroles_plugins.struc2gauss.training import energy, mixtures, train

NETWORK = nx.powerlaw_cluster_graph(60, 2, 0.4, seed=0)
GRAPH = Graph.from_networkx(NETWORK)


def greedy_share(weights):
    """The weight of the greedy matching of rows and columns, over the larger of their numbers."""
    weights, total = np.array(weights, float), 0.0
    for _ in range(min(weights.shape)):
        row, column = np.unravel_index(weights.argmax(), weights.shape)
        total += weights[row, column]
        weights[row], weights[:, column] = -1, -1
    return total / max(weights.shape) if max(weights.shape) else 1.0


def ratios(first, second):
    least, most = np.minimum.outer(first, second), np.maximum.outer(first, second)
    return 0.1 + 0.9 * np.where(most > 0, least / np.maximum(most, 1), 1)


@given(st.integers(1, 10), st.integers(0, 20), st.integers(0, 99))
def test_rolesim_is_the_iterated_greedy_matching(nodes, edges, seed):
    network = nx.gnm_random_graph(nodes, edges, seed)
    graph = Graph.from_networkx(network)
    expected = ratios(graph.degrees, graph.degrees).astype(np.float32)
    for rounds in (1, 2, 3):
        known, expected = expected, np.ones((nodes, nodes))
        for pair in product(network, network):
            # Ties fall to the first neighbour of the node with fewer, or else of the later one.
            few, many = sorted((sorted(network[node]) for node in sorted(pair)[::-1]), key=len)
            expected[pair] = 0.1 + 0.9 * greedy_share(known[np.ix_(few, many)])
        found = rolesim(graph, 0.1, rounds, Run(threads=1))
        np.testing.assert_allclose(found, expected, atol=1e-6)
        expected = found


def test_rolesim_is_one_just_for_twins_which_are_each_others_most_similar():
    twice = Graph.from_networkx(nx.disjoint_union(*[nx.lollipop_graph(3, 4)] * 2))
    similarities = rolesim(twice, 0.1, 5, Run())
    roles = np.tile([0, 0, 1, 2, 3, 4, 5], 2)
    assert np.array_equal(similarities > 1 - 1e-6, roles[:, None] == roles)
    nearest = most_similar(similarities, 1, Run())[:, 0]
    assert np.array_equal(roles[nearest], roles) and (nearest != np.arange(14)).all()


@given(*[st.lists(st.sampled_from([1, 5, 13, 29, 61]), max_size=9)] * 2)
def test_matching_counts_is_matching_the_neighbours_one_by_one(own, theirs):
    """No two pairs of these bins lie equally far apart, so there are no ties."""
    rings = np.array([[np.bincount(bins, minlength=128)] for bins in (own, theirs)], np.float32)
    found = RingMatcher(rings[1:], 4, 0.1).similarities(rings[:1], np.array([[0]]))
    degrees = bin_degrees(4)
    assert found.item() == pytest.approx(
        0.1 + 0.9 * greedy_share(ratios(degrees[own], degrees[theirs]))
    )


@pytest.mark.parametrize("divergence", [False, True])
def test_the_energies_and_their_gradients_are_those_of_two_gaussians(divergence):
    first, second = np.array([0.3, -1, 0.5, 0.7]), np.array([1, 0.2, 0.4, 1.6])
    if divergence:
        points = first[:3] + np.sqrt(first[3]) * np.array([[-1], [1]])  # exact for a quadratic
        own, other = (stats.norm(each[:3], np.sqrt(each[3])) for each in (first, second))
        expected = (own.logpdf(points) - other.logpdf(points)).mean(axis=0).sum()
    else:
        both = stats.multivariate_normal(second[:3], first[3] + second[3])
        expected = -both.logpdf(first[:3]) - 1.5 * np.log(2 * np.pi)
    value, pull, by_own, by_other = energy(first, second, divergence)
    assert value == pytest.approx(expected)
    slopes = approx_fprime(np.r_[first, second], lambda x: energy(x[:4], x[4:], divergence)[0])
    apart = pull * (first - second)[:3]
    np.testing.assert_allclose(slopes, np.r_[apart, by_own, -apart, by_other], atol=1e-5)


@pytest.mark.parametrize("kind", ["likelihood", "divergence"])
def test_training_sets_similar_nodes_nearer_than_all_others_within_the_bounds(kind):
    groups = np.arange(40) // 10
    similar = np.array([[x for x in range(40) if x // 10 == n // 10 and x != n] for n in range(40)])
    gaussians = train(similar, RoleSim(energy=kind), Run(8)).astype(float)
    energies = np.array(
        [[energy(a, b, kind == "divergence")[0] for b in gaussians] for a in gaussians]
    )
    for own, together in zip(energies, groups[:, None] == groups, strict=True):
        assert own[together].max() + 0.5 < own[~together].min()
    assert np.linalg.norm(gaussians[:, :8], axis=1).max() < 2.001
    assert 0.5 <= gaussians[:, 8].min() <= gaussians[:, 8].max() <= 2


def test_a_placed_node_has_the_mean_and_variance_of_its_mixture():
    gaussians = np.array([[-1, 0, 0.5], [3, 0, 1.5]], np.float32)
    even, uneven = mixtures(np.array([[0, 1]] * 2), np.array([[0.8, 0.8], [1, 0.9]]), gaussians)
    np.testing.assert_allclose(even, [1, 0, 1 + 4 / 2])
    np.testing.assert_allclose(uneven[:2], [0.8 * -1 + 0.2 * 3, 0], atol=1e-6)


@pytest.mark.parametrize("preset", [None, "paper"])
def test_the_variance_is_returned_and_written(tmp_path, preset):
    result = graphroles.embed(GRAPH, "struc2gauss", preset=preset, dimensions=5)
    variance = result.extras["variance"]
    assert result.vectors.shape == (60, 5) and variance.min() >= 0.499 and np.ptp(variance) > 0
    graphroles.write_file(result, path := tmp_path / "out.parquet")
    for frame in (result.to_frame(), pd.read_parquet(path)):
        np.testing.assert_allclose(frame["variance"], variance)


def test_the_variance_is_stored_and_dropped_with_its_prefix(newest_db, cli):
    newest_db.write("CREATE (h:Node) WITH h UNWIND range(1, 6) AS n CREATE (h)-[:TO]->(:Node)")
    cli("embed", "--method", "struc2gauss", "--prefix", "g")
    variances = [each for (each,) in newest_db.read("MATCH (n:Node) RETURN n.g_variance")]
    assert len(variances) == 7 and min(variances) >= 0.499
    cli("drop", "--prefix", "g")
    assert [keys for (keys,) in newest_db.read("MATCH (n:Node) RETURN keys(n)")] == [[]] * 7


def test_the_preset_refuses_a_graph_that_it_would_never_finish():
    with pytest.raises(graphroles.LimitError, match="all pairs"):
        graphroles.Plan.of("struc2gauss", preset="paper").admit(10**5, 5 * 10**5)
