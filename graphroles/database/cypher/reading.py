"""Statements that read a selection."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ...properties import quote
from ..selection import Key
from . import common
from .common import EACH_NODE, IN_PART, any_of, key_values, node_name

NAN = "0.0 / 0.0"
"""Stands for a missing value in a list, from which `collect` would leave out a null."""

# Reading nodes


def selected(labels: Sequence[str], via: Sequence[str]) -> str:
    """Whether `n` has one of the labels, if any are given, and is no event."""
    return common.selected(labels) + (f" AND NOT n{any_of(via)}" if via else "")


def node_extent(labels: Sequence[str], via: Sequence[str] = ()) -> str:
    return f"""MATCH (n{any_of(labels)}) WHERE {selected((), via)}
        RETURN count(n), min(id(n)), max(id(n))"""


def node_ids(labels: Sequence[str], via: Sequence[str]) -> str:
    return (
        f"MATCH (n{any_of(labels)}) WHERE {IN_PART} AND {selected((), via)} RETURN collect(id(n))"
    )


def nodes(labels: Sequence[str], keys: Sequence[Key], via: Sequence[str]) -> str:
    """For each set of labels: the nodes' ids, which key names each (or -1), and the names."""
    values = enumerate(key_values(keys))
    cases = " ".join(f"WHEN {value} IS NOT NULL THEN {place}" for place, value in values)
    which = f"CASE {cases} ELSE -1 END" if keys else "-1"
    return f"""{EACH_NODE} AND {selected(labels, via)}
        RETURN labels(n), collect(i), collect({which}), collect({node_name(keys)})"""


def node_properties(names: Sequence[str]) -> str:
    columns = (f"[n IN found | n.{quote(name)}] AS c{place}" for place, name in enumerate(names))
    return f"{EACH_NODE} WITH collect(n) AS found RETURN [n IN found | id(n)], {', '.join(columns)}"


PROPERTY_NAMES = f"{EACH_NODE} UNWIND keys(n) AS name RETURN collect(DISTINCT name)"


# Reading relationships


def relationship_count(sources: Sequence[str], types: Sequence[str], targets: Sequence[str]) -> str:
    return f"MATCH ({any_of(sources)})-[r{any_of(types)}]->({any_of(targets)}) RETURN count(r)"


@dataclass(frozen=True)
class Scan:
    """Which relationships to read from some nodes, and which properties with them."""

    types: Sequence[str]
    weight: str | None
    time: str | None
    event: str | None = None
    """A label that the nodes must have. The properties are then theirs."""
    but: Sequence[str] = ()
    """Labels that such events must not have."""

    @property
    def nodes(self) -> str:
        return f"{EACH_NODE} AND {selected([self.event], self.but)}" if self.event else EACH_NODE


def degrees(scan: Scan) -> str:
    return f"{scan.nodes} RETURN collect(i), collect(COUNT {{ (n)-[{any_of(scan.types)}]->() }})"


def relationships(scan: Scan, in_parts: bool) -> str:
    """For each type, the arguments of `Chunk.of`. A list with no value in it comes back empty."""
    part = "WHERE id(r) % $parts = $part" if in_parts else "WITH i, n, r, m LIMIT $limit"
    holder = "n" if scan.event else "r"
    values, weights, times = "", "[] AS weights, 0 AS weighted", "[] AS times, 0 AS temporal"
    if scan.weight:
        values += f", {holder}.{quote(scan.weight)} AS w"
        weights = f"{_unless_empty('w', 'w')}, count(w)"
    if scan.time:
        values += f", {holder}.{quote(scan.time)} AS t"
        times = (
            f"{_unless_empty('t', in_seconds('t'))}, count(CASE WHEN {is_temporal('t')} THEN 1 END)"
        )
    return f"""{scan.nodes} MATCH (n)-[r{any_of(scan.types)}]->(m) {part} WITH i, r, m{values}
        RETURN type(r), collect(i), collect(id(m)), {weights}, {times}"""


def _unless_empty(given: str, value: str) -> str:
    return f"CASE count({given}) WHEN 0 THEN [] ELSE collect(coalesce({value}, {NAN})) END"


def is_temporal(value: str) -> str:
    kinds = " | ".join(f"{kind} NOT NULL" for kind in ("ZONED DATETIME", "LOCAL DATETIME", "DATE"))
    return f"{value} IS :: {kinds}"


def in_seconds(value: str) -> str:
    """Dates as seconds since 1970, in UTC unless they have a zone. The driver is slow with them."""
    local = f"datetime({{datetime: {value}, timezone: 'Z'}})"
    return f"""CASE WHEN NOT ({is_temporal(value)}) THEN {value}
        WHEN {value} IS :: ZONED DATETIME THEN {value}.epochSeconds + {value}.nanosecond / 1e9
        WHEN {value} IS :: DATE THEN datetime({{date: {value}, timezone: 'Z'}}).epochSeconds
        ELSE {local}.epochSeconds + {value}.nanosecond / 1e9 END"""


def commonest_between(labels: Sequence[str]) -> str:
    """Among some nodes that lie on a path between two selected ones, the commonest label."""
    return f"""MATCH ({any_of(labels)})-->(n) WITH DISTINCT n LIMIT 10000
        WITH n WHERE NOT n{any_of(labels)} AND EXISTS {{ (n)-->({any_of(labels)}) }}
        UNWIND labels(n) AS label
        RETURN label, count(*) AS nodes ORDER BY nodes DESC, label LIMIT 1"""
