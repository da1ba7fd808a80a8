"""Statements that read a selection."""

from __future__ import annotations

from collections.abc import Sequence

from ...properties import quote
from ..selection import Key
from .common import EACH_NODE, IN_PART, RUN, any_of, key_values, node_name, selected

# Reading nodes


def node_extent(labels: Sequence[str]) -> str:
    return f"MATCH (n{any_of(labels)}) WHERE NOT n:{RUN} RETURN count(n), min(id(n)), max(id(n))"


def node_ids(labels: Sequence[str]) -> str:
    return f"MATCH (n{any_of(labels)}) WHERE {IN_PART} RETURN collect(id(n))"


def nodes(labels: Sequence[str], keys: Sequence[Key]) -> str:
    """For each set of labels: the nodes' ids, which key names each (or -1), and the names."""
    values = enumerate(key_values(keys))
    cases = " ".join(f"WHEN {value} IS NOT NULL THEN {place}" for place, value in values)
    which = f"CASE {cases} ELSE -1 END" if keys else "-1"
    return f"""{EACH_NODE} AND {selected(labels)}
        RETURN labels(n), collect(i), collect({which}), collect({node_name(keys)})"""


def node_properties(names: Sequence[str]) -> str:
    columns = (f"[n IN found | n.{quote(name)}] AS c{place}" for place, name in enumerate(names))
    return f"{EACH_NODE} WITH collect(n) AS found RETURN [n IN found | id(n)], {', '.join(columns)}"


PROPERTY_NAMES = f"{EACH_NODE} UNWIND keys(n) AS name RETURN collect(DISTINCT name)"


# Reading relationships


def relationship_count(sources: Sequence[str], types: Sequence[str], targets: Sequence[str]) -> str:
    return f"MATCH ({any_of(sources)})-[r{any_of(types)}]->({any_of(targets)}) RETURN count(r)"


def degrees(types: Sequence[str]) -> str:
    return f"{EACH_NODE} RETURN collect(i), collect(COUNT {{ (n)-[{any_of(types)}]->() }})"


def relationships(types: Sequence[str], weight: str | None, in_parts: bool) -> str:
    """For each type: sources, targets, weights and how many weights there were."""
    part = "WHERE id(r) % $parts = $part" if in_parts else "WITH i, r, m LIMIT $limit"
    return f"""{EACH_NODE} MATCH (n)-[r{any_of(types)}]->(m) {part}
        RETURN type(r), collect(i), collect(id(m)), {_weights(weight and f"r.{quote(weight)}")}"""


def _weights(weight: str | None) -> str:
    return f"collect(coalesce({weight}, 1)), count({weight})" if weight else "[], 0"


def _user_rows(query: str, columns: Sequence[str]) -> str:
    """A missing end is -1, as after OPTIONAL MATCH. Anything but a node fails in `labels`."""
    ends = (
        f"CASE WHEN labels({end}) IS NULL THEN -1 ELSE id({end}) END AS {end}"
        for end in ("source", "target")
    )
    kind = "coalesce(toString(type), '')" if "type" in columns else "''"
    weight = "weight" if "weight" in columns else "null"
    return f"CALL () {{\n{query}\n}} WITH {kind} AS type, {', '.join(ends)}, {weight} AS weight"


def query_counts(query: str, columns: Sequence[str], with_nodes: bool) -> str:
    if not with_nodes:
        return f"{_user_rows(query, columns)} RETURN count(*), 0 * count(*)"
    return f"""{_user_rows(query, columns)} UNWIND [source, target] AS node
        RETURN count(*) / 2, count(DISTINCT nullIf(node, -1))"""


def query_relationships(query: str, columns: Sequence[str]) -> str:
    """One part of the rows, in the shape of `relationships`."""
    weights = _weights("weight" if "weight" in columns else None)
    return f"""{_user_rows(query, columns)} WHERE (source + target + 2) % $parts = $part
        RETURN type, collect(source), collect(target), {weights}"""


def query_rows(query: str, columns: Sequence[str]) -> str:
    return f"{_user_rows(query, columns)} RETURN type, source, target, weight"
