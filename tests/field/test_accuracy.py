"""The role labels of two public graphs, on a few splits. benchmarks/papers.py has them all."""

import pytest

import protocol

FLOORS = {
    "graphwave": (0.60, 0.46),
    "riwalk": (0.63, 0.465),
    "role2vec": (0.585, 0.42),
    "drne": (0.595, 0.465),
    "struc2gauss": (0.635, 0.46),
}


@pytest.mark.parametrize("method", FLOORS)
def test_roles_of_airports_and_actors(data, method):
    if method == "drne":
        pytest.importorskip("torch")
    airports, actors = FLOORS[method]
    assert protocol.score("usa-airports", method, splits=5) >= airports
    assert protocol.score("actor", method, splits=2) >= actors
