import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

import graphroles
import graphroles_plugins.graphwave as graphwave
from graphroles import Graph

NETWORK = nx.powerlaw_cluster_graph(300, 3, 0.4, seed=0)


def plain(network, scales, points):
    """For each node and scale, the sum over nodes of exp(i t heat), less one for each."""
    adjacency = nx.to_numpy_array(network)
    roots = np.sqrt(np.maximum(adjacency.sum(axis=1), 1))
    laplacian = np.eye(len(roots)) - adjacency / roots / roots[:, None]
    heats = [expm(-scale * laplacian) for scale in scales]
    sums = [(np.exp(1j * t * heat) - 1).sum(axis=0) for heat in heats for t in points]
    return np.column_stack([part for each in sums for part in (each.real, each.imag)])


def vectors(network, **options):
    return graphroles.embed(
        Graph.from_networkx(network), "graphwave", roles=None, **options
    ).vectors


@given(st.integers(1, 25), st.integers(0, 60), st.integers(0, 99))
def test_the_preset_is_the_papers_characteristic_function(nodes, edges, seed):
    network = nx.gnm_random_graph(nodes, edges, seed)
    scales = -np.log([0.95, 0.8]) * np.sqrt(0.5 * nodes)
    expected = plain(network, scales, np.linspace(4, 100, 25)) / nodes + np.tile([1, 0], 50)
    np.testing.assert_allclose(vectors(network, preset="paper"), expected, atol=2e-5)


def test_the_error_of_a_bounded_spread_falls_with_the_budget(monkeypatch):
    exact = plain(NETWORK, (0.5, 2), np.linspace(4, 100, 25))

    def error(**options):
        spread = np.linalg.norm(exact - exact.mean(axis=0))
        return np.linalg.norm(vectors(NETWORK, **options) - exact) / spread

    assert error() < 1e-3
    monkeypatch.setattr(graphwave, "SPREAD_WORK", 0)  # as on a large graph
    errors = [error(budget=budget) for budget in (128, 1024, 8192, 0)]
    assert errors == sorted(errors, reverse=True)
    assert errors[1] < 0.1 and errors[3] < 1e-5


def test_scales_and_points_are_options():
    found = vectors(NETWORK, scales="1,3,7", points=2, last_point=10, budget=0)
    np.testing.assert_allclose(found, plain(NETWORK, (1, 3, 7), (5, 10)), atol=1e-4)


def test_the_leaves_of_a_huge_star_do_not_heat_each_other():
    """Each would otherwise cross all the links. What they miss is still counted in sum."""
    leaves = 200_000
    star = Graph.from_indices(np.arange(leaves + 1), np.zeros(leaves, int), np.arange(leaves) + 1)
    found = graphroles.embed(star, "graphwave", roles=None, scales="2", points=1).vectors
    others = (np.cosh(2) - 1) / leaves
    heat = np.exp(-2) * np.array([1 + others, np.sinh(2) / np.sqrt(leaves), others])
    expected = (np.exp(100j * heat) - 1) @ [1, 1, leaves - 1]
    np.testing.assert_allclose(found[1], [expected.real, expected.imag], atol=0.02)


def test_what_would_never_finish_or_has_no_scale_is_refused():
    with pytest.raises(graphroles.LimitError, match="bound their spread"):
        graphroles.Plan.of("graphwave", preset="paper").admit(10**6, 5 * 10**6)
    with pytest.raises(graphroles.OptionError, match="scales is empty"):
        graphroles.Plan.of("graphwave", scales=())


def test_identity_keeps_the_columns_that_vary_most():
    whole, narrow = vectors(NETWORK), vectors(NETWORK, dimensions=3)
    assert np.array_equal(narrow, whole[:, np.sort(np.argsort(-whole.var(axis=0))[:3])])
