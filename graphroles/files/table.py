"""One file as a DuckDB table, with errors that point back at its lines."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from ..compute.arrays import Array
from ..errors import MOST_SUGGESTED, InputError, suggest
from .columns import Column, named
from .engine import Connection, file_literal, literal
from .layout import COMMENT, END, LONGEST_LINE, WHITESPACE, WORD, IsHeader, Layout, find_layout

NOT_TEXT = "isn't UTF-8 text. Save it as CSV in UTF-8, or name it .gz or .parquet if it is one."
MALFORMED = "it isn't a row of a table. Correct it."
CAUSES = {
    "unterminated quote": 'its quotes don\'t pair up. Write a quote inside a value as "".',
    "Expected Number of Columns": "it has more cells than the first row. Quote or remove them.",
    "Maximum line size": f"it is longer than {LONGEST_LINE >> 20} MB. Use Parquet for such values.",
}


@dataclass(frozen=True)
class Frame:
    """A pandas frame as an Arrow table, and what messages call it."""

    title: str
    table: Any

    @classmethod
    def of(cls, what: str, frame: Any) -> "Frame":
        import pandas as pd
        import pyarrow as pa

        if not isinstance(frame, pd.DataFrame):
            remedy = " Use read_files for a path." if isinstance(frame, str | Path) else ""
            raise InputError(
                f"The {what}s must be a DataFrame, not a {type(frame).__name__}.{remedy}"
            )
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(levels) if levels else frame

        def converted(column: Any) -> Any:
            try:
                return pa.array(column, from_pandas=True)
            except (pa.ArrowException, OverflowError):  # such as numbers among text
                return pa.array(column.astype("string"))

        columns = [converted(column) for _, column in frame.items()]
        return cls(f"the {what} frame", pa.table(columns, [str(name) for name in frame.columns]))

    def __str__(self) -> str:
        return self.title


@dataclass
class Table:
    """Its SQL columns are `row`, which keeps the file's order, and `c0`, `c1`, and so on."""

    sql: Connection
    name: str
    path: Path | Frame
    columns: list[Column]
    layout: Layout | None = None
    """None for Parquet, whose columns have names and types already."""

    @classmethod
    def read(cls, sql: Connection, name: str, path: Any, is_header: IsHeader) -> "Table":
        if isinstance(path, Frame):
            columns = _columns(path.table.column_names)
            sql.register("frame", path.table.rename_columns([column.sql for column in columns]))
            sql.execute(
                f"CREATE TABLE {name} AS SELECT row_number() OVER () - 1 AS row, * FROM frame"
            )
            return cls(sql, name, path, columns)
        if not isinstance(path, str | Path):
            raise InputError(
                f"Expected a path, not a {type(path).__name__}. Use read_frames for a DataFrame."
            )
        path = Path(path)
        with _explained(path):
            if path.is_dir() or path.suffix.lower() in (".parquet", ".pq"):
                return cls._from_parquet(sql, name, path)
            layout = find_layout(sql, path, is_header)
        with _explained(path, len(layout.skipped)):
            return cls._from_text(sql, name, path, layout)

    @classmethod
    def _from_parquet(cls, sql: Connection, name: str, path: Path) -> "Table":
        path.stat()
        files = file_literal(path, "/*.parquet" if path.is_dir() else "")
        source = f"read_parquet({files}, hive_partitioning = false)"
        headers = [row[0] for row in sql.execute(f"DESCRIBE FROM {source}").fetchall()]
        columns = _columns(headers)
        renamed = f"{source} AS file({', '.join(column.sql for column in columns)})"
        sql.execute(f"CREATE TABLE {name} AS SELECT row_number() OVER () AS row, * FROM {renamed}")
        return cls(sql, name, path, columns)

    @classmethod
    def _from_text(cls, sql: Connection, name: str, path: Path, layout: Layout) -> "Table":
        columns = _columns(layout.first)
        cells = [column.sql for column in columns]
        alone = f"coalesce({', '.join([*cells[1:], 'spare'])}) IS NULL"
        blank = f"c0 IS NULL AND {alone}"
        remark = f"regexp_matches(c0, {literal(COMMENT)}) OR ({len(cells) > 1} AND {alone})"
        comment = f"CASE WHEN c0 ^@ '#' OR c0 ^@ '%' THEN {remark} END"
        rows = _words(layout) if layout.delimiter == WHITESPACE else _cells(layout)
        kept = f"({blank} OR {comment}) IS NOT TRUE"
        # This optimiser takes time in the square of the number of columns.
        sql.execute("SET disabled_optimizers = 'common_subexpressions'")
        sql.execute(f"CREATE TABLE {name} AS FROM ({rows}) WHERE row = 0 OR {kept}")
        sql.execute("RESET disabled_optimizers")
        table = cls(sql, name, path, columns, layout)
        last, cell = table.select("max(row), arg_max_null(c0, row)")[0]
        if cell != END:
            raise table.error(last or 0, "a quote opens here or in a comment below. Close it.")
        sql.execute(f"DELETE FROM {name} WHERE row = {last}")
        first = f"line {len(layout.skipped) + 1}"
        remedy = f"Quote any value that holds {layout.delimiter!r}."
        table.refuse("row > 0 AND spare IS NOT NULL", f"it has more cells than {first}. {remedy}")
        if layout.delimiter == WHITESPACE:
            table.refuse(f"{cells[-1]} IS NULL", f"it has fewer cells than {first}. Fill them in.")
        if layout.has_header:
            table.drop_header()
        return table

    def __str__(self) -> str:
        return str(self.path)

    def among(self, rows: str) -> "Table":
        """Those of its rows that the table `rows` has too."""
        counts = f"SELECT (SELECT count(*) FROM {rows}) = (SELECT count(*) FROM {self.name})"
        if self.sql.execute(counts).fetchall()[0][0]:
            return self
        return replace(self, name=f"(FROM {self.name} SEMI JOIN {rows} USING (row) ORDER BY row)")

    def ordered(self, expression: str) -> Any:
        """A DuckDB relation with the expression's value for each row, in the file's order."""
        return self.sql.sql(f"SELECT {expression} AS value FROM {self.name}")

    def array(self, expression: str) -> Array:
        """A number for each row, and NaN where it is missing."""
        values = self.ordered(f"coalesce(({expression})::DOUBLE, 'nan')").fetchnumpy()["value"]
        return np.asarray(values)

    def error_at(self, place: int, problem: str) -> InputError:
        """The error for a position among the rows."""
        return self.error(self.value("row", f"LIMIT 1 OFFSET {place}"), problem)

    def drop_header(self) -> None:
        """And its repeats, which files that were joined end to end have."""
        same = [f"coalesce({each.sql}, '') = {literal(each.header)}" for each in self.columns]
        self.sql.execute(f"DELETE FROM {self.name} WHERE row = 0 OR {' AND '.join(same)}")

    def rename(self, headers: list[str]) -> None:
        self.columns = _columns(headers)

    def column(self, name: str, option: str) -> Column:
        if column := named(self.columns, name):
            return column
        names = [column.name or column.header for column in self.columns]
        remedy = suggest(name, names)
        if len(names) > MOST_SUGGESTED:
            remedy = f"They run from {names[0]!r} and {names[1]!r} to {names[-1]!r}. {remedy}"
        raise InputError(f"{self.path} has no column {name!r} for {option}. {remedy}")

    def span(self, name: str, option: str) -> list[Column]:
        """The columns that `FIRST..LAST` stands for, or nothing if `name` isn't of that form."""
        if ".." not in name or named(self.columns, name):
            return []
        ends = sorted(self.columns.index(self.column(end, option)) for end in name.split("..", 1))
        return self.columns[ends[0] : ends[1] + 1]

    def select(self, what: str, rest: str = "") -> list[Any]:
        return list(self.sql.execute(f"SELECT {what} FROM {self.name} {rest}").fetchall())

    def value(self, what: str, rest: str = "") -> Any:
        return self.select(what, rest)[0][0]

    def has(self, where: str) -> bool:
        return bool(self.select("1", f"WHERE {where} LIMIT 1"))

    def type_of(self, expression: str) -> str:
        query = f"DESCRIBE SELECT {expression} FROM {self.name}"
        return str(self.sql.execute(query).fetchall()[0][1])

    def refuse(self, where: str, problem: str, value: str = "NULL") -> None:
        """Fail on the first row that meets a condition. Its `value` fills `{value}`."""
        for row, found in self.select(f"row, {value}", f"WHERE {where} ORDER BY row LIMIT 1"):
            raise self.error(row, problem.replace("{value}", repr(found)[:80]))

    def error(self, row: int, problem: str) -> InputError:
        place = f"line {self.layout.line_of(row)}" if self.layout else f"row {row}"
        return InputError(f"{self.path}, {place}: {problem}")


def _columns(headers: list[str]) -> list[Column]:
    return [Column.parse(header, f"c{place}") for place, header in enumerate(headers)]


def _cells(layout: Layout) -> str:
    """`spare` is anything beyond the last column."""
    cells = [_trimmed(f"raw{place}") for place in range(layout.widest + 1)]
    width = len(layout.first)
    chosen = ", ".join(f"{cell} AS c{place}" for place, cell in enumerate(cells[:width]))
    rows = _scan(layout, layout.delimiter, '"', len(cells))
    return f"SELECT row, {chosen}, coalesce({', '.join(cells[width:])}) AS spare FROM {rows}"


def _trimmed(cell: str) -> str:
    """In columns that are lined up, DuckDB leaves the quotes on as well."""
    padded = f"{cell} ^@ '  ' OR contains({cell}, '\t')"
    return f"nullif(CASE WHEN {padded} THEN trim({cell}, ' \t\"') ELSE trim({cell}) END, '')"


def _words(layout: Layout) -> str:
    quoted = f"list_transform(regexp_extract_all(raw0, {literal(WORD)}), lambda w: trim(w, '\"'))"
    plain = "list_filter(string_split(replace(raw0, '\t', ' '), ' '), lambda w: w != '')"
    words = f"CASE WHEN contains(raw0, '\"') THEN {quoted} ELSE {plain} END"
    width = len(layout.first)
    chosen = ", ".join(f"words[{place + 1}] AS c{place}" for place in range(width))
    rows = f"SELECT row, {words} AS words FROM {_scan(layout, chr(1), '', 2)}"
    return f"SELECT row, {chosen}, words[{width + 1}] AS spare FROM ({rows})"


def _scan(layout: Layout, delimiter: str, quote: str, width: int) -> str:
    """Nothing is left to detection here, which would skip rows and convert ids unasked."""
    options = {
        "auto_detect": "false",
        "header": "false",
        "hive_partitioning": "false",
        "columns": str({f"raw{place}": "VARCHAR" for place in range(width)}),
        "delim": literal(delimiter),
        "quote": literal(quote),
        "escape": literal(quote),
        "max_line_size": LONGEST_LINE,
        "null_padding": "true",
        "parallel": "false",  # padding can't otherwise cope with line breaks in quotes
    }
    listed = ", ".join(f"{name} = {value}" for name, value in options.items())
    source = f"read_csv({file_literal(layout.copy)}, {listed})"
    return f"(SELECT row_number() OVER () - 1 AS row, * FROM {source})"


@contextmanager
def _explained(path: Path, skipped: int = 0) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{path} {NOT_TEXT}") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Can't read {path}: {cause}.") from None
    except (duckdb.InvalidInputException, duckdb.IOException) as error:
        text = str(error)
        if line := re.search(r"CSV Error on Line: (\d+)", text):
            cause = next((cause for sign, cause in CAUSES.items() if sign in text), MALFORMED)
            raise InputError(f"{path}, line {skipped + int(line[1])}: {cause}") from None
        raise InputError(f"Can't read {path}: {text.splitlines()[0]}") from None
