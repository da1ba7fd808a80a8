"""The parts of `predict`, each against a plain calculation, and the whole on public graphs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.tree import ExtraTreeRegressor

from graphroles import Graph, Run, predict
from graphroles.measuring.table import measure
from graphroles.prediction.blend import Mix
from graphroles.prediction.cases import FOLDS, Cases
from graphroles.prediction.learners import LEARNERS, Lesson, class_quota
from graphroles.prediction.nearby import Nearby
from graphroles.prediction.quality import Ranking
from graphroles.prediction.training import Learnt
from graphroles.prediction.trees import Trees
from predicting import AMLSIM, TASKS

seeds = st.integers(0, 2**16)


def random_cases(seed, directed):
    random = np.random.default_rng(seed)
    edges, weights = random.integers(60, size=(200, 2)), random.uniform(1, 9, 200)
    graph = Graph.from_edges(edges, nodes=range(60), weights=weights, directed=directed)
    return Cases.of(graph, {node: node % 3 for node in range(45)}, None, None, seed, [])


@given(seeds, st.booleans())
def test_nearby_classes_are_the_ends_of_random_walks(seed, directed):
    cases = random_cases(seed, directed)
    edges = cases.graph.adjacency.toarray()
    ways = [edges, edges.T] if directed else [edges]
    steps = [each / np.maximum(each.sum(axis=1, keepdims=True), 1e-9) for each in ways]
    marks = np.vstack([np.eye(3)[np.arange(45) % 3], np.zeros((15, 3))])
    expected = [first @ then @ marks for first in steps for then in (np.eye(60), *steps)]
    nearby = Nearby.of(cases)
    found = nearby.seeing(np.ones(45, bool)).rows(np.arange(60))
    assert found.shape[1] == len({column.name for column in nearby.columns})
    np.testing.assert_allclose(found.reshape(60, -1, 6)[:, :, :3], np.stack(expected, 1), atol=1e-6)


@given(seeds, st.booleans())
def test_a_row_never_shows_its_own_class_nor_a_held_out_one(seed, directed):
    cases, fold = random_cases(seed, directed), seed % FOLDS
    table, nearby = measure(cases.graph, Run(threads=1), ()), Nearby.of(cases)
    rows = Learnt.of(cases, table, nearby).rows(fold)[:, len(table.columns) :]
    for place in range(0, 45, 9):
        visible = (cases.parts % FOLDS != fold) & (cases.parts != cases.parts[place])
        expected = nearby.seeing(visible).rows(cases.examples.nodes[[place]])[0]
        assert not visible[place]
        np.testing.assert_allclose(rows[place], expected, atol=1e-6)


@given(seeds)
def test_flat_trees_give_scikit_learns_outputs(seed):
    random = np.random.default_rng(seed)
    rows, targets = random.normal(size=(300, 4)).astype(np.float32), random.normal(size=(300, 3))
    models = [ExtraTreeRegressor(max_depth=d, random_state=seed).fit(rows, targets) for d in (2, 9)]
    trees = Trees.of([m.tree_ for m in models], [m.tree_.value[:, :, 0] for m in models])
    np.testing.assert_allclose(
        trees.sums(rows), sum(model.predict(rows) for model in models), atol=1e-6
    )
    assert not trees.credits(rows[:1], rows[0], np.zeros(1, int)).any()


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("cuts", [[0.5], [-0.5, 0.5]])
def test_each_learner_finds_and_credits_the_column_that_matters(name, cuts):
    rows = np.random.default_rng(0).normal(size=(1200, 6)).astype(np.float32)
    codes = np.digitize(rows[:, 4], cuts)
    fitted = LEARNERS[name](Lesson(rows[:600], codes[:600], False), np.random.default_rng(0))
    assert np.mean(fitted.logits(rows[600:]).argmax(axis=1) == codes[600:]) > 0.85
    high = rows[:, 4] > 1
    credits = fitted.credits(rows[high], np.zeros(6, np.float32), codes[high])
    assert np.mean(credits.argmax(axis=1) == 4) > 0.95


def test_the_mix_prefers_the_learner_that_is_right():
    random = np.random.default_rng(0)
    codes = random.integers(2, size=2000)
    logits = random.normal(size=(2, 2000, 2))
    logits[1] += np.eye(2)[codes]
    mix = Mix(np.array([0.9, 0.1]), np.zeros(2)).fitted(logits, codes, np.ones(2000))
    assert mix.weights.tolist() == pytest.approx([0, 1], abs=0.12)


@given(seeds)
def test_rankings_agree_with_scikit_learn_ties_and_weights_included(seed):
    random = np.random.default_rng(seed)
    scores, weights, hits = random.integers(9, size=50), random.random(50), np.arange(50) < 9
    ranking = Ranking(scores, hits)
    for ours, theirs in (
        (ranking.roc_auc, roc_auc_score),
        (ranking.average_precision, average_precision_score),
    ):
        assert ours(weights) == pytest.approx(theirs(hits, scores, sample_weight=weights))


@given(st.lists(st.integers(1, 500), min_size=1, max_size=6), st.integers(6, 2000))
def test_a_quota_is_the_largest_that_fits(sizes, limit):
    quota = class_quota(np.array(sizes), limit)
    assert np.minimum(sizes, quota).sum() <= limit
    assert quota >= max(sizes) or np.minimum(sizes, quota + 1).sum() > limit


@pytest.mark.parametrize("task", [TASKS[1], TASKS[3], AMLSIM], ids=lambda task: task.name)
def test_public_graphs_score_as_the_manual_says_and_as_reported(task, data):
    graph, classes, [(learnt, tested), *_] = task.load()
    prediction = predict(graph, dict(zip(learnt, classes[learnt], strict=True)))
    truth, said = task.truth(prediction, classes, tested), prediction.estimates[task.measure]
    assert truth >= task.goal - 0.005 and said.low <= truth <= said.high


def test_thirty_launderers_find_the_others_in_amlsim(data):
    graph, classes, _ = AMLSIM.load()
    bad = classes == AMLSIM.positive
    prediction = predict(graph, np.flatnonzero(bad)[:30])
    rest = ~prediction.known
    assert average_precision_score(bad[rest], prediction.scores[rest]) > 0.8
