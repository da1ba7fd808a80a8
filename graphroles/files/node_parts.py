"""Each node file, with the columns that hold its ids and labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .columns import IDS, LABELS, Column, recognise
from .headers import header_test, heads_numbers, holds_ids, occurs, settle_header
from .layout import DELIMITERS
from .sources import read_tables
from .table import Reading, Table
from .text import read_text

IsId = Callable[[str], bool | None]
"""Whether some text is an id, if that is known from elsewhere."""


@dataclass(frozen=True)
class NodePart:
    table: Table
    key: Column
    labels: list[Column]


def read_node_parts(
    reading: Reading, given: Any, is_id: IsId, delimiters: Sequence[str] = DELIMITERS
) -> list[NodePart]:
    options = reading.options
    is_header = header_test([options.id_column] if options.id_column else [], IDS)

    def from_text(name: str, path: Path) -> Table:
        # The options are foremost for the edge file, and yield to a node file's own header.
        text = read_text(reading, name, path, is_header, delimiters, options.delimiter)
        table = text.table
        key = _key(table) if text.layout.has_header or options.id_column else table.columns[0]
        names = ["id"] if key == table.columns[0] else []
        return settle_header(text, [key], names, lambda: _heads_nodes(table, key, is_id))[0]

    parts = [node_part(table) for table in read_tables(reading, given, from_text)]
    for part in parts:
        part.table.explain(f"ids are in {part.table.called(part.key)}")
    return parts


def node_part(table: Table) -> NodePart:
    if given := table.reading.options.label_column:
        return NodePart(table, _key(table), [table.column(given, "--label-column")])
    labels = [each for each in table.columns if (each.key,) in LABELS or each.header == "_labels"]
    return NodePart(table, _key(table), labels)


def _key(table: Table) -> Column:
    """The id column: the one that is named so, or else the first."""
    if given := table.reading.options.id_column:
        return table.column(given, "--id-column")
    with_header = [column for column in table.columns if column.header]
    return (recognise(table.columns, IDS) or with_header or table.columns)[0]


def _heads_nodes(table: Table, key: Column, is_id: IsId) -> bool | None:
    """A node needs no edge, so the row's other cells are asked too."""
    if (is_data := is_id(key.header)) is None:
        is_data = holds_ids(table, [key], [key.header])
    if is_data is not None:
        return not is_data
    if heads_numbers(table):
        return True
    others = [column for column in table.columns if column != key]
    cells = [column.header for column in others]
    like_values = any(cell[:1].isdigit() for cell in cells)
    return None if not others or like_values or occurs(table, others, cells) else True
