"""Times, windows, events and frames."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphroles import GraphRolesError, InputError, LimitError, read_files, read_frames
from graphroles.graph.events import Legs, through_events
from graphroles.graph.window import Window, storable
from relationship_rows import rows

MOMENTS = [datetime(2024, 1, 31, 14, 5, tzinfo=UTC), datetime(2024, 7, 2, 0, 30, tzinfo=UTC)]


@pytest.fixture
def timed(tmp_path):
    def read(cells, **options):
        lines = "".join(f'n{place},hub,"{cell}"\n' for place, cell in enumerate(cells))
        (tmp_path / "edges.csv").write_text(f"source,target,at\n{lines}")
        return read_files(tmp_path / "edges.csv", time="at", **options)

    return read


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31T14:05:00Z", "2024-07-02 00:30"],
        ["2024-01-31T15:05:00.000+01:00", "2024-07-01T20:30-0400"],
        ["2024-01-31T15:05+01:00[Europe/Paris]", "2024-07-02T00:30Z[UTC]"],
        ["2024-01-31 15:05:00 Europe/Paris", "2024-07-02 00:30:00"],
        ["2024/1/31 14:05:00 UTC", "2024/7/2 02:30:00 +0200"],
        ["31/01/2024 14:05", "02/07/2024 00:30"],
        ["1/31/24 2:05 PM", "7/2/24 12:30 AM"],
        ["31.01.2024, 14:05:00,000", "2.7.2024 0:30"],
        ["31-Jan-24 14:05", "02-JUL-24 00:30"],
        ["January 31st, 2024 at 2:05\u202fp.m.", "Tuesday, July 2, 2024 12:30 am"],
        ["Wed, 31 Jan 2024 14:05:00 GMT", "Tue Jul 02 00:30:00 +0000 2024"],
    ],
    ids=lambda cells: cells[0],
)
def test_dates_as_people_save_them(timed, cells):
    graph = timed([*cells, "", "N/A"])
    assert [row[4] for row in rows(graph)] == [each.timestamp() for each in MOMENTS] + [-1, -1]
    assert graph.dated and graph.directed
    assert graph.dropped == {"missing times (kept)": 2}


@pytest.mark.parametrize(
    ("cell", "time_format"),
    [
        ("01.02.2024", None),
        ("20240201", None),
        ("01/02/2024", "day-first"),
        ("02/01/2024", "month-first"),
        ("24-02-01", "year-first"),
        ("01022024", "%d%m%Y"),
        ("1706745600", "seconds"),
        ("1706745600000", "milliseconds"),
        ("45323", "excel"),
    ],
)
def test_the_first_of_february(timed, cell, time_format):
    graph = timed([cell], time_format=time_format)
    assert graph.dated and rows(graph)[0][4] == datetime(2024, 2, 1, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["01/01/2024", "01/02/2024"], {}, "line 3.*2024-02-01 or 2024-01-02.*format day-first"),
        (["24-01-31"], {}, "line 2.*2031-01-24 or 2024-01-31"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], {}, "line 4.*'01/15/2024'.*day-first"),
        (["2024-01-01", "2024-02-30"], {}, "line 3: the time '2024-02-30'.*--time-format"),
        (["2024-01-01", "2024-01-02 14:05 PM"], {}, "line 3"),
        (["1", "2", "soon"], {}, "line 4: the time 'soon' isn't a number"),
        (["2024-01-01"], {"time_format": "%d/%m"}, "line 2.*doesn't fit"),
        (["2024-01-01"], {"time_format": "%Q"}, "'%Q' won't do"),
        (["2024-01-01"], {"time_format": "DD/MM"}, "day-first"),
        (["", ""], {}, "No selected relationship has a 'at'"),
        (["2024-01-01"], {"since": "30d"}, "times run from 2024-01-01 to 2024-01-01"),
        (["2024-01-01"], {"since": "6m"}, "--since '6m' isn't clear"),
        (["2024-01-01"], {"until": "01/02/2024"}, "isn't clear"),
        (["2024-01-01"], {"since": "2024"}, "is a number, but the times are dates"),
        (["2024-01-01"], {"since": "1d", "until": "2d"}, "is not before"),
        (["5"], {"since": "2024-01-01"}, "is a date, but the times are numbers"),
    ],
)
def test_unclear_times_are_refused(timed, cells, options, message):
    with pytest.raises(GraphRolesError, match=message):
        timed(cells, **options)


def test_a_window_holds_its_start_and_what_has_no_time(timed):
    days = ["2024-01-01", "2024-01-02", "2024-01-03", ""]
    graph = timed(days, since=date(2024, 1, 2), until="3 Jan 2024")
    assert [row[0] for row in rows(graph)] == ["n1", "n3"] and graph.node_count == 5
    assert (
        graph.dropped["relationships outside the window (from 2024-01-02, before 2024-01-03)"] == 2
    )


@pytest.mark.parametrize("units", [1, 1000])
@pytest.mark.parametrize("since", ["30d", "4 weeks", timedelta(days=30)])
def test_a_span_back_from_now_on_counts_since_1970(timed, units, since):
    now = datetime.now(UTC).timestamp()
    graph = timed([int((now - days * 86_400) * units) for days in (40, 20)], since=since)
    assert [row[0] for row in rows(graph)] == ["n1"] and not graph.dated


def test_numbers_are_times_too(timed):
    graph = timed([1, 2.5, 4], since="2", until=4, directed=False)
    assert rows(graph) == [("n1", "hub", "", -1, 2.5)] and not graph.directed


def test_a_resolved_window_can_be_stored_and_given_again():
    window = Window.of("30d", "1h")
    assert Window.of(storable(window.since), storable(window.until)) == window


def test_a_window_needs_times():
    with pytest.raises(GraphRolesError, match="--since needs times"):
        read_frames(pd.DataFrame({"source": [1], "target": [2]}), since="30d")


def test_parallel_and_negative_relationships_stay_apart():
    edges = pd.DataFrame({"source": "a", "target": "b", "type": "PAID", "amount": [5, 7, -2]})
    graph = read_frames(edges.assign(at=[1, 2, 3]), weight="amount", time="at")
    assert [row[2:] for row in rows(graph)] == [
        ("PAID", 5, 1),
        ("PAID", 7, 2),
        ("negative PAID", 2, 3),
    ]


BANK_NODES = """id,:LABEL,amount,at
a,Account,,
b,Account,,
c,Account,,
idle,Account,,
d,Device,,
t1,Tx,5,2024-01-01
t2,Tx,7,2024-01-02
t3,Tx,9,
cash,Tx,1,2024-01-03
"""
BANK_EDGES = """source,target,type
a,t1,SENT
t1,b,TO
a,t2,SENT
t2,b,TO
t2,c,TO
b,t3,SENT
t3,c,TO
t3,d,USED
c,cash,SENT
a,d,OWNS
"""


@pytest.fixture
def bank(tmp_path):
    (tmp_path / "edges.csv").write_text(BANK_EDGES)
    (tmp_path / "nodes.csv").write_text(BANK_NODES)
    return tmp_path / "edges.csv", tmp_path / "nodes.csv"


def test_events_are_read_as_relationships(bank):
    graph = read_files(*bank, labels="Account", via="Tx", weight="amount", time="at")
    first, second = (datetime(2024, 1, day, tzinfo=UTC).timestamp() for day in (1, 2))
    assert graph.ids.tolist() == ["a", "b", "c", "idle"]
    assert rows(graph) == [
        ("a", "b", "Tx", 5, first),
        ("a", "b", "Tx", 7, second),
        ("a", "c", "Tx", 7, second),
        ("b", "c", "Tx", 9, -1),
    ]
    assert graph.dropped == {
        "parallel edges (merged)": 1,
        "missing times (kept)": 1,
        "nodes with other labels": 1,
        "relationships that leave the selection": 2,
        "Tx events without a selected node at both ends": 1,
        "Tx events with several ends (read once for each pair)": 1,
    }


def test_types_choose_an_events_ends_and_the_other_relationships(bank):
    def found(**options):
        return {row[:3] for row in rows(read_files(*bank, via="Tx", directed=True, **options))}

    payments = {("a", "b", "Tx"), ("a", "c", "Tx"), ("b", "c", "Tx")}
    assert found() == payments | {("b", "d", "Tx"), ("a", "d", "OWNS")}
    assert found(types=["TO", "OWNS"]) == payments | {("a", "d", "OWNS")}
    assert found(types="Tx") == payments | {("b", "d", "Tx")}


def test_a_selection_with_events_between_its_nodes_says_via(bank):
    with pytest.raises(InputError, match="--via Tx"):
        read_files(*bank, labels="Account")
    with pytest.raises(InputError, match="no relationship leads from one to selected nodes"):
        read_files(*bank, labels="Account", via="Device")


LEGS = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 5)), max_size=12)


@given(LEGS, LEGS)
def test_events_give_the_paths_that_cypher_would_match(arriving, leaving):
    def legs(pairs):
        events, nodes = np.array([(0, 0), *pairs]).T
        return Legs(events, nodes, np.zeros(len(nodes), int), ["T"])

    paths = through_events("Tx", 5, legs(arriving), legs(leaving), ())
    expected = [(e, a, b) for e, a in [(0, 0), *arriving] for f, b in [(0, 0), *leaving] if e == f]
    assert sorted(zip(paths.events, paths.sources, paths.targets, strict=True)) == sorted(expected)


def test_a_hub_is_no_event():
    legs = Legs(np.zeros(2000, int), np.arange(2000), np.zeros(2000, int), ["IN"])
    with pytest.raises(LimitError, match="4,000,000 pairs"):
        through_events("Country", 1, legs, legs, ())


def test_frames_give_what_their_files_give(bank):
    options = {"via": "Tx", "weight": "amount", "time": "at"}
    nodes = pd.read_csv(bank[1], parse_dates=["at"], index_col="id", dtype={":LABEL": "category"})
    graph, expected = (
        read_frames(pd.read_csv(bank[0]), nodes, **options),
        read_files(*bank, **options),
    )
    assert rows(graph) == rows(expected) and graph.dropped == expected.dropped
    assert graph.ids.tolist() == expected.ids.tolist()


def test_frames_with_zones_and_mixed_ids():
    at = pd.Series(MOMENTS).dt.tz_convert("Asia/Tokyo")
    graph = read_frames(pd.DataFrame({"from": [1, "x"], "to": [2, 1], "at": at}), time="at")
    assert [(row[0], row[4]) for row in rows(graph)] == [
        ("1", MOMENTS[0].timestamp()),
        ("x", MOMENTS[1].timestamp()),
    ]


def test_frames_and_paths_are_not_mistaken_for_each_other():
    frame = pd.DataFrame({"source": ["a", None], "target": ["b", "c"]})
    with pytest.raises(InputError, match="Use read_frames"):
        read_files(frame)
    with pytest.raises(InputError, match="Use read_files"):
        read_frames("edges.csv")
    with pytest.raises(InputError, match="edge frame, row 1: 'source' is empty"):
        read_frames(frame)
