"""Rows in a DuckDB table, with errors that point back at the lines they came from."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..errors import MOST_SUGGESTED, InputError, suggest
from .columns import Column, named
from .engine import Connection
from .options import FileOptions


def and_more(things: Sequence[object]) -> str:
    """The first, and how many others there are."""
    return f"{things[0]} and {len(things) - 1:,} more" if things[1:] else str(things[0])


@dataclass(frozen=True)
class Reading:
    """What the tables of one read share, and its account of what it did."""

    sql: Connection
    options: FileOptions
    understood: dict[str, list[str]] = field(default_factory=dict)
    """For each file, what was decided about it."""
    remarks: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    """The rows that became nothing, by reason."""

    @property
    def notes(self) -> tuple[str, ...]:
        """One for all the files that were understood alike, and then the remarks."""
        alike = defaultdict(list)
        for title, decisions in self.understood.items():
            alike["; ".join(decisions)].append(title)
        return (
            *(f"In {and_more(titles)}: {said}." for said, titles in alike.items()),
            *self.remarks,
        )


@dataclass(frozen=True)
class Table:
    """Its SQL columns are `row`, which keeps the input's order, and those of `columns`."""

    reading: Reading
    name: str
    title: str
    """What messages call it."""
    columns: list[Column]
    locate: Callable[[int], str]
    """Where the user finds a row, as in `edges.csv, line 3`."""
    delimiters: frozenset[str] = frozenset()
    """Empty for Parquet and frames, whose values have types already."""

    def __str__(self) -> str:
        return self.title

    @property
    def sql(self) -> Connection:
        return self.reading.sql

    @property
    def is_text(self) -> bool:
        return bool(self.delimiters)

    def column(self, name: str, option: str) -> Column:
        """The column with this name, or at this position from 1."""
        if column := named(self.columns, name):
            return column
        if name.isdecimal() and 0 < int(name) <= len(self.columns):
            return self.columns[int(name) - 1]
        names = [column.name or column.header for column in self.columns]
        remedy = suggest(name, names)
        if len(names) > MOST_SUGGESTED:
            remedy = f"They run from {names[0]!r} and {names[1]!r} to {names[-1]!r}. {remedy}"
        raise InputError(f"{self} has no column {name!r} for {option}. {remedy}")

    def called(self, column: Column) -> str:
        """Its header, or its position if that is shared."""
        alone = [each.header for each in self.columns].count(column.header) == 1
        return repr(column.header) if alone else f"column {self.columns.index(column) + 1}"

    def explain(self, decision: str) -> None:
        self.reading.understood.setdefault(self.title, []).append(decision)

    def remark(self, text: str) -> None:
        self.reading.remarks.append(f"In {self}: {text}")

    def span(self, name: str, option: str) -> list[Column]:
        """The columns that `FIRST..LAST` stands for, or nothing if `name` isn't of that form."""
        if ".." not in name or named(self.columns, name):
            return []
        ends = sorted(self.columns.index(self.column(end, option)) for end in name.split("..", 1))
        return self.columns[ends[0] : ends[1] + 1]

    def among(self, rows: str) -> Table:
        """Those of its rows that the table `rows` has too."""
        if self.value(f"count(*) = (SELECT count(*) FROM {rows})"):
            return self
        return replace(self, name=f"(FROM {self.name} SEMI JOIN {rows} USING (row) ORDER BY row)")

    def select(self, what: str, rest: str = "") -> list[Any]:
        return list(self.sql.execute(f"SELECT {what} FROM {self.name} {rest}").fetchall())

    def value(self, what: str, rest: str = "") -> Any:
        return self.select(what, rest)[0][0]

    def has(self, where: str) -> bool:
        return bool(self.select("1", f"WHERE {where} LIMIT 1"))

    def type_of(self, expression: str) -> str:
        return str(self.ordered(expression).types[0])

    def ordered(self, expression: str) -> Any:
        """A DuckDB relation with the expression's value for each row, in the input's order."""
        return self.sql.sql(f"SELECT {expression} AS value FROM {self.name}")

    def array(self, expression: str) -> Array:
        """A number for each row, and NaN where it is missing."""
        values = self.ordered(f"coalesce(({expression})::DOUBLE, 'nan')").fetchnumpy()["value"]
        return np.asarray(values)

    def skip(self, where: str, reason: str = "") -> None:
        """Delete the rows that meet a condition, and count them if there is a reason."""
        count = self.sql.execute(f"DELETE FROM {self.name} WHERE {where}").fetchall()[0][0]
        self.reading.skipped.update({reason: count} if reason else {})

    def refuse(self, where: str, problem: str, value: str = "NULL") -> None:
        """Fail on the first row that meets a condition. Its `value` fills `{value}`."""
        if found := self.select(f"row, {value}", f"WHERE {where} ORDER BY row LIMIT 1"):
            row, cell = found[0]
            raise self.error(row, problem.replace("{value}", repr(cell)[:80]))

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.locate(row)}: {problem}")

    def error_at(self, place: int, problem: str) -> InputError:
        """The error for a position among the rows."""
        return self.error(self.value("row", f"LIMIT 1 OFFSET {place}"), problem)
