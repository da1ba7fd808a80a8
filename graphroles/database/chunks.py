"""Relationships as the server sends them: lists of ids, weights and times, checked and packed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError
from ..graph.times import Times, mixed_times, times_of_numbers, times_of_text
from .values import require_readable

CONVERT = "Correct it, or convert it in a --query."


@dataclass(frozen=True, eq=False)
class Chunk:
    """Relationships of one type, between Neo4j's node ids. NaN is a missing weight or time."""

    type: str
    sources: Array
    targets: Array
    weights: Array | None = None
    """None if all are missing."""
    times: Array | None = None
    """Numbers, or objects where some are text. None if all are missing."""
    temporal: Array | None = None
    """Whether each time, if it is a number, was a date and is now seconds since 1970."""

    @classmethod
    def of(
        cls,
        name: str,
        sources: list[int],
        targets: list[int],
        weights: Sequence[Any] = (),
        weighted: int = 0,
        times: Sequence[Any] = (),
        temporal: int = 0,
    ) -> Chunk:
        """`weighted` counts the weights that are there, and `temporal` the times that are dates."""
        chunk = cls(name, np.array(sources, np.int64), np.array(targets, np.int64))
        return replace(
            chunk,
            weights=chunk._weights(weights, weighted) if weighted else None,
            times=chunk._times(times, temporal) if times else None,
            temporal=np.full(len(times), temporal > 0) if times else None,
        )

    @classmethod
    def joined(cls, name: str, chunks: Sequence[Chunk]) -> Chunk:
        """One chunk with the rows of all."""

        def column(field: str, missing: Any) -> Any:
            parts = [getattr(chunk, field) for chunk in chunks]
            if chunks and all(part is None for part in parts):
                return None
            filled = (
                np.full(len(chunk.sources), missing) if part is None else part
                for chunk, part in zip(chunks, parts, strict=True)
            )
            return np.concatenate([np.full(0, missing), *filled])

        values = column("weights", np.nan), column("times", np.nan), column("temporal", False)
        return cls(name, column("sources", 0), column("targets", 0), *values)

    def where(self, kept: Array) -> Chunk:
        return self if kept.all() else self.taken(kept)

    def taken(self, rows: Array) -> Chunk:
        arrays: dict[str, Any] = {
            k: x[rows] for k, x in vars(self).items() if type(x) is np.ndarray
        }
        return replace(self, **arrays)

    def error(self, place: int, problem: str) -> InputError:
        return InputError(f"At or from the node with id(n) = {self.sources[place]}: {problem}")

    def _weights(self, values: Sequence[Any], weighted: int) -> Array:
        self._require(values, {int, float}, "weight", "a number")
        weights = np.array(values, np.float64)
        if np.isnan(weights).sum() > len(values) - weighted:
            raise InputError(
                f"A {self.type or 'selected'} relationship has the weight nan. {CONVERT}"
            )
        return weights

    def _times(self, values: Sequence[Any], temporal: int) -> Array:
        kinds = self._require(values, {int, float, str}, "time", "a date or a number")
        times = np.array(values, object if str in kinds else np.float64)
        if temporal and (~np.isnan(_numbers(times))).sum() > temporal:
            raise mixed_times()
        return times

    def _require(self, values: Sequence[Any], allowed: set[Any], what: str, kind: str) -> set[Any]:
        """The types of the values, which must be among those allowed."""
        if not (kinds := set(map(type, values))) <= allowed:
            require_readable(kinds, f"The {what}")
            odd = next(place for place, value in enumerate(values) if type(value) not in allowed)
            raise self.error(odd, f"the {what} {values[odd]!r:.60} is not {kind}. {CONVERT}")
        return kinds


def times_of_chunks(chunks: Sequence[Chunk], time_format: str | None) -> list[Times | None]:
    """The times of each chunk. All text is read as one column, and so are all plain numbers."""
    timed = [replace(chunk, weights=None) for chunk in chunks if chunk.times is not None]
    whole = Chunk.joined("", timed)
    if whole.times is None or whole.temporal is None:
        return [None] * len(chunks)
    given, values = whole.times, _numbers(whole.times)
    temporal = whole.temporal & ~np.isnan(values)
    kinds = {True} if temporal.any() else set()

    def error(places: Array, place: int, problem: str) -> InputError:
        return whole.error(places[place], problem)

    plain, texts = np.flatnonzero(~temporal & ~np.isnan(values)), np.flatnonzero(_is_text(given))
    if len(plain):
        values[plain], dated = times_of_numbers(values[plain], time_format, partial(error, plain))
        kinds.add(dated)
    if len(texts):
        found = times_of_text(given[texts].tolist(), time_format, partial(error, texts))
        values[texts] = found.values
        kinds |= set() if np.isnan(found.values).all() else {found.dated}
    if len(kinds) > 1:
        raise mixed_times()
    pieces = iter(np.split(values, np.cumsum([len(chunk.sources) for chunk in timed])))
    return [None if each.times is None else Times(next(pieces), True in kinds) for each in chunks]


def _is_text(times: Array) -> Array:
    if times.dtype != object:
        return np.zeros(len(times), bool)
    return np.fromiter((type(value) is str for value in times), bool, len(times))


def _numbers(times: Array) -> Array:
    """A float64 copy, with NaN in the place of text."""
    return np.where(_is_text(times), np.nan, times).astype(np.float64)
