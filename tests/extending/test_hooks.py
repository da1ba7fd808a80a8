"""Each hook, used by an installed plugin that has no other. Every hook needs a test and docs."""

import inspect
import re
from dataclasses import fields
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import graphroles
from graphroles import Graph
from graphroles.methods import hookspecs
from graphroles.methods.registry import HOOKS

REFERENCE = Path(__file__).parents[2] / "docs" / "hooks.md"
SPECIFIED = [name for name, each in vars(hookspecs).items() if hasattr(each, "graphroles_spec")]
GRAPH = Graph.from_networkx(nx.lollipop_graph(4, 4))


def test_graphroles_methods(install):
    source = """
    @graphroles.hookimpl
    def graphroles_methods():
        stages = {"features": "refex", "encoder": "nmf"}
        return [graphroles.Method(name="flat", options={"rounds": 0}, **stages)]
    """
    install("acme-method", "flat", source)
    expected = graphroles.embed(GRAPH, "rolx", rounds=0, roles=None).vectors
    assert np.array_equal(graphroles.embed(GRAPH, "flat", roles=None).vectors, expected)


def test_graphroles_features(install):
    source = """
    class Cores(graphroles.Features):
        name = "cores"

        def compute(self, graph, state, run):
            return graph.cores[:, None]

    @graphroles.hookimpl
    def graphroles_features():
        return [Cores()]
    """
    install("acme-features", "cores", source)
    vectors = graphroles.embed(GRAPH, "degree", features="cores", roles=None).vectors
    np.testing.assert_allclose(vectors[:, 0], [1] * 4 + [-1] * 4)


def test_graphroles_walks(install):
    source = """
    class ByDegree(graphroles.Walks):
        name = "by_degree"

        def walker(self, graph, features, run):
            return graphroles.Walker.over(graph.simple.adjacency, tokens=graph.degrees - 1)

    @graphroles.hookimpl
    def graphroles_walks():
        return [ByDegree()]
    """
    install("acme-walks", "by_degree", source)
    vectors = graphroles.embed(GRAPH, "node2vec", walks="by_degree", roles=None).vectors
    alike = (vectors[:, None] == vectors).all(axis=2)
    assert np.array_equal(alike, GRAPH.degrees[:, None] == GRAPH.degrees)


def test_graphroles_encoders(install):
    source = """
    class First(graphroles.FeatureEncoder):
        name = "first"

        def fit(self, sample, run):
            return {}

        def transform(self, features, state):
            return features[:, :1]

    @graphroles.hookimpl
    def graphroles_encoders():
        return [First()]
    """
    install("acme-encoder", "first", source)
    vectors = graphroles.embed(GRAPH, "rolx", encoder="first", log=False, roles=None).vectors
    assert vectors[:, 0].tolist() == GRAPH.degrees.tolist()


def test_the_registry_calls_every_hook():
    assert sorted(HOOKS.values()) == sorted(SPECIFIED)


@pytest.mark.parametrize("hook", SPECIFIED)
def test_every_hook_has_docs_and_a_test(hook):
    assert f"| `{hook}()` |" in REFERENCE.read_text("utf-8")
    assert f"def {hook}()" in inspect.getsource(globals()[f"test_{hook}"])


@pytest.mark.parametrize(
    "name",
    [
        "Method",
        "Features",
        "Walks",
        "Walker",
        "WalkEncoder",
        "FeatureEncoder",
        "GraphEncoder",
        "Sample",
        "Run",
    ],
)
def test_every_member_of_the_plugin_api_has_docs(name):
    documented = set(re.findall(r"`(?:\w+\.)?(\w+)", REFERENCE.read_text("utf-8")))
    public = getattr(graphroles, name)
    members = {*dir(public), *(field.name for field in fields(public))}
    assert {member for member in members if not member.startswith("_")} - documented == set()
