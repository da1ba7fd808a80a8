"""Statements that ask about stored results."""

from __future__ import annotations

from collections.abc import Sequence

from ...properties import Properties, quote
from ..selection import Key
from .common import EACH_NODE, IN_PART, any_of, node_name

# Vector indexes and look-alikes

VECTOR_INDEXES = """
    SHOW VECTOR INDEXES YIELD name, entityType, labelsOrTypes, properties, options, state
    WHERE entityType = 'NODE' AND properties = [$property] AND size(labelsOrTypes) = 1
    RETURN name, labelsOrTypes[0], options.indexConfig['vector.dimensions'],
        toLower(options.indexConfig['vector.similarity_function']), state"""


def create_index(name: str, label: str, names: Properties, width: int) -> str:
    """Quantisation would blur the small differences between the members of one role."""
    return f"""CREATE VECTOR INDEX {quote(name)} IF NOT EXISTS
        FOR (n:{quote(label)}) ON n.{quote(names.embedding)} OPTIONS {{indexConfig: {{
            `vector.dimensions`: {width:d}, `vector.similarity_function`: 'euclidean',
            `vector.quantization.enabled`: false}}}}"""


def drop_index(name: str) -> str:
    return f"DROP INDEX {quote(name)} IF EXISTS"


def find_by_key(key: Key, labels: Sequence[str], as_text: bool) -> str:
    value, scope = f"n.{quote(key.property)}", any_of([key.label] if key.label else labels)
    test = f"toStringOrNull({value}) = $text" if as_text else f"{value} IN $values"
    return f"MATCH (n{scope}) WHERE {test} RETURN id(n) LIMIT 100"


FIND_BY_ELEMENT_ID = "MATCH (n) WHERE elementId(n) = $text RETURN id(n)"
NEAREST_BY_INDEX = """
    CALL db.index.vector.queryNodes($index, $count, $vector) YIELD node RETURN id(node)"""


def nearest_by_scan(labels: Sequence[str], names: Properties) -> str:
    return f"""MATCH (n{any_of(labels)}) WHERE {IN_PART} AND n.{quote(names.run)} = $run
        WITH id(n) AS id, vector.similarity.euclidean(n.{quote(names.embedding)}, $vector) AS score
        WHERE score IS NOT NULL RETURN id ORDER BY score DESC, id LIMIT $count"""


# Members of roles, and the excerpt for a report

LUCK = "(id(n) % 1000003 * 618037 % 1000003) / 1000003.0"
"""Spreads ids evenly from 0 to 1, and the same way each time."""


def _written(labels: Sequence[str], names: Properties) -> str:
    return f"MATCH (n{any_of(labels)}) WHERE n.{quote(names.run)} = $run"


def _score(names: Properties) -> str:
    return f"toFloatOrNull(n.{quote(names.outlier_score)})"


def _members(labels: Sequence[str], names: Properties) -> str:
    return f"""{_written(labels, names)} AND ($role IS NULL OR n.{quote(names.role)} = $role)
        AND (NOT $changed OR n.{quote(names.previous_role)} IS NOT NULL)
        AND {_score(names)} IS NOT NULL"""


def count_members(labels: Sequence[str], names: Properties) -> str:
    return f"{_members(labels, names)} RETURN count(n)"


def ranked_members(labels: Sequence[str], names: Properties, outliers: bool) -> str:
    order = f"{_score(names)} {'DESC' if outliers else 'ASC'}, id(n)"
    return f"{_members(labels, names)} RETURN id(n) ORDER BY {order} LIMIT $count"


def sample(labels: Sequence[str], names: Properties, keys: Sequence[Key]) -> str:
    """About `$rates[role]` of each role's nodes, and those that `$typical` names."""
    return f"""{_written(labels, names)}
        AND ({LUCK} < $rates[toIntegerOrNull(n.{quote(names.role)})]
        OR toStringOrNull({node_name(keys)}) IN $typical) RETURN id(n) ORDER BY id(n)"""


def named_roles(names: Properties, keys: Sequence[Key]) -> str:
    return f"""{EACH_NODE} RETURN i, {node_name(keys)}, labels(n),
        CASE WHEN n.{quote(names.run)} = $run
        THEN [n.{quote(names.role)}, {_score(names)}] ELSE [null, null] END"""


def vectors(names: Properties) -> str:
    return f"{EACH_NODE} RETURN i, n.{quote(names.embedding)}"


def some_of_label(label: str | None) -> str:
    """About `$count` of them."""
    scope = any_of([label] if label else [])
    return f"""WITH COUNT {{ ({scope}) }} AS total
        MATCH (n{scope}) WHERE {LUCK} * total < $count RETURN id(n)"""
