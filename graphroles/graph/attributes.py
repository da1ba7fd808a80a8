"""Node properties, as people store them, turned into matrices."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from numbers import Number
from typing import Any

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, Matrix
from ..errors import InputError

MAX_WORDS = 2**16
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # scripts without spaces, where a character is a word
WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]{{2,}}"

Encoded = tuple[Matrix, Sequence[str]]
"""A row for each node that has a value, and the names of the columns."""


@dataclass(frozen=True, eq=False)
class Attribute:
    """One source of node attributes as numbers, a row for each node."""

    name: str
    matrix: Matrix
    columns: Sequence[str] = ()
    """What each column means, where that is known."""
    missing: int = 0
    """How many nodes had no value."""
    numbers: Array | None = None
    """Where the matrix is one standardised number: that number in the data's own unit."""

    def of(self, nodes: Array) -> Attribute:
        """The same attribute with the rows of these nodes."""
        numbers = None if self.numbers is None else self.numbers[nodes]
        return replace(self, matrix=self.matrix[nodes], numbers=numbers)


def encode_attributes(
    ids: Array, values: Mapping[str, Array], texts: Mapping[str, Array]
) -> tuple[Attribute, ...]:
    """One attribute for each property. An array has an entry, or a row of numbers, for each node.

    None, NaN, blank text and empty lists are missing. They are counted, and become the mean of a
    number or a list of numbers, and an empty row otherwise.
    """
    if both := values.keys() & texts.keys():
        raise InputError(f"The property {min(both)!r} is both attribute and text. Choose one.")
    return (
        *(_encode(name, ids, column, ENCODERS) for name, column in values.items()),
        *(_encode(name, ids, column, TEXT_ENCODERS) for name, column in texts.items()),
    )


def folded(text: str) -> str:
    """The same for texts that differ only in case, Unicode form or the spaces around them."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _encode(
    name: str, ids: Array, column: Array, encoders: Mapping[str, Callable[..., Encoded]]
) -> Attribute:
    present, kind = _survey(name, ids, column)
    if kind not in encoders:
        remedy = "Use --attribute" if kind in ENCODERS else "Store it as numbers or strings"
        node = _node(ids, present[0])
        raise InputError(f"The property {name!r} of {node} is {kind}, which won't do. {remedy}.")
    if missing := len(ids) - len(present):
        rows, columns = encoders[kind](name, ids[present], column[present])
        rows = _spread(rows, present, len(ids))
    else:
        rows, columns = encoders[kind](name, ids, column)
    numbers = _own_numbers(column, present) if kind == "a number" else None
    return Attribute(name, rows, columns, missing, numbers)


def _own_numbers(column: Array, present: Array) -> Array:
    known = column[present].astype(float)
    numbers = np.full(len(column), np.sort(known / len(known)).sum())  # the mean, in any order
    numbers[present] = known
    return numbers


def _survey(name: str, ids: Array, column: Array) -> tuple[Array, str]:
    """The nodes that have a value, and the one kind that those values are of."""
    if column.dtype.kind in "fiu":
        present = np.flatnonzero(~np.isnan(column).reshape(len(column), -1).all(axis=1))
        kinds = ["a number" if column.ndim == 1 else "a list of numbers"]
    else:
        found = [_kind(value) for value in column]
        present, kinds = np.flatnonzero(list(map(bool, found))), list(filter(None, found))
    if not len(present):
        raise InputError(f"No selected node has a value for {name!r}. Choose another property.")
    if len(set(kinds)) > 1:
        odd = next(place for place, kind in enumerate(kinds) if kind != kinds[0])
        raise InputError(
            f"The property {name!r} is {kinds[0]} on {_node(ids, present[0])} but {kinds[odd]} "
            f"on {_node(ids, present[odd])}. Give it one type."
        )
    return present, kinds[0]


def _kind(value: Any) -> str | None:
    if isinstance(value, str):
        return "a string" if value.strip() else None
    if isinstance(value, list | np.ndarray) or type(value) is tuple:  # a point is a kind of tuple
        samples = dict(zip(map(type, value), value, strict=True))
        items = sorted({_type_name(item) for item in samples.values()})
        return f"a list of {' and '.join(f'{item}s' for item in items)}" if items else None
    if value is None or (isinstance(value, float | np.floating) and np.isnan(value)):
        return None
    return f"a {_type_name(value)}"


def _type_name(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "boolean"
    if isinstance(value, Number):
        return "number"
    if isinstance(value, str):
        return "string"
    return "null" if value is None else type(value).__name__


def _numbers(name: str, ids: Array, column: Array) -> Encoded:
    from sklearn.preprocessing import maxabs_scale, scale

    values = _finite(name, ids, column.astype(float)[:, None])
    return scale(maxabs_scale(values)).astype(np.float32), (name,)  # no square can overflow


def _vectors(name: str, ids: Array, column: Array) -> Encoded:
    if column.ndim == 1:
        lengths = np.array(list(map(len, column)))
        if odd := int((lengths != lengths[0]).argmax()):
            raise InputError(
                f"The property {name!r} has {lengths[0]} numbers on {_node(ids, 0)} but "
                f"{lengths[odd]} on {_node(ids, odd)}. Make the lists equally long."
            )
    with np.errstate(over="ignore"):
        rows = np.asarray(column.tolist() if column.ndim == 1 else column, np.float32)
    return _finite(name, ids, rows), ()


def _categories(name: str, ids: Array, column: Array) -> Encoded:
    return _tags(name, ids, column[:, None])


def _booleans(name: str, ids: Array, column: Array) -> Encoded:
    return _categories(name, ids, np.where(column.astype(bool), "true", "false"))


def _tags(name: str, ids: Array, column: Array) -> Encoded:
    from sklearn.preprocessing import MultiLabelBinarizer

    counts = Counter(chain.from_iterable(column))
    # Of the spellings that differ only in case or Unicode form, the commonest stands for all.
    usual: dict[str, str] = {}
    spelling = {
        value: usual.setdefault(folded(value), value)
        for value in sorted(counts, key=lambda value: (-counts[value], value))
    }
    if len(usual) < len(counts):
        column = np.fromiter(({spelling[value] for value in values} for values in column), object)
    binariser = MultiLabelBinarizer(sparse_output=True)
    rows = sparse.csr_array(binariser.fit_transform(column), dtype=np.float32)
    return rows.sorted_indices(), tuple(f"{name} = {value}" for value in binariser.classes_)


def _words(name: str, ids: Array, column: Array) -> Encoded:
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(token_pattern=WORD, max_features=MAX_WORDS, dtype=np.float32)
    try:
        rows = counter.fit_transform(
            text if isinstance(text, str) else " ".join(text) for text in column
        )
    except ValueError:
        raise InputError(f"The text {name!r} has no words. Use --attribute for codes.") from None
    return sparse.csr_array(rows).sorted_indices(), tuple(counter.get_feature_names_out())


ENCODERS = {
    "a number": _numbers,
    "a boolean": _booleans,
    "a string": _categories,
    "a list of strings": _tags,
    "a list of numbers": _vectors,
    "a list of booleans": _vectors,
}
TEXT_ENCODERS = {"a string": _words, "a list of strings": _words}


def _finite(name: str, ids: Array, rows: Array) -> Array:
    if len(bad := np.flatnonzero(~np.isfinite(rows).all(axis=1))):
        raise InputError(
            f"The property {name!r} of {_node(ids, bad[0])} holds NaN, infinity or too large a "
            "number. Correct or remove it."
        )
    return rows


def _spread(rows: Matrix, present: Array, count: int) -> Matrix:
    """`rows` in the places `present` among `count` rows, with the others filled in."""
    if sparse.issparse(rows):
        indptr = rows.indptr[np.searchsorted(present, np.arange(count + 1))]
        return sparse.csr_array((rows.data, rows.indices, indptr), shape=(count, rows.shape[1]))
    filled = np.tile(rows.mean(axis=0, dtype=float).astype(np.float32), (count, 1))
    filled[present] = rows
    return filled


def _node(ids: Array, place: int) -> str:
    return f"node {ids[[place]].tolist()[0]!r}"
