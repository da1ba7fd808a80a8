"""Statements about the links of a few nodes, as a selection sees them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...properties import quote
from ..selection import Selection
from .common import any_of
from .reading import selected

EACH = "UNWIND $ids AS i MATCH (a) WHERE id(a) = i"


def links(selection: Selection, legs: Mapping[str, tuple[Sequence[str], Sequence[str]]]) -> str:
    """A clause that gives a row for each link of the node `a`.

    Its columns are the other node `n`, the `type`, whether it `leaves` `a`, `weight` and `time`.
    It needs the selection's `via` as the parameter `$via`. `legs` gives, for each label of events,
    the types that count on the way in and on the way out (none: all).
    """
    other = f"n <> a AND {selected(selection.labels, selection.via)}"
    weight = f"toFloatOrNull(r.{quote(selection.weight)})" if selection.weight else "toFloat(null)"
    time = f"r.{quote(selection.time)}" if selection.time else "null"

    def branch(match: str, kind: str, leaves: str) -> str:
        values = f"{weight} AS weight, {time} AS time"
        return f"MATCH {match} RETURN n, {kind} AS type, {leaves} AS leaves, {values}"

    direct = f"(a)-[r{any_of(selection.types)}]-(n) WHERE {other}"
    branches = [branch(direct, "type(r)", "startNode(r) = a")]
    for place, (label, (arriving, leaving)) in enumerate(legs.items()):
        path = f"-[{any_of(arriving)}]->(r{any_of([label])})-[{any_of(leaving)}]->"
        test = other + (f" AND NOT r{any_of(selection.via[:place])}" if place else "")
        name = f"$via[{place}]"
        branches.append(branch(f"(a){path}(n) WHERE {test}", name, "true"))
        branches.append(branch(f"(n){path}(a) WHERE {test}", name, "false"))
    return f"CALL (a) {{ {' UNION ALL '.join(branches)} }}"


def link_totals(links: str) -> str:
    """For each node, type and direction: the neighbours, and the weight if there is any."""
    return f"""{EACH} {links}
        WITH i, type, leaves, count(DISTINCT n) AS neighbours, sum(weight) AS total,
            count(weight) AS weighted
        RETURN i, type, leaves, neighbours, CASE WHEN weighted > 0 THEN total END
        ORDER BY type, leaves"""


def all_links(links: str, selection: Selection) -> str:
    """A query for `read_neo4j`: each link of the nodes `$ids` once, and the nodes `$everyone`."""
    values = ["weight"] * bool(selection.weight) + ["time"] * bool(selection.time)
    return f"""{EACH} {links} WITH * WHERE leaves OR NOT id(n) IN $ids
        RETURN CASE WHEN leaves THEN a ELSE n END AS source,
            CASE WHEN leaves THEN n ELSE a END AS target, {", ".join(["type", *values])}
        UNION ALL UNWIND $everyone AS i MATCH (a) WHERE id(a) = i
        RETURN a AS source, null AS target,
            {", ".join(f"null AS {name}" for name in ["type", *values])}"""


QUIET = f"{EACH} AND COUNT {{ (a)--() }} <= $most RETURN collect(i)"
