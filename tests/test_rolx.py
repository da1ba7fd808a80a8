import networkx as nx
import numpy as np
import pytest
from scipy.optimize import nnls

import graphroles
import protocol
from graphroles import Graph, Run, Sample
from graphroles_plugins.rolx import Nmf
from graphroles_plugins.rolx.factors import description_length

GRAPH = Graph.from_networkx(nx.powerlaw_cluster_graph(400, 3, 0.4, seed=0))


def planted(rank, rows=300):
    """Rows that each belong to one of `rank` factors, which share no column."""
    random = np.random.default_rng(0)
    factors = np.kron(np.eye(rank), [50, 100, 200]).astype(np.float32)
    classes = random.integers(rank, size=rows)
    features = factors[classes] * random.uniform(1, 2, (rows, 1)).astype(np.float32)
    return Sample(features, np.ones(rows), np.ones(rows)), classes


def test_memberships_are_the_non_negative_least_squares_solution():
    result = graphroles.embed(GRAPH, "rolx", roles=None)
    states = result.embedding.states
    rows = result.recipe.features.compute(GRAPH, states["features"], result.run)
    rows, factors = rows * states["encoder"]["scale"], states["encoder"]["factors"]
    best = np.array([nnls(factors.T, row)[1] for row in rows])
    errors = np.linalg.norm(rows - result.vectors @ factors, axis=1)
    assert result.vectors.min() == 0
    assert (errors - best < 0.01 * np.linalg.norm(rows, axis=1)).all()


def test_the_largest_membership_is_the_planted_factor():
    (sample, classes), encoder = planted(4), Nmf(factors=4)
    largest = encoder.transform(sample.features, encoder.fit(sample, Run())).argmax(axis=1)
    assert len(set(zip(classes, largest, strict=True))) == len(set(largest)) == 4


def test_description_length_finds_the_planted_number_of_factors():
    encoder = Nmf(factors=5, description_length=True, balance=False)
    assert len(encoder.fit(planted(3)[0], Run())["factors"]) == 3


def test_description_length_of_an_exact_binary_model_is_one_bit_a_cell():
    shares, factors = np.array([[1.0, 0], [0, 1]]), np.array([[4.0, 0, 4], [0, 4, 4]])
    length = description_length(shares @ factors, np.array([3, 7]), shares, factors)
    assert length == pytest.approx(2 * (10 + 3))


def test_negative_features_are_shifted_rather_than_refused():
    sample = Sample(np.array([[-3, 1], [1, -2], [0, 0]], np.float32), np.ones(3), np.ones(3))
    state = Nmf(balance=False).fit(sample, Run())
    restored = Nmf().transform(sample.features, state) @ state["factors"] + state["floor"]
    np.testing.assert_allclose(restored, sample.features, atol=0.02)


def test_dimensions_set_the_number_of_factors():
    vectors = graphroles.embed(GRAPH, "rolx", dimensions=3, roles=None).vectors
    assert np.linalg.matrix_rank(vectors) == vectors.shape[1] == 3


@pytest.mark.parametrize(("name", "target"), [("europe-airports", 0.55), ("actor", 0.46)])
def test_accuracy(data, name, target):
    assert protocol.score(name, "rolx", splits=10) >= target
