from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphroles
import lookalikes
import protocol
from graphroles import Graph, Run
from graphroles.testing import graphs
from planted_payments import payments


def vectors(graph, **options):
    return graphroles.embed(graph, "signature", roles=None, **options).vectors


def two_stars(**details):
    """Node 0 and node 1 with ten leaves each."""
    return Graph.from_edges([(leaf % 2, leaf) for leaf in range(2, 22)], **details)


def test_collecting_and_spreading_are_different_roles():
    edges = [(leaf, 0) if leaf % 2 else (1, leaf) for leaf in range(2, 42)]
    result = graphroles.embed(Graph.from_edges(edges, types=["PAID"] * 40, directed=True))
    assert result.roles[0] != result.roles[1] and all("PAID" in x for x in result.role_names[:2])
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
    assert "PAID" in result.role_names[mules][0]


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


def test_a_short_directed_cycle_differs_from_a_long_one():
    edges = [(n, (n + 1) % 4) for n in range(4)] + [(4 + n, 4 + (n + 1) % 400) for n in range(400)]
    found = vectors(Graph.from_edges(edges, directed=True))
    assert np.linalg.norm(found[0] - found[4]) > 0.5
    assert (found[:4] == found[0]).all() and (found[4:] == found[4]).all()


@pytest.mark.parametrize("directed", [False, True])
def test_one_large_payment_differs_from_ten_small_ones(directed):
    edges, weights = [(0, 1)] + [(2, 3)] * 10, [9500] + [950] * 10
    found = vectors(Graph.from_edges(edges, weights=weights, directed=directed))
    assert np.linalg.norm(found[0] - found[2]) > 0.5


def test_money_that_leaves_at_once_differs_from_money_that_stays():
    edges = [(0, 1), (1, 2), (3, 4), (4, 5), (6, 7), (7, 8)]
    times = [0, 1, 500, 501, 0, 900]
    found = vectors(Graph.from_edges(edges, weights=[100, 95] * 3, times=times, directed=True))
    assert found[1] == pytest.approx(found[4], abs=1e-4)
    assert np.linalg.norm(found[1] - found[7]) > 0.5


def in_other_units(graph, amount, time, later=0):
    links = graph.relationships
    changed = replace(links, weights=links.weights * amount, times=links.times * time + later)
    return graph.with_relationships(changed)


@pytest.mark.parametrize("units", [(100, 86400, 1.7e9), (1 / 1.17, 1 / 3600, 5)])
def test_a_fit_on_a_sample_is_the_same_in_any_unit(units):
    graph = graphs.varied(graphs.LARGE)
    assert (vectors(in_other_units(graph, *units)) == vectors(graph)).all()


def test_a_model_places_the_same_surroundings_alike_a_year_later():
    fitted = graphroles.embed(graphs.varied())
    later = graphroles.embed(in_other_units(graphs.varied(), 1, 1, 365), model=fitted.model)
    assert later.vectors == pytest.approx(fitted.vectors, abs=1e-4)


def test_a_model_knows_its_type_and_kind_where_they_are_the_only_ones():
    def graph(types, labels):
        edges = [(0, 1), (0, 2), (3, 4), (5, 4)][: len(types)]
        found = Graph.from_edges(edges, types=types, directed=True)
        return replace(found, labels=np.array(labels), label_sets=(("Account",), ("Shop",)))

    fitted = graphroles.embed(graph(["PAID", "PAID", "KNOWS", "KNOWS"], [0, 0, 0, 0, 1, 0]))
    stage, state = fitted.recipe.features, fitted.embedding.states["features"]
    whole = stage.compute(fitted.graph, state, Run())
    assert (stage.compute(graph(["PAID", "PAID"], [0, 0, 0]), state, Run()) == whole[:3]).all()


def test_a_label_that_only_marks_some_nodes_plays_no_part():
    graph = payments(seed=3)
    flagged = (np.arange(graph.node_count) < 3).astype(int)
    marked = replace(graph, labels=flagged, label_sets=(("Account",), ("Account", "Flagged")))
    assert (vectors(marked) == vectors(graph)).all()


@pytest.mark.parametrize("width", [1, 300])
def test_attributes_tell_twins_apart(width):
    rows = np.random.default_rng(0).random((2, width))[(np.arange(22) == 0).astype(int)]
    found = vectors(two_stars(attributes=rows))
    assert np.linalg.norm(found[0] - found[1]) > 0.5
    assert (found[2] == found[4]).all() and not (found[2] == found[3]).all()


def test_neighbours_count_for_more_where_they_go_with_what_a_node_is():
    def weight_of_neighbours(sorted_by_amount):
        random = np.random.default_rng(0)
        amounts, sources = random.lognormal(0, 2, 2000), random.integers(2000, size=12_000)
        near = (sources + random.integers(1, 20, len(sources))).clip(max=1999)
        amounts = np.sort(amounts) if sorted_by_amount else amounts
        graph = Graph.from_edges(np.c_[sources, near], weights=amounts[sources], directed=True)
        state = graphroles.embed(graph, roles=None).embedding.states["features"]
        return state["weights"][state["measures"] == "targets' outgoing amount, median"].item()

    assert weight_of_neighbours(True) > 1.3 * weight_of_neighbours(False)


def test_a_neuron_is_nearest_to_its_mirror_twin(data):
    graph, nodes = protocol.load_typed("fly-larva")
    first, among_ten = lookalikes.twins_found(vectors(graph), nodes)
    assert first >= 0.42 and among_ten >= 0.74


@pytest.mark.parametrize(
    ("name", "least"), [("amlsim", 0.79), ("bitcoin-otc", 0.88), ("mutag", 0.6)]
)
def test_look_alikes_have_the_same_class(data, name, least):
    graph, nodes = protocol.load_typed(name)
    assert lookalikes.agreement(vectors(graph), nodes) >= least
