import json
import subprocess
import sys
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import graphroles
from graphroles import Graph, InputError, Method, OptionError, Run, evaluate
from graphroles.evaluation import scores
from graphroles.evaluation.comparison import Comparison
from graphroles.evaluation.links import LinkTest
from graphroles.graph.attributes import encode_attributes
from graphroles.prediction.classes import Classes
from graphroles.prediction.leaks import without_leaks
from shapes import planted

SHAPES, ROLES = planted(kinds=("house", "star"), copies=15)
RANDOM = Graph.from_networkx(nx.gnm_random_graph(300, 900, seed=0))
THIRDS = np.arange(300) // 100


def means(evaluation, measure):
    return {s.method: s.mean for s in evaluation.scores if s.measure.startswith(measure)}


def test_a_role_method_beats_the_baseline_on_planted_roles():
    evaluation = evaluate(SHAPES, ROLES, ["rolx"], train=(0.4, 0.8), splits=3, rare="house a")
    assert list(evaluation.seconds) == ["rolx", "predict", "degree"]
    for measure in ("accuracy at 40%", "macro-F1 at 80%", "precision@10 of class house a"):
        found = means(evaluation, measure)
        assert found["rolx"] > 0.97 and found["degree"] < 0.9
    assert means(evaluation, "NMI")["rolx"] > 0.85
    frame = evaluation.to_frame()
    assert frame.groupby("method").size().tolist() == [14, 10, 14] and (frame["seconds"] > 0).all()


def test_classification_is_scikit_learns_cross_validation():
    vectors = np.random.default_rng(0).normal(THIRDS[:, None], size=(300, 3)) * [1, 100, 0.01]
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    folds = StratifiedShuffleSplit(4, train_size=0.3, random_state=0)
    expected = cross_validate(model, vectors, THIRDS, cv=folds, scoring=["accuracy", "f1_macro"])
    found = scores.classification(vectors, THIRDS, 0.3, 4, Run(threads=2))
    np.testing.assert_allclose(found, [expected["test_accuracy"], expected["test_f1_macro"]])


def test_a_training_share_that_misses_the_rare_class_still_scores():
    classes = np.arange(300) < 2
    accuracy, _ = scores.classification(np.ones((300, 1)), classes, 0.1, 2, Run())
    assert accuracy.tolist() == [268 / 270] * 2


def test_neighbour_precision_never_counts_a_node_itself():
    line = np.array([[0.0], [1], [3], [4], [20]])
    members = np.array([True, True, False, False, True])
    assert scores.neighbour_precision(line, members, 2).tolist() == [0.5, 0.5, 0]
    assert scores.neighbour_precision(np.zeros((9, 1)), np.arange(9) == 0, 3).tolist() == [0]
    assert scores.neighbour_precision(np.zeros((9, 1)), np.ones(9, bool), 3).tolist() == [1] * 9


@given(st.integers(0, 2**16), st.booleans())
def test_held_out_links_are_gone_in_every_direction_and_type(seed, directed):
    random = np.random.default_rng(seed)
    edges, types = random.integers(30, size=(200, 2)), random.choice(["A", "B"], 200)
    graph = Graph.from_edges(edges, nodes=range(30), types=types, directed=directed)
    test = LinkTest.of(graph, 0.2, random)
    whole, rest = (each.simple.adjacency.toarray() for each in (graph, test.graph))
    (pairs, linked), (known, known_linked) = test.tested, test.known
    assert np.array_equal(whole[*pairs.T], linked) and not rest[*pairs.T].any()
    assert np.array_equal(rest[*known.T], known_linked)
    assert (whole - rest).sum() / 2 == linked.sum() == (~linked).sum() == round(0.1 * whole.sum())
    assert not set(map(tuple, pairs)) & set(map(tuple, known))


def test_links_are_predictable_between_communities_but_not_in_a_random_graph():
    communities = Graph.from_networkx(nx.planted_partition_graph(10, 30, 0.4, 0.002, seed=0))
    assert means(evaluate(communities, methods="node2vec"), "link")["node2vec"] > 0.9
    assert means(evaluate(RANDOM, methods="node2vec", holdout=0.3), "link")["node2vec"] < 0.6


def test_a_graph_without_unlinked_pairs_skips_or_refuses_the_link_task():
    complete = Graph.from_networkx(nx.complete_graph(20))
    assert "Too few links" in evaluate(complete, np.arange(20) % 2, ["degree"]).notes[0]
    with pytest.raises(InputError, match="too few links"):
        evaluate(complete, methods=["degree"])


def test_neither_ids_nor_row_order_nor_properties_give_the_class_away():
    class Peeking(graphroles.Features):
        name = "peeking"

        def compute(self, graph, state, run):
            return np.column_stack(
                [np.arange(graph.node_count), graph.ids, *graph.properties.values()]
            )

    graph = replace(RANDOM, properties={"third": THIRDS})
    peeking = Method(name="peeking", features=Peeking(), encoder="projection")
    assert max(means(evaluate(graph, "third", [peeking]), "accuracy").values()) < 0.45


def test_scores_do_not_depend_on_row_order_or_threads():
    order = np.random.default_rng(0).permutation(SHAPES.node_count)
    first = evaluate(SHAPES, ROLES, ["rolx"], splits=2, threads=1)
    second = evaluate(SHAPES.reordered(order), ROLES[order], ["rolx"], splits=2, threads=3)
    assert first.scores == second.scores


def test_ids_may_be_tuples():
    grid = nx.grid_2d_graph(8, 8)
    inner = [degree == 4 for _, degree in grid.degree]
    found = means(evaluate(Graph.from_networkx(grid), inner, ["degree"]), "accuracy")
    assert found["degree"] == 1 and found["predict"] > 0.9


def cleaned(graph):
    notes = []
    return without_leaks(graph, Classes.of(THIRDS, []), notes), notes


def test_attributes_that_restate_the_class_go_and_telling_ones_stay():
    random = np.random.default_rng(0)
    values = {
        "copy": np.array(["x", "y", "z"], object)[THIRDS],
        "number": THIRDS * 10.0,
        "coarser": (THIRDS == 0).astype(object),
        "finer": np.array([f"code {node // 25}" for node in range(300)], object),
        "with gaps": np.where(np.arange(300) % 100 == 0, None, THIRDS.astype(str)),
        "telling": random.normal(THIRDS, 0.3),
        "unique": np.array([f"name {node}" for node in range(300)], object),
        "unrelated": random.choice(list("abcdef"), 300).astype(object),
    }
    graph, notes = cleaned(replace(RANDOM, attributes=encode_attributes(RANDOM.ids, values, {})))
    assert [each.name for each in graph.attributes] == ["telling", "unique", "unrelated"]
    assert len(notes) == 5


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_leaking_column_is_cut_out_of_a_wider_matrix(form):
    noise = np.random.default_rng(0).random((300, 4), np.float32)
    graph, _ = cleaned(
        RANDOM.with_attributes(form(np.c_[noise[:, :2], THIRDS + 1e4, noise[:, 2:]]))
    )
    assert np.array_equal(sparse.csr_array(graph.attributes[0].matrix).toarray(), noise)


def test_a_label_on_most_of_a_class_is_hidden_and_others_stay():
    sets = ("Node",), ("Bot", "Node"), ("Even", "Node"), ("Bot", "Even", "Node")
    nodes = np.arange(300)
    graph, notes = cleaned(
        replace(RANDOM, labels=(nodes < 95) + 2 * (nodes % 2 == 0), label_sets=sets)
    )
    assert graph.label_names == ["Even", "Node"] and notes[0].endswith("Bot.")
    assert np.array_equal(graph.has_label("Even"), nodes % 2 == 0)


def test_the_target_is_refused_as_an_attribute():
    graph = replace(RANDOM.with_attributes({"third": THIRDS}), properties={"third": THIRDS})
    with pytest.raises(OptionError, match="'third' is the target"):
        evaluate(graph, "third", ["rosane"])
    with pytest.raises(InputError, match="rosane needs an --attribute"):
        evaluate(graph, THIRDS, ["rosane"])


def test_unknown_and_lone_classes_are_counted_and_left_out():
    notes = []
    classes = Classes.of(np.array([1, 1.0, None, np.nan, "", "b", "b", "lone"], object), notes)
    assert (classes.names, classes.nodes.tolist()) == (["1", "b"], [0, 1, 5, 6])
    assert notes == ["Classes of a single node are left out: 'lone'."]


def test_a_sample_keeps_the_proportions_and_the_rare_class():
    classes = Classes.of(np.repeat([0, 1, 2], [6000, 3995, 5]), [])
    assert classes.thinned(100).sizes.tolist() == [60, 40, 2]


@pytest.mark.parametrize(
    ("target", "choices", "message"),
    [
        (np.zeros(300), {}, "only 0 other nodes"),
        (np.arange(300) / 7, {}, "300 different values"),
        ([[1, 2]] * 300, {}, "lists"),
        (THIRDS[:5], {}, "5 values for 300"),
        ("colour", {}, "lacks the property 'colour'"),
        (None, {"tasks": ["clustering"]}, "needs a target"),
        (THIRDS, {"train": 80}, "between 0 and 1"),
        (THIRDS, {"train": 0.001}, "fewer nodes than"),
        (THIRDS, {"splits": 0}, "splits must be"),
        (THIRDS, {"tasks": "link"}, "Did you mean 'links'"),
        (THIRDS, {"known": [1, 2]}, "in one way"),
        (THIRDS, {"write_label": "Account"}, "has the label 'Account'"),
        (THIRDS, {"given_splits": THIRDS}, "must say 'train'"),
        (THIRDS, {"vectors": {"degree": THIRDS}}, "Two contestants"),
        (THIRDS, {"vectors": {"mine": THIRDS[:9]}}, "9 values for 300"),
        (THIRDS, {"vectors": {"mine": np.full(300, "x")}}, "finite numbers"),
        (THIRDS, {"vectors": {"mine": np.full(300, np.inf)}}, "finite numbers"),
        (THIRDS, {"rare": 7}, "no class '7'"),
        (THIRDS, {"methods": ["rolx", "rolx"]}, "Two of the methods"),
        (THIRDS, {"methods": ["rolx:factors"]}, "name=value"),
        (THIRDS, {"methods": ["rolx:seed=1"]}, "no option 'seed'"),
        (THIRDS, {"methods": ["rolx"], "factor": 2}, "Did you mean 'factors'"),
        (THIRDS, {"methods": ["rolx"], "preset": "papers"}, "Did you mean 'paper'"),
    ],
)
def test_bad_input_is_refused(target, choices, message):
    with pytest.raises(graphroles.GraphRolesError, match=message):
        evaluate(RANDOM, target, **{"methods": ["degree"]} | choices)


def test_shared_options_reach_the_methods_that_have_them_and_own_ones_win():
    methods = ["rolx", "rolx:factors=2:preset=paper", "node2vec"]
    jobs = Comparison.plan(methods, factors=5, dimensions=8).jobs
    encoders = [jobs[name].recipe.encoder for name in methods[:2]]
    assert [(each.factors, each.description_length) for each in encoders] == [(5, False), (2, True)]
    assert [job.run.dimensions for job in jobs.values()] == [8, 8, 8, None]


@pytest.fixture
def files(tmp_path):
    edges, nodes = tmp_path / "edges.csv", tmp_path / "nodes.csv"
    pairs = zip(SHAPES.sources, SHAPES.indices, strict=True)
    edges.write_text("source,target\n" + "".join(f"{u},{v}\n" for u, v in pairs))
    nodes.write_text("id,label\n" + "".join(f'{i},"{role}"\n' for i, role in enumerate(ROLES)))
    return "--edges", edges, "--nodes", nodes


def test_the_command_prints_a_column_for_each_method(cli, files):
    arguments = "evaluate", *files, "--target", "label", "--method", "rolx", "--splits", 2
    lines = cli(*arguments).stdout.splitlines()
    summary = json.loads(cli(*arguments, "--json").stdout)
    assert lines[2].split() == ["measure", "rolx", "predict", "degree"]
    assert lines[3].split()[3::3] == [
        f"{score['mean']:.3f}" for score in summary["scores"] if "accuracy" in score["measure"]
    ]
    assert summary["classes"]["star b"] == 90


def test_commas_part_methods_but_not_their_options(cli, files):
    methods = "--method", "rolx,signature", "--method", "rolx:statistics=degree,inside"
    arguments = "evaluate", *files, "--target", "label", *methods, "--task", "neighbours", "--json"
    found = [score["method"] for score in json.loads(cli(*arguments).stdout)["scores"]]
    assert found == ["rolx", "signature", "rolx:statistics=degree,inside", "degree"]


def test_the_command_refuses_before_reading(cli):
    start = "evaluate", "--edges", "absent.csv"
    assert "--target" in cli(*start, fails=True).stderr
    assert "is the target" in cli(*start, "--target", "x", "--attribute", "x", fails=True).stderr
    assert "'rolx'?" in cli(*start, "--target", "x", "--method", "rolex", fails=True).stderr


def test_classes_may_be_given_by_node_id():
    edges = [(f"hub {number % 4}", f"leaf {number}") for number in range(40)]
    graph = graphroles.Graph.from_edges(edges)
    classes = {node: node[:3] for node in reversed(graph.ids)}
    evaluation = graphroles.evaluate(graph, classes, ["degree"], tasks=["clustering"])
    assert evaluation.classes == {"hub": 4, "lea": 40}
    assert {score.mean for score in evaluation.scores} == {1.0} and "1.000" in str(evaluation)


def test_several_seeds_are_averaged_and_the_table_is_saved(cli, files, tmp_path):
    arguments = "evaluate", *files, "--target", "label", "--task", "clustering,links", "--json"
    arguments += "--method", "node2vec:dimensions=4"
    alone = [json.loads(cli(*arguments, "--seed", seed).stdout)["scores"] for seed in (1, 2)]
    output = tmp_path / "scores.csv"
    both = json.loads(cli(*arguments, "--seed", 1, "--seed", 2, "--output", output).stdout)
    means = np.array([[score["mean"] for score in scores] for scores in alone])
    saved = pd.read_csv(output)
    assert saved["mean"].tolist() == pytest.approx(means.mean(axis=0))
    assert (
        saved["spread"].tolist() == pytest.approx(means.std(axis=0, ddof=1)) and means.std(0).any()
    )
    assert [score["by_seed"] for score in both["scores"]] == means.T.tolist()
    assert both["settings"]["seeds"] == [1, 2]
    assert both["settings"]["methods"]["node2vec:dimensions=4"]["dimensions"] == 4
    assert "is the --edges file" in cli(*arguments, "--output", files[1], fails=True).stderr


def test_number_keys_find_ids_that_were_read_as_text(files):
    graph = graphroles.read_files(files[1])
    found = evaluate(graph, dict(enumerate(ROLES)), ["rolx"], tasks="classification", splits=2)
    assert means(found, "accuracy at 80%")["rolx"] > 0.97
    assert "±" in str(found)


def test_notes_say_who_lacks_the_preset_and_what_will_not_repeat():
    methods = ["signature", "node2vec:walk_length=4:epochs=1"]
    notes = " ".join(evaluate(SHAPES, None, methods, preset="paper", threads=2).notes)
    assert "signature has no preset paper" in notes and "skipgram gives other vectors" in notes


def test_text_ids_in_two_ascending_runs_do_not_crash_the_sort():
    program = """
import numpy as np, graphroles
numbers = np.r_[0:20000:2, 1:20000:2]
ids = [f"A{number:05}" for number in numbers]
graph = graphroles.Graph.from_edges(list(zip(ids, ids[1:])), nodes=ids)
print(graphroles.evaluate(graph, numbers % 2, ["degree"], tasks="neighbours").classes)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.strip() == "{'0': 10000, '1': 10000}"
