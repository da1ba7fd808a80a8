"""Each role has a rule that is true of it, and a name that says the rule."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphroles
import protocol
from graphroles import Graph, InputError, Measure
from graphroles.demo.bank import bank
from graphroles.roles.naming import rule_in_words
from graphroles.roles.role import Condition
from planted_payments import payments


def recalls_and_precisions(graph, result):
    table, roles = graphroles.measures(graph), pd.Series(result.roles, result.ids)
    picks = [(roles.reindex(table.query(role.rule).index), role) for role in result.profiles]
    recalls = [(picked == role.number).sum() / role.size for picked, role in picks]
    return np.array(recalls), np.array([(picked == role.number).mean() for picked, role in picks])


@settings(max_examples=12)
@given(st.integers(0, 9999), st.sampled_from(["signature", "struc2vec", "node2vec"]))
def test_a_rule_holds_for_the_members_on_any_graph(seed, method):
    random = np.random.default_rng(seed)
    count, size = int(random.integers(2, 150)), int(random.integers(1, 500))
    graph = Graph.from_edges(
        (count * random.random((size, 2)) ** 2).astype(int),
        nodes=range(count),
        weights=random.lognormal(3, 2, size) * random.choice([1, 1, 1, -1], size)
        if seed % 2
        else None,
        types=random.choice(["PAID", "it's `odd`", "a b"], size) if seed % 3 else None,
        times=random.integers(10**6, size=size) if seed % 5 else None,
        directed=seed % 7 > 1,
    )
    if seed % 4 == 0:
        graph = replace(graph, labels=np.arange(count) % 3, label_sets=(("A",), ("B'",), ()))
    result = graphroles.embed(graph, method)
    recalls, precisions = recalls_and_precisions(graph, result)
    assert recalls.min() >= 0.8
    assert all(1 <= len(role.conditions) <= 3 for role in result.profiles)
    assert len({role.name for role in result.profiles}) == len(result.profiles)
    assert [role.precision for role in result.profiles] == pytest.approx(precisions, abs=1e-3)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ([("degree", "==", 1)], "leaf"),
        ([("degree", "==", 1), ("paid", ">=", 1500)], "leaf that receives at least 1,500 PAID"),
        ([("paid", "<=", 0)], "receives no PAID"),
        ([("degree", ">=", 2), ("degree", "<=", 6)], "has 2 to 6 neighbours"),
        (
            [("degree", "<=", 1), ("wait", "<=", 18000)],
            "has at most 1 neighbour and waits at most 5 hours",
        ),
    ],
)
def test_a_rule_in_words(rule, words):
    columns = {
        "degree": Measure("degree", "has {} neighbour(s)", "count"),
        "paid": Measure("paid", "receives {} PAID", "count"),
        "wait": Measure("wait", "waits {}", "seconds"),
    }
    assert rule_in_words(tuple(Condition(*each) for each in rule), columns) == words


def test_like_customers_are_one_role_and_the_others_say_what_they_do():
    graph = payments()
    result = graphroles.embed(graph)
    names = pd.Series(result.role_names).groupby(graph.properties["kind"]).unique().map(list)
    assert len(result.profiles) == 5 and names.map(len).max() == 1
    assert names["mule"] == ["sends 1 PAID and receives at least 12 PAID"]
    assert names["merchant"] == ["receives at least 140 PAID and sends no PAID"]


def test_a_random_graph_is_not_cut_up():
    graph = Graph.from_networkx(nx.gnm_random_graph(2000, 16_000, seed=1))
    assert len(graphroles.embed(graph).profiles) <= 2


def test_the_figures_in_a_name_follow_a_graph_that_grows():
    random, result = np.random.default_rng(0), None
    edges = (1000 * random.random((9000, 2)) ** 2).astype(int)
    for night in range(22):
        graph = Graph.from_edges(edges[: int(2500 * 1.06**night)], nodes=range(1000))
        result = graphroles.embed(graph, previous=result)
    recalls, precisions = recalls_and_precisions(graph, result)
    assert recalls.min() >= 0.8 and np.median(precisions) >= 0.7


def test_roles_never_mix_kinds_whatever_their_number():
    graph = Graph.from_networkx(nx.powerlaw_cluster_graph(600, 2, 0.4, seed=0))
    graph = replace(graph, labels=np.arange(600) % 3, label_sets=(("A",), ("B",), ("C",)))
    for asked, expected in ("auto", None), (7, 7), (2, 3):
        result = graphroles.embed(graph, roles=asked)
        assert pd.Series(graph.labels).groupby(result.roles).nunique().max() == 1
        assert expected in (None, len(result.profiles))
    assert result.notes == ["No role mixes kinds of node, so there are 3 roles, not 2."]
    again = graphroles.embed(graph.reordered(np.arange(600)[::-1]), model=result.model)
    assert (again.roles[::-1] == result.roles).all()


def test_communities_are_named_by_a_member_with_links():
    shape = nx.disjoint_union_all([nx.wheel_graph(30), nx.wheel_graph(20), nx.empty_graph(9)])
    names = graphroles.embed(Graph.from_networkx(shape), "node2vec", roles=3).role_names
    assert names[[5, 35, 55]].tolist() == [
        "community around 0",
        "community around 30",
        "community of nodes without links",
    ]


def test_a_plugins_named_columns_describe_its_roles():
    class Parity(graphroles.Features):
        name = "parity"

        def compute(self, graph, state, run):
            return np.c_[graph.degrees % 2, np.log1p(graph.degrees) / 100]

        def columns(self, state):
            return ["odd degree", Measure("size", "is of size {}")]

    graph = Graph.from_networkx(nx.gnm_random_graph(200, 900, seed=0))
    result = graphroles.embed(graph, "degree", features=Parity(), roles=2, standardise=False)
    assert [role.traits[0] for role in result.profiles] == ["odd degree"] * 2
    assert {role.phrase("odd degree") for role in result.profiles} == {
        "has odd degree 0",
        "has odd degree 1",
    }


def test_an_odd_node_is_more_of_an_outlier_than_a_large_one():
    sizes = np.geomspace(20, 400, 60).astype(int)
    shape = nx.disjoint_union_all([nx.star_graph(size) for size in [*sizes, 90]])
    hubs = np.r_[0, np.cumsum(sizes + 1)]
    shape.add_edges_from((hubs[-1] + leaf, hubs[-1] + leaf + 1) for leaf in range(1, 4, 2))
    scores = graphroles.embed(Graph.from_networkx(shape), roles=2).outlier_scores[hubs]
    assert scores.argmax() == 60 and scores[59] < 0.5


@pytest.mark.parametrize("name", ["bitcoin-otc", "pole", "amlsim"])
def test_rules_and_names_on_public_graphs(data, name):
    graph, nodes = protocol.load_typed(name)
    result = graphroles.embed(graph)
    recalls, precisions = recalls_and_precisions(graph, result)
    assert recalls.min() >= 0.8 and np.median(precisions) >= 0.5
    if name == "bitcoin-otc":
        counts = pd.crosstab(result.role_names, nodes["label"].to_numpy())
        frauds = counts[(counts["fraud"] >= 10) & (counts["fraud"] > counts["benign"])]
        assert frauds["fraud"].sum() > 120 and all("DISTRUSTS" in each for each in frauds.index)
    if name == "pole":
        kinds = pd.Series([role.name.partition(":")[0] for role in result.profiles]).value_counts()
        assert kinds["Person"] >= 3 and kinds["Location"] >= 3
    if name == "amlsim":
        oddest = np.argsort(-result.outlier_scores)[:100]
        assert (
            nodes["label"][oddest] == nodes["label"].value_counts().index[-1]
        ).mean() > 0.3  # of all: 0.09


@pytest.fixture(scope="module")
def paid():
    return bank(accounts=1500).transactions.assign(type="PAID")


@pytest.fixture(scope="module")
def model(paid):
    return graphroles.embed(bank_graph(paid)).model


def bank_graph(paid, **choices):
    return graphroles.read_frames(paid, **{"weight": "amount", "time": "at"} | choices)


def test_a_model_places_another_bank(model):
    later = bank(seed=1, accounts=2000).transactions.assign(type="PAID")
    assert graphroles.embed(bank_graph(later), model=model).notes == []


@pytest.mark.parametrize("change", ["cents", "cut-out", "type", "no times"])
def test_an_unlike_graph_is_refused_unless_forced(paid, model, change):
    near = paid[paid["source"] == paid["source"].iloc[500]][["source", "target"]].stack()
    graph = {
        "cents": lambda: bank_graph(paid.assign(amount=paid["amount"] * 100)),
        "cut-out": lambda: bank_graph(paid[paid["source"].isin(near) | paid["target"].isin(near)]),
        "type": lambda: bank_graph(paid.assign(type="FOLLOWS")),
        "no times": lambda: bank_graph(paid, time=None, directed=True),
    }[change]()
    with pytest.raises(InputError, match=r"unlike the one.*--force"):
        graphroles.embed(graph, model=model)
    forced = graphroles.embed(graph, model=model, force=True)
    assert "unlike" in forced.notes[0]
    assert recalls_and_precisions(graph, forced)[0].min() >= 0.8


def test_a_two_hop_cut_out_of_a_plain_graph_is_refused():
    shape = nx.powerlaw_cluster_graph(4000, 6, 0.1, seed=0)
    model = graphroles.embed(Graph.from_networkx(shape)).model
    other = nx.powerlaw_cluster_graph(2500, 6, 0.1, seed=1)
    assert graphroles.embed(Graph.from_networkx(other), model=model).notes == []
    with pytest.raises(InputError, match="unlike"):
        graphroles.embed(Graph.from_networkx(nx.ego_graph(shape, 3000, 2)), model=model)
