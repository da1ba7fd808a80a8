"""A text file as a table of text. DuckDB parses it, but guesses nothing: it would skip rows."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TextIO

import duckdb

from ..errors import InputError, LimitError
from .columns import Column, columns_of
from .engine import file_literal, literal, scratch_file
from .formats import open_text, refuse_other_formats
from .layout import COMMENT, WHITESPACE, WORD, IsHeader, Layout, find_layout
from .table import Reading, Table

LONGEST_LINE = 2**23
MOST_COLUMNS = 10_000
MOST_SPARE = 64
"""Empty cells beyond the last column, which spreadsheets leave."""
HEAD_LINES = 1000
END = "\x02"
"""The copy's last row. DuckDB drops all that follows an unclosed quote, and says nothing."""
ENTRY = (
    r"'([^']+)': (?:np\.\w+\()?"
    r"""('[^']*'|"[^"]*"|\[[^\]]*\]|\{[^}]*\}|[\w.]*\([^)]*\)|[^,})]*)"""
)
"""A key and its value in a dictionary, as Python prints it."""
TOO_LONG = f"longer than {LONGEST_LINE >> 20} MB. Use Parquet for such values."
CAUSES = {
    "unterminated quote": 'its quotes don\'t pair up. Write a quote inside a value as "".',
    "Expected Number of Columns": "it has more cells than the first row. Quote or remove them.",
    "Maximum line size": f"it is {TOO_LONG}",
}


@dataclass(frozen=True)
class Text:
    table: Table
    """Row 0 is the first row, which may be a header."""
    layout: Layout
    above: list[str]
    """The lines above it."""


def read_text(
    reading: Reading,
    name: str,
    path: Path,
    is_header: IsHeader,
    delimiters: Sequence[str],
    fallback: str | None = None,
) -> Text:
    """Read a file into the table `name`. The last arguments are those of `find_layout`."""
    csv.field_size_limit(2**31 - 1)
    copy = scratch_file(reading.sql)
    with open_text(path) as file:
        beginning = _whole_lines(file, path, 2**17)
        refuse_other_formats(path, beginning[:10_000])
        lines = re.findall(r".*\n|.+", beginning)
        if (layout := find_layout(lines[:HEAD_LINES], is_header, delimiters, fallback)) is None:
            raise InputError(f"{path} has no rows.")
        if len(layout.first) > MOST_COLUMNS:
            raise LimitError(
                f"{path} has {len(layout.first):,} columns, and the limit is {MOST_COLUMNS:,}. "
                "Keep a vector as a list in one column, or use Parquet."
            )
        # The table alone, unpacked and with one kind of line end.
        with copy.open("w", encoding="utf-8", newline="\n") as plain:
            plain.writelines(lines[layout.start :])
            plain.writelines(iter(partial(_whole_lines, file, path, 2**20), ""))
            plain.write(f"\n{END}\n")
    locate = partial(_locate, path, copy, layout)
    columns = columns_of(layout.first)
    table = Table(reading, name, str(path), columns, locate, frozenset(layout.delimiter))
    widest = 1 + max(line.count(layout.delimiter) for line in lines[layout.start :])
    try:
        _fill(table, copy, layout, min(widest, len(columns) + MOST_SPARE))
    except duckdb.InvalidInputException as error:
        if not (line := re.search(r"CSV Error on Line: (\d+)", str(error))):
            raise
        causes = (cause for sign, cause in CAUSES.items() if sign in str(error))
        cause = next(causes, "it isn't a row of a table. Correct it.")
        raise InputError(f"{path}, line {layout.start + int(line[1])}: {cause}") from None
    return Text(table, layout, lines[: layout.start])


def _whole_lines(file: TextIO, path: Path, size: int) -> str:
    """About `size` characters. No line is held whole before it is known to be short enough."""
    text, rest = file.read(size), file.readline(LONGEST_LINE)
    if len(rest) == LONGEST_LINE:
        raise LimitError(f"{path} has a line that is {TOO_LONG}")
    return text + rest


def _locate(path: Path, copy: Path, layout: Layout, row: int) -> str:
    """The line on which a row begins. Empty lines aren't rows."""
    quote = None if layout.delimiter == WHITESPACE else '"'
    with copy.open(encoding="utf-8") as file:
        reader = csv.reader(file, delimiter=layout.delimiter, quotechar=quote)
        line = 0
        for cells in reader:
            if cells and (row := row - 1) < 0:
                break
            line = reader.line_num
    return f"{path}, line {layout.start + line + 1}"


def _fill(table: Table, copy: Path, layout: Layout, widest: int) -> None:
    """Make the table, without blank rows and comments, and check the rows' widths."""
    cells, spaced = [column.sql for column in table.columns], layout.delimiter == WHITESPACE
    rows = (
        _words(copy, len(cells)) if spaced else _cells(copy, layout.delimiter, len(cells), widest)
    )
    # This optimiser takes time in the square of the number of columns.
    table.sql.execute("SET disabled_optimizers = 'common_subexpressions'")
    table.sql.execute(f"CREATE TABLE {table.name} AS {rows}")
    table.sql.execute("RESET disabled_optimizers")
    table.skip(f"row > 0 AND {' AND '.join(f'{cell} IS NULL' for cell in [*cells, 'spare'])}")
    last = table.value("max(row)") or 0
    if not table.has(f"row = {last} AND c0 = {literal(END)}"):
        raise table.error(last, "a quote opens here or in a comment below. Close it.")
    table.skip(f"row = {last}")
    remark = f"regexp_matches(c0, {literal(COMMENT)}) OR (alone AND {len(cells) > 1})"
    table.skip(f"row > 0 AND CASE WHEN c0 ^@ '#' OR c0 ^@ '%' THEN {remark} END", "comment lines")
    first = f"line {layout.start + 1}"
    listed = "If a line lists all of a node's neighbours, read it with networkx.read_adjlist."
    remedy = f"Quote any value that holds {layout.delimiter!r}. {listed * spaced}".strip()
    table.refuse("row > 0 AND spare IS NOT NULL", f"it has more cells than {first}. {remedy}")
    if spaced:
        problem = f"it has fewer cells than {first}. Fill them in. {listed}"
        table.refuse(f"{cells[-1]} IS NULL", problem)


def _cells(copy: Path, delimiter: str, width: int, widest: int) -> str:
    """`spare` is anything beyond the last column, and a cell is `alone` if no delimiter follows."""
    cells = [_trimmed(f"raw{place}") for place in range(max(width, widest) + 1)]
    chosen = ", ".join(f"{cell} AS c{place}" for place, cell in enumerate(cells[:width]))
    extra = f"coalesce({', '.join(cells[width:])}) AS spare, raw1 IS NULL AS alone"
    return f"SELECT row, {chosen}, {extra} FROM {_scan(copy, delimiter, chr(34), len(cells))}"


def _trimmed(cell: str) -> str:
    """In columns that are lined up, DuckDB leaves the quotes on as well."""
    padded = f"{cell} ^@ '  ' OR contains({cell}, '\t')"
    return f"nullif(CASE WHEN {padded} THEN trim({cell}, ' \t\"') ELSE trim({cell}) END, '')"


def _words(copy: Path, width: int) -> str:
    quoted = f"list_transform(regexp_extract_all(raw0, {literal(WORD)}), lambda w: trim(w, '\"'))"
    plain = "list_filter(string_split(replace(raw0, '\t', ' '), ' '), lambda w: w != '')"
    words = f"CASE WHEN contains(raw0, '\"') OR contains(raw0, '{{') THEN {quoted} ELSE {plain} END"
    chosen = ", ".join(f"words[{place + 1}] AS c{place}" for place in range(width))
    rows = f"SELECT row, {words} AS words FROM {_scan(copy, chr(1), '', 2)}"
    return (
        f"SELECT row, {chosen}, words[{width + 1}] AS spare, len(words) = 1 AS alone FROM ({rows})"
    )


def _scan(copy: Path, delimiter: str, quote: str, width: int) -> str:
    options = {
        "auto_detect": "false",
        "header": "false",
        "hive_partitioning": "false",
        "columns": str({f"raw{place}": "VARCHAR" for place in range(width)}),
        "delim": literal(delimiter),
        "quote": literal(quote),
        "escape": literal(quote),
        "nullstr": literal(chr(3)),  # so that only a cell that isn't there is NULL
        "max_line_size": LONGEST_LINE,
        "null_padding": "true",
        "parallel": "false",  # padding can't otherwise cope with line breaks in quotes
    }
    listed = ", ".join(f"{name} = {value}" for name, value in options.items())
    return (
        f"(SELECT row_number() OVER () - 1 AS row, * FROM read_csv({file_literal(copy)}, {listed}))"
    )


def with_dictionary_spread(table: Table) -> Table | None:
    """A last column such as networkx's `{'weight': 2}` as one column for each key, if it is one."""
    cell = table.columns[-1].sql
    if table.has(f"({cell} ^@ '{{' AND suffix({cell}, '}}')) IS NOT TRUE"):
        return None
    keys, values = (f"regexp_extract_all({cell}, {literal(ENTRY)}, {group})" for group in (1, 2))
    names = sorted(name for (name,) in table.select(f"DISTINCT unnest({keys})", "LIMIT 1000"))
    columns = [Column(name, f"k{place}", name) for place, name in enumerate(names)]
    spread = "".join(
        f", trim(given[list_position(names, {literal(each.name)})], '''\"') AS {each.sql}"
        for each in columns
    )
    rows = f"SELECT *, {keys} AS names, {values} AS given FROM {table.name}"
    rows = f"SELECT * EXCLUDE (names, given){spread} FROM ({rows})"
    table.sql.execute(f"CREATE OR REPLACE TABLE {table.name} AS {rows}")
    return replace(table, columns=table.columns[:-1] + columns)
