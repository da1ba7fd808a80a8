"""Which columns hold the ids, and whether a first row that we don't know is a header.

No row is dropped or kept on a guess: where the rest of the file doesn't tell, the user is asked.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError, OptionError
from .columns import ENDS, IDS, LIKELY_ENDS, Column, named, recognise
from .engine import Connection, literal
from .layout import COMMENT, split
from .table import Table

NAME_ENDS = "name the columns with --source-column and --target-column"
NAME_ID = "name the column with --id-column"


def read_edges(
    sql: Connection, path: str | Path, source: str | None, target: str | None
) -> tuple[Table, list[Column]]:
    """The edge file, with its source and target columns."""
    if (source is None) != (target is None):
        raise OptionError("Give --source-column and --target-column together.")
    asked = {"--source-column": source, "--target-column": target} if source and target else {}
    table = Table.read(sql, "edge_file", path, lambda cells: _is_header(cells, asked, ENDS))
    ends = [table.column(name, option) for option, name in asked.items()]
    if len(table.columns) < 2:
        raise table.error(0, "it has one cell. An edge needs a source and a target.")
    if table.layout and not table.layout.has_header:
        _settle_edges(table, table.layout.first[:2])
    ends = ends or recognise(table.columns, ENDS + LIKELY_ENDS) or table.columns
    if len(ends) != 2 or ends[0] == ends[1]:
        listed = ", ".join(column.header for column in table.columns[:20])
        raise InputError(f"Can't tell source and target in {path} ({listed}): {NAME_ENDS}.")
    _check_titles(table, ends)
    return table, ends


def read_nodes(
    edges: Table, ends: list[Column], path: str | Path, name: str | None
) -> tuple[Table, Column]:
    """The node file, with its id column: one that is named so, or else the first."""
    asked = {"--id-column": name} if name else {}
    table = Table.read(edges.sql, "node_file", path, lambda cells: _is_header(cells, asked, IDS))
    if name:
        return table, table.column(name, "--id-column")
    if table.layout and not table.layout.has_header:
        first, width = table.layout.first[:1], len(table.columns)
        is_data = _occurs(edges, ends, first, 0) or _looks_like_data(
            table, table.columns[:1], first
        )
        if is_data:
            table.rename(["id", *(f"column{place + 1}" for place in range(1, width))])
        elif is_data is None and width == 1:
            raise _unsure(table, first, NAME_ID, "id")
        else:
            table.drop_header()
    key = recognise(table.columns, IDS) or [each for each in table.columns if each.header]
    _check_titles(table, key[:1])
    return table, key[0]


def _is_header(
    cells: list[str], asked: dict[str, str], meanings: Sequence[tuple[str, ...]]
) -> bool:
    columns = [Column.parse(cell) for cell in cells]
    if asked:
        return any(named(columns, name) for name in asked.values())
    return bool(recognise(columns, meanings))


def _settle_edges(table: Table, first: list[str]) -> None:
    """With no header, the columns are source, target and, if there is just one more, weight."""
    ends, width = table.columns[:2], len(table.columns)
    # An empty name heads a data frame's index, which leaves too few columns for an edge.
    is_data = _looks_like_data(table, ends, first) if all(first) else width == 2
    if is_data is None and not recognise(table.columns, LIKELY_ENDS):
        if not _heads_numbers(table):
            raise _unsure(table, first, NAME_ENDS, "source,target")
    elif is_data:
        if width > 3 and table.value("count(*)") == width:
            raise InputError(
                f"{table.path} could be an adjacency matrix. If so, read it in Python with "
                "graphroles.Graph.from_scipy; if not, put a header with source and target above it."
            )
        rest = ["weight"] if width == 3 else [f"column{place + 1}" for place in range(2, width)]
        table.rename(["source", "target", *rest])
        short = f"{table.columns[-1].sql} IS NULL"
        table.refuse(short, "it has fewer cells than the first row. Fill them in, or add a header.")
        return
    table.drop_header()


def _heads_numbers(table: Table) -> bool:
    """Whether some column has a word in the first row and numbers in all others."""
    tests = [
        f"bool_and((row = 0) = (try_cast({column.sql} AS DOUBLE) IS NULL))"
        for column in table.columns
    ]
    return bool(table.value(f"count(*) > 1 AND ({' OR '.join(tests)})"))


def _looks_like_data(table: Table, columns: list[Column], cells: list[str]) -> bool | None:
    """Judged by the ids in the other rows. None if they don't tell."""
    for pattern in r"^-?\d+$", r"\d":
        fit = " AND ".join(f"regexp_matches({each.sql}, {literal(pattern)})" for each in columns)
        uniform = table.value(f"bool_and({fit})", "WHERE row > 0")
        if uniform and not any(re.search(pattern, cell) for cell in cells):
            return False
    if _occurs(table, columns, cells):
        return True
    # Headers have digits too, but only as in `node1`.
    values = all(re.search(r"[\d@]", re.sub(r"(?<=[^\W\d])[012]$", "", cell)) for cell in cells)
    return values or None


def _occurs(table: Table, columns: list[Column], cells: list[str], since: int = 1) -> bool:
    listed = ", ".join(map(literal, cells))
    found = " OR ".join(f"{column.sql}::VARCHAR IN ({listed})" for column in columns)
    return table.has(f"row >= {since} AND ({found})")


def _unsure(table: Table, cells: list[str], remedy: str, header: str) -> InputError:
    shown = ", ".join(map(repr, cells))
    choices = f"If it is a header, {remedy}; if not, put {header} above it."
    return table.error(0, f"{shown} could be a header or data. {choices}")


def _check_titles(table: Table, columns: list[Column]) -> None:
    """What was skipped as a title must not be a row that lacks a cell or has one too many."""
    if table.layout is None:
        return
    places = [table.columns.index(column) for column in columns]
    for number, line in enumerate(table.layout.skipped, 1):
        cells = split(line, table.layout.delimiter)
        ids = [cells[place] for place in places if place < len(cells)]
        if not ids or not all(ids) or re.match(COMMENT, line):
            continue
        numbers = len(ids) > 1 and all(each.isdigit() for each in ids)
        if numbers or _occurs(table, columns, ids[:1], 0):
            raise InputError(
                f"{table.path}, line {number}: it looks like data, but the table seems to begin on "
                f"line {len(table.layout.skipped) + 1}. Give every row the same cells, or begin "
                "the line with '# ' if it is a title."
            )
