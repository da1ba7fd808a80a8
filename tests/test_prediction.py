import json
from dataclasses import asdict, replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import graphroles
from graphroles import Graph, Method, predict
from graphroles.demo.bank import bank
from graphroles.graph.attributes import encode_attributes

RANDOM = Graph.from_networkx(nx.gnm_random_graph(400, 1200, seed=0))
NODES = np.arange(400)
BANK = bank(1, 2000)
PAYMENTS, BAD = BANK.graph(), BANK.accounts["bad"].to_numpy()
CASES = BANK.accounts["id"][BAD].sample(30, random_state=0)


@pytest.fixture(scope="module")
def hunted():
    return predict(PAYMENTS, CASES, threads=1)


@pytest.fixture(scope="module")
def taught():
    return predict(PAYMENTS, dict(zip(PAYMENTS.ids[:1000], BAD, strict=False)), threads=1)


def with_attributes(graph, **values):
    return replace(graph, attributes=encode_attributes(graph.ids, values, {}))


def test_thirty_cases_find_the_other_launderers(hunted):
    rest = ~hunted.known
    assert average_precision_score(BAD[rest], hunted.scores[rest]) > 0.6
    assert hunted.beats_chance and set(hunted.quality) == {"roc_auc", "average_precision"}
    assert set(hunted.classes) == {"case", "other"} and 0 < hunted.scores.min() < 0.05
    assert np.array_equal(hunted.classes == "case", hunted.scores > 0.5)


def test_with_positives_only_the_figures_are_lower_bounds_and_say_so(hunted):
    rest, hits = ~hunted.known, hunted.expected_hits(100)
    assert hunted.quality["average_precision"] < average_precision_score(
        BAD[rest], hunted.scores[rest]
    )
    assert hits.lower_bound and hits.chance < hits.value < BAD[hunted.ranked(100)].sum()
    assert "at least" in hunted.summary()[1] and "lower bounds" in hunted.summary()[4]


def test_known_classes_give_a_range_that_holds_the_truth(taught):
    truths = {
        "roc_auc": roc_auc_score(BAD[1000:], taught.scores[1000:]),
        "average_precision": average_precision_score(BAD[1000:], taught.scores[1000:]),
        "accuracy": np.mean(taught.classes[1000:] == BAD[1000:]),
    }
    for name, estimate in taught.estimates.items():
        assert estimate.low <= truths[name] <= estimate.high and estimate.value > estimate.degree
    hits = taught.expected_hits(50)
    assert hits.chance < hits.low <= BAD[taught.ranked(50)].sum() <= hits.high
    assert taught.settings["positive"] == "true" and set(taught.classes) == {True, False}


def test_known_nodes_carry_their_held_out_scores(taught):
    own = roc_auc_score(BAD[:1000], taught.scores[taught.known])
    assert own == pytest.approx(taught.quality["roc_auc"], abs=1e-3) and own < 0.999


def test_the_worklist_is_the_best_of_the_unknown(hunted):
    frame, worklist = hunted.to_frame(), hunted.worklist(50)
    assert list(frame) == ["id", "class", "score", "reasons"] and len(frame) == 2000
    expected = frame[~frame["id"].isin(CASES)].nlargest(50, "score")
    pd.testing.assert_frame_equal(worklist, expected.reset_index(drop=True))
    assert len(hunted.worklist(None)) == len(hunted.worklist(10**6)) == 1970
    json.dumps([hunted.settings, hunted.quality, asdict(hunted.expected_hits())], allow_nan=False)


@pytest.mark.parametrize("kind", ["hunted", "taught"])
def test_results_repeat_at_any_thread_count_and_row_order(kind, request):
    first, order = request.getfixturevalue(kind), np.random.default_rng(0).permutation(2000)
    known = CASES[::-1] if kind == "hunted" else BANK.accounts.set_index("id")["bad"][999::-1]
    again = predict(PAYMENTS.reordered(order), known, threads=3)
    np.testing.assert_allclose(again.scores, first.scores[order], atol=1e-6)
    assert again.quality == pytest.approx(first.quality)
    assert again.worklist(20)["reasons"].tolist() == first.worklist(20)["reasons"].tolist()


def test_another_seed_gives_other_scores(hunted):
    other = predict(PAYMENTS, CASES, seed=1)
    assert 0.9 < np.corrcoef(other.scores, hunted.scores)[0, 1] < 0.999


@pytest.mark.parametrize("kind", ["hunted", "taught"])
def test_the_named_measures_are_those_that_raise_the_score(kind, request):
    prediction = request.getfixturevalue(kind)
    reasons, random, drops = prediction.reasons, np.random.default_rng(0), []
    rows = prediction.ranked(40)
    for row, named in zip(rows, reasons.named(rows), strict=True):
        ((scorer, _),) = reasons.trained.blocks(prediction.nodes[[row]])
        own, places = scorer.rows(prediction.nodes[[row]]), [place for place, _ in named]
        unusual = np.setdiff1d(np.flatnonzero(own[0] != reasons.typical), places)
        changed = own.repeat(3, axis=0)
        for copy, columns in enumerate((places, random.choice(unusual, len(places), False)), 1):
            changed[copy, columns] = reasons.typical[columns]
        scores = scorer.blend.chances(scorer.scale(changed))[:, 1]
        assert scores[0] == pytest.approx(prediction.scores[row], abs=1e-5)
        drops.append(scores[0] - scores[1:])
    named, others = np.mean(drops, axis=0)
    assert named > 0.1 and named > 10 * others


def test_a_reason_quotes_the_nodes_own_value_beside_its_peers():
    ages = np.random.default_rng(0).permutation(NODES) + 100.0
    graph = replace(with_attributes(RANDOM, age=ages), labels=0 * NODES, label_sets=(("Person",),))
    prediction = predict(graph, dict(enumerate(ages[:300] + 20 * np.sin(NODES[:300]) > 420)))
    for row in prediction.ranked(5):
        assert prediction.reasons[row][0] == f"has age of {ages[row]:.0f} (typical person: 299)"
    assert next(iter(prediction.importances)) == "attribute age"
    assert sum(prediction.importances.values()) == pytest.approx(1)


def test_reasons_can_be_picked_in_any_way(hunted):
    everything, rows = hunted.reasons.tolist(), hunted.ranked(5)
    assert max(map(len, everything)) == 3 and len(hunted.reasons[:0]) == 0
    assert hunted.reasons[rows].tolist() == [everything[row] for row in rows]
    assert hunted.reasons[hunted.known].tolist() == [
        hunted.reasons[r] for r in CASES.index.sort_values()
    ]
    assert hunted.reasons[-1] == everything[-1]


@pytest.mark.parametrize("positives_only", [False, True])
def test_shuffled_classes_are_reported_as_chance_even_around_huge_hubs(positives_only):
    """A node's own class comes back to it through a hub, unless that is prevented."""
    hubs = Graph.from_edges([(node, 400 + node % 3) for node in NODES] + [(0, 1)])
    found = []
    for seed in range(4):
        marked = np.random.default_rng(seed).permutation(400)[:300] < 80
        known = np.flatnonzero(marked) if positives_only else dict(enumerate(marked))
        prediction = predict(hubs, known, seed=seed)
        assert "no better than chance" in prediction.summary()[-1]
        found.append(prediction.quality["roc_auc"])
    assert np.mean(found) == pytest.approx(0.5, abs=0.05)


def test_known_neighbours_tell_communities_that_look_alike_apart():
    graph = Graph.from_networkx(nx.planted_partition_graph(4, 100, 0.12, 0.005, seed=0))
    prediction = predict(graph, {node: "abcd"[node // 100] for node in range(0, 400, 3)})
    right = prediction.classes == np.repeat(list("abcd"), 100)
    assert right[~prediction.known].mean() > 0.95 and set(prediction.quality) == {"accuracy"}
    assert prediction.scores.min() >= 0.25 and prediction.expected_hits() is None
    best = prediction.worklist(1).iloc[0]
    assert repr(best["class"]) in best["reasons"][0]
    hunting = predict(graph, {node: "abcd"[node // 100] for node in range(0, 400, 3)}, positive="c")
    assert (hunting.worklist(50)["id"] // 100 == 2).all()


def test_text_is_learnt_from():
    random = np.random.default_rng(0)
    words = random.integers(100, size=(400, 12)) + 60 * (NODES % 2)[:, None]
    texts = np.array([" ".join(f"w{word}" for word in row) for row in words], object)
    graph = replace(RANDOM, attributes=encode_attributes(RANDOM.ids, {}, {"bio": texts}))
    prediction = predict(graph, dict(enumerate(NODES[:200] % 2)), positive=1)
    assert np.mean(prediction.classes == NODES % 2) > 0.95
    assert prediction.worklist(1)["reasons"][0][0].endswith("in bio")


def test_a_plugins_named_columns_show_in_the_reasons():
    class Luck(graphroles.Features):
        name = "luck"

        def compute(self, graph, state, run):
            return np.column_stack([graph.ids % 10, graph.degrees])

        def columns(self, state):
            return ["luck", "friends"]

    method = Method(name="lucky", features=Luck(), encoder="projection")
    prediction = predict(RANDOM, NODES[:300][NODES[:300] % 10 == 9], method=method)
    worklist = prediction.worklist(10)
    assert (worklist["id"] % 10 == 9).all() and prediction.settings["method"] == "lucky"
    assert "has luck 9 (typical node: 4)" in worklist["reasons"][0]


def test_the_label_that_marks_the_cases_is_hidden_and_only_their_kind_is_scored():
    sets = ("Account",), ("Account", "Fraud"), ("Shop",)
    graph = replace(RANDOM, labels=np.select([NODES < 30, NODES >= 300], [1, 2]), label_sets=sets)
    admitted = []
    by_label, by_id = (
        predict(graph, known_label="Fraud", admit=admitted.append),
        predict(graph, range(30)),
    )
    assert by_label.nodes.tolist() == admitted[0].tolist() == list(range(300))
    assert not by_label.beats_chance and by_label.graph is graph
    assert by_label.scores.tolist() == by_id.scores.tolist() and by_id.notes[0].endswith("Fraud.")


def test_the_target_and_its_copies_are_hidden():
    fraud = (NODES % 8 == 0).astype(object)
    graph = with_attributes(RANDOM, fraud=fraud, copy=fraud.astype(float))
    prediction = predict(replace(graph, properties={"fraud": fraud}), "fraud")
    assert not prediction.beats_chance
    assert (
        "'fraud' is the target" in prediction.notes[0] and "'copy' mirrors" in prediction.notes[1]
    )


def test_a_column_that_gives_the_cases_away_is_named(hunted):
    closed = np.where(NODES < 40, np.random.default_rng(0).uniform(1, 30, 400), np.nan)
    (note,) = predict(with_attributes(RANDOM, closed=closed), range(40)).notes
    assert "closed'" in note and not hunted.notes


def test_ids_match_as_text_and_absent_ones_are_named():
    graph = replace(RANDOM, ids=NODES.astype(str).astype(object))
    prediction = predict(graph, [*range(10), "ghost"])
    assert prediction.known.sum() == 10 and prediction.notes[0].endswith("left out: 'ghost'.")
    assert predict(RANDOM, map(str, range(10))).scores.tolist() == prediction.scores.tolist()


def test_a_class_of_one_is_named_and_stays_out_of_the_worklist():
    prediction = predict(RANDOM, {0: "odd"} | {node: "ab"[node % 2] for node in range(1, 21)})
    assert "'odd'" in prediction.notes[0] and prediction.known.sum() == 21
    assert set(prediction.classes) <= {"a", "b"}


@pytest.mark.parametrize(
    "graph",
    [
        Graph.from_networkx(nx.cycle_graph(15)),
        Graph.from_networkx(nx.star_graph(20)),
        Graph.from_edges([(0, 1)], nodes=range(16), weights=[1e30], times=[5], directed=True),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_smallest_and_barest_graphs_get_finite_scores(graph):
    everyone = {node: node % 2 for node in range(graph.node_count)}
    for known in range(5), dict(zip(range(6), "aabbcc", strict=True)), everyone:
        prediction = predict(graph, known)
        assert ((prediction.scores >= 0) & (prediction.scores <= 1)).all()
        assert len(prediction.worklist()) == graph.node_count - len(known)
        assert "nan" not in " ".join(prediction.summary())


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({}, "in one way"),
        ({"known": [1], "known_label": "Fraud"}, "in one way"),
        ({"known": []}, "No known cases"),
        ({"known": 7}, "this int is none"),
        ({"known": [[1, 2]]}, "list of ids"),
        ({"known": [1, 2, 3]}, "Too few known cases: only 3"),
        ({"known": [1]}, "only one node"),
        ({"known": ["x", "y"]}, "None of the known ids is in the graph: 'x', 'y'"),
        ({"known": dict.fromkeys(range(9))}, "No selected node has a class"),
        ({"known": dict(enumerate("aaaaaaab"))}, "'b' has only one node"),
        ({"known": dict(enumerate("ab" * 9)), "positive": "c"}, "no class 'c'"),
        ({"known": NODES}, "only 0 other nodes"),
        ({"known": "fraud"}, "lacks the property 'fraud'"),
        ({"known_label": "Fraud"}, "has the label 'Fraud'"),
        ({"known": range(9), "seed": -1}, "seed must be"),
        ({"known": range(9), "window": 3}, "window is for a method"),
        ({"known": range(9), "method": "rolex"}, "'rolx'"),
    ],
)
def test_bad_input_is_refused(choices, message):
    with pytest.raises(graphroles.GraphRolesError, match=message):
        predict(RANDOM, **choices)


def test_a_property_that_holds_lists_is_refused():
    with pytest.raises(graphroles.InputError, match="holds lists"):
        predict(replace(RANDOM, properties={"vector": np.ones((400, 2))}), "vector")


@pytest.mark.filterwarnings("error")
def test_many_classes_of_two_are_learnt_without_warnings():
    prediction = predict(RANDOM, dict(enumerate(NODES[:60] // 2)))
    assert prediction.estimates["accuracy"].chance == pytest.approx(1 / 30)
    assert not prediction.beats_chance
