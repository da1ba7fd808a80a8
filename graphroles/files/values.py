"""Turns a column into typed values: by its header's type, or else by all of its cells."""

import re

from ..graph.times import MISSING
from .columns import SQL_TYPES, Column
from .engine import literal, matches
from .numbers import number_text
from .table import Table

# Leading zeros and long runs of digits mark codes, which a number would spoil.
WHOLE = r"-?(0|[1-9]\d{0,18})"
DECIMAL = r"[-+]?((0|[1-9]\d*)\.\d*|\.\d+|0|[1-9]\d{0,14})([eE][-+]?\d{1,3})?"
PATTERNS = {
    "BIGINT": WHOLE,
    "DOUBLE": f"{DECIMAL}|-?(?i:inf|infinity)",
    "BOOLEAN": "(?i:true|false)",
    "DOUBLE[]": rf"\[\s*({DECIMAL}\s*,\s*)*({DECIMAL})?\s*\]",
    "VARCHAR[]": r"""\[\s*(("[^"]*"|'[^']*')\s*,?\s*)*\]""",
}
"""The types that an undeclared column may have, in the order in which they are tried."""
NUMBER_LIKE = r"[-+(\x{2212}]?\p{Sc}?\pZ?-?\d[\d.,'\x{2019}\pZ]*[\pZ\p{Sc}%)]*"
ZONED = r"'\d:\d\d[\d:.]*\s*([-+]\d|[A-Za-z])'"


def typed(table: Table, column: Column, wanted_as_numbers: bool = False) -> str:
    """An SQL expression for the column, whose values Python and Neo4j can hold."""
    if not table.is_text:
        return f"{column.sql}::{_storable(table, column)}"
    if column.kind in SQL_TYPES:
        return declared(table, column, SQL_TYPES[column.kind])
    cell = number_text(table, column, wanted_as_numbers)
    if table.has(f"{cell} IS NOT NULL"):
        for kind, pattern in PATTERNS.items():
            fits = f"{matches(cell, pattern)} AND try_cast({cell} AS {kind}) IS NOT NULL"
            if not table.has(f"{cell} IS NOT NULL AND NOT ({fits})"):
                return f"{cell}::{kind}"
    return column.sql


def as_number(table: Table, column: Column) -> str:
    """An SQL expression for a column that must hold numbers."""
    if not table.is_text and _storable(table, column) in ("BIGINT", "DOUBLE"):
        return f"{column.sql}::DOUBLE"
    return declared(table, column, "DOUBLE")


def as_numbers(table: Table, columns: list[Column]) -> str:
    """An SQL expression for one list of numbers from several columns."""
    cells = f"[{', '.join(f'{column.sql}::VARCHAR' for column in columns)}]"
    if table.reading.options.decimal == ",":
        cells = f"list_transform({cells}, lambda cell: replace(replace(cell, '.', ''), ',', '.'))"
    odd = f"list_filter({cells}, lambda cell: try_cast(cell AS DOUBLE) IS NULL)"
    where = f"between {columns[0].header!r} and {columns[-1].header!r}"
    problem = f"{{value}} {where} isn't a number like 1234.5. Correct it, or narrow the range."
    table.refuse(f"len({odd}) > 0", problem, f"coalesce({odd}[1], '')")
    return f"{cells}::DOUBLE[]"


def as_attribute(table: Table, column: Column) -> str:
    """As `typed`, but a few odd cells don't turn numbers into thousands of categories."""
    if not table.is_text or column.kind:
        return typed(table, column)
    cell = f"CASE WHEN lower({column.sql}) NOT IN {MISSING} THEN {column.sql} END"
    if not table.value(f"avg({matches(cell, NUMBER_LIKE)}::INT) > 0.5"):
        return typed(table, column)
    number = number_text(table, column, wanted=True)
    remedy = f"Write it like 1234.5, or head the column {column.name}:string if it is text."
    problem = f"{column.name!r} holds numbers, but {{value}} isn't one. {remedy}"
    table.refuse(f"{number} IS NOT NULL AND try_cast({number} AS DOUBLE) IS NULL", problem, cell)
    return typed(table, column, wanted_as_numbers=True)


def declared(table: Table, column: Column, kind: str) -> str:
    """An SQL expression for a column whose cells must all be of one SQL type."""
    if kind == "VARCHAR":
        return f"string_split({column.sql}, ';')" if column.is_list else column.sql
    cell = (
        f"(CASE WHEN lower({column.sql}::VARCHAR) NOT IN {MISSING} THEN {column.sql}::VARCHAR END)"
    )
    if kind in ("BIGINT", "DOUBLE") and not column.is_list:
        cell = number_text(table, column, wanted=True)

    def zoned(text: str) -> str:
        if not (zone := column.option("timezone")):
            return text
        suffix = literal(zone if zone[0] in "+-" else f" {zone}")
        local = f"coalesce(try_cast({text} AS TIMESTAMP)::VARCHAR || {suffix}, {text})"
        return f"CASE WHEN regexp_matches({text}, {ZONED}) THEN {text} ELSE {local} END"

    def unfit(text: str) -> str:
        rounded = f" OR NOT {matches(text, '[-+]?[0-9]+([.]0*)?')}" if kind == "BIGINT" else ""
        return f"{text} IS NOT NULL AND (try_cast({text} AS {kind}) IS NULL{rounded})"

    if column.is_list:
        cell = f"list_transform(string_split({cell}, ';'), lambda part: {zoned('trim(part)')})"
        bad = f"len(list_filter({cell}, lambda part: {unfit('part')})) > 0"
    else:
        bad = unfit(cell := f"({zoned(cell)})")
    wanted = (
        "a number like 1234.5"
        if kind == "DOUBLE"
        else f"of the type {column.header.partition(':')[2]}"
    )
    table.refuse(bad, f"{{value}} in {column.name!r} isn't {wanted}. Correct it.", column.sql)
    return f"{cell}::{kind}{'[]' * column.is_list}"


def _storable(table: Table, column: Column) -> str:
    """The nearest type that a Neo4j property can have. What has none becomes text."""
    kind = table.type_of(column.sql)
    base = re.sub(r"\[\d*\]$", "", kind)
    nearest = {
        r"U?(TINYINT|SMALLINT|INTEGER)|BIGINT": "BIGINT",
        r"FLOAT|DOUBLE|DECIMAL\([\d, ]+\)": "DOUBLE",
        r"TIMESTAMP(_\w+)?": "TIMESTAMP",
        r"BOOLEAN|DATE|VARCHAR|TIMESTAMP WITH TIME ZONE": base,
    }
    for pattern, storable in nearest.items():
        if re.fullmatch(pattern, base):
            return storable + "[]" * (base != kind)
    fits = base == kind == "UBIGINT" and not table.has(f"{column.sql} > {2**63 - 1}")
    return "BIGINT" if fits else "VARCHAR"
