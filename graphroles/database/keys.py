"""The properties that name nodes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError
from .connection import Database
from .cypher import common
from .failures import DeniedError
from .selection import Key
from .values import require_readable


def parse_keys(texts: Sequence[str], labels: Sequence[str]) -> list[Key]:
    """`Label.property` where the text begins with one of `labels`, and otherwise a property."""
    keys = []
    for text in texts:
        label = max((each for each in labels if text.startswith(f"{each}.")), key=len, default=None)
        keys.append(Key(label, text[len(label) + 1 :] if label else text))
    return sorted(keys, key=lambda key: key.label is None)


def unique_properties(db: Database, labels: Sequence[str]) -> list[Key]:
    """Those under a constraint: the ones of `labels` first, and `id` before other names."""
    try:
        keys = [Key(*row) for row in db.read(common.UNIQUE_PROPERTIES)]
    except DeniedError:
        return []
    return sorted(set(keys), key=lambda key: (key.label not in labels, key.property != "id", key))


def rival_keys(unique: Sequence[Key], label_sets: Iterable[Sequence[str | None]]) -> list[Key]:
    """The keys that aren't a node's only candidate, but for `id`. Such a one may be a secret."""
    rivals = set()
    for labels in label_sets:
        candidates = [key for key in unique if key.label in labels]
        if len({key.property for key in candidates}) > 1:
            rivals |= {key for key in candidates if key.property != "id"}
    return sorted(rivals)


def default_keys(unique: Sequence[Key]) -> list[Key]:
    """For each label, its `id` or its only unique property. A node takes the first that it has."""
    rivals = rival_keys(unique, [[key.label] for key in unique])
    return [key for key in unique if key not in rivals]


def constrained_keys(db: Database, labels: Sequence[str]) -> list[Key]:
    return default_keys(unique_properties(db, labels))


def node_names(keys: Sequence[Key], key_of: Array, values: Array) -> Array:
    """Distinct ids for the graph: the keys' values, as `Label:value` where labels share some."""
    if not key_of.max() >= 0:
        return values
    names, kinds = values, set(map(type, values)) if values.dtype == object else set()
    require_readable(kinds, "A key")
    if not kinds <= {int, float, str}:
        names = as_column(
            [each if type(each) in (int, float, str) else str(each) for each in values]
        )
    if not len(_repeated(names)):
        return names
    names = as_column([qualified(keys, *pair) for pair in zip(key_of, names.tolist(), strict=True)])
    if len(repeated := _repeated(names)):
        key = keys[key_of[row := repeated[0]]]
        remedy = "" if key.label else ", or one for each label as in --key Label.property"
        raise InputError(
            f"The key {key} is not unique: several nodes have the value "
            f"{values[[row]].tolist()[0]!r}. Choose another{remedy}."
        )
    return names


def qualified(keys: Sequence[Key], which: int, value: Any) -> Any:
    return f"{keys[which].label}:{value}" if which >= 0 and keys[which].label else value


def as_column(values: Sequence[Any]) -> Array:
    """Integers if all are, and otherwise the objects as they came."""
    whole = set(map(type, values)) <= {int}
    return np.fromiter(values, np.int64 if whole else object, len(values))


def _repeated(names: Array) -> Array:
    """Also those that are printed alike, as 1 and "1" are."""
    import pandas as pd

    if names.dtype == object and len(set(map(type, names))) > 1:
        names = np.fromiter(map(str, names), object)
    return np.flatnonzero(pd.Index(names, dtype=names.dtype).duplicated())
