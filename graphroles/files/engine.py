"""A private DuckDB, and quoting for it."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import duckdb

from ..errors import InputError

Connection = Any


@contextmanager
def engine(threads: int | None = None) -> Iterator[Connection]:
    """It downloads nothing, and spills to a temporary folder rather than the current one."""
    with TemporaryDirectory(prefix="graphroles-") as folder:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": folder,
        }
        with duckdb.connect(config=config | ({"threads": threads} if threads else {})) as sql:
            sql.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
            try:
                yield sql
            except duckdb.OutOfMemoryException:
                raise MemoryError from None
            except duckdb.Error as error:
                raise InputError(f"Can't read the files: {str(error).splitlines()[0]}") from None


def scratch_file(sql: Connection) -> Path:
    """A name for a file that goes when the engine does."""
    return Path(
        sql.execute("SELECT current_setting('temp_directory')").fetchall()[0][0], uuid4().hex
    )


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def matches(text: str, pattern: str) -> str:
    """SQL for whether all of the text matches."""
    return f"regexp_full_match({text}, {literal(pattern)})"


def file_literal(path: Path) -> str:
    """DuckDB would take `*` or `[` for a pattern, and a relative name for an address."""
    return literal(glob.escape(str(path.absolute())))
