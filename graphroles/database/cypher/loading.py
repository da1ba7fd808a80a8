"""Statements that load files. The values of the properties come as lists: $p0, $p1 and so on."""

from __future__ import annotations

from collections.abc import Sequence

from ...properties import quote
from .common import EACH_NODE

RELATIONSHIP = "MATCH (a)-[r]->(b) WHERE id(r) = $id RETURN id(a), id(b), type(r)"


UNIQUE_CONSTRAINTS = """
    SHOW CONSTRAINTS YIELD type, entityType, labelsOrTypes, properties
    WHERE type CONTAINS 'UNIQUENESS' OR type CONTAINS 'KEY'
    RETURN entityType, labelsOrTypes[0], properties"""
SAMPLED_RELATIONSHIPS = 100_000


def value_types(on_nodes: bool, name: str, properties: Sequence[str]) -> str:
    """A list for each property. All nodes count, as their values are replaced."""
    sample = f"()-[x:{quote(name)}]->() WITH x LIMIT {SAMPLED_RELATIONSHIPS}"
    lists = (f"collect(DISTINCT valueType(x.{quote(each)}))" for each in properties)
    return f"MATCH {f'(x:{quote(name)})' if on_nodes else sample} RETURN {', '.join(lists)}"


def id_that_is_not_text(label: str) -> str:
    return f"MATCH (n:{quote(label)}) WHERE NOT n.id IS :: STRING NOT NULL RETURN n.id LIMIT 1"


def repeated_id(label: str) -> str:
    return f"""MATCH (n:{quote(label)}) WITH n.id AS id, count(*) AS nodes WHERE nodes > 1
        RETURN id LIMIT 1"""


def find_nodes(label: str) -> str:
    return f"MATCH (n:{quote(label)}) WHERE n.id IN $keys RETURN collect(n.id), collect(id(n))"


def stored_only_as(label: str, other: str) -> str:
    """One of `$keys` that a node with `label` has, and none with the `other` label."""
    return f"""MATCH (n:{quote(label)}) WHERE n.id IN $keys
        AND NOT EXISTS {{ (:{quote(other)} {{id: n.id}}) }} RETURN n.id LIMIT 1"""


def taken(on_nodes: bool, name: str, properties: Sequence[str], identifying: str) -> str:
    """The place of some `$values` that a relationship has, or a node other than that of `$keys`."""
    values = ", ".join(f"{quote(each)}: $values[i][{at}]" for at, each in enumerate(properties))
    own = f"x:{quote(identifying)} AND coalesce(x.id = $keys[i], false)"
    element = f"x:{quote(name)} {{{values}}}"
    match = f"({element}) WHERE NOT ({own})" if on_nodes else f"()-[{element}]->()"
    return f"UNWIND range(0, size($values) - 1) AS i MATCH {match} RETURN i LIMIT 1"


def constrain_id(label: str) -> str:
    return f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{quote(label)}) REQUIRE n.id IS UNIQUE"


def merge_nodes(labels: Sequence[str], properties: Sequence[str]) -> str:
    """The first label identifies the nodes. An empty cell leaves a stored value as it is."""
    first, *others = map(quote, labels)
    settings = [f"n:{label}" for label in others]
    for place, name in enumerate(map(quote, properties)):
        settings.append(f"n.{name} = coalesce($p{place}[i], n.{name})")
    return f"""UNWIND range(0, size($keys) - 1) AS i MERGE (n:{first} {{id: $keys[i]}})
        {"SET " + ", ".join(settings) if settings else ""} RETURN collect(i), collect(id(n))"""


def stored_relationships(kind: str, properties: Sequence[str]) -> str:
    """One part of those that leave `$ids`: sources, targets, and a list for each property."""
    values = (f", [r IN found | r.{quote(name)}] AS p{at}" for at, name in enumerate(properties))
    return f"""{EACH_NODE} MATCH (n)-[r:{quote(kind)}]->(m) WHERE id(r) % $parts = $part
        WITH collect(i) AS sources, collect(id(m)) AS targets, collect(r) AS found
        RETURN sources, targets{"".join(values)}"""


def create_relationships(kind: str, properties: Sequence[str]) -> str:
    """Returns their number, and the id of the first."""
    values = ", ".join(f"{quote(name)}: $p{place}[i]" for place, name in enumerate(properties))
    return f"""UNWIND range(0, size($sources) - 1) AS i
        MATCH (a) WHERE id(a) = $sources[i] MATCH (b) WHERE id(b) = $targets[i]
        CREATE (a)-[r:{quote(kind)} {{{values}}}]->(b)
        RETURN count(r), max(CASE i WHEN 0 THEN id(r) END)"""
