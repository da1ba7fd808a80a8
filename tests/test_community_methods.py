"""node2vec, RoSANE, MIRand and COANE as whole methods, and the steps that fuse layers."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import normalized_mutual_info_score

import protocol
from graphroles import Graph, InputError, LimitError, OptionError, Run, embed
from graphroles.methods.recipe import resolve
from graphroles_plugins.mirand import informativeness

METHODS = ["node2vec", "rosane", "mirand", "coane"]
ATTRIBUTED = METHODS[1:]
COMMUNITY = np.arange(400) // 100


def planted(kept=1.0):
    """Four communities, each with words of its own, and a share `kept` of their links."""
    random = np.random.default_rng(0)
    edges = np.array(nx.planted_partition_graph(4, 100, 0.08, 0.004, seed=0).edges)
    words = random.random((400, 200)) < 0.02 + 0.15 * (np.arange(200) % 4 == COMMUNITY[:, None])
    edges = edges[random.random(len(edges)) < kept]
    return Graph.from_edges(edges, nodes=range(400), attributes=sparse.csr_array(words))


def wide(rows):
    """Enough empty columns that the rows count as words, and as a source of their own."""
    return np.pad(np.array(rows, float), ((0, 0), (0, 20)))


def transitions(graph, method, **options):
    recipe, run = resolve(method, rescale=False, **options), Run(threads=1)
    walker = recipe.walks.walker(graph, recipe.features.compute(graph, {}, run), run)
    steps = walker.sentences(np.repeat(np.arange(walker.size), 40_000), 2, 0)
    return np.histogramdd(steps, [np.arange(walker.size + 1) - 0.5] * 2)[0] / 40_000


def test_rosane_fuses_links_and_likeness():
    words = wide([[1, 0], [0.6, 0.8], [0, 0], [0.8, 0.6], [0, 0]])
    graph = Graph.from_edges([(0, 1), (0, 2)], nodes=range(5), weights=[3, 1], attributes=words)
    expected = [
        [0, 0.8 * 0.75 + 0.2 * 0.6 / 1.4, 0.8 * 0.25, 0.2 * 0.8 / 1.4, 0],
        [0.8 + 0.2 * 0.6 / 1.56, 0, 0, 0.2 * 0.96 / 1.56, 0],
        [1, 0, 0, 0, 0],  # no words: links alone
        [0.8 / 1.76, 0.96 / 1.76, 0, 0, 0],  # no links: words alone
        [0, 0, 0, 0, 0],
    ]
    assert transitions(graph, "rosane") == pytest.approx(np.array(expected), abs=0.01)
    nearest = transitions(graph, "rosane", neighbours=1, link_share=0.5)[0]
    assert nearest == pytest.approx([0, 0.375, 0.125, 0.5, 0], abs=0.01)


def test_rosane_shares_the_attribute_steps_among_weighted_sources():
    attributes = {"a": wide([[1], [0], [1], [0]]), "b": wide([[1], [0], [0], [1]])}
    graph = Graph.from_edges([(0, 1), (1, 2)], nodes=range(4), attributes=attributes)
    rows = transitions(graph, "rosane", source_weights="a:3", link_share=0.6)
    assert rows[[0, 2]] == pytest.approx(np.array([[0, 0.6, 0.3, 0.1], [0.4, 0.6, 0, 0]]), abs=0.01)


def test_mirand_prefers_the_layer_with_fewer_strong_links():
    star, trio = [(0, leaf) for leaf in range(1, 11)], np.isin(np.arange(14), [0, 11, 12])
    attributes = {"a": wide(trio[:, None])}
    rows = transitions(Graph.from_edges(star, nodes=range(14), attributes=attributes), "mirand")
    assert rows[0, 1:11].sum() == pytest.approx(1.551 / (2.543 + 1.551), abs=0.01)
    assert rows[1, 0] == 1  # a layer without an exit is never chosen
    assert rows[11, [0, 12]] == pytest.approx([0.5, 0.5], abs=0.01)

    attributes["b"] = wide(np.isin(np.arange(14), [0, 13])[:, None])
    rows = transitions(Graph.from_edges(star, nodes=range(14), attributes=attributes), "mirand")
    chances = 1 / np.log(np.e + np.array([10, 2, 1]))
    assert np.add.reduceat(rows[0], [1, 11, 13]) == pytest.approx(chances / chances.sum(), abs=0.01)


def test_a_link_is_strong_from_the_mean_weight_up():
    layer = sparse.csr_array(np.array([[0, 1, 2], [3, 0, 2], [0, 0, 0]]) / 10)
    assert informativeness(layer) == pytest.approx(1 / np.log(np.e + np.array([1, 2, 0])))


@pytest.mark.parametrize("method", METHODS)
def test_planted_communities_are_recovered(method):
    result = embed(planted(), method, roles=4)
    assert result.vectors.shape == (400, 128)
    assert normalized_mutual_info_score(COMMUNITY, result.roles) > 0.93


@pytest.mark.parametrize(("kept", "gain"), [(0.5, 0.05), (0.1, 0.4)])
def test_attributes_carry_rosane_where_links_are_removed(kept, gain):
    graph, classes = planted(kept), COMMUNITY.astype(str)
    rosane, links_alone = (
        protocol.accuracy(embed(graph, method, roles=None).vectors, classes, 0.5, 3)
        for method in ("rosane", "node2vec")
    )
    assert rosane > max(0.93, links_alone + gain)


AWKWARD = {
    "one node": nx.empty_graph(1),
    "no edges": nx.empty_graph(5),
    "one edge": nx.path_graph(2),
    "path": nx.path_graph(3),
    "isolated nodes": nx.disjoint_union(nx.path_graph(4), nx.empty_graph(3)),
    "many components": nx.disjoint_union_all([nx.path_graph(2), nx.complete_graph(3)] * 40),
    "loops and parallels": nx.MultiDiGraph([(0, 0), (0, 1), (0, 1), (1, 0), (1, 2)]),
    "dead end": nx.DiGraph([(leaf, 0) for leaf in range(1, 9)]),
    "regular": nx.cycle_graph(12),
    "star": nx.star_graph(3000),
}


@pytest.mark.parametrize("shape", AWKWARD)
@pytest.mark.parametrize("method", METHODS)
def test_any_graph_gets_finite_vectors(method, shape):
    count, random = len(AWKWARD[shape]), np.random.default_rng(0)
    numbers = random.normal(size=(count, 20))
    mixed = {"vector": numbers, "number": numbers[:, 0], "tags": random.random((count, 30)) < 0.1}
    for attributes, dimensions in [
        (mixed, 16),
        (np.zeros((count, 30)), 1),
        (np.ones((count, 2)), 2),
    ]:
        graph = Graph.from_networkx(AWKWARD[shape], attributes)
        vectors = embed(graph, method, dimensions=dimensions, roles=None).vectors
        assert vectors.shape == (count, dimensions) and np.isfinite(vectors).all()
        assert vectors[graph.degrees > 0].any(axis=1).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_unit_of_weights_plays_no_part(method, scale):
    graph = planted()
    edges, words = np.c_[graph.sources, graph.indices], graph.attributes[0].matrix
    weighted = Graph.from_edges(
        edges, nodes=range(400), weights=[scale] * len(edges), attributes=words
    )
    first, second = (embed(each, method, roles=None).vectors for each in (graph, weighted))
    assert np.allclose(first @ first.T, second @ second.T, atol=0.02)


@pytest.mark.parametrize("method", METHODS)
def test_threads_and_row_order_change_nothing_and_the_graph_is_untouched(method):
    random = np.random.default_rng(0)
    edges, order = random.integers(2500, size=(6000, 2)), random.permutation(2500)
    words = sparse.random_array((2500, 90), density=0.1, rng=0, format="csr")
    numbers = random.normal(size=(2500, 20)).astype(np.float32)
    graph = Graph.from_edges(edges, nodes=range(2500), attributes={"a": words, "b": numbers})
    attributes = {"b": numbers[order], "a": words[order]}
    shuffled = Graph.from_edges(edges[::-1], nodes=order, attributes=attributes)
    first = embed(graph, method, dimensions=16, roles=None, threads=1).vectors
    assert (
        embed(shuffled, method, dimensions=16, roles=None, threads=3).vectors == first[order]
    ).all()
    assert (graph.attributes[0].matrix != words.astype(np.float32)).nnz == 0
    assert (graph.attributes[1].matrix == numbers).all()


SCRIPT = """
import hashlib, numpy as np, graphroles
random = np.random.default_rng(0)
edges, words = random.integers(60, size=(200, 2)).astype(str), random.random((60, 30)) < 0.2
graph = graphroles.Graph.from_edges(edges, nodes=map(str, range(60)), attributes=words)
for method in ("node2vec", "rosane", "mirand", "coane"):
    for preset in (None, "paper"):
        result = graphroles.embed(graph, method, preset=preset, threads=1, roles=None, dimensions=8)
        print(hashlib.sha256(result.vectors).hexdigest())
"""


def test_results_repeat_across_processes_and_hash_seeds():
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", SCRIPT], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second and len(set(first.split())) == 8


@pytest.mark.parametrize("method", ATTRIBUTED)
def test_attributes_are_asked_for(method):
    with pytest.raises(InputError, match="needs node attributes"):
        embed(Graph.from_edges([(0, 1)]), method)


def test_stages_can_be_swapped_unless_they_cannot_work():
    result = embed(planted(), "rosane", features="degree", link_share=0.95, roles=4)
    assert normalized_mutual_info_score(COMMUNITY, result.roles) > 0.9
    with pytest.raises(OptionError, match="need features"):
        embed(planted(), "node2vec", walks="fused")


@pytest.mark.parametrize("method", METHODS)
def test_the_paper_preset_is_refused_where_it_would_never_finish(method):
    def needed(preset, nodes):
        return sum(stage.memory(nodes, 5 * nodes, 128) for stage in resolve(method, preset).stages)

    assert needed("paper", 20_000) < needed(None, 10**6) < 8e9
    with pytest.raises(LimitError, match="default preset"):
        needed("paper", 10**8)


@pytest.mark.parametrize(
    ("method", "name", "floor"),
    [
        ("node2vec", "cora", 0.81),
        ("rosane", "cora", 0.84),
        ("rosane", "citeseer", 0.72),
        ("mirand", "cora", 0.79),
        ("mirand", "citeseer", 0.70),
        ("coane", "cora", 0.82),
        ("coane", "citeseer", 0.68),
    ],
)
def test_accuracy_on_citation_graphs(data, method, name, floor):
    assert protocol.score(name, method) >= floor
