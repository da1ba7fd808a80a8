import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from graphroles.demo.bank import LAUNDERERS, bank
from graphroles.errors import OptionError


def test_a_seed_gives_one_bank():
    first, again, other = bank(3, 600), bank(3, 600), bank(4, 600)
    pd.testing.assert_frame_equal(first.transactions, again.transactions)
    pd.testing.assert_frame_equal(first.accounts, again.accounts)
    assert (first.accounts["bad"] != other.accounts["bad"]).any()


def test_the_graph_has_every_payment_and_none_of_the_answers():
    made = bank(accounts=500)
    graph = made.graph()
    assert graph.ids.tolist() == made.accounts["id"].tolist()
    assert len(graph.relationships) == len(made.transactions)
    assert graph.weights.sum() == pytest.approx(made.transactions["amount"].sum())
    assert graph.directed and graph.dated and not graph.properties
    assert set(made.accounts.query("bad")["kind"]) == set(LAUNDERERS)


@pytest.mark.parametrize("seed", range(2))
def test_nothing_trivial_gives_the_launderers_away(seed):
    made = bank(seed)
    paid, ids, bad = made.transactions, made.accounts["id"], made.accounts["bad"]
    paid = paid.assign(round=paid["amount"] % 10 == 0, hour=paid["at"].dt.hour)
    columns = [np.arange(len(ids)), made.graph().degrees]
    for end in ("source", "target"):
        own = paid.groupby(end)
        parts = [own["amount"].agg(["count", "sum", "min", "max"]), own[["round", "hour"]].mean()]
        columns += list(pd.concat(parts, axis=1).reindex(ids).fillna(0).to_numpy().T)
    assert bad.mean() == pytest.approx(0.05)
    assert roc_auc_score(bad, columns[0]) == pytest.approx(0.5, abs=0.07)
    assert max(average_precision_score(bad, s * x) for x in columns for s in (1, -1)) < 0.25


def test_too_small_a_bank_is_refused():
    with pytest.raises(OptionError, match="accounts"):
        bank(accounts=10)
