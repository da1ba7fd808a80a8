import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import graphroles
import protocol
from graphroles import Graph
from graphroles.methods.recipe import resolve
from graphroles_plugins.resd import Vae
from graphroles_plugins.resd.encoding import binned, encode, quantile_bins

torch = pytest.importorskip("torch")
GRAPH = Graph.from_networkx(nx.powerlaw_cluster_graph(300, 3, 0.4, seed=0))


def column(*values):
    return np.array(values, np.float32)[:, None]


def test_one_hot_bins_are_quantiles_closed_on_the_right_and_open_at_the_ends():
    state = quantile_bins(column(*range(1, 9)), np.ones(8), 4, "one-hot")
    hot = binned(column(-5, 2, 2.5, 4, 6, 7, 99), state, "one-hot")
    assert np.array_equal(hot, np.eye(4)[[0, 0, 1, 1, 2, 3, 3]])


def test_ties_merge_bins_but_keep_the_column_and_a_constant_column_goes():
    rows = np.hstack([column(1, 2, 9), column(7, 7, 7)])
    state = quantile_bins(rows, np.array([70, 20, 10]), 5, "one-hot")
    assert state["column"].tolist() == [0, 0, 0]
    assert state["high"].tolist() == [1, 2, 9]


def test_ramps_tell_apart_values_within_a_bin():
    state = quantile_bins(column(0, 2, 10), np.ones(3), 2, "ramps")
    assert binned(column(1, 6, 50), state, "ramps").tolist() == [[0.5, 0], [1, 0.5], [1, 1]]


@pytest.mark.parametrize("weight", [0, 0.6])
def test_the_loss_is_the_published_one_and_numpy_encodes_as_torch_does(weight):
    from graphroles_plugins.resd.training import Network

    random = np.random.default_rng(0)
    network = Network(6, 4, Vae(hidden=5, degree_weight=weight), random)
    state = {name: each.numpy(force=True) for name, each in network.parameters.items()}
    inputs, degrees, noise = random.random((9, 6)), random.random(9), random.normal(size=(9, 4))

    def layer(name, rows):
        return rows @ state[f"{name}_weights"] + state[f"{name}_bias"]

    hidden = np.tanh(layer("second", np.tanh(layer("first", inputs))))
    code = encode(inputs, state) + np.exp(layer("spread", hidden)) * noise
    restored = layer("output", np.tanh(layer("third", code)))
    predicted = layer("degree", np.maximum(layer("degree_hidden", code), 0)).ravel()
    expected = ((restored - inputs) ** 2).mean() + weight * np.abs(predicted - degrees).mean()
    loss = network.loss(*map(network.tensor, (inputs, degrees, noise)))
    assert loss.item() == pytest.approx(expected, rel=1e-5)


def test_the_degree_term_lines_the_code_up_with_the_degree():
    def alignment(weight):
        vectors = graphroles.embed(GRAPH, "resd", roles=None, degree_weight=weight).vectors
        main = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[0][:, 0]
        return abs(np.corrcoef(main, np.log1p(GRAPH.degrees))[0, 1])

    assert alignment(0.6) > max(alignment(0), 0.95)


def test_training_leaves_global_state_alone_and_follows_the_seed():
    def state():
        return (
            torch.get_rng_state().tolist(),
            np.random.get_state()[1].tolist(),
            torch.get_num_threads(),
        )

    before = state()
    with torch.no_grad():
        first, again, other = (
            graphroles.embed(GRAPH, "resd", roles=None, steps=5, seed=seed).vectors
            for seed in (1, 1, 2)
        )
    assert state() == before
    assert np.array_equal(first, again) and not np.allclose(first, other)


def test_without_torch_the_install_command_comes_before_any_data(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(graphroles.OptionError, match="pip install torch"):
        graphroles.embed(None, "resd")


def test_checking_and_placing_with_a_model_never_import_torch(tmp_path):
    result = graphroles.embed(GRAPH, "resd", roles=None, steps=5)
    result.model.save(tmp_path / "model")
    script = (
        "import sys, graphroles; graph = graphroles.Graph.from_edges([(0, 1), (1, 2)]); "
        "result = graphroles.embed(graph, model=sys.argv[1], roles=None); "
        "print(result.vectors.shape, 'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"], text=True)
    assert printed.strip() == "(3, 128) False"


def test_cuda_is_refused_where_there_is_none(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(graphroles.OptionError, match="device=cpu"):
        graphroles.embed(GRAPH, "resd", device="cuda")


def test_the_paper_preset_refuses_a_graph_that_it_would_never_finish():
    with pytest.raises(graphroles.LimitError, match="preset paper"):
        resolve("resd", "paper").encoder.memory(10**7, 10**8, 128)
    assert Vae().memory(10**7, 10**8, 128) == Vae().memory(10**5, 10**6, 128)


@pytest.mark.parametrize(("preset", "floor"), [(None, 0.645), ("paper", 0.623)])
def test_accuracy_on_the_usa_airports(data, preset, floor):
    assert protocol.score("usa-airports", "resd", splits=15, preset=preset) >= floor
