"""`explain`, `similar` and `members` on what is in memory."""

import numpy as np
import pandas as pd
import pytest

import graphroles
from graphroles import InputError, OptionError
from graphroles.demo.bank import bank

BANK = bank(accounts=800)


@pytest.fixture(scope="module")
def result():
    return graphroles.embed(BANK.graph())


def test_unusual_measures_and_counterparties_match_a_plain_calculation(result):
    paid = BANK.transactions
    employer = BANK.accounts["id"][BANK.accounts["kind"] == "employer"].iloc[0]
    explanation, table = (
        graphroles.explain(result, employer, count=3),
        graphroles.measures(result.source),
    )
    assert len(explanation.links.unusual) == 3 and explanation.links.peers == 800
    for each in explanation.links.unusual:
        column = table[each.measure]
        assert each.value == pytest.approx(column[employer], rel=1e-6)
        rank = (column < column[employer]).mean() + (column == column[employer]).mean() / 2
        assert each.percentile == pytest.approx(100 * rank, abs=0.051) and abs(rank - 0.5) > 0.45
    totals = paid[paid["source"] == employer].groupby("target")["amount"].agg(["count", "sum"])
    assert [(x.key, x.direction, x.count, x.amount) for x in explanation.links.counterparties] == [
        (key, "out", count, pytest.approx(total))
        for key, count, total in totals.nlargest(3, "sum").itertuples()
    ]
    row = result.ids.tolist().index(employer)
    assert explanation.embedded.role_name == result.role_names[row] in str(explanation)
    assert employer in table.query(explanation.embedded.rule).index


def test_a_prediction_is_explained_by_its_reasons():
    prediction = graphroles.predict(
        BANK.graph(), BANK.accounts["id"][BANK.accounts["bad"]].tolist()[:20]
    )
    best = prediction.worklist(1).iloc[0]
    explanation = graphroles.explain(prediction, best["id"])
    assert (explanation.predicted.score, explanation.predicted.reasons) == (
        best["score"],
        best["reasons"],
    )
    assert best["reasons"][0] in str(explanation) and "today" not in str(explanation)


def test_look_alikes_and_members_of_a_result(result):
    distances = pd.Series(np.linalg.norm(result.vectors - result.vectors[7], axis=1), result.ids)
    found = graphroles.similar(result, result.ids[7], count=4)
    assert [each.key for each in found.nearest] == distances.nsmallest(5).index[1:].tolist()
    assert found.usual_distance == pytest.approx(distances.drop(result.ids[7]).median())
    worst = graphroles.members(result, 0, outliers=True, count=3)
    scores = pd.Series(result.outlier_scores, result.ids)[result.roles == 0]
    assert [each.key for each in worst.nodes] == scores.nlargest(3).index.tolist()
    assert worst.total == len(scores) and graphroles.members(result, changed=True).total == 0
    with pytest.raises(InputError, match="'nobody'"):
        graphroles.explain(result, "nobody")
    with pytest.raises(OptionError, match="prefix is for a database"):
        graphroles.members(result, prefix="p")


def test_a_wide_frame_has_a_column_for_each_number(result):
    frame = result.to_frame(wide=True)
    assert np.array_equal(frame.filter(regex=r"^embedding_\d+$"), result.vectors)
    assert frame["role"].tolist() == result.roles.tolist()


def test_notebooks_show_roles_and_worklists_with_text_as_text():
    paid = BANK.transactions.replace(r"^A", "<i>A", regex=True)
    graph = graphroles.read_frames(paid, weight="amount", time="at")
    cases = ["<i>" + name for name in BANK.accounts["id"][BANK.accounts["bad"]]]
    found, predicted = graphroles.embed(graph), graphroles.predict(graph, cases[::2])
    roles, worklist = found._repr_html_(), predicted._repr_html_()
    assert found.profiles[0].name in roles and "&lt;i&gt;A" in roles and "<i>" not in roles
    assert predicted.worklist(1)["id"][0][3:] in worklist and "<i>" not in worklist
    assert "ROC AUC" in worklist
