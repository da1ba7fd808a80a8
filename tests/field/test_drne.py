import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import graphroles
from graphroles import Graph, Run
from graphroles_plugins.drne import Recursive
from graphroles_plugins.drne.reading import NUMPY, Sequences, last_outputs, ring_sequences

torch = pytest.importorskip("torch")
GRAPH = Graph.from_networkx(nx.powerlaw_cluster_graph(150, 2, 0.4, seed=0))


def plain_lstm(vectors, weights):
    output = cell = np.zeros(len(weights["recurrent"]))
    for vector in vectors:
        gates = vector @ weights["input"] + output @ weights["recurrent"] + weights["bias"]
        keep, admit, show, news = np.split(gates, 4)
        cell = expit(keep) * cell + expit(admit) * np.tanh(news)
        normalised = (cell - cell.mean()) / np.sqrt(cell.var() + 1e-5)
        output = expit(show) * np.tanh(normalised * weights["gain"] + weights["shift"])
    return output


def rows_of(sequences):
    """The items of each row, in the order in which the rows were given."""
    steps = np.split(sequences.items, np.cumsum(sequences.sizes)[:-1])
    places = np.argsort(sequences.order)
    return [[step[place] for step in steps if place < len(step)] for place in places]


@pytest.mark.parametrize("weight", [0, 0.5])
def test_the_loss_is_the_papers_and_numpy_reads_as_torch_does(weight):
    from graphroles_plugins.drne.training import Network

    network, random = Network(9, Recursive(degree_weight=weight), Run(6)), np.random.default_rng(0)
    for name, values in network.weights.items():
        network.weights[name] = network.tensor(random.normal(size=values.shape))
    weights = {name: values.numpy() for name, values in network.weights.items()}
    padded, lengths = random.integers(9, size=(9, 5)), random.integers(1, 6, 9)
    table, sequences = weights["table"], Sequences.of(padded, lengths)
    outputs = np.array(
        [plain_lstm(table[padded[row, : lengths[row]]], weights) for row in range(9)]
    )
    predicted = (outputs @ weights["degree"] + weights["degree_bias"]).ravel()
    expected = ((table - outputs) ** 2).sum() / 9 + weight * (
        (predicted - np.log1p(lengths)) ** 2
    ).mean()

    inputs, order = network.gates(network.tensor(table[sequences.items])), sequences.order
    loss = network.loss(inputs, sequences.sizes, network.tensor(table[order]), lengths[order])
    assert loss.item() == pytest.approx(expected, rel=1e-4)
    in_numpy = last_outputs(inputs.numpy(), sequences.sizes, weights, NUMPY)
    np.testing.assert_allclose(in_numpy, outputs[order], atol=1e-4)


@given(st.lists(st.lists(st.integers(1, 20), max_size=12), min_size=1, max_size=6))
def test_rings_are_read_in_order_of_degree_at_even_ranks(neighbours):
    counts = np.array([np.bincount(row, minlength=128) for row in neighbours], np.float32)
    sequences, strides = ring_sequences(counts, 4)
    for read, row in zip(rows_of(sequences), map(sorted, neighbours), strict=True):
        spaced = [row[len(row) * (2 * step + 1) // 8] for step in range(4)] if len(row) > 4 else row
        assert read == (spaced or [0])
    assert np.exp(strides).sum() == pytest.approx(sum(max(len(row), 1) for row in neighbours))


def test_the_preset_draws_neighbours_by_degree_and_sorts_them_by_it():
    from graphroles_plugins.drne.training import sampled_neighbours

    random, degrees, hub = np.random.default_rng(0), GRAPH.degrees, GRAPH.degrees.argmax()
    starts, neighbours = sampled_neighbours(GRAPH, 5, random)
    for node, drawn in enumerate(np.split(neighbours, starts[1:-1])):
        assert len(set(drawn)) == min(degrees[node], 5) and (np.diff(degrees[drawn]) >= 0).all()
        assert set(drawn) <= set(GRAPH.indices[GRAPH.sources == node])
    around = degrees[GRAPH.indices[GRAPH.sources == hub]]
    singles = [degrees[sampled_neighbours(GRAPH, 1, random)[1][hub]] for _ in range(1000)]
    assert np.mean(singles) == pytest.approx(np.average(around, weights=around), rel=0.1)


def test_the_presets_vectors_come_to_tell_the_degree():
    def missed(epochs):
        options = {"preset": "paper", "dimensions": 8, "neighbours": 10, "roles": None}
        vectors = graphroles.embed(
            GRAPH, "drne", epochs=epochs, learning_rate=0.02, **options
        ).vectors
        target = np.log1p(GRAPH.degrees)
        return np.linalg.lstsq(np.c_[vectors, np.ones(150)], target)[1][0] / 150 / target.var()

    assert missed(20) < 0.3 < missed(1)


def test_hubs_beyond_the_limit_stay_apart_and_torchs_state_is_left_alone():
    stars = Graph.from_networkx(nx.disjoint_union_all(nx.star_graph(n) for n in (40, 160, 640)))
    before = torch.get_rng_state(), torch.get_num_threads()
    vectors = graphroles.embed(stars, "drne", roles=None, steps=10).vectors
    small, middle, large = vectors[stars.degrees > 1]
    assert np.linalg.norm(large - small) > np.linalg.norm(middle - small) > 0.01
    assert torch.equal(before[0], torch.get_rng_state()) and before[1] == torch.get_num_threads()


def test_a_saved_model_places_nodes_without_torch(tmp_path):
    graphroles.embed(GRAPH, "drne", steps=2).model.save(path := tmp_path / "model")
    code = (
        "import sys, graphroles; graph = graphroles.Graph.from_edges([(0, 1), (1, 2)]); "
        "print(graphroles.embed(graph, model=sys.argv[1], force=True).vectors.shape, "
        "'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, path], text=True)
    assert printed == "(3, 64) False\n"


def test_other_features_and_endless_training_are_refused():
    with pytest.raises(graphroles.OptionError, match="reads the features rings alone"):
        graphroles.embed(GRAPH, "drne", features="refex")
    with pytest.raises(graphroles.LimitError, match="training steps"):
        graphroles.Plan.of("drne", preset="paper").admit(10**6, 5 * 10**6)
