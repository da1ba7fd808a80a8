from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphroles
from graphroles import Graph, Run
from graphroles_plugins.role2vec import Attributed
from graphroles_plugins.role2vec.node_types import fit_types, types_of

NETWORK = nx.powerlaw_cluster_graph(120, 2, 0.5, seed=0)
GRAPH = Graph.from_networkx(NETWORK)


def plain_motifs(network):
    counts = np.zeros((len(network), 4))
    for node in network:
        counts[node, 0] = network.degree[node]
        for ends in combinations(network[node], 2):
            if network.has_edge(*ends):
                counts[node, 3] += 1
            else:
                counts[node, 1] += 1
                counts[list(ends), 2] += 1
    return counts


def plain_bins(column, share):
    bins, number = np.full(len(column), -1), 0
    while len(rest := np.sort(column[bins < 0])):
        bins[(bins < 0) & (column <= rest[max(int(share * len(rest)), 1) - 1])] = number
        number += 1
    return bins


def alike(rows):
    rows = np.reshape(rows, (len(rows), -1))
    return (rows[:, None] == rows).all(axis=2)


@given(st.integers(1, 20), st.integers(0, 60), st.integers(0, 99))
def test_motifs_are_the_places_in_graphs_of_up_to_three_nodes(nodes, edges, seed):
    network = nx.gnm_random_graph(nodes, edges, seed)
    found = graphroles.stage_output(Graph.from_networkx(network), "features", "role2vec")
    assert np.array_equal(found, plain_motifs(network))


@pytest.mark.parametrize(("preset", "share"), [(None, 0.25), ("paper", 0.5)])
def test_nodes_share_a_vector_just_if_all_their_bins_agree(preset, share):
    bins = np.column_stack([plain_bins(column, share) for column in plain_motifs(NETWORK).T])
    vectors = graphroles.embed(GRAPH, "role2vec", preset=preset, roles=None).vectors
    assert np.array_equal(alike(vectors), alike(bins))


@pytest.mark.parametrize("merge", [False, True])
def test_a_step_leads_from_type_to_type_as_often_as_a_link_does(merge):
    rows = plain_motifs(NETWORK)
    types = fit_types(rows, 0.5, 4096, Run())[1]
    walker = Attributed(bin_share=0.5, merge=merge).walker(GRAPH, rows, Run())
    starts = np.tile(types[GRAPH.sources] if merge else GRAPH.sources, 200)
    found, expected = np.zeros((2, types.max() + 1, types.max() + 1))
    np.add.at(found, tuple(walker.sentences(starts, 2, 0).T), 1 / 200)
    np.add.at(expected, (types[GRAPH.sources], types[GRAPH.indices]), 1)
    np.testing.assert_allclose(found, expected, atol=1.0)
    assert np.array_equal(found > 0, expected > 0)


def test_rare_and_unseen_types_join_the_nearest_known_one():
    rows = np.array([[1.0]] * 8 + [[2.0]] * 4 + [[5.0]] * 2 + [[9.0]])
    state, types = fit_types(rows, 0.5, 2, Run())
    assert types.tolist() == [0] * 8 + [1] * 7
    assert types_of(np.array([[0.0], [100.0]]), state).tolist() == [0, 1]


def test_a_few_small_nodes_beside_a_crowd_of_large_ones_get_their_own_vector():
    network = nx.disjoint_union(nx.complete_graph(20), nx.path_graph(2))
    vectors = graphroles.embed(Graph.from_networkx(network), "role2vec", roles=None).vectors
    assert np.array_equal(alike(vectors), alike(np.arange(22) < 20))
