"""Each edge file and node file, with the part that each of its columns plays."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from .columns import ENDS, IDS, LABELS, LIKELY_ENDS, TYPES, Column, named, recognise
from .headers import account, heads_numbers, holds_ids, settle_header
from .layout import DELIMITERS, IsHeader
from .sources import read_tables
from .table import Reading, Table
from .text import read_text, with_dictionary_spread

NAME_ENDS = "name the columns, or give their positions, with --source-column and --target-column"
APOC_ENDS = ("_start", "_end")


@dataclass(frozen=True)
class EdgePart:
    table: Table
    source: Column
    target: Column
    type: Column | None
    direction: Column | None
    """Gephi's `Type`, which says Directed or Undirected."""
    nodes: Table | None = None
    """The rows of an APOC export that are nodes."""


@dataclass(frozen=True)
class NodePart:
    table: Table
    key: Column
    labels: list[Column]


def read_edge_parts(reading: Reading, given: Any) -> list[EdgePart]:
    options, accounts = reading.options, {}
    asked = [name for name in (options.source_column, options.target_column) if name]
    is_header = _header_test(asked, [*ENDS, ("start", "end", "id", "labels")], options.header)

    def from_text(name: str, path: Path) -> Table:
        text = read_text(reading, name, path, is_header, options.delimiter or DELIMITERS)
        if len((table := text.table).columns) < 2:
            raise table.error(
                0, "it has one cell. An edge needs a source and a target: try --delimiter."
            )
        ends = _ends(table, asked) if text.layout.has_header else _first_ends(table, asked)
        names = [] if asked and ends != table.columns[:2] else ["source", "target"]
        names += ["weight"] if names and len(table.columns) == 3 else []
        table, has_header = settle_header(text, ends, names, lambda: _heads_edges(table, ends))
        accounts[name] = account(text, has_header)
        if re.match(r"%\s*bip\b", "".join(text.above)):  # as KONECT marks two id spaces
            spaces = zip(table.columns, ["Left", "Right"], strict=False)
            spaced = [replace(column, id_space=space) for column, space in spaces]
            table = replace(table, columns=spaced + table.columns[2:])
        return table if has_header else _checked_bare(table, bool(asked))

    parts = [_edge_part(table, asked) for table in read_tables(reading, given, from_text)]
    ends = (
        f"edges lead from {_called(p.table, p.source)} to {_called(p.table, p.target)}"
        for p in parts
    )
    _note([part.table for part in parts], accounts, list(ends))
    return parts


def read_node_parts(
    reading: Reading,
    given: Any,
    is_id: Callable[[str], bool | None],
    delimiters: Sequence[str] = DELIMITERS,
) -> list[NodePart]:
    """`is_id` says whether some text is known to be an id, if that can be told."""
    options, accounts = reading.options, {}
    asked = [options.id_column] if options.id_column else []
    # The options are foremost for the edge file, and yield to a node file's own header.
    is_header = _header_test(asked, IDS, None)

    def from_text(name: str, path: Path) -> Table:
        text = read_text(reading, name, path, is_header, delimiters)
        if options.delimiter not in (None, text.layout.delimiter) and not text.layout.has_header:
            reading.sql.execute(f"DROP TABLE {name}")
            text = read_text(reading, name, path, is_header, options.delimiter)
        table = text.table
        key = _key(table, asked) if text.layout.has_header or asked else table.columns[0]

        def heads_nodes() -> bool | None:
            if known := is_id(key.header):
                return False
            if (is_data := holds_ids(table, [key], [key.header])) is not None:
                return not is_data
            return known is False or len(table.columns) > 1 or None

        names = ["id"] if key == table.columns[0] else []
        table, has_header = settle_header(text, [key], names, heads_nodes)
        accounts[name] = account(text, has_header)
        return table

    parts = [node_part(table) for table in read_tables(reading, given, from_text)]
    ids = [f"ids are in {_called(part.table, part.key)}" for part in parts]
    _note([part.table for part in parts], accounts, ids)
    return parts


def node_part(table: Table) -> NodePart:
    options = table.reading.options
    key = _key(table, [options.id_column] if options.id_column else [])
    if options.label_column:
        return NodePart(table, key, [table.column(options.label_column, "--label-column")])
    labels = [each for each in table.columns if (each.key,) in LABELS or each.header == "_labels"]
    return NodePart(table, key, labels)


def _header_test(
    asked: list[str], known: Sequence[tuple[str, ...]], header: bool | None
) -> IsHeader:
    """Positions find no header, unless they begin at 0 as a data frame's names do."""
    names = asked if "0" in asked else [name for name in asked if not name.isdecimal()]

    def is_header(cells: list[str]) -> bool:
        columns = [Column.parse(cell) for cell in cells]
        found = any(named(columns, name) for name in names) if names else recognise(columns, known)
        return header is not False and bool(found)

    return is_header


def _first_ends(table: Table, asked: list[str]) -> list[Column]:
    """The ends in a table whose first row may be data, where only positions can be trusted."""
    places = [int(name) - 1 for name in asked if name.isdecimal()]
    if len(places) == 2 and max(places) < len(table.columns):
        return [table.columns[place] for place in places]
    return recognise(table.columns, LIKELY_ENDS) or table.columns[:2]


def _heads_edges(table: Table, ends: list[Column]) -> bool | None:
    cells = [end.header for end in ends]
    if not all(cells):  # an empty name heads a data frame's index
        return len(table.columns) > 2
    if (is_data := holds_ids(table, ends, cells)) is not None:
        return not is_data
    return bool(recognise(table.columns, LIKELY_ENDS)) or heads_numbers(table) or None


def _checked_bare(table: Table, ends_given: bool) -> Table:
    """Refuse a table without a header that may be something other than source, target, and more."""
    width, short = len(table.columns), f"{table.columns[-1].sql} IS NULL AND c1 IS NOT NULL"
    table.refuse(short, "it has fewer cells than the first row. Fill them in, or add a header.")
    if width == 3 and (spread := with_dictionary_spread(table)):
        return spread
    if ends_given or width < 3:
        return table
    square = width > 3 and table.value("count(*)") == width
    if square and not table.has(f"try_cast({table.columns[-1].sql} AS DOUBLE) IS NULL"):
        raise InputError(
            f"{table} could be an adjacency matrix. If so, read it in Python with "
            f"graphroles.Graph.from_scipy; if not, {NAME_ENDS}."
        )
    if _may_be_triples(table):
        raise InputError(
            f"{table} could hold (source, type, target), or (source, target, value). For the first "
            "give --source-column 1 --type-column 2 --target-column 3, and for the second "
            "--source-column 1 --target-column 2."
        )
    return table


def _may_be_triples(table: Table) -> bool:
    """Whether the third column is more like the first than the second is."""

    def shared(cell: str) -> bool:
        return table.has(f"{cell} IN (SELECT c0 FROM {table.name})")

    def words(cell: str) -> bool:
        return table.has(
            rf"regexp_matches({cell}, '^[^-+.$€£(\d]') AND lower({cell}) NOT IN ('na', 'nan')"
        )

    if not words("c1") or shared("c1") or table.value("count(DISTINCT c1) > count(DISTINCT c2)"):
        return False
    return words("c2") or shared("c2")


def _ends(table: Table, asked: list[str]) -> list[Column]:
    columns, options = table.columns, ["--source-column", "--target-column"]
    ends = [table.column(name, option) for name, option in zip(asked, options, strict=False)]
    apoc = [column for column in columns if column.header in APOC_ENDS]
    twins = columns[:2] if len({column.header for column in columns[:2]}) == 1 else []
    if not asked or (len(twins) == 2 and ends == [twins[0]] * 2):  # as LDBC names them
        ends = recognise(columns, ENDS + LIKELY_ENDS) or apoc or twins or columns
    if len(ends) != 2 or ends[0] == ends[1]:
        listed = ", ".join(column.header for column in columns[:20])
        raise InputError(f"Can't tell source and target in {table} ({listed}): {NAME_ENDS}.")
    return ends


def _key(table: Table, asked: list[str]) -> Column:
    """The id column: the one that is named so, or else the first."""
    if asked:
        return table.column(asked[0], "--id-column")
    with_header = [column for column in table.columns if column.header]
    return (recognise(table.columns, IDS) or with_header or table.columns)[0]


def _edge_part(table: Table, asked: list[str]) -> EdgePart:
    source, target = _ends(table, asked)
    nodes = None
    if (source.header, target.header) == APOC_ENDS and table.columns[0].header == "_id":
        table, nodes = _apoc_halves(table, source)
    if table.is_text and source.sql == "c0":
        table.skip(f"{target.sql} IS NULL AND (c0 ^@ '#' OR c0 ^@ '%')", "comment lines")
    given = table.reading.options.type_column
    kinds = [table.column(given, "--type-column")] if given else recognise(table.columns, TYPES)
    direction = None
    for column in recognise(table.columns, [("type",)]):
        known = f"lower({column.sql}::VARCHAR) IN ('directed', 'undirected', 'mutual')"
        if not table.has(f"NOT {known}") and table.has(known):
            direction = column
    kind = kinds[0] if kinds and (given or kinds[0] != direction) else None
    return EdgePart(table, source, target, kind, direction, nodes)


def _apoc_halves(table: Table, source: Column) -> tuple[Table, Table]:
    """APOC writes nodes and relationships into one file, each with columns of their own."""
    cut, name = table.columns.index(source), f"{table.name}_nodes"
    is_node = f"{source.sql} IS NULL AND c0 IS NOT NULL"
    table.sql.execute(f"CREATE TABLE {name} AS FROM {table.name} WHERE {is_node}")
    table.skip(is_node)
    nodes = replace(table, name=name, columns=table.columns[:cut])
    return replace(table, columns=table.columns[cut:]), nodes


def _called(table: Table, column: Column) -> str:
    headers = [each.header for each in table.columns]
    alone = headers.count(column.header) == 1
    return repr(column.header) if alone else f"column {table.columns.index(column) + 1}"


def _note(tables: list[Table], accounts: dict[str, str], columns: list[str]) -> None:
    """One note for all the files that were understood alike."""
    alike = defaultdict(list)
    for table, said in zip(tables, columns, strict=True):
        alike["; ".join(filter(None, [accounts.get(table.name), said]))].append(table)
    for said, (first, *others) in alike.items():
        more = f" and {len(others):,} more" if others else ""
        first.reading.notes.append(f"In {first}{more}: {said}.")
