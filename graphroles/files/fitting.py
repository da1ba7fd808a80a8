"""A column's values in the type that the database has for that property already."""

from collections.abc import Collection

from ..errors import InputError
from .columns import Column
from .engine import matches
from .table import Table
from .values import WHOLE, ZONED, typed

SCALARS = {
    "STRING": "VARCHAR",
    "INTEGER": "BIGINT",
    "FLOAT": "DOUBLE",
    "BOOLEAN": "BOOLEAN",
    "DATE": "DATE",
    "LOCAL DATETIME": "TIMESTAMP",
    "ZONED DATETIME": "TIMESTAMP WITH TIME ZONE",
}
SQL_OF = SCALARS | {f"LIST<{name}>": f"{kind}[]" for name, kind in SCALARS.items()}
NUMBERS = {"BIGINT", "DOUBLE"}


def fitted(table: Table, column: Column, stored: Collection[str], replaces: bool) -> str:
    """SQL for the column, as one of the `stored` types of Neo4j if there are any.

    A cell is converted only if that loses nothing. `replaces` says whether its value takes the
    place of a stored one: if not, fractions may join whole numbers.
    """
    value = typed(table, column)
    kinds = {SQL_OF.get(name, name) for name in stored}
    if not kinds or kinds == {table.type_of(value)} or not table.has(f"{value} IS NOT NULL"):
        return value
    if kinds <= NUMBERS and column.kind not in ("string", "char"):
        value = typed(table, column, wanted_as_numbers=True)
    own, text = table.type_of(value), f"{column.sql}::VARCHAR"
    remedy = f"Correct it, load it under another name, or head the column {column.name}:IGNORE."
    said = f"{column.name!r} is stored as {' and '.join(sorted(stored))}"
    if kinds <= NUMBERS and own in NUMBERS:
        if "DOUBLE" in kinds:
            return f"{value}::DOUBLE" if len(kinds) == 1 else value
        fraction = f"try_cast({value} AS BIGINT) IS DISTINCT FROM {value}"
        if replaces and not column.kind:
            problem = (
                f"{said}, but {{value}} is none. To change its type, head it {column.name}:float."
            )
            table.refuse(fraction, problem, column.sql)
        return value if table.has(fraction) else f"{value}::BIGINT"
    if len(kinds) == 1 and not column.kind and (fits := _fits(text, kind := min(kinds))):
        problem = f"{said}, but {{value}} is none. {remedy}"
        table.refuse(f"{text} IS NOT NULL AND ({fits}) IS NOT TRUE", problem, column.sql)
        return f"{text}::{kind}"
    raise InputError(f"{said}, which its column in {table} would change. {remedy}")


def _fits(text: str, kind: str) -> str | None:
    """SQL for whether some text is exactly a value of the type, if text can be."""
    conditions = {
        "VARCHAR": "true",
        "BIGINT": matches(text, WHOLE),
        "DOUBLE": rf"NOT regexp_matches({text}, '^0\d')",
        "BOOLEAN": f"lower({text}) IN ('true', 'false')",
        "DATE": matches(text, r"\d{4}-\d\d-\d\d"),
        "TIMESTAMP": f"NOT regexp_matches({text}, {ZONED})",
        "TIMESTAMP WITH TIME ZONE": rf"regexp_matches({text}, '^\d{{4}}-')",
    }
    if kind not in conditions:
        return None
    return f"{conditions[kind]} AND try_cast({text} AS {kind}) IS NOT NULL"
