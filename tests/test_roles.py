import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from sklearn.metrics import normalized_mutual_info_score

import graphroles
import protocol
from graphroles import Graph, Role
from graphroles.roles.clustering import _ward
from graphroles.roles.lineage import Centre, Lineage, Membership
from shapes import planted, rewired


@pytest.mark.parametrize(
    ("method", "noise", "in_turn", "in_random_order"),
    [
        ("signature", 0, 0.975, 0.97),
        ("signature", 0.05, 0.855, 0.85),
        ("struc2vec", 0, 0.975, 0.935),
        ("struc2vec", 0.05, 0.83, 0.83),
    ],
)
def test_planted_roles_are_recovered(method, noise, in_turn, in_random_order):
    for mixed, floor in (False, in_turn), (True, in_random_order):
        graphs = (planted(noise=noise, seed=seed, mixed=mixed) for seed in range(5))
        scores = [
            normalized_mutual_info_score(truth, graphroles.embed(graph, method).roles)
            for graph, truth in graphs
        ]
        assert np.mean(scores) >= floor


@pytest.mark.parametrize("method", ["signature", "struc2vec"])
def test_names_say_what_the_planted_roles_are(method):
    graph, truth = planted(mixed=False)
    result = graphroles.embed(graph, method)
    names = dict(zip(truth, result.role_names, strict=True))
    assert names["star a"] == "hub of leaves"
    assert names["star b"] == "leaf of a hub"
    assert names["clique a"] == "clique gateway"
    assert names["clique b"] == "clique member"
    assert names["cycle"].startswith("chain link")
    assert len({role.name for role in result.profiles}) == len(result.profiles)


def test_a_profile_holds_measured_values():
    shape = nx.disjoint_union_all(
        [nx.star_graph(8)] * 3 + [nx.complete_graph(4), nx.empty_graph(2)]
    )
    result = graphroles.embed(Graph.from_networkx(shape))
    leaf, clique, hub, alone = result.profiles
    assert [role.size for role in result.profiles] == [24, 4, 3, 2]
    assert (hub.measures["degree"], hub.measures["share of leaf neighbours"]) == (8, 1)
    assert (hub.typical, hub.links, leaf.links) == ([0, 18, 9], {0: 1}, {2: 1})
    assert (clique.measures["clustering"], clique.measures["core number"]) == (1, 3)
    degrees = np.log1p([degree for _, degree in shape.degree])
    contrast = (np.log(9) - degrees.mean()) / degrees.std()
    assert hub.contrasts["degree"] == pytest.approx(contrast, abs=1e-3)
    assert "share of leaf neighbours" in hub.traits and alone.name == "isolated"
    assert Role.from_json(json.loads(json.dumps(hub.to_json()))) == hub


def test_a_bridge_is_named():
    result = graphroles.embed(Graph.from_networkx(nx.barbell_graph(6, 1)))
    assert result.role_names[result.ids == 6] == ["bridge"]


@pytest.mark.parametrize("method", ["signature", "struc2vec"])
def test_a_crowd_of_leaves_does_not_drown_ten_hubs(method):
    random, leaves = np.random.default_rng(0), np.arange(10, 100_000)
    edges = np.r_[np.c_[leaves % 10, leaves], random.choice(leaves, (30_000, 2))]
    roles = graphroles.embed(Graph.from_edges(edges), method).roles
    assert np.flatnonzero(roles == roles[0]).tolist() == list(range(10))


def test_the_number_of_roles():
    graph = Graph.from_networkx(nx.powerlaw_cluster_graph(2000, 2, 0.4, seed=0))
    assert 4 <= len(graphroles.embed(graph).profiles) <= 16
    for count in (1, 7, 60):
        assert set(graphroles.embed(graph, roles=count).roles) == set(range(count))
    assert graphroles.embed(graph, roles=None).roles is None
    star = graphroles.embed(Graph.from_networkx(nx.star_graph(5)), roles=4)
    assert star.roles.tolist() == [1, 0, 0, 0, 0, 0]
    assert star.notes == ["The nodes fall into only 2 distinct roles, not 4."]


def test_a_misfit_has_the_highest_outlier_score():
    shape = nx.disjoint_union_all([nx.star_graph(8)] * 50 + [nx.star_graph(30)])
    result = graphroles.embed(Graph.from_networkx(shape), roles=2)
    scores, hubs = result.outlier_scores, np.arange(0, 451, 9)
    assert scores[hubs[-1]] > 0.5 > 0.2 > scores[hubs[:-1]].max()
    assert scores.min() >= 0 and scores.max() <= 1


def test_ward_merges_as_scipy_does_when_all_weigh_the_same():
    points = np.random.default_rng(0).normal(size=(12, 3))
    levels, losses = _ward(points, np.ones(12))
    assert losses[::-1][1:] == pytest.approx(np.cumsum(linkage(points, "ward")[:, 2] ** 2 / 2))
    assert [len(set(level)) for level in levels] == list(range(1, 13))


def test_a_number_goes_only_to_the_role_that_continues_it():
    clusters = np.repeat([0, 1, 2, 3], [10, 10, 2, 5])
    earlier = np.repeat([7, 2, 2, -1], [10, 10, 2, 5])
    centres = [Centre(np.array([place]), 1) for place in range(4)]
    lineage = Lineage(next_number=9).continued([], centres, clusters, earlier)
    assert (list(lineage.numbers.values()), lineage.next_number) == ([7, 2, 10, 9], 11)
    assert lineage.continued(centres[::-1], [], clusters, earlier) == lineage


@pytest.mark.parametrize("method", ["signature", "struc2vec"])
def test_a_rerun_keeps_whatever_numbers_and_names_it_finds(method):
    graph = Graph.from_networkx(nx.powerlaw_cluster_graph(1500, 2, 0.4, seed=1))
    first = graphroles.embed(graph, method)
    profiles = [replace(role, number=50 - role.number) for role in first.profiles]
    second = graphroles.embed(graph, method, seed=1 if method == "signature" else 0)
    second = second.continuing(Membership(Lineage(profiles, 51), 50 - first.roles))
    assert (second.roles == 50 - first.roles).all()
    assert second.role_names.tolist() == first.role_names.tolist()
    assert (second.assignment.previous_roles == -1).all()


def test_a_node_that_moves_is_marked_and_a_new_kind_gets_a_new_number():
    shape = nx.disjoint_union_all([nx.star_graph(8)] * 20 + [nx.empty_graph(60)])
    first = graphroles.embed(Graph.from_networkx(shape))
    shape.remove_edge(0, 1)
    shape.add_edges_from(nx.complete_graph(range(230, 240)).edges)
    second = graphroles.embed(Graph.from_networkx(shape), previous=first)
    moved = second.assignment.previous_roles
    assert (second.roles[1], moved[1]) == (first.roles[200], first.roles[1])
    assert second.roles[230] >= 3 and second.role_names[230] == "clique member"
    assert (second.roles[9:230] == first.roles[9:230]).all() and (moved[9:230] == -1).all()


@pytest.mark.parametrize(("method", "target"), [("signature", 0.983), ("struc2vec", 0.983)])
def test_roles_survive_rewiring_epinions(data, method, target):
    graph = protocol.load("epinions")[0]
    changed, touched = rewired(graph, 0.01)
    first = graphroles.embed(graph, method)
    second = graphroles.embed(changed, method, previous=first)
    assert len(first.profiles) > 3
    assert (first.roles == second.roles)[~touched].mean() >= target


def test_earlier_roles_are_carried_over_by_id():
    star = [("hub", leaf) for leaf in "abc"]
    first = graphroles.embed(Graph.from_edges(star))
    later = Graph.from_edges(star, nodes=["hub", *"vwxyz", *"cba"])
    assert graphroles.embed(later, previous=first).roles.tolist() == [1, *[2] * 5, 0, 0, 0]


def test_a_name_begins_with_the_kind_of_node():
    star = Graph.from_networkx(nx.star_graph(5))
    sets = ("Bank",), ("Account",)
    names = graphroles.embed(
        replace(star, labels=np.sign(np.arange(6)), label_sets=sets)
    ).role_names
    assert names[:2].tolist() == ["Bank: hub of leaves", "Account: leaf of a hub"]


def test_communities_are_described_by_their_attributes():
    shape = nx.planted_partition_graph(2, 30, 0.4, 0.02, seed=0)
    sides = graphroles.Attribute("city", np.eye(2, dtype="f4").repeat(30, 0), ["Oslo", "Lima"])
    graph = replace(Graph.from_networkx(shape), attributes=(sides,))
    names = graphroles.embed(graph, "rosane", roles=2).role_names
    assert names.tolist() == ["community with Oslo"] * 30 + ["community with Lima"] * 30
