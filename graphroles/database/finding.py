"""Finds written nodes: the one that a text names, a sample, or the first by some order."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError
from ..properties import Properties, property_name
from . import tuning
from .batches import in_batches
from .connection import Database
from .cypher import asking, common
from .keys import constrained_keys, parse_keys
from .nodes import read_nodes
from .read import check_names
from .record import StoredRun
from .roster import written_ids
from .selection import Key, as_names

MOST_TRIED = 100_000
"""A sample of a rare label is taken from among so many nodes."""


def keys_to_search(db: Database, record: StoredRun, key: str | Iterable[str] | None) -> list[Key]:
    """Those that `key` names, or else the run's and those of the constraints."""
    if not (names := as_names(key)):
        return list(dict.fromkeys([*record.keys, *constrained_keys(db, record.labels)]))
    given = parse_keys(names, db.read(common.LABELS)[0][0])
    check_names("property", [each.property for each in given], db.read(common.PROPERTY_KEYS)[0][0])
    return given


def find_node(
    db: Database,
    record: StoredRun,
    text: str,
    label: str | None = None,
    key: str | Iterable[str] | None = None,
) -> int:
    """Neo4j's id of the one written node that has `text` as its key or its element id."""
    if label is not None:
        check_names("label", as_names(label), db.read(common.LABELS)[0][0])
    keys, others = keys_to_search(db, record, key), list[int]()
    statement = asking.written_among(Properties.of(record.prefix), label)
    for ids in filter(None, _candidates(db, keys, [label] if label else record.labels, text)):
        found = [node for (node,) in db.read(statement, ids=ids, run=record.run, count=len(ids))]
        if len(found) == 1:
            return int(found[0])
        if found:
            raise InputError(
                f"Several nodes ({_labels_of(db, found)}) have the key {text!r}. "
                "Choose with --label or --key."
            )
        others += ids
    if others:
        value = property_name(record.prefix, record.columns[record.run][0])
        raise InputError(
            f"The node {text!r} ({_labels_of(db, others)}) has no {value} of the last run, or "
            f"lacks the label. Check the key, or run {record.command} with a selection that has it."
        )
    tried = " or ".join(map(str, keys)) or "element id"
    raise InputError(
        f"No node has {text!r} as its {tried}. "
        "If another property holds it, name that with --key PROPERTY."
    )


def some_nodes(db: Database, record: StoredRun, label: str | None, count: int) -> list[int]:
    """The ids of at most `count` written nodes with `label`, the same ones each time."""
    ids, found = written_ids(db, record), list[int]()
    drawn = np.random.default_rng(0).choice(ids, min(len(ids), MOST_TRIED), replace=False)
    statement, start = asking.written_among(Properties.of(record.prefix), label), 0
    while len(found) < count and start < len(drawn):
        some = drawn[start : start + min(2 * count + start, tuning.NODES_PER_READ)]
        rows = db.read(statement, ids=some, run=record.run, count=count - len(found))
        found, start = found + [node for (node,) in rows], start + len(some)
    return found


def rows_among(db: Database, statement: str, ids: Array, **parameters: Any) -> list[Any]:
    """The rows of a statement about `$ids`, which is given a batch of them at a time."""
    batches = in_batches(
        lambda some: db.read(statement, ids=some, **parameters), ids, tuning.NODES_PER_READ
    )
    return [row for rows in batches for row in rows]


def _candidates(
    db: Database, keys: Sequence[Key], labels: Sequence[str], text: str
) -> Iterator[list[int]]:
    """The nodes for each reading of `text`, the likeliest and cheapest first."""

    def with_key(keys: Sequence[Key], text: str, as_text: bool = False) -> list[int]:
        statements = [asking.find_by_key(key, labels, as_text) for key in keys]
        rows = (db.scan(each, text=text, values=_readings(text)) for each in statements)
        return list(dict.fromkeys(found for each in rows for (found,) in each))

    yield with_key(keys, text)
    for key in keys:
        if key.label and text.startswith(f"{key.label}:"):
            yield with_key([key], text[len(key.label) + 1 :])
    yield [found for (found,) in db.read(asking.FIND_BY_ELEMENT_ID, text=text)]
    yield with_key(keys, text, as_text=True)  # as Cypher prints it


def _readings(text: str) -> list[Any]:
    """The text, and the values that we print just so: 007 is not 7."""
    from neo4j import time

    readings: list[Any] = [text]
    for kind in (int, float):
        with suppress(ValueError):
            if str(number := kind(text)) == text and (kind is float or abs(number) < 2**63):
                readings.append(number)
    readings += [value for value in (True, False) if str(value) == text]
    if re.match(r"\d+[-:]|P", text):
        for temporal in (time.Date, time.DateTime, time.Time, time.Duration):
            with suppress(ValueError):
                if str(value := temporal.from_iso_format(text)) == text:
                    readings.append(value)
    return readings


def _labels_of(db: Database, ids: Sequence[int]) -> str:
    sets = read_nodes(db, np.unique(ids), (), ()).label_sets
    return ", ".join(":".join(each) or "no label" for each in sets)
