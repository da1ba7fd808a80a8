"""Encoders that see the graph, extra columns and tokens, and a look at one stage."""

import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import graphroles
from graphroles import Graph, Method, OptionError, PluginError
from graphroles.methods.recipe import resolve
from graphroles.testing import check_method

GRAPH = Graph.from_networkx(nx.lollipop_graph(4, 4))


class Around(graphroles.GraphEncoder):
    name = "around"
    needs = "any"
    structural = True
    extra_columns = ("links",)

    def fit(self, graph, features, run):
        return {"top": graphroles.dense(features).max()}

    def encode(self, graph, features, state, run):
        own = graphroles.dense(features)[:, :1]
        return np.c_[own / (1 + state["top"]), graph.neighbour_means(own), graph.degrees]


class Doubled(graphroles.FeatureEncoder):
    name = "doubled"
    extra_columns = ("twice",)

    def fit(self, sample, run):
        return {}

    def transform(self, features, state):
        return graphroles.dense(features[:, :1]) * [1, 2]


def test_an_encoder_that_sees_the_graph_conforms_and_keeps_its_state_in_a_model():
    check_method(method := Method(name="mine", features="degree", encoder=Around()))
    model = graphroles.embed(GRAPH, method).model
    path = Graph.from_edges([(0, 1), (1, 2)])
    placed = graphroles.embed(path, method, model=model, force=True)
    np.testing.assert_allclose(placed.vectors[:, 0], np.log([2, 3, 2]) / (1 + np.log(5)), rtol=1e-6)
    assert placed.extras["links"].tolist() == [1, 2, 1]


def test_extra_columns_follow_their_nodes_and_are_no_part_of_the_vectors():
    ids = Graph.from_edges([("z", "a"), ("z", "b"), ("b", "c")], nodes="zcba")
    unordered = type("Unordered", (Around,), {"structural": False})()
    found = graphroles.embed(ids, "degree", encoder=unordered, dimensions=4)
    assert found.extras["links"].tolist() == [2, 1, 2, 1] and not found.vectors[:, 2:].any()
    with pytest.raises(OptionError, match="no model"):
        found.model.save("unused")
    found = graphroles.embed(ids, "degree", encoder=Doubled(), dimensions=3)
    np.testing.assert_allclose(found.extras["twice"], 2 * np.log([3, 2, 3, 2]), rtol=1e-6)
    assert found.dimensions == 3 and not found.vectors[:, 1:].any()


@pytest.mark.parametrize("name", ["role", "run", "embedding", "b_role", "a`b", ""])
def test_an_extra_column_cannot_take_another_propertys_name(name):
    with pytest.raises(OptionError, match="can't be an extra column"):
        resolve("degree", encoder=type("Bad", (Doubled,), {"extra_columns": (name,)})())


def test_an_encoder_that_forgets_its_extra_columns_is_named():
    forgetful = type("Forgetful", (Doubled,), {"extra_columns": ("a", "b", "c")})()
    with pytest.raises(PluginError, match=r"'doubled'.*2 columns, but names 3 extra"):
        graphroles.embed(GRAPH, "degree", encoder=forgetful)


def test_a_stage_can_be_left_out_and_the_settings_say_so():
    recipe = resolve("struc2gauss", "paper")
    assert recipe.features is None and recipe.settings["features"] == "none"
    assert resolve("struc2gauss", **recipe.settings).stages == recipe.stages
    with pytest.raises(OptionError, match="goes with --features none"):
        resolve("degree", encoder="rolesim")
    with pytest.raises(OptionError, match="reads the graph, not the walks"):
        resolve("node2vec", encoder="rolesim")


def test_extra_tokens_are_numbered_after_those_of_the_states():
    def walk(starts, length, seed):
        return np.c_[starts, np.full(len(starts), 4), np.full(len(starts), -1)]

    walker = graphroles.Walker(3, walk, extra_tokens=2)
    assert walker.sentences(np.array([2]), 3, 0).tolist() == [[2, 4, -1]]
    typed = replace(walker, tokens=np.array([0, 0, 1]))
    assert typed.token_count == 4 and typed.sentences(np.array([2]), 3, 0).tolist() == [[1, 3, -1]]
    with pytest.raises(ValueError, match="reaches 4, outside -1 to 3"):
        replace(walker, extra_tokens=1).sentences(np.array([2]), 3, 0)


def test_one_stages_output_is_given_without_running_the_next():
    class Broken(graphroles.WalkEncoder):
        name = "broken"

        def encode(self, walker, run):
            raise RuntimeError

    walks = graphroles.stage_output(GRAPH, "walks", "node2vec", encoder=Broken())
    assert walks[:, 0].tolist() == list(range(8))
    assert GRAPH.adjacency.toarray()[walks[:, :-1], walks[:, 1:]].all()
    assert len(graphroles.stage_output(GRAPH, "walks", "struc2vec", encoder=Broken())) == 6
    with pytest.raises(OptionError, match="degree has no 'walks' stage"):
        graphroles.stage_output(GRAPH, "walks", "degree")


def test_the_command_shows_each_stage_in_turn(cli, edges):
    show = "plugin", "show", "--method", "role2vec", "--edges", edges, "--rows", 3
    shown = json.loads(cli(*show, "--json").stdout)
    assert [each["name"] for each in shown.values()] == ["motifs", "attributed", "ppmi"]
    assert shown["features"]["rows"] == [[2, 0, 1, 1], [2, 0, 1, 1], [3, 2, 0, 1]]
    lines = cli(*show, "--stage", "features").stdout.strip().splitlines()
    assert lines[0] == "features motifs: 9 rows of 4 columns, from 0 to 6"
    assert lines[-1].split() == ["c", "3", "2", "0", "1"]
