"""What a measure is, and how it is put into words."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..compute.arrays import Array, Matrix, dense
from ..compute.run import Run

Unit = Literal["count", "amount", "share", "seconds", "span", "flag", "number"]
"""A span is a length of time in the data's own unit. A flag is 0 or 1."""

Topic = Literal[
    "shape",
    "counts",
    "amounts",
    "types",
    "rare types",
    "timing",
    "recency",
    "flow",
    "kinds",
    "attributes",
]

LARGEST = 1e38
"""Values stop here, so that they are finite as float32."""
DURATIONS = {"year": 365.25 * 86400, "day": 86400, "hour": 3600, "minute": 60, "second": 1}


@dataclass(frozen=True)
class Measure:
    """One column of measures."""

    name: str
    phrase: str
    """What it says of a node, with `{}` for the quantity: "has {} neighbour(s)"."""
    unit: Unit = "number"
    needs: frozenset[str] = frozenset()
    """What it reads beyond the bare shape, in the words of a stage's `uses`."""
    hops: int = 0
    """How far away the nodes that it describes are: 0 for the node itself."""
    topic: Topic = "shape"
    scale: float = 1.0
    """A small value of this measure. Differences far below it don't matter."""
    carried: int = 0
    """For how many further hops the table has its mean over the neighbours."""
    path: tuple[str, ...] = ()
    """The ends that lead to the nodes that it describes, such as ("targets", "sources")."""

    @property
    def logarithmic(self) -> bool:
        """Whether ratios of its values matter, and not differences."""
        return self.unit not in ("share", "flag", "number")

    def shown(self, value: float) -> str:
        """The value as people write it: 96%, 9,500 or 5 hours."""
        if self.unit == "share":
            return f"{value:.0%}"
        if self.unit == "seconds":
            word = next((word for word, size in DURATIONS.items() if value >= size), "second")
            return _counted(value / DURATIONS[word], word)
        if self.unit == "span":
            return _counted(value, "time unit")
        return _rounded(value)

    def said(self, quantity: str) -> str:
        """The phrase with a quantity, such as "15" or "at least 15", filled in."""
        plural = "" if quantity.rpartition(" ")[2] == "1" else "s"
        return self.phrase.replace("(s)", plural).replace("{}", quantity, 1)

    def scaled(self, values: Array) -> Array:
        """The values on a scale where equal steps matter equally: counts as logarithms."""
        if not self.logarithmic:
            return values
        with np.errstate(over="ignore"):
            logarithms: Array = np.log1p(np.minimum(values / self.scale, LARGEST))
        return logarithms


@dataclass(frozen=True, eq=False)
class Measures:
    """The measures of a graph's nodes: finite, and in the data's own units."""

    columns: Sequence[Measure]
    parts: Sequence[Matrix]
    """float32 tables, dense or sparse, with a row for each node. Side by side, they have the
    `columns`. A value is kept as a multiple of its `scale`, which is the same in any unit."""

    @classmethod
    def joined(cls, tables: Sequence[Measures]) -> Measures:
        return cls(
            [column for table in tables for column in table.columns],
            [part for table in tables for part in table.parts],
        )

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def rows(self, nodes: slice | Array) -> Array:
        """All measures of some nodes."""
        rows = self._multiples(nodes)
        scales = np.array([column.scale for column in self.columns])
        own = np.flatnonzero([column.scale != 1 and not column.hops for column in self.columns])
        exact = _tidied(rows.take(own, axis=1) * scales[own])
        with np.errstate(over="ignore"):
            rows *= scales.astype(np.float32)
            rows[:, own] = exact
        return np.minimum(rows, LARGEST, out=rows)

    def scaled_rows(self, nodes: slice | Array) -> Array:
        """All measures of some nodes, each as its `scaled` gives it."""
        rows = self._multiples(nodes)
        return np.where(self._logarithmic, np.log1p(np.abs(rows)), rows)

    def sample(self, size: int, run: Run) -> Array:
        """At most `size` nodes. Which rows they have depends on the table's content alone."""
        count = self.parts[0].shape[0]
        factors = np.random.default_rng(0).integers(2**64, size=len(self.columns), dtype=np.uint64)
        # Times in another unit can differ in their last bits, so they only break ties.
        timeless = factors * np.array(["times" not in column.needs for column in self.columns])

        def hashes(block: slice) -> Array:
            bits = self._multiples(block).view(np.uint32)
            first, second = (bits @ each >> 32 for each in (timeless, factors))
            return np.asarray(first << 32 | second)

        order = np.argsort(run.local.stack(hashes, count, size=2**11))
        return order[:: -(-count // size)]

    def column(self, name: str) -> Array:
        """One measure of all nodes."""
        return self.only([name]).rows(slice(None))[:, 0]

    def only(self, names: Iterable[str]) -> Measures:
        """The measures that have these names, in the table's order."""
        wanted, columns, parts, start = set(names), [], [], 0
        for part in self.parts:
            own = self.columns[start : start + part.shape[1]]
            places = [place for place, column in enumerate(own) if column.name in wanted]
            if places:
                columns += [own[place] for place in places]
                parts.append(part if len(places) == len(own) else part[:, places])
            start += len(own)
        return Measures(columns, parts)

    def _multiples(self, nodes: slice | Array) -> Array:
        return np.hstack([dense(part[nodes]) for part in self.parts])

    @cached_property
    def _logarithmic(self) -> Array:
        return np.array([column.logarithmic for column in self.columns])


Column = tuple[Measure, Array]
"""A measure, and its values for a block of nodes as multiples of its scale."""


def tabulate(work: Callable[[slice], Iterable[Column]], count: int, run: Run) -> Measures:
    """The columns that `work` gives for each block of `count` nodes, as one table."""
    columns: list[Measure] = []

    def rows(block: slice) -> Array:
        measures, values = zip(*work(block), strict=True)
        columns[:] = measures
        with np.errstate(over="ignore"):
            return np.minimum(np.array(values, np.float32), LARGEST).T

    part = run.local.stack(rows, count, size=block_size(count))
    return Measures(columns, [part])


def block_size(count: int) -> int:
    """Enough blocks to keep threads busy, and each small enough to stay in the cache."""
    return int(np.clip(count // 8 + 1, 2**12, 2**14))


def from_logarithms(means: Array) -> Array:
    """Undoes `log1p`, less the last bits of float32, so that a mean of eights is exactly 8."""
    values: Array = (np.expm1(means).view(np.uint32) + 64 & ~np.uint32(127)).view(np.float32)
    return values


def _tidied(values: Array) -> Array:
    """950 for the 950.00006 that comes of keeping it as a multiple of something else."""
    shift = 10.0 ** (5 - np.floor(np.log10(np.where(values, values, 1))))
    short = np.rint(values * shift) / shift
    return np.where(np.abs(short - values) <= 1.2e-7 * values, short, values)


def _counted(value: float, word: str) -> str:
    number = _rounded(value)
    return f"{number} {word}" if number == "1" else f"{number} {word}s"


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{float(f'{value:.2g}'):g}"
