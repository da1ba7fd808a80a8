"""Numbers as people write them. One decimal mark must fit a whole column."""

from ..graph.times import MISSING
from .columns import Column
from .engine import literal, matches
from .table import Table

SPACES = " '\u2019\u00a0\u202f\u2009"
"""What groups digits under either mark."""
CURRENCY = r"\p{Sc}|\b[A-Z]{3}\b"
THOUSANDS = r"-?[1-9]\d{0,2}[.,]\d{3}"


def number_text(table: Table, column: Column, wanted: bool) -> str:
    """SQL for the cells as text that casts to a number if it is one, and NULL where missing.

    A column that is `wanted` as numbers may carry one currency, and is refused if both marks fit
    it. Any other is rewritten only if some cell leaves no doubt, as `12,15` may be two ids.
    """
    text, given = f"{column.sql}::VARCHAR", table.reading.options.decimal
    cell = f"(CASE WHEN lower({text}) NOT IN {MISSING} THEN {text} END)"
    plain = not table.has(f"try_cast({text} AS DOUBLE) IS NULL AND {cell} IS NOT NULL")
    if plain and (given != "," or column.kind):
        if ";" in table.delimiters and not (given or column.kind):
            _check_points(table, column, cell)
        return cell
    bare = _bare(table, cell) if wanted else cell
    unfit = {mark: f"NOT {matches(bare, _pattern(mark))}" for mark in given or ".,"}
    marks = [mark for mark in unfit if not table.has(unfit[mark])]
    if len(marks) == 2 and wanted:
        _refuse_as_unclear(table, column, matches(bare, THOUSANDS))
    if not wanted and not (len(marks) == 1 and (given or _is_certain(table, cell, marks[0]))):
        return cell
    mark = marks[0] if marks else min(unfit, key=lambda x: table.value(f"count_if({unfit[x]})"))
    groups = literal(f"[{SPACES}{_other(mark)}]")
    number = f"replace(regexp_replace({bare}, {groups}, '', 'g'), ',', '.')"
    return f"(CASE WHEN {unfit[mark]} THEN {cell} || '?' ELSE {number} END)"


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _pattern(mark: str) -> str:
    """Groups of three digits, or of two before the last as in India."""
    group = f"[{SPACES}{_other(mark)}]"
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}}"
    whole = whole if mark == "." else whole.rpartition("|")[0]
    return rf"[-+]?((({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?|(?i:inf|infinity))"


def _bare(table: Table, cell: str) -> str:
    """Without the currency, if there is only one, and with an accountant's minus as a plain one."""
    symbol = f"nullif(regexp_extract({cell}, '{CURRENCY}'), '')"
    if table.value(f"count(DISTINCT {symbol})") == 1:
        cell = rf"regexp_replace({cell}, '[\s\pZ]*({CURRENCY})[\s\pZ]*', '')"
    signed = r"'^\((.+)\)$|^\x{2212}(.+)$|^(.+)-$'"
    if table.has(f"regexp_matches({cell}, {signed})"):
        cell = rf"regexp_replace({cell}, {signed}, '-\1\2\3')"
    return cell


def _is_certain(table: Table, cell: str, mark: str) -> bool:
    """Whether a cell has both groups and decimals, or a comma in a file that commas don't cut."""
    if table.has(matches(cell, rf".*\d[{SPACES}{_other(mark)}]\d{{3}}[{mark}]\d+")):
        return True
    return mark == "," and "," not in table.delimiters and table.has(f"contains({cell}, ',')")


def _check_points(table: Table, column: Column, cell: str) -> None:
    """Spreadsheets that write semicolons also write a thousand as 1.000."""
    grouped_or_small = matches(cell, THOUSANDS + r"|-?\d{1,3}")
    if not table.has(f"NOT {grouped_or_small}"):
        _refuse_as_unclear(table, column, matches(cell, THOUSANDS))


def _refuse_as_unclear(table: Table, column: Column, where: str) -> None:
    problem = f"{{value}} in {column.name!r} could be a decimal or thousands."
    table.refuse(where, f"{problem} Name the decimal mark: --decimal . or --decimal ,", column.sql)
