"""Model files of format 1, as they were first written, still give what they gave then."""

from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import graphroles

FOLDER = Path(__file__).parent / "models"


def reference_graph():
    edges = list(nx.lollipop_graph(5, 4).edges) + [(8, leaf) for leaf in range(9, 14)]
    kinds = [("A", "B")[place % 2] for place in range(len(edges))]
    weights = range(1, len(edges) + 1)
    return graphroles.Graph.from_edges(edges, types=kinds, weights=weights, directed=True)


@pytest.mark.parametrize("method", ["signature", "struc2vec", "rolx", "resd", "degree"])
def test_a_model_of_format_1_opens_whole(method):
    result = graphroles.embed(reference_graph(), model=FOLDER / f"{method}-1.model")
    expected = np.loadtxt(FOLDER / f"{method}-1.txt")
    assert result.roles.tolist() == expected[:, 0].tolist()
    assert result.vectors == pytest.approx(expected[:, 1:], abs=1e-3)


def test_a_model_that_was_fitted_on_a_gpu_needs_none():
    model = graphroles.Model.load(FOLDER / "resd-1.model")
    model.settings["options"]["device"] = "cuda"
    vectors = graphroles.embed(reference_graph(), model=model).vectors
    assert vectors == pytest.approx(np.loadtxt(FOLDER / "resd-1.txt")[:, 1:], abs=1e-3)


def labelled_graph():
    """Two kinds of node, a label that marks some of one, and more types than have own columns."""
    random = np.random.default_rng(0)
    graph = graphroles.Graph.from_edges(
        random.integers(40, size=(150, 2)),
        nodes=range(40),
        types=[f"T{place % 15}" for place in range(150)],
        weights=np.arange(150) % 7 + 1,
        directed=True,
    )
    sets = ("Account",), ("Account", "Flagged"), ("Shop",)
    return replace(graph, labels=np.repeat([0, 1, 2], [25, 3, 12]), label_sets=sets)


def test_a_model_of_format_1_with_labels_opens_whole():
    result = graphroles.embed(labelled_graph(), model=FOLDER / "signature-labels-1.model")
    expected = np.loadtxt(FOLDER / "signature-labels-1.txt")
    assert result.roles.tolist() == expected[:, 0].tolist()
    assert result.vectors == pytest.approx(expected[:, 1:], abs=1e-3)
