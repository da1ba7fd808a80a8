"""Statements around a user's query."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...properties import quote
from .reading import NAN, in_seconds, is_temporal


@dataclass(frozen=True)
class Query:
    options: str
    """What must stand before a whole statement, such as `CYPHER 25`."""
    body: str
    columns: Mapping[str, str]
    """Those of source, target, weight, type and time that it returns, each with its spelling."""
    unused: tuple[str, ...]
    parameters: Mapping[str, Any]


def _rows(query: Query) -> str:
    """A missing end is -1, as after OPTIONAL MATCH. Anything but a node fails in `labels`."""
    given = {name: quote(spelling) for name, spelling in query.columns.items()}
    ends = (
        f"CASE WHEN labels({given[end]}) IS NULL THEN -1 ELSE id({given[end]}) END AS {end}"
        for end in ("source", "target")
    )
    kind = f"coalesce(toString({given['type']}), '')" if "type" in given else "''"
    return f"""{query.options} CALL () {{\n{query.body}\n}} WITH {kind} AS type, {", ".join(ends)},
        {given.get("weight", "null")} AS weight, {given.get("time", "null")} AS time"""


def _timed_rows(query: Query) -> str:
    time, temporal = (in_seconds("time"), is_temporal("time"))
    if "time" not in query.columns:
        time, temporal = "null", "false"
    return f"{_rows(query)} WITH type, source, target, weight, {time} AS at, {temporal} AS temporal"


def counts(query: Query, with_nodes: bool) -> str:
    if not with_nodes:
        return f"{_rows(query)} RETURN count(*), 0 * count(*)"
    return f"""{_rows(query)} UNWIND [source, target] AS node
        RETURN count(*) / 2, count(DISTINCT nullIf(node, -1))"""


def rows(query: Query) -> str:
    return f"{_timed_rows(query)} RETURN type, source, target, weight, at, temporal"


def which(number: int, parts: int) -> dict[str, int]:
    """The parameters of `part`, under names that a user's query won't have."""
    return {"graphroles_part": number, "graphroles_parts": parts}


def part(query: Query) -> str:
    """For each type: one part of the rows as for `Chunk.of`, and a digest of all the rows."""

    def own(value: str) -> str:
        return f"CASE WHEN own THEN {value} END"

    def listed(column: str, value: str) -> str:
        return f"collect({own(f'coalesce({value}, {NAN})')})" if column in query.columns else "[]"

    digest = ["count(*)", "sum((source * 1000003 + target) % 2147483647)"]
    digest += [f"sum(toFloatOrNull({value}))" for value in ("weight",) if value in query.columns]
    return f"""{_timed_rows(query)}
        WITH *, (source + target + 2) % $graphroles_parts = $graphroles_part AS own
        RETURN type, collect({own("source")}), collect({own("target")}),
            {listed("weight", "weight")} AS weights, count({own("weight")}),
            {listed("time", "at")} AS times, count(CASE WHEN own AND temporal THEN 1 END),
            {" + ' ' + ".join(f"toString({each})" for each in digest)} AS digest"""
