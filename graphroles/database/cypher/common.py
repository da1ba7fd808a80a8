"""Pieces that statements share, and questions about the server."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...properties import RUN_LABEL, quote

if TYPE_CHECKING:  # a connection needs this module, and --help must not wait for numpy
    from ..selection import Key

RUN = quote(RUN_LABEL)
EACH_NODE = "UNWIND $ids AS i MATCH (n) WHERE id(n) = i"
EACH_ROW = "UNWIND range(0, size($ids) - 1) AS i MATCH (n) WHERE id(n) = $ids[i]"
IN_PART = "id(n) % $parts = $part"

STORE = "CALL db.info() YIELD id, name"
VERSION = (
    "CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN versions[0]"
)
LABELS = "CALL db.labels() YIELD label RETURN collect(label)"
TYPES = "CALL db.relationshipTypes() YIELD relationshipType RETURN collect(relationshipType)"
PROPERTY_KEYS = "CALL db.propertyKeys() YIELD propertyKey RETURN collect(propertyKey)"
UNIQUE_PROPERTIES = """
    SHOW CONSTRAINTS YIELD type, entityType, labelsOrTypes, properties
    WHERE entityType = 'NODE' AND size(properties) = 1
        AND (type CONTAINS 'UNIQUENESS' OR type CONTAINS 'KEY')
    RETURN labelsOrTypes[0], properties[0]"""
GUARD_IS_OPEN = """
    SHOW TRANSACTIONS YIELD metaData, status
    WHERE metaData.graphroles_guard = $token AND status = 'Running' RETURN status"""


def any_of(names: Sequence[str]) -> str:
    return ":" + "|".join(map(quote, names)) if names else ""


def selected(labels: Sequence[str]) -> str:
    return f"n{any_of(labels)} AND NOT n:{RUN}" if labels else f"NOT n:{RUN}"


def key_values(keys: Sequence[Key]) -> list[str]:
    return [
        f"CASE WHEN n:{quote(label)} THEN n.{quote(name)} END" if label else f"n.{quote(name)}"
        for label, name in keys
    ]


def node_name(keys: Sequence[Key]) -> str:
    return f"coalesce({', '.join([*key_values(keys), 'elementId(n)'])})"
