"""Several files' tables as one, with their columns matched by name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import InputError
from .columns import Column, check_options
from .table import Table, and_more

ROWS_PER_PART = 2**40


@dataclass(frozen=True)
class Piece:
    table: Table
    roles: dict[str, str]
    """SQL for each column that all pieces have under one name, such as `source`."""
    taken: Sequence[Column | None]
    """The columns that those come from, which are no properties."""


def joined(name: str, pieces: Sequence[Piece]) -> tuple[Table, list[Column]]:
    """One table with the rows of all pieces, and those of its columns that are properties."""
    tables = [piece.table for piece in pieces]
    delimiters = frozenset().union(*(table.delimiters for table in tables))
    columns: dict[object, Column] = {}
    selects, properties = [], {}
    for number, piece in enumerate(pieces):
        _check_names(piece)
        cells = [f"{value} AS {role}" for role, value in piece.roles.items()]
        names = [column.name.casefold() for column in piece.table.columns]
        for place, own in enumerate(piece.table.columns):
            check_options(own, piece.table.title)
            by_name = own.name and len(pieces) > 1 and names.count(names[place]) == 1
            key = names[place] if by_name else (own.header, place)
            column = columns.setdefault(key, replace(own, sql=f"c{len(columns)}"))
            if _is_property(own, piece):
                _check_alike(column, own, piece.table)
                properties[column.sql] = column
            as_text = "::VARCHAR" if delimiters and not piece.table.is_text else ""
            cells.append(f"{own.sql}{as_text} AS {column.sql}")
        row = f"row + {number * ROWS_PER_PART}" if number else "row"
        selects.append(f"SELECT {row} AS row, {', '.join(cells)} FROM {piece.table.name}")
    kind = "VIEW" if len(pieces) == 1 else "TABLE"
    tables[0].sql.execute(f"CREATE {kind} {name} AS {' UNION ALL BY NAME '.join(selects)}")

    def locate(row: int) -> str:
        return tables[row // ROWS_PER_PART].locate(row % ROWS_PER_PART)

    title = and_more(tables)
    whole = Table(tables[0].reading, name, title, list(columns.values()), locate, delimiters)
    return whole, list(properties.values())


def _is_property(column: Column, piece: Piece) -> bool:
    unnamed = not column.name or column.kind == "ignore" or column.key == "~id"
    return not unnamed and column not in piece.taken


def _check_names(piece: Piece) -> None:
    names = [each.name for each in piece.table.columns if _is_property(each, piece)]
    names += {each.name for each in piece.taken if each and each.name}
    if len(set(names)) < len(names):
        repeated = max(names, key=names.count)
        raise InputError(f"{piece.table} has several columns named {repeated!r}. Rename them.")


def _check_alike(first: Column, other: Column, table: Table) -> None:
    if (first.kind, first.is_list, first.options) != (other.kind, other.is_list, other.options):
        raise InputError(
            f"{table} has {other.header!r} where an earlier file has {first.header!r}. "
            "Head the column alike in both."
        )
