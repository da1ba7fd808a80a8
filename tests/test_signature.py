from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphroles
import protocol
from graphroles import Graph
from graphroles.demo.payments import payments


def vectors(graph, **options):
    return graphroles.embed(graph, "signature", roles=None, **options).vectors


def two_stars(**details):
    """Node 0 and node 1 with ten leaves each."""
    return Graph.from_edges([(leaf % 2, leaf) for leaf in range(2, 22)], **details)


def test_collecting_and_spreading_are_different_roles():
    edges = [(leaf, 0) if leaf % 2 else (1, leaf) for leaf in range(2, 42)]
    result = graphroles.embed(Graph.from_edges(edges, types=["PAID"] * 40, directed=True))
    assert result.role_names[:2].tolist() == ["receives PAID from many", "sends PAID to many"]
    undirected = vectors(Graph.from_edges(edges))
    assert (undirected[0] == undirected[1]).all()


def test_types_weights_and_labels_each_tell_twins_apart():
    plain = two_stars()
    labelled = replace(
        plain, labels=np.arange(22) % 2 * (np.arange(22) > 1), label_sets=(("A",), ("B",))
    )
    for graph in two_stars(types=["A", "B"] * 10), two_stars(weights=[1, 50] * 10), labelled:
        found = vectors(graph)
        assert np.linalg.norm(found[0] - found[1]) > 1
        assert (found[2] == found[4]).all()
    assert (vectors(labelled, node_labels=False) == vectors(plain)).all()


@pytest.mark.parametrize("directed", [False, True])
def test_the_unit_of_weight_plays_no_part(directed):
    weights = np.arange(1.0, 21)
    in_cents = vectors(two_stars(weights=weights * 100, directed=directed))
    assert vectors(two_stars(weights=weights, directed=directed)) == pytest.approx(
        in_cents, abs=1e-4
    )


def test_hundreds_of_types_stay_narrow_and_distinct():
    edges = [(f"hub {kind}", f"leaf {kind} {leaf}") for kind in range(400) for leaf in range(3)]
    graph = Graph.from_edges(edges, types=[hub for hub, _ in edges], directed=True)
    hubs = vectors(graph)[:400]
    gaps = np.linalg.norm(hubs[:, None] - hubs, axis=2) + 9 * np.eye(400)
    assert hubs.shape[1] == 64 and gaps.min() > 0.3


@given(st.integers(0, 999))
def test_ids_and_row_order_leave_no_trace(seed):
    random = np.random.default_rng(seed)
    edges, place, rows = (
        random.integers(30, size=(90, 2)),
        random.permutation(30),
        random.permutation(90),
    )
    types, weights = random.choice(list("ABC"), 90), random.lognormal(size=90)
    common = {"nodes": range(30), "directed": True}
    first = Graph.from_edges(edges, types=types, weights=weights, **common)
    second = Graph.from_edges(
        place[edges][rows], types=types[rows], weights=weights[rows], **common
    )
    assert (vectors(first) == vectors(second)[place]).all()


def test_a_given_width_is_honoured_and_a_wider_one_keeps_all_distances():
    graph = Graph.from_networkx(nx.powerlaw_cluster_graph(200, 2, 0.5, seed=0))
    natural, narrow, wide = (vectors(graph, dimensions=width) for width in (None, 4, 100))
    gaps = [np.linalg.norm(each - each[0], axis=1) for each in (natural, narrow, wide)]
    assert (narrow.shape[1], wide.shape[1]) == (4, 100)
    assert gaps[2] == pytest.approx(gaps[0], abs=1e-4)
    assert np.corrcoef(gaps[0], gaps[1])[0, 1] > 0.95


def test_money_mules_are_a_role_of_their_own():
    graph = payments(seed=3)
    result, mules = graphroles.embed(graph), graph.properties["kind"] == "mule"
    assert ((result.roles == result.roles[mules][0]) == mules).all()
    assert result.role_names[mules][0] == "receives PAID from many and passes on"


def test_accuracy_on_usa_airports(data):
    assert protocol.score("usa-airports", "signature", splits=20) >= 0.655


def test_a_triangle_beside_one_of_many_neighbours_moves_a_node_less_than_half_its_links():
    def fan(name, payers):
        return [(name, f"{name} {payer}") for payer in range(payers)]

    edges = [*fan("plain", 18), *fan("beside", 18), *fan("half", 9)]
    edges += [("beside 0", "x"), ("x", "y"), ("y", "beside 0")]
    result = graphroles.embed(graphroles.Graph.from_edges(edges), roles=None)
    vector = dict(zip(result.ids, result.vectors, strict=True))
    beside, half = (np.linalg.norm(vector[name] - vector["plain"]) for name in ("beside", "half"))
    assert beside < 0.75 * half
