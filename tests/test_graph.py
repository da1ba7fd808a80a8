import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from graphroles import Graph, InputError

edge_lists = st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11), st.integers(0, 3)))


@given(edge_lists, st.booleans())
def test_parallel_weights_add_up_and_loops_go(edges, directed):
    expected = np.zeros((12, 12))
    for source, target, weight in edges:
        expected[source, target] += weight * (source != target)
    graph = Graph.from_edges(
        [edge[:2] for edge in edges],
        nodes=range(12),
        weights=[edge[2] for edge in edges],
        directed=directed,
    )
    symmetric = expected + expected.T
    assert (graph.adjacency.toarray() == (expected if directed else symmetric)).all()
    assert (graph.undirected().adjacency.toarray() == symmetric).all()
    assert graph.degrees.tolist() == (symmetric > 0).sum(axis=1).tolist()


@given(edge_lists)
def test_triangles_and_cores_agree_with_networkx(edges):
    reference = nx.empty_graph(12)
    reference.add_edges_from((u, v) for u, v, _ in edges if u != v)
    graph = Graph.from_networkx(reference)
    assert graph.triangles.tolist() == list(nx.triangles(reference).values())
    assert graph.cores.tolist() == [nx.core_number(reference)[node] for node in reference]
    means = graph.neighbour_means(graph.degrees[:, None])[:, 0]
    assert means == pytest.approx(list(nx.average_neighbor_degree(reference).values()))


def test_what_was_dropped_is_counted():
    graph = Graph.from_edges(list(map(tuple, ["aa", "ab", "ba", "bc"])), weights=[1, 1, 2, 0])
    assert graph.ids.tolist() == ["a", "b", "c"]
    assert graph.dropped == {
        "self-loops": 1,
        "edges of weight zero": 1,
        "parallel edges (merged)": 1,
    }


def test_types_are_kept_apart_but_count_as_one_neighbour():
    graph = Graph.from_edges([(0, 1), (0, 1), (0, 1)], types=["Z", "A", "Z"], directed=True)
    assert [graph.type_names[code] for code in graph.types] == ["A", "Z"]
    assert graph.degrees.tolist() == [1, 1]
    assert graph.adjacency.toarray().tolist() == [[0, 1], [0, 0]]


def test_ids_stay_as_given():
    graph = Graph.from_edges([(1, "1"), ("007", (2, 3))], nodes=["007", 1, "1", (2, 3), 2**70])
    assert graph.ids.tolist() == ["007", 1, "1", (2, 3), 2**70]
    assert graph.degrees.tolist() == [1, 1, 1, 1, 0]


def test_a_matrix_is_copied_and_the_graph_is_frozen():
    matrix = sparse.csr_array([[5.0, 2, 0], [3, 0, 0], [0, 1, 0]])
    graph = Graph.from_scipy(matrix)
    assert graph.adjacency.toarray().tolist() == [[0, 3, 0], [3, 0, 1], [0, 1, 0]]
    assert matrix[0, 0] == 5 and matrix.data.flags.writeable
    with pytest.raises(ValueError, match="read-only"):
        graph.indices[0] = 2


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Graph.from_edges([]), "no nodes"),
        (lambda: Graph.from_edges([(0, 1, 2.0)]), "pairs"),
        (lambda: Graph.from_edges([("a", "b")], weights=[np.inf]), "'a' to 'b' has the weight inf"),
        (lambda: Graph.from_edges([(0, 1)], weights=[np.nan]), "weight nan"),
        (lambda: Graph.from_edges([(0, 1)], weights=["heavy"]), "numbers only"),
        (lambda: Graph.from_edges([(0, 1)], weights=[1, 2]), "2 weights for 1 edges"),
        (lambda: Graph.from_edges([(0, 1)], nodes=[0]), "ends at 1"),
        (lambda: Graph.from_edges([(0, None)]), "ends at None"),
        (lambda: Graph.from_edges([], nodes=["a", "a"]), "'a' is given more than once"),
        (lambda: Graph.from_networkx(nx.karate_club_graph(), weight="wieght"), "mean 'weight'"),
        (lambda: Graph.from_scipy(np.ones((2, 3))), "square"),
        (lambda: Graph.from_scipy([[0, np.nan], [2, 0]]), "weight nan"),
        (lambda: Graph.from_scipy(np.ones((2, 2)), np.ones((3, 1))), "one row for each"),
        (lambda: Graph.from_scipy(np.ones((2, 2)), [[0], [np.inf]]), "for the node 1"),
    ],
)
def test_bad_input_names_its_cause(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_networkx_node_attributes_are_taken_by_name():
    people = nx.path_graph("abc")
    nx.set_node_attributes(people, {"a": "red", "b": "blue"}, "team")
    nx.set_node_attributes(people, {"a": "big cat", "b": "cat", "c": "dog"}, "bio")
    team, bio = Graph.from_networkx(people, "team", text=["bio"]).attributes
    assert (team.columns, team.missing) == (("team = blue", "team = red"), 1)
    assert team.matrix.toarray().tolist() == [[0, 1], [1, 0], [0, 0]]
    assert bio.matrix.toarray().tolist() == [[1, 1, 0], [0, 1, 0], [0, 0, 1]]
    assert Graph.from_networkx(people, [[1], [2], [3]]).attributes[0].matrix.sum() == 6
    with pytest.raises(InputError, match="Did you mean 'team'"):
        Graph.from_networkx(people, ["taem"])
