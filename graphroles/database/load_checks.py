"""What a load must know about the database, and what it refuses, before its first write."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError
from ..graph.rows import DEFAULT_LABEL, Rows, count_names
from ..properties import RUN_LABEL, quote
from .connection import Database
from .cypher import common, loading
from .failures import DeniedError

ROWS_PER_CHECK = 10_000


class Unique(NamedTuple):
    """A uniqueness constraint."""

    on_nodes: bool
    name: str
    """The label or type."""
    properties: tuple[str, ...]


def stored_types(
    db: Database, on_nodes: bool, names: Sequence[str], properties: Sequence[str]
) -> dict[str, set[str]]:
    """The types that each property has on nodes with these labels, or on such relationships."""
    present = set(db.read(common.LABELS if on_nodes else common.TYPES)[0][0]) & set(names)
    properties = sorted(set(db.read(common.PROPERTY_KEYS)[0][0]) & set(properties))
    found = defaultdict[str, set[str]](set)
    for name in sorted(present) if properties else []:
        lists = db.scan(loading.value_types(on_nodes, name, properties))[0]
        for each, types in zip(properties, lists, strict=True):
            found[each] |= {kind.replace(" NOT NULL", "") for kind in types}
    return {name: types - {"NULL", "LIST<NOTHING>"} for name, types in found.items()}


def unique_constraints(db: Database) -> list[Unique]:
    try:
        rows = db.read(loading.UNIQUE_CONSTRAINTS)
    except DeniedError:
        return []
    return [Unique(kind == "NODE", name, tuple(properties)) for kind, name, properties in rows]


def check_names(groups: Sequence[Rows], kinds: Sequence[Rows]) -> None:
    for rows in [*groups, *kinds]:
        for name in [*rows.names, *rows.properties.column_names]:
            quote(name)
    if RUN_LABEL in count_names(groups):
        raise InputError(f"{RUN_LABEL} is the label of our own bookkeeping. Choose another.")


def by_stored_labels(groups: Sequence[Rows], keyed: Sequence[str]) -> list[Rows]:
    """Each group with a label first under which ids are unique already, if it has one."""
    return [
        replace(group, names=tuple(sorted(group.names, key=lambda name: name not in keyed)))
        for group in groups
    ]


def check_ids(db: Database, label: str, keyed: Sequence[str]) -> None:
    """The nodes with this label must be such that a row can find its own by `id`."""
    if odd := db.scan(loading.id_that_is_not_text(label)):
        value = odd[0][0]
        what = "no id" if value is None else f"the id {value!r:.60}, which isn't text"
        raise InputError(
            f"A node with the label {label!r} has {what}, so loading could double it. Give each "
            "such node its id in the files as the text property `id`, or choose another --label."
        )
    if label not in keyed and (repeated := db.scan(loading.repeated_id(label))):
        raise InputError(
            f"Several nodes with the label {label!r} have the id {repeated[0][0]!r:.60}. "
            "Merge them, or choose another --label."
        )


def check_default_label(db: Database, groups: Sequence[Rows], keyed: Sequence[str]) -> None:
    """Rows without a label must not be nodes that an earlier load stored with one."""
    labels = [label for label in keyed if label != DEFAULT_LABEL]
    for group in groups:
        for label in labels if group.names == (DEFAULT_LABEL,) else []:
            statement = loading.stored_only_as(label, DEFAULT_LABEL)
            for batch in _batches(np.arange(len(group))):
                if found := db.read(statement, keys=group.key("id")[batch]):
                    raise InputError(
                        f"The id {found[0][0]!r:.60} is stored with the label {label!r}, so "
                        f"loading it without one would double it. Give --label {label}, or "
                        f"--label {DEFAULT_LABEL} if it is another node."
                    )


def check_unique(db: Database, unique: Unique, parts: Sequence[tuple[Rows, Array]]) -> None:
    """Raise if some of these rows would break a constraint, among themselves or with the stored."""
    seen: set[tuple[Any, ...]] = set()
    scope = f"{unique.name}.{', '.join(unique.properties)}"
    for rows, chosen in parts:
        have = {*rows.properties.column_names, *["id"] * unique.on_nodes}
        if unique.name not in rows.names or not have >= set(unique.properties):
            continue
        identifies = unique == Unique(True, rows.names[0], ("id",))
        if identifies and len(parts) == 1:  # the files were checked for that
            continue
        statement = loading.taken(unique.on_nodes, unique.name, unique.properties, rows.names[0])
        for batch in _batches(chosen):
            columns = [_column(rows, name, batch, unique.on_nodes) for name in unique.properties]
            values = list(zip(*columns, strict=True))
            if (twice := _repeated(values, seen)) is not None:
                raise InputError(
                    f"{scope} must be unique, but the files have {_shown(twice)} twice. "
                    "Correct them."
                )
            if identifies:
                continue
            keys = rows.key("id")[batch] if unique.on_nodes else None
            if taken := db.read(statement, values=values, keys=keys):
                raise InputError(
                    f"{scope} must be unique, but {_shown(values[taken[0][0]])} is stored for "
                    "something else already. Correct the files, or what is stored."
                )


def _column(rows: Rows, name: str, batch: Array, on_nodes: bool) -> list[Any]:
    table = rows.keys if on_nodes and name == "id" else rows.properties
    return [tuple(x) if isinstance(x, list) else x for x in table[name].take(batch).to_pylist()]


def _repeated(values: list[tuple[Any, ...]], seen: set[tuple[Any, ...]]) -> tuple[Any, ...] | None:
    """The first of the complete values that was seen before. The others are added to `seen`."""
    for value in values:
        if value in seen:
            return value
        if None not in value:
            seen.add(value)
    return None


def _shown(value: tuple[Any, ...]) -> str:
    return ", ".join(f"{each!r:.60}" for each in value)


def _batches(rows: Array) -> Iterator[Array]:
    return (rows[start : start + ROWS_PER_CHECK] for start in range(0, len(rows), ROWS_PER_CHECK))
