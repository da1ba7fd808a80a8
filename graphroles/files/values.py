"""Turns a column into typed values: by its header's type, or else by all of its cells."""

import re

from ..graph.times import MISSING
from .columns import SQL_TYPES, Column
from .engine import literal
from .table import Table

# Leading zeros and long runs of digits mark codes, which a number would spoil.
WHOLE = r"-?(0|[1-9]\d{0,18})"
DECIMAL = r"[-+]?((0|[1-9]\d*)\.\d*|\.\d+|0|[1-9]\d{0,14})([eE][-+]?\d{1,3})?"
NUMBERS = rf"\[\s*({DECIMAL}\s*,\s*)*({DECIMAL})?\s*\]"
TEXTS = r"""\[\s*(("[^"]*"|'[^']*')\s*,?\s*)*\]"""
THOUSANDS = r"-?[1-9]\d{0,2}[.,]\d{3}"
NUMBER_LIKE = r"[-+(]?[$€£]? ?\d[\d.,' ]*[ $€£%)]*"


def typed(table: Table, column: Column) -> str:
    """An SQL expression for the column, whose values Python and Neo4j can hold."""
    if table.layout is None:
        return f"{column.sql}::{_storable(table, column)}"
    if column.kind in SQL_TYPES:
        return _declared(table, column, SQL_TYPES[column.kind])
    cell = _number_text(table, column)
    tests = {
        "BIGINT": _matches(cell, WHOLE),
        "DOUBLE": _matches(cell, f"{DECIMAL}|-?(?i:inf|infinity)"),
        "BOOLEAN": f"lower({cell}) IN ('true', 'false')",
        "DOUBLE[]": _matches(cell, NUMBERS),
        "VARCHAR[]": _matches(cell, TEXTS),
    }
    if table.has(f"{cell} IS NOT NULL"):
        for kind, test in tests.items():
            fits = f"{test} AND try_cast({cell} AS {kind}) IS NOT NULL"
            if not table.has(f"{cell} IS NOT NULL AND NOT ({fits})"):
                return f"{cell}::{kind}"
    return column.sql


def as_number(table: Table, column: Column) -> str:
    """An SQL expression for a column that must hold numbers."""
    return _declared(table, column, "DOUBLE")


def as_numbers(table: Table, columns: list[Column]) -> str:
    """An SQL expression for one list of numbers from several columns."""
    cells = f"[{', '.join(f'{column.sql}::VARCHAR' for column in columns)}]"
    odd = f"list_filter({cells}, lambda cell: try_cast(cell AS DOUBLE) IS NULL)"
    where = f"between {columns[0].header!r} and {columns[-1].header!r}"
    problem = f"{{value}} {where} isn't a number like 1234.5. Correct it, or narrow the range."
    table.refuse(f"len({odd}) > 0", problem, f"coalesce({odd}[1], '')")
    return f"{cells}::DOUBLE[]"


def check_not_mixed(table: Table, column: Column) -> None:
    """A few odd cells would turn a column of numbers into thousands of categories."""
    if table.layout is None or column.kind:
        return
    cell = _number_text(table, column)
    if table.value(f"avg(({_matches(cell, NUMBER_LIKE)})::INT) > 0.5"):
        remedy = f"Write it like 1234.5, or head the column {column.name}:string if it is text."
        odd = f"{cell} IS NOT NULL AND try_cast({cell} AS DOUBLE) IS NULL"
        table.refuse(odd, f"{column.name!r} holds numbers, but {{value}} isn't one. {remedy}", cell)


def _declared(table: Table, column: Column, kind: str) -> str:
    if kind == "VARCHAR":
        return f"string_split({column.sql}, ';')" if column.is_list else column.sql
    cell = _number_text(table, column)

    def unfit(text: str) -> str:
        rounded = f" OR NOT {_matches(text, '[-+]?[0-9]+([.]0*)?')}" if kind == "BIGINT" else ""
        return f"{text} IS NOT NULL AND (try_cast({text} AS {kind}) IS NULL{rounded})"

    bad = unfit(cell)
    if column.is_list:
        cell = f"string_split({cell}, ';')"
        bad = f"len(list_filter({cell}, lambda part: {unfit('trim(part)')})) > 0"
    wanted = "a number like 1234.5" if kind == "DOUBLE" else f"of the type {column.kind}"
    table.refuse(bad, f"{{value}} in {column.name!r} isn't {wanted}. Correct it.", column.sql)
    return f"{cell}::{kind}{'[]' * column.is_list}"


def _number_text(table: Table, column: Column) -> str:
    """A comma is a decimal one if nothing else is, and if it can't always separate thousands."""
    text = f"{column.sql}::VARCHAR"
    cell = f"(CASE WHEN lower({text}) NOT IN {MISSING} THEN {text} END)"
    decimal = f"{_matches(cell, '-?[0-9]+,[0-9]+')} AND NOT {_matches(cell, THOUSANDS)}"
    commas = table.has(f"contains({text}, ',') AND {decimal}")
    if commas and not table.has(f"contains({text}, '.')"):
        return f"replace({cell}, ',', '.')"
    if table.layout and table.layout.delimiter == ";" and not column.kind:
        _check_points(table, column)
    return cell


def _check_points(table: Table, column: Column) -> None:
    """Spreadsheets that write semicolons also write a thousand as 1.000."""
    cell = column.sql
    grouped, small = _matches(cell, THOUSANDS), _matches(cell, r"-?\d{1,3}")
    if table.value(f"bool_and({grouped} OR {small})"):
        remedy = f"Write it like 1234, or like 1.234 under the header {column.name}:double."
        table.refuse(grouped, f"{{value}} could be a decimal or thousands. {remedy}", cell)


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


def _matches(text: str, pattern: str) -> str:
    return f"regexp_full_match({text}, {literal(pattern)})"
