"""`evaluate` where a class is rare, only some nodes are known, or the user brings contestants."""

import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from graphroles import Graph, evaluate

GRAPH = Graph.from_networkx(nx.gnm_random_graph(600, 1800, seed=0))
NODES = np.arange(600)
FRAUD = NODES % 20 == 0
CLUE = np.random.default_rng(0).normal(2.0 * FRAUD)
SIDES = np.where(NODES < 400, "train", np.where(NODES < 420, "val", "Test"))
QUICK = {"methods": ["degree"], "tasks": "classification", "splits": 2, "predict": False}


def means(evaluation):
    return {(score.method, score.measure): score.mean for score in evaluation.scores}


def test_a_rare_class_leads_with_the_figures_that_accuracy_hides():
    evaluation = evaluate(GRAPH, FRAUD, vectors={"clue": CLUE}, **QUICK)
    found, rows = means(evaluation), evaluation.to_table().index.tolist()
    assert rows[:3] == ["average precision at 80%", "base rate at 80%", "ROC AUC at 80%"]
    assert evaluation.rare == "true" and found["clue", "base rate at 80%"] == 0.05
    assert found["clue", "accuracy at 80%"] - found["degree", "accuracy at 80%"] < 0.03
    assert found["clue", rows[0]] > 4 * found["degree", rows[0]]


def test_even_classes_lead_with_accuracy():
    rows = evaluate(GRAPH, NODES % 2, **QUICK).to_table().index
    assert rows[0] == "accuracy at 80%" and "ROC AUC at 80%" in rows
    assert "ROC AUC at 80%" not in evaluate(GRAPH, NODES % 3, **QUICK).to_table().index


def test_a_given_split_gives_scikit_learns_figures():
    model = make_pipeline(StandardScaler(), LogisticRegression())
    scores = model.fit(CLUE[:400, None], FRAUD[:400]).decision_function(CLUE[420:, None])
    found = means(evaluate(GRAPH, FRAUD, given_splits=SIDES, vectors={"clue": CLUE}, **QUICK))
    for measure, score in (
        ("ROC AUC", roc_auc_score),
        ("average precision", average_precision_score),
    ):
        assert found["clue", f"{measure} on given splits"] == pytest.approx(
            score(FRAUD[420:], scores)
        )


def test_predict_is_never_shown_the_tested_classes():
    telling = GRAPH.with_attributes({"clue": CLUE})
    choices = QUICK | {"predict": True, "given_splits": [SIDES]}
    flipped = np.where(NODES < 400, FRAUD, ~FRAUD)
    fair, wrong = (
        means(evaluate(telling, target, rare=True, **choices))["predict", "ROC AUC on given splits"]
        for target in (FRAUD, flipped)
    )
    assert fair > 0.8 and wrong == pytest.approx(1 - fair)


def test_predict_is_left_out_with_a_note_where_cases_are_too_few():
    evaluation = evaluate(GRAPH, NODES < 4, **QUICK | {"predict": True})
    assert list(evaluation.seconds) == ["degree"] and "Too few known cases" in evaluation.notes[0]


def test_positives_only_come_as_ids_a_label_or_a_single_value():
    labelled = replace(GRAPH, labels=FRAUD.astype(int), label_sets=(("A",), ("A", "Fraud")))
    choices = QUICK | {"methods": ["signature"], "vectors": {"clue": CLUE}}
    first, *others = (
        evaluate(GRAPH, known=NODES[FRAUD], **choices),
        evaluate(GRAPH, np.where(FRAUD, "yes", None), **choices),
        evaluate(labelled, known_label="Fraud", **choices),
    )
    assert all(means(other) == means(first) for other in others)
    assert first.classes == {"other": 570, "case": 30} and "lower bounds" in first.notes[0]
    assert means(first)["clue", "ROC AUC at 80%"] > 0.85 and "accuracy" not in str(first)


def test_write_label_scores_only_its_nodes():
    graph = replace(GRAPH, labels=(NODES < 200).astype(int), label_sets=(("Shop",), ("Account",)))
    busy = graph.degrees > 6
    evaluation = evaluate(graph, busy, ["degree"], write_label="Account", predict=False)
    assert evaluation.classes == {"false": (~busy[:200]).sum(), "true": busy[:200].sum()}
    assert means(evaluation)["degree", "ROC AUC at 80%"] == 1


def test_every_form_of_own_vectors_scores_alike():
    rows = np.c_[CLUE, NODES % 7]
    graph = replace(GRAPH, properties={"a": CLUE, "b": NODES % 7, "both": rows})
    forms = {
        "array": rows,
        "frame": pd.DataFrame(rows, index=NODES.astype(str))[::-1],
        "mapping": dict(enumerate(rows.tolist())),
        "names": ["a", "b"],
        "lists": "both",
    }
    found = means(evaluate(graph, FRAUD, vectors=forms, **QUICK))
    assert len({found[name, "ROC AUC at 80%"] for name in forms}) == 1
    partial = evaluate(graph, FRAUD, vectors={"some": dict(enumerate(CLUE[:590]))}, **QUICK)
    assert partial.notes[0].endswith("get the mean: 10.")


def test_the_command_takes_cases_splits_and_contestants_from_files(cli, tmp_path):
    edges, nodes, mine, cases = (tmp_path / f"{name}.csv" for name in ("e", "n", "mine", "cases"))
    ids = np.char.zfill(NODES.astype(str), 3)
    pd.DataFrame({"source": ids[GRAPH.sources], "target": ids[GRAPH.indices]}).to_csv(
        edges, index=False
    )
    pd.DataFrame({"id": ids, "clue": CLUE, "side": SIDES}).to_csv(nodes, index=False)
    pd.DataFrame({"id": ids, "x": CLUE}).to_csv(mine, index=False)
    cases.write_text("\n".join(ids[FRAUD]))
    arguments = "evaluate", "--edges", edges, "--nodes", nodes, "--known", cases, "--split", "side"
    arguments += "--method", "degree", "--columns", "clue", "--vectors", mine
    scores = json.loads(cli(*arguments, "--json").stdout)["scores"]
    found = {s["method"]: s["mean"] for s in scores if s["measure"] == "ROC AUC on given splits"}
    assert list(found) == ["clue", str(mine), "predict", "degree"]
    assert found["clue"] == found[str(mine)] > 0.85
    assert "The hunted class is 'case'." in cli(*arguments, "--no-predict").stdout
    assert "one of the inputs" in cli(*arguments, "--output", mine, fails=True).stderr
    assert "Can't read" in cli(*arguments, "--vectors", tmp_path / "absent.csv", fails=True).stderr
