"""Whether lines at the top of a text file are rows. One test decides: do they hold its ids?

Where the other rows don't tell, the user is asked. Whatever is decided, a note says it.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..errors import InputError
from .columns import Column, columns_of, named, recognise
from .engine import literal
from .layout import COMMENT, WHITESPACE, IsHeader, split
from .table import Table
from .text import Text

CALLED = {",": "commas", ";": "semicolons", "\t": "tabs", WHITESPACE: "spaces"}


def header_test(asked: list[str], known: Sequence[tuple[str, ...]]) -> IsHeader:
    """Finds the names that were asked for, or else known ones. Digits are positions, but for 0."""
    names = asked if "0" in asked else [name for name in asked if not name.isdecimal()]

    def is_header(cells: list[str]) -> bool:
        columns = columns_of(cells)
        return any(named(columns, x) for x in names) if names else bool(recognise(columns, known))

    return is_header


def settle_header(
    text: Text, ids: list[Column], names: list[str], is_header: Callable[[], bool | None]
) -> tuple[Table, bool]:
    """The table with its header taken off, or else with `names`; and whether it had a header.

    `is_header` is asked about a first row that neither its names nor the user have settled.
    """
    table, layout = text.table, text.layout
    has_header = layout.has_header or table.reading.options.header
    if has_header is None and (has_header := is_header()) is None:
        shown = ", ".join(repr(column.header) for column in ids)
        remedy = "Say --header or --no-header, or begin the file with known column names."
        raise table.error(0, f"{shown} could be a header or data. {remedy}")
    if has_header:
        same = [f"coalesce({each.sql}, '') = {literal(each.header)}" for each in table.columns]
        table.skip("row = 0")
        table.skip(" AND ".join(same), "repeats of the header")
    else:
        rest = (f"column{place + 1}" for place in range(len(names), len(table.columns)))
        table = replace(table, columns=columns_of([*names, *rest][: len(table.columns)]))
    _check_titles(text, ids, has_header)
    line = f"line {layout.start + 1}"
    first = f"{line} is the header" if has_header else f"no header, and {line} is the first row"
    if not layout.has_header and table.reading.options.header is None:
        first += " (else say --no-header)" if has_header else " (else say --header)"
    table.explain(first + (", and the lines above it were skipped" if layout.start else ""))
    table.explain(f"{CALLED.get(layout.delimiter, repr(layout.delimiter))} separate cells")
    return table, has_header


def holds_ids(table: Table, columns: list[Column], cells: Sequence[str]) -> bool | None:
    """Whether the cells are like the ids in the rows after the first. None if those don't tell."""
    for pattern in r"^-?\d+$", r"\d":
        fit = " AND ".join(f"regexp_matches({each.sql}, {literal(pattern)})" for each in columns)
        lacking = not any(re.search(pattern, cell) for cell in cells)
        if lacking and table.value(f"bool_and({fit})", "WHERE row > 0"):
            return False
    # Headers have digits too, but only as in `node1`.
    values = all(re.search(r"[\d@]", re.sub(r"(?<=[^\W\d])[012]$", "", cell)) for cell in cells)
    return occurs(table, columns, cells) or values or None


def occurs(table: Table, columns: list[Column], cells: Sequence[str], since: int = 1) -> bool:
    listed = ", ".join(map(literal, cells))
    found = " OR ".join(f"{column.sql} IN ({listed})" for column in columns)
    return table.has(f"row >= {since} AND ({found})")


def heads_numbers(table: Table) -> bool:
    """Whether some column has a word in the first row and numbers in all others."""
    tests = (
        f"bool_and((row = 0) = (try_cast({column.sql} AS DOUBLE) IS NULL))"
        for column in table.columns
    )
    return bool(table.value(f"count(*) > 1 AND ({' OR '.join(tests)})"))


def _check_titles(text: Text, ids: list[Column], has_header: bool) -> None:
    """What was skipped as a title must not be a row that lacks a cell or has one too many."""
    table, places = text.table, [text.table.columns.index(column) for column in ids]
    for number, line in enumerate(text.above, 1):
        cells = split(line, text.layout.delimiter)
        found = [cells[place] for place in places if place < len(cells) and cells[place]]
        if not found or re.match(COMMENT, line):
            continue
        whole = len(found) == len(ids) > 1
        sure = occurs(table, ids, found[:1], 0) or (whole and all(map(str.isdigit, found)))
        short = whole and not has_header and len(cells) < len(table.columns)
        if sure or (short and holds_ids(table, ids, found) is not False):
            raise InputError(
                f"{table}, line {number}: it looks like data, but the table seems to begin on "
                f"line {len(text.above) + 1}. Give every row the same cells, or begin the line "
                "with '# ' if it is a title."
            )
