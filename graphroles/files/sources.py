"""Paths and frames as tables: one for each text file, Parquet file or folder of them, or frame."""

from __future__ import annotations

import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from uuid import uuid4

import duckdb

from ..errors import InputError
from .columns import Column, columns_of, named
from .engine import file_literal, literal
from .formats import as_paths, folder_parts, is_parquet
from .table import Reading, Table, and_more

NOT_TEXT = "isn't UTF-8 text. Save it as CSV in UTF-8, or name it .gz or .parquet if it is one."

ReadText = Callable[[str, Path], Table]
"""Reads a text file into the SQL table with this name."""


@dataclass(frozen=True)
class Frame:
    """A pandas frame as an Arrow table, and what messages call it."""

    title: str
    table: Any

    @classmethod
    def of(cls, what: str, frame: Any) -> Frame:
        import pandas as pd
        import pyarrow as pa

        if not isinstance(frame, pd.DataFrame):
            remedy = " Use read_files for a path." if isinstance(frame, str | Path) else ""
            kind = type(frame).__name__
            raise InputError(f"The {what}s must be a DataFrame, not a {kind}.{remedy}")
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(levels) if levels else frame
        if frame.columns.empty:
            raise InputError(f"The {what} frame has no columns.")

        def converted(column: Any) -> Any:
            try:
                return pa.array(column, from_pandas=True)
            except (pa.ArrowException, OverflowError):  # such as numbers among text
                return pa.array(column.astype("string"))

        columns = [converted(column) for _, column in frame.items()]
        return cls(f"the {what} frame", pa.table(columns, [str(name) for name in frame.columns]))


def read_tables(reading: Reading, given: Any, read_text: ReadText) -> list[Table]:
    if isinstance(given, Frame):
        columns = columns_of(given.table.column_names)
        reading.sql.register("frame", given.table.rename_columns([each.sql for each in columns]))
        return [_typed_table(reading, given.title, "frame", columns, first=0)]
    tables = []
    for path in as_paths(given):
        with _explained(path):
            parts, others = folder_parts(path) if path.is_dir() else ([path], [])
            if others:
                reading.remarks.append(f"Not read, as of another format: {and_more(others)}.")
            if is_parquet(parts[0]):
                tables.append(_from_parquet(reading, path, parts))
                continue
        for part in parts:
            with _explained(part):
                tables.append(_with_partition(read_text(_new_name(), part), _partition(path, part)))
    return tables


def _from_parquet(reading: Reading, path: Path, parts: list[Path]) -> Table:
    """The parts may differ in their columns, and in how wide their numbers are."""
    path.stat()
    files = ", ".join(map(file_literal, parts))
    by_folder = any(_partition(path, part) for part in parts)
    source = f"read_parquet([{files}], union_by_name = true, hive_partitioning = {by_folder})"
    columns = columns_of(reading.sql.sql(f"FROM {source}").columns)
    renamed = f"{source} AS file({', '.join(column.sql for column in columns)})"
    return _typed_table(reading, str(path), renamed, columns, first=1)


def _typed_table(
    reading: Reading, title: str, rows: str, columns: list[Column], first: int
) -> Table:
    name, number = _new_name(), f"row_number() OVER () - {1 - first}"
    reading.sql.execute(f"CREATE TABLE {name} AS SELECT {number} AS row, * FROM {rows}")
    return Table(reading, name, title, columns, lambda row: f"{title}, row {row}")


def _partition(folder: Path, part: Path) -> dict[str, str]:
    """The columns that a part's folders give, as `day=1/` does."""
    names = (name.partition("=") for name in part.relative_to(folder).parent.parts)
    return {name: unquote(value) for name, equals, value in names if equals}


def _with_partition(table: Table, values: dict[str, str]) -> Table:
    added = [
        Column.parse(name, f"f{place}")
        for place, name in enumerate(values)
        if not named(table.columns, name)
    ]
    for column in added:
        value = literal(values[column.header])
        table.sql.execute(f"ALTER TABLE {table.name} ADD {column.sql} VARCHAR DEFAULT {value}")
    return replace(table, columns=table.columns + added)


def _new_name() -> str:
    return f"part_{uuid4().hex}"


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{path} {NOT_TEXT}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Can't read {path}: {cause}.") from None
    except (duckdb.InvalidInputException, duckdb.IOException) as error:
        raise InputError(f"Can't read {path}: {str(error).splitlines()[0]}") from None
