"""Results that must not be wrong, and mistakes that must get a clear error."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import graphroles
from graphroles import Graph, GraphRolesError, InputError, OptionError, PluginError
from graphroles.graph.attributes import encode_attributes
from graphroles.graph.kinds import kinds_of
from graphroles_plugins.attributes.neighbours import similar_nodes
from graphroles_plugins.ppmi import Ppmi
from graphroles_plugins.refex import Refex
from planted_payments import payments

GRAPH = Graph.from_networkx(nx.powerlaw_cluster_graph(400, 2, 0.4, seed=0))


def test_a_results_model_has_the_results_roles(tmp_path):
    three = graphroles.embed(GRAPH, model=graphroles.embed(GRAPH, roles=8).model, roles=3)
    three.model.save(tmp_path / "three")
    again = graphroles.embed(GRAPH, model=tmp_path / "three")
    assert len(again.profiles) == 3 and (again.roles == three.roles).all()


@pytest.mark.parametrize("method", ["signature", "struc2vec"])
def test_a_label_that_marks_some_nodes_plays_no_part(method):
    plain = payments()
    marks = np.zeros(plain.node_count, int)
    marks[np.flatnonzero(plain.properties["kind"] == "mule")[:3]] = 1
    marked = replace(plain, labels=marks, label_sets=(("Account",), ("Account", "Flagged")))
    before, after = (graphroles.embed(each, method) for each in (plain, marked))
    assert (before.vectors == after.vectors).all() and (before.roles == after.roles).all()
    named = graphroles.embed(replace(marked, named_labels=("Account", "Flagged")), method)
    apart = set(named.roles[marks == 1]).isdisjoint(named.roles[marks == 0])
    assert apart == (method == "signature")


@pytest.mark.parametrize(
    ("sizes", "named", "kinds"),
    [
        ({"A": 9, "A F": 3}, "", "A A"),
        ({"A": 900, "A F": 300, "M": 5, "F M": 5, "F": 1}, "", "A A M M F"),
        ({"E P": 9, "C E": 3, "E F P": 1}, "", "P C P"),
        ({"A X": 9, "A Y": 3}, "A", "A A"),
        ({"A": 9, "A F": 3}, "A F", "A A:F"),
    ],
)
def test_which_labels_are_kinds(sizes, named, kinds):
    sets = [tuple(labels.split()) for labels in sizes]
    assert kinds_of(sets, list(sizes.values()), named.split()) == kinds.split()


def test_two_texts_may_share_a_word():
    graph = Graph.from_networkx(nx.planted_partition_graph(2, 30, 0.4, 0.02, seed=0))
    words = np.repeat(["graph theory", "cell biology"], 30).astype(object)
    texts = encode_attributes(graph.ids, {}, {"title": words, "abstract": words})
    names = graphroles.embed(replace(graph, attributes=texts), "rosane", roles=2).role_names
    assert set(names) == {"community with graph, theory", "community with biology, cell"}


def test_a_stage_keeps_the_options_that_it_was_built_with():
    options = graphroles.embed(GRAPH, "struc2vec", encoder=Ppmi(window=3)).settings["options"]
    assert options["window"] == 3
    with pytest.raises(OptionError, match="rounds can't be -5"):
        Refex(rounds=-5)


def test_two_stages_can_differ_in_an_option_of_one_name(tmp_path):
    class Scaled(graphroles.Features):
        name = "scaled"
        width: int = graphroles.option(3, "Columns.")

        def compute(self, graph, state, run):
            return np.log1p(graph.degrees)[:, None] ** np.arange(1, self.width + 1)

    graphroles.register(
        method := graphroles.Method(name="both", features=Scaled(), encoder="projection")
    )
    try:
        assert graphroles.embed(GRAPH, "both", width=2).dimensions == 2
        result = graphroles.embed(GRAPH, "both", **{"scaled.width": 5, "encoder.width": 4})
        result.model.save(tmp_path / "model")
        assert result.dimensions == 4
        assert (graphroles.embed(GRAPH, model=tmp_path / "model").vectors == result.vectors).all()
    finally:
        graphroles.unregister(method)


def test_distinct_rows_of_signs_are_not_taken_for_equal(monkeypatch):
    bits = np.arange(400_000)[:, None] >> np.arange(20) & 1
    rows, searched = ((2 * bits - 1) / np.sqrt(20)).astype(np.float32), []

    def nearest(rows, count, effort, run):
        searched.append(len(rows))
        return np.zeros((len(rows), count), np.int32), np.zeros((len(rows), count), np.float32)

    monkeypatch.setattr("graphroles_plugins.attributes.neighbours.nearest", nearest)
    similar_nodes(rows, 1, 64, graphroles.Run())
    assert searched == [400_000]


def test_a_crash_on_the_models_check_graph_is_not_swallowed():
    class Fragile(graphroles.Features):
        name = "fragile"

        def compute(self, graph, state, run):
            return graph.degrees.reshape(400, 1)

    result = graphroles.embed(GRAPH, "degree", features=Fragile())
    with pytest.raises(PluginError, match="fragile"):
        result.model  # noqa: B018


def test_two_runs_in_threads_give_the_libraries_their_threads_back():
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def run(entered, wait_for):
        class Waiting(graphroles.Features):
            name = "waiting"

            def compute(self, graph, state, run):
                entered.set()
                assert wait_for.wait(60)
                return graph.degrees[:, None]

        graphroles.embed(GRAPH, "degree", features=Waiting(), roles=None)
        first_out.set()

    with threadpool_limits(2, "blas"), ThreadPoolExecutor(2) as pool:
        before = threadpool_info()
        first = pool.submit(run, first_in, second_in)
        first_in.wait(60)
        pool.submit(run, second_in, first_out).result(), first.result()
        assert all(library in threadpool_info() for library in before)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Graph.from_networkx(nx.path_graph(3), directed=True),
        lambda: Graph.from_networkx([(0, 1)]),
        lambda: Graph.from_edges(None),
        lambda: Graph.from_edges([(0, 1)], nodes=2),
        lambda: Graph.from_edges([(0, 1)], weights=2),
        lambda: Graph.from_scipy(None),
        lambda: graphroles.embed(pd.DataFrame({"source": [0], "target": [1]})),
        lambda: graphroles.embed(GRAPH, previous=GRAPH),
        lambda: graphroles.embed(GRAPH, model=3),
        lambda: graphroles.read_files(pd.DataFrame({"source": [0], "target": [1]})),
        lambda: graphroles.write_neo4j(None, GRAPH),
        lambda: graphroles.write_file(GRAPH, "roles.csv"),
        lambda: graphroles.write_report(GRAPH, "roles.html"),
        lambda: graphroles.read_neo4j("bolt://localhost"),
        lambda: graphroles.measures(nx.path_graph(3)),
    ],
)
def test_a_wrong_argument_gets_our_error(mistake):
    with pytest.raises(GraphRolesError):
        mistake()


def test_a_flipped_bit_in_a_model_gets_one_line(tmp_path):
    graphroles.embed(GRAPH, "degree").model.save(path := tmp_path / "model")
    whole, refused = path.read_bytes(), 0
    for place in np.random.default_rng(0).integers(len(whole), size=300):
        path.write_bytes(
            whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        )
        try:
            graphroles.Model.load(path)
        except InputError:
            refused += 1
    assert refused > 200


def test_an_output_never_replaces_the_model_or_the_other_output(tmp_path):
    (edges := tmp_path / "edges.csv").write_text("source,target\na,b\n")
    graphroles.embed(GRAPH).model.save(model := tmp_path / "model.npz")
    source = graphroles.Source.files(edges)
    with pytest.raises(OptionError, match="is the --model file"):
        graphroles.EmbedJob(source, output=model, plan=graphroles.Plan.of(model=model))
    with pytest.raises(OptionError, match="is the --output file"):
        graphroles.EmbedJob(source, output=model, save_model=model)
    with pytest.raises(OptionError, match="is the --edges file, or part of it"):
        graphroles.EmbedJob(graphroles.Source.files(tmp_path), output=tmp_path / "part.parquet")
