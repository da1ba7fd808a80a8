"""Times, windows, events and queries, read from a real server."""

import json
import time
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from graphroles import GraphRolesError, InputError, embed, members, read_neo4j, write_neo4j
from graphroles.database import tuning
from graphroles.database.read import read_again
from graphroles.database.selection import Selection
from relationship_rows import rows

NOON = datetime(2024, 1, 31, 12, tzinfo=UTC)


def add_bank(db, as_events, accounts=40, payments=300):
    """The same payments as nodes or as relationships. The last accounts have none."""
    random = np.random.default_rng(0)
    ends = random.integers(accounts - 3, size=(payments, 2))
    ends[:100, 0] = 0
    made = [
        {"ends": pair, "amount": int(random.integers(-5, 50)), "at": NOON + timedelta(hours=place)}
        for place, pair in enumerate(ends.tolist())
    ]
    del made[1]["amount"], made[2]["at"]
    values = "{amount: p.amount, at: p.at}"
    link = f"-[:SENT]->(:Tx {values})-[:TO]->" if as_events else f"-[:Tx {values}]->"
    db.write("MATCH (n) DETACH DELETE n")
    db.write(
        f"""UNWIND range(0, $count - 1) AS i CREATE (n:Account {{id: i}}) WITH collect(n) AS all
        WITH all, all[1] AS one, all[2] AS two CREATE (one)-[:KNOWS]->(two)
        WITH all UNWIND $made AS p WITH p, all[p.ends[0]] AS a, all[p.ends[1]] AS b
        CREATE (a){link}(b)""",
        count=accounts,
        made=made,
    )


@pytest.mark.parametrize("labels", [[], ["Account"]])
def test_events_equal_the_same_graph_stored_as_relationships(db, monkeypatch, labels):
    for name, size in {"EDGES_PER_READ": 60, "NODES_PER_READ": 50, "IDS_PER_SCAN": 70}.items():
        monkeypatch.setattr(tuning, name, size)
    choices = {"labels": labels, "key": "id", "weight": "amount", "time": "at"}
    window = {"since": "2024-02-01", "until": NOON + timedelta(days=9)}
    graphs = []
    for via in [], ["Tx"]:
        add_bank(db, as_events=bool(via))
        options = {}, window, {"types": "Tx", "directed": False}
        graphs.append([read_neo4j(db, via=via, **choices, **more) for more in options])
    for stored, through in zip(*graphs, strict=True):
        assert sorted(through.ids) == sorted(stored.ids) == list(range(40))
        assert rows(through) == rows(stored) and through.dropped == stored.dropped
        assert (through.dated, through.directed) == (True, stored.directed)
    whole, windowed, _ = graphs[1]
    assert whole.type_names == ("KNOWS", "Tx", "negative Tx") and not whole.direction_optional
    assert len(rows(windowed)) < len(rows(whole))


SHOP = """
    CREATE (a:Account {id: 'a'}), (b:Account {id: 'b'}), (c:Account {id: 'c'}),
        (d:Device {id: 'd'}),
        (a)-[:SENT]->(t:Tx {amount: 7})-[:TO]->(b), (t)-[:TO]->(c), (t)-[:USED]->(d),
        (c)-[:SENT]->(:Tx {amount: 1}), (:Tx), (t)-[:NEXT]->(:Call:Tx {amount: 2})-[:TO]->(a),
        (b)-[:MADE]->(:Call {amount: 3})-[:TO]->(a), (a)-[:OWNS {amount: 'all'}]->(d)"""


def test_events_with_several_ends_or_none(db):
    db.write(SHOP)
    chosen = {"key": "id", "weight": "amount", "via": ["Tx", "Call"]}
    graph = read_neo4j(db, types=["SENT", "MADE", "TO"], **chosen)
    paths = [("a", "b", "Tx", 7, -1), ("a", "c", "Tx", 7, -1), ("b", "a", "Call", 3, -1)]
    assert rows(graph) == paths
    assert graph.dropped["Tx events with several ends (read once for each pair)"] == 1
    assert graph.dropped["Tx events without a selected node at both ends"] == 2
    assert graph.dropped["Call events without a selected node at both ends"] == 1
    assert ("a", "d", "Tx", 7, -1) in rows(read_neo4j(db, types="Tx", **chosen))


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"labels": "Account"}, "--via Call"),
        ({"labels": "Account", "types": ["SENT", "TO"]}, "--via Call"),
        ({"via": "Txx"}, "Did you mean 'Tx'"),
        ({"via": "Tx", "labels": "Tx"}, "both --label and --via"),
        ({"via": "Device", "labels": "Account"}, "no relationship leads from one to"),
        ({"via": "Tx", "query": "RETURN 1"}, "--query replaces"),
        ({"since": "30d"}, "--since needs times"),
        ({"parameters": {"x": 1}}, "--param gives values to a --query"),
    ],
)
def test_a_selection_of_events_that_wont_do(newest_db, choices, message):
    newest_db.write(SHOP)
    with pytest.raises(GraphRolesError, match=message):
        read_neo4j(newest_db, **choices)


def add_times(db, values):
    paths = (f"({{id: {n}}})-[:T{n % 2} {{at: {value}}}]->(hub)" for n, value in enumerate(values))
    db.write(f"CREATE (hub {{id: -1}}), {', '.join(paths)}")


AS_QUERY = {"query": "MATCH (a)-[r]->(b) RETURN a AS source, b AS target, r.at AS time"}


def test_every_kind_of_date(db, monkeypatch):
    values = [
        "datetime('2024-01-31T13:00:00.25[Europe/Paris]')",
        "localdatetime('2024-01-31T12:00')",
        "date('2024-01-31')",
        "'31/01/2024 12:00'",
        "'01/02/2024'",
        "null",
    ]
    add_times(db, values)
    noon = NOON.timestamp()
    expected = [noon + 0.25, noon, noon - 43_200, noon, noon + 43_200, -1]
    for choices, passes in ({"time": "at"}, 1), (AS_QUERY, 1), (AS_QUERY, 0):
        monkeypatch.setattr(tuning, "MOST_QUERY_PASSES", passes)
        graph = read_neo4j(db, key="id", **choices)
        assert [row[4] for row in rows(graph)] == expected
        assert graph.dated and not graph.direction_optional


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["'01/02/2024'"], r"id\(n\) = \d+: the time '01/02/2024' could be.*--time-format"),
        (["'2024-01-31'", "'soon'"], "'soon' isn't a date"),
        (["duration('P1D')"], "is not a date or a number"),
        (["date()", "5"], "Some times are dates and others are numbers"),
        (["date()", "null", "5"], "Some times are dates and others are numbers"),
    ],
)
def test_times_that_wont_do(newest_db, values, message):
    add_times(newest_db, values)
    with pytest.raises(InputError, match=message):
        read_neo4j(newest_db, time="at")


def test_a_rolling_window_is_the_same_when_read_again(newest_db):
    add_times(newest_db, ["timestamp()", "timestamp() - 7200000"])
    graph = read_neo4j(newest_db, key="id", time="at", since="1h")
    assert [row[0] for row in rows(graph)] == [0] and graph.origin.selection.since == "1h"
    time.sleep(0.01)
    assert read_again(newest_db, graph.origin).origin.window == graph.origin.window


def test_what_changes_from_night_to_night_is_no_part_of_the_meaning():
    values = {"day": date(2024, 1, 31), "at": NOON, "span": timedelta(1), "ids": np.arange(2)}
    tonight = Selection(query="RETURN 1", since="30d", time_format="day-first", parameters=values)
    assert tonight.meaning() == Selection(query="RETURN 1").meaning()
    assert Selection(**json.loads(json.dumps(tonight.to_json()))) == tonight
    assert tonight.parameters == values | {"ids": [0, 1]}
    assert Selection(via=("Tx",)).meaning() != Selection().meaning()


PAYMENTS = "MATCH (a)-[r:Tx]->(b) WHERE r.amount >= $least RETURN a AS source, b AS target"


def test_parameters_on_the_command_line(newest_db, cli):
    add_bank(newest_db, as_events=False)
    query = f"{PAYMENTS}, r.at AS time, $part AS type"
    words = "embed", "--query", query, "--key", "id", "--method", "degree", "--roles", "2", "--json"
    nights = [
        json.loads(cli(*words, "--param", f"least={least}", "--param", "part=007", *more).stdout)
        for least, more in [(0, ()), (2, ("--since", "2024-02-01"))]
    ]
    assert nights[1]["edges"] < nights[0]["edges"]


@pytest.mark.parametrize(
    "query",
    [
        "CYPHER 5 runtime=slotted MATCH (a)-->(b) RETURN a AS source, b AS target, 2 AS weight",
        "MATCH (a)-[r]->(b) RETURN a AS source, b AS target, r.w AS weight; // it's done\n",
        "/*;*/ MATCH (a)-->(b) WHERE '$x //' <> '' RETURN a AS Source, b AS target, 2 AS Weight",
    ],
)
def test_queries_as_people_write_them(db, query):
    db.write("CREATE ({id: 1})-[:T {w: 2}]->({id: 2})")
    assert rows(read_neo4j(db, query=query, key="id")) == [(1, 2, "", 2, -1)]


def test_a_query_in_the_newest_cypher_with_a_column_to_spare(newest_db):
    newest_db.write("CREATE ({id: 1})-[:T {w: 2}]->({id: 2})")
    query = "CYPHER 25 MATCH (a)-[r]->(b) LET amount = r.w RETURN a AS source, b AS target, amount"
    graph = read_neo4j(newest_db, query=query, key="id")
    assert rows(graph) == [(1, 2, "", -1, -1)] and "amount play no part" in graph.notes[0]


@pytest.mark.parametrize(
    ("more", "choices", "message"),
    [
        (", r.amount", {"parameters": {"least": 1}}, "column 'r.amount' has no name"),
        ("", {}, "Give --param least=VALUE"),
        ("", {"parameters": {"lest": 1}}, "Did you mean 'least'"),
        ("", {"parameters": {"least": 1}, "since": "1d"}, "need the query to return `time`"),
    ],
)
def test_a_query_that_lacks_something(db, more, choices, message):
    with pytest.raises(GraphRolesError, match=message):
        read_neo4j(db, query=PAYMENTS + more, **choices)


def test_a_random_query_gives_a_graph_that_one_run_could_return(db, monkeypatch):
    monkeypatch.setattr(tuning, "EDGES_PER_READ", 50)
    db.write("UNWIND range(1, 200) AS i CREATE (:N {id: i})")
    query = """MATCH (n:N) WITH collect(n) AS nodes UNWIND range(0, 199) AS i
        RETURN nodes[i] AS source, nodes[(i + 1 + toInteger(rand() * 199)) % 200] AS target"""
    graph = read_neo4j(db, query=query, key="id")
    assert sorted(row[0] for row in rows(graph)) == list(range(1, 201))


def test_counts_of_links_see_through_events(db):
    found = []
    for via in [], ["Tx"]:
        add_bank(db, as_events=bool(via))
        graph = read_neo4j(db, via=via, key="id", weight="amount")
        write_neo4j(db, embed(graph, "degree", roles=2))
        found.append({node.key: node.links for node in members(db, count=40).nodes})
    assert found[0] == found[1] and found[1][0]["Tx out"] > 20
