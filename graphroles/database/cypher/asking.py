"""Statements that ask about stored results."""

from __future__ import annotations

from collections.abc import Sequence

from ...properties import Properties, quote
from ..selection import Key
from .common import EACH_NODE, any_of

# Vector indexes and look-alikes

VECTOR_INDEXES = """
    SHOW VECTOR INDEXES YIELD name, entityType, labelsOrTypes, properties, options, state
    WHERE entityType = 'NODE' AND properties[0] = $property
    RETURN name, labelsOrTypes, options.indexConfig['vector.dimensions'],
        toLower(options.indexConfig['vector.similarity_function']), state"""
"""Any further properties of an index are those that a search may filter by."""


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
    # We print a time in a named zone with its offset alone, and Cypher adds the name in brackets.
    printed = f"""toStringOrNull({value}) = $text
        OR any(x IN $values WHERE toStringOrNull({value}) STARTS WITH toString(x) + '['
            AND x IS :: ZONED DATETIME)"""
    test = printed if as_text else f"{value} IN $values"
    return f"MATCH (n{scope}) WHERE {test} RETURN id(n) LIMIT 100"


FIND_BY_ELEMENT_ID = "MATCH (n) WHERE elementId(n) = $text RETURN id(n)"
SEARCH_SINCE = (2026, 1)


def nearest_by_index(index: str, newer: bool) -> str:
    """Where the server has the SEARCH clause, the procedure is deprecated."""
    if newer:
        return f"""CYPHER 25 MATCH (n)
            SEARCH n IN (VECTOR INDEX {quote(index)} FOR $vector LIMIT $count) RETURN id(n)"""
    return "CALL db.index.vector.queryNodes($index, $count, $vector) YIELD node RETURN id(node)"


def nearest_among(names: Properties, label: str | None) -> str:
    return f"""{_written(names, label)}
        WITH i, vector.similarity.euclidean(n.{quote(names.embedding)}, $vector) AS score
        WHERE score IS NOT NULL WITH i, score ORDER BY score DESC, i LIMIT $count
        RETURN collect([-score, i])"""


# Written nodes, and the members of roles


def _written(names: Properties, label: str | None = None) -> str:
    labelled = f" AND n:{quote(label)}" if label else ""
    return f"{EACH_NODE} AND n.{quote(names.run)} = $run{labelled}"


def written_among(names: Properties, label: str | None) -> str:
    return f"{_written(names, label)} RETURN i LIMIT $count"


def _score(names: Properties) -> str:
    return f"toFloatOrNull(n.{quote(names.outlier_score)})"


def ranked_members(names: Properties) -> str:
    """How many members there are, and the first `$count` by `$sign` times their score."""
    return f"""{_written(names)} AND ($role IS NULL OR n.{quote(names.role)} = $role)
        AND (NOT $changed OR n.{quote(names.previous_role)} IS NOT NULL)
        WITH i, $sign * {_score(names)} AS rank WHERE rank IS NOT NULL
        WITH i, rank ORDER BY rank, i RETURN count(i), collect([rank, i])[..$count]"""
