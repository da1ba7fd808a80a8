"""What holds for the table of measures as a whole."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphroles
from graphroles import Graph, Run, Yardsticks, measure, measures
from graphroles.graph.attributes import encode_attributes
from graphroles.methods.stages import USES
from graphroles.testing import graphs


def random_rows(seed, nodes=40, count=400):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "source": (nodes * random.random(count) ** 3).astype(int),
            "target": random.integers(nodes, size=count),
            "weight": random.lognormal(0, 8, count) * random.choice([1, -1], count, p=[0.9, 0.1]),
            "type": random.choice(list("ABCDEFGHIJ"), count),
            "time": random.integers(30, size=count),
        }
    )


def graph_of(rows, nodes=40, directed=True):
    details = {f"{name}s": rows.get(name) for name in ("weight", "type", "time")}
    ends = rows[["source", "target"]].to_numpy()
    return Graph.from_edges(ends, nodes=range(nodes), directed=directed, **details)


def said(graph, name, node):
    table = measure(graph, Run())
    column = table.columns[table.names.index(name)]
    return column.said(column.shown(table.column(name)[list(graph.ids).index(node)]))


@settings(max_examples=10)
@given(st.integers(0, 999), st.booleans())
def test_row_order_and_node_numbers_leave_no_trace(seed, directed):
    rows, place = random_rows(seed), np.random.default_rng(seed).permutation(40)
    moved = rows.assign(source=place[rows["source"]], target=place[rows["target"]]).sample(frac=1)
    first, second = (measures(graph_of(each, directed=directed)) for each in (rows, moved))
    assert list(first) == list(second)
    assert (first.to_numpy() == second.to_numpy()[place]).all()


def test_the_thread_count_leaves_no_trace():
    rows = random_rows(0, nodes=9000, count=40_000)
    one, many = (measure(graph_of(rows, 9000), Run(threads=n)).rows(slice(None)) for n in (1, 3))
    assert (one == many).all()


def test_other_units_change_only_the_amounts_and_times():
    rows = random_rows(1)
    changed = graph_of(rows.assign(weight=rows["weight"] * 100, time=rows["time"] * 24 + 7e8))
    before, after = measure(graph_of(rows), Run()), measure(changed, Run())
    factors = [{"amount": 100, "span": 24}.get(column.unit, 1) for column in before.columns]
    assert after.names == before.names
    assert after.rows(slice(None)) == pytest.approx(before.rows(slice(None)) * factors, rel=1e-6)
    assert (after.scaled_rows(slice(None)) == before.scaled_rows(slice(None))).all()


@settings(max_examples=20)
@given(st.sets(st.sampled_from(USES)), st.booleans())
def test_uses_choose_among_the_same_columns(uses, directed):
    graph = graphs.with_other("labels")
    graph = graph if directed else graph.undirected()
    everything, some = measure(graph, Run()), measure(graph, Run(), uses)
    assert list(some.columns) == [column for column in everything.columns if column.needs <= uses]
    assert (some.rows(slice(None)) == everything.only(some.names).rows(slice(None))).all()


@pytest.mark.parametrize("use", USES)
def test_a_measure_reads_no_more_than_it_needs(use):
    others = set(USES) - {use}
    usual = measure(graphs.varied(), Run(), others)
    changed = measure(graphs.with_other(use), Run(), others)
    assert (usual.rows(slice(None)) == changed.rows(slice(None))).all()


@pytest.mark.parametrize("build", graphs.AWKWARD.values(), ids=graphs.AWKWARD)
@pytest.mark.parametrize("time", [0.0, np.nan, 1e300])
def test_values_are_finite_on_awkward_graphs(build, time):
    graph = replace(build(), directed=True)
    links = graph.relationships
    times = np.where(np.arange(len(links)) % 2, time, -time)
    weights = np.where(np.arange(len(links)) % 3, 1e300, 1e-300)
    extreme = graph.with_relationships(replace(links, times=times, weights=weights))
    assert np.isfinite(measures(extreme).to_numpy()).all()
    assert np.isfinite(graphroles.embed(extreme, roles=None).vectors).all()


@given(st.lists(st.text(min_size=1, max_size=6), min_size=3, max_size=3, unique=True))
def test_any_name_can_be_queried(texts):
    texts = [text.replace("\0", "?") for text in texts]
    graph = Graph.from_edges([(0, 1), (1, 2), (2, 3)], types=texts, directed=True)
    values = {texts[0]: np.array([f"x{text}" for text in texts] + [None], object)}
    graph = replace(
        graph,
        labels=np.array([0, 1, 2, 2]),
        label_sets=tuple((text,) for text in texts),
        attributes=encode_attributes(graph.ids, values, {}),
    )
    frame, table = measures(graph), measure(graph, Run())
    assert frame.columns.is_unique
    named = [each.name for each in table.columns if each.needs - {"direction"} and each.hops < 2]
    for name in named[::5]:
        assert len(frame.query(f"`{name}` > 0")) == (frame[name] > 0).sum()


def test_phrases_name_the_type_and_the_window():
    start, hour = pd.Timestamp("2025-01-01"), pd.Timedelta(hours=1)
    graph = Graph.from_edges(
        [("victim", "mule"), ("mule", "boss"), ("boss", "shop")],
        types=["PAID"] * 3,
        weights=[9500, 9120, 12.37],
        times=[start, start + 2 * hour, start + 60 * hour],
        directed=True,
    )
    assert said(graph, "incoming links", "mule") == "receives 1 PAID"
    assert (
        said(graph, "incoming amount, total", "mule") == "receives a total amount of 9,500 in PAID"
    )
    assert said(graph, "median wait", "mule") == "waits 2 hours before sending PAID on"
    assert (
        said(graph, "share passed on soon", "mule")
        == "passes on 96% of what it receives in PAID within 5 hours"
    )
    assert (
        said(graph, "targets' share passed on soon", "victim")
        == "sends to nodes that pass on 96% of what they receive in PAID within 5 hours"
    )
    assert measures(graph).loc["mule", "incoming amount, total"] == 9500


def test_a_type_is_never_taken_for_the_gap_in_a_phrase():
    graph = Graph.from_edges([(0, 1), (0, 2)], types=["{}(s)"] * 2, directed=True)
    assert said(graph, "targets", 0) == "sends { }( s) to 2 nodes"


def test_a_mean_of_equal_counts_is_that_count():
    for size in range(2, 40):
        frame = measures(Graph.from_edges([(leaf, 0) for leaf in range(1, size)], directed=True))
        assert frame.loc[1, ["neighbours' degree", "targets' sources"]].tolist() == [size - 1] * 2


def test_refunds_and_links_without_a_weight_are_not_payments():
    graph = Graph.from_edges(
        [(0, 1), (0, 2), (0, 1), (0, 3)],
        types=["PAID", "PAID", "PAID", "KNOWS"],
        weights=[30, 20, -5, 1],
        directed=True,
    )
    row = measures(graph).loc[0]
    assert row[["outgoing links", "outgoing amount, total"]].tolist() == [4, 50]
    assert row["negative PAID out, amount"] == 5 and "KNOWS out, amount" not in row
    assert said(graph, "outgoing amount, least", 0) == "sends a smallest amount of 20 in PAID"


@pytest.mark.parametrize("columns", [[], ["type"], ["weight"], ["type", "weight", "time"]])
def test_an_undirected_edge_that_is_listed_both_ways_counts_once(columns):
    rows = random_rows(2)[["source", "target", *columns]]
    both = pd.concat([rows, rows.rename(columns={"source": "target", "target": "source"})])
    once, twice = (measures(graph_of(each, directed=False)) for each in (rows, both))
    assert once.equals(twice)


def test_a_path_through_a_hub_is_not_followed():
    def cycles(spokes):
        edges = [(0, 1), (1, 2), (2, 0), *((1, 3 + spoke) for spoke in range(spokes))]
        return measures(Graph.from_edges(edges, directed=True)).loc[0, "cycles of 3"]

    assert (cycles(31), cycles(32)) == (1, 0)


def test_rare_types_are_counted_without_a_dense_column():
    edges = [(kind, 500 + link) for kind in range(500) for link in range(kind % 3 + 1)]
    graph = Graph.from_edges(edges, types=[f"T{kind}" for kind, _ in edges], directed=True)
    table = measure(graph, Run())
    assert table.column("T499 out, count").tolist() == [2 * (node == 499) for node in graph.ids]
    assert table.column("T499 in, count")[500:].tolist() == [1, 1, 0]
    assert sum(part.size for part in table.parts) < 250 * graph.node_count


def test_kinds_leave_out_labels_that_only_mark():
    graph = Graph.from_edges([(0, 3), (1, 3), (2, 3)])
    sets = ("Account",), ("Account", "Flagged"), ("Shop",)
    frame = measures(replace(graph, labels=np.array([0, 0, 1, 2]), label_sets=sets))
    assert frame.iloc[:, 6:].to_dict("list") == {
        "is Account": [1, 1, 1, 0],
        "is Shop": [0, 0, 0, 1],
        "neighbours of kind Account": [0, 0, 0, 3],
        "neighbours of kind Shop": [1, 1, 1, 0],
    }


def test_attributes_keep_their_units_and_wide_ones_stay_out():
    graph = Graph.from_edges([(0, 1), (0, 2)])
    values = {
        "age": np.array([0, 70.0, np.nan]),
        "city": np.array(["Oslo", "Rome", "Oslo"], object),
    }
    text = {"notes": np.array([" ".join(f"w{n}" for n in range(99))] * 3, object)}
    graph = replace(graph, attributes=encode_attributes(graph.ids, values, text))
    assert measures(graph).iloc[:, 6:].to_dict("list") == {
        "attribute age": [0, 70, 35],
        "attribute city = Oslo": [1, 0, 1],
        "attribute city = Rome": [0, 1, 0],
        "neighbours' attribute age": [52.5, 0, 0],
        "neighbours' attribute city = Oslo": [0.5, 1, 1],
        "neighbours' attribute city = Rome": [0.5, 0, 0],
    }
    assert measures(graph.reordered(np.array([2, 0, 1])))["attribute age"].tolist() == [35, 0, 70]


def test_yardsticks_make_a_part_of_a_larger_graph_measure_the_same():
    rows, more = random_rows(3), random_rows(4).assign(type="K")
    more[["source", "target", "time"]] += 40
    part = graph_of(rows)
    yardsticks = Yardsticks.from_state(Yardsticks.of(part, Run()).to_state())
    alone = measure(part, Run())
    names = [column.name for column in alone.columns if column.topic != "recency"]
    within = measure(graph_of(pd.concat([rows, more]), 80), Run(), yardsticks=yardsticks)
    expected = alone.only(names).rows(slice(40))
    assert within.only(names).rows(slice(40)) == pytest.approx(expected, rel=1e-4, abs=1e-6)
