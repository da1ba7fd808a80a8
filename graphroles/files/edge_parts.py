"""Each edge file, with the part that each of its columns plays."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from .bare import check_bare
from .columns import ENDS, LIKELY_ENDS, TYPES, Column, recognise
from .headers import header_test, heads_numbers, holds_ids, settle_header
from .layout import DELIMITERS
from .sources import read_tables
from .table import Reading, Table
from .text import read_text, with_dictionary_spread

NAME_ENDS = "name the columns, or give their positions, with --source-column and --target-column"
APOC = ("id", "labels", "start", "end")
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


def read_edge_parts(reading: Reading, given: Any) -> list[EdgePart]:
    options = reading.options
    asked = [name for name in (options.source_column, options.target_column) if name]
    tables = read_tables(reading, given, partial(_from_text, reading, asked))
    return [_edge_part(table, asked) for table in tables]


def _from_text(reading: Reading, asked: list[str], name: str, path: Path) -> Table:
    options = reading.options
    is_header = (
        header_test(asked, [*ENDS, APOC]) if options.header is not False else lambda _: False
    )
    text = read_text(reading, name, path, is_header, options.delimiter or DELIMITERS)
    if len((table := text.table).columns) < 2:
        raise table.error(
            0, "it has one cell. An edge needs a source and a target: try --delimiter."
        )
    ends = _ends(table, asked) if text.layout.has_header else _first_ends(table, asked)
    names = [] if asked and ends != table.columns[:2] else ["source", "target"]
    names += ["weight"] if names and len(table.columns) == 3 else []
    table, has_header = settle_header(text, ends, names, partial(_heads_edges, table, ends))
    if re.match(r"%\s*bip\b", "".join(text.above)):  # as KONECT marks two id spaces
        left, right, *others = table.columns
        spaced = [replace(left, id_space="Left"), replace(right, id_space="Right")]
        table = replace(table, columns=spaced + others)
    if has_header:
        return table
    short = f"{table.columns[-1].sql} IS NULL AND c1 IS NOT NULL"
    table.refuse(short, "it has fewer cells than the first row. Fill them in, or add a header.")
    if len(table.columns) == 3 and (spread := with_dictionary_spread(table)):
        return spread
    if not asked:
        check_bare(table)
    return table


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
    table.explain(f"edges lead from {table.called(source)} to {table.called(target)}")
    if not kind and (unused := recognise(table.columns, [("relation",), ("predicate",)])):
        table.explain(f"they have no types, unless you give --type-column {unused[0].header}")
    return EdgePart(table, source, target, kind, direction, nodes)


def _apoc_halves(table: Table, source: Column) -> tuple[Table, Table]:
    """APOC writes nodes and relationships into one file, each with columns of their own."""
    cut, name = table.columns.index(source), f"{table.name}_nodes"
    is_node = f"{source.sql} IS NULL AND c0 IS NOT NULL"
    table.sql.execute(f"CREATE TABLE {name} AS FROM {table.name} WHERE {is_node}")
    table.skip(is_node)
    nodes = replace(table, name=name, columns=table.columns[:cut])
    return replace(table, columns=table.columns[cut:]), nodes
