import numpy as np
import pytest

import graphroles
from graphroles.testing.graphs import AWKWARD

METHODS = "signature", "degree", "struc2vec", "rolx", "node2vec", "rosane", "mirand", "coane"


@pytest.mark.parametrize("shape", ["isolated nodes", "no edges"])
@pytest.mark.parametrize("method", METHODS)
def test_an_isolated_node_has_a_cosine_with_others(method, shape):
    graph = AWKWARD[shape]()
    vectors = graphroles.embed(graph, method, roles=None).vectors
    assert (np.linalg.norm(vectors[graph.degrees == 0], axis=1) > 0).all()
