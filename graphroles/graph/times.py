"""Times, as people save them, turned into numbers. Files, frames and Neo4j all come here.

A column is read in one way as a whole, and a time without a zone is taken as UTC.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError, OptionError

MISSING = r"('', 'na', 'n/a', '#n/a', 'nan', 'nat', 'null', 'none', '\n', '-')"
"""In SQL, how programs spell a missing number or time. Among text, these are text."""

ORDERS = {"day-first": "%d %m %y", "month-first": "%m %d %y", "year-first": "%y %m %d"}
UNITS = {"seconds": (1.0, 0), "milliseconds": (1e-3, 0), "excel": (86_400.0, 25_569)}
"""For numbers that stand for dates: the seconds in a unit, and the number that means 1970."""

CLOCK = (
    r"(?:[\s,T]+|\s+at\s+)(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?[\s\pZ]*(?i:([ap])\.?m\.?)?"
    r"\s*(?:(?:GMT|UTC)?([-+]\d\d(?::?\d\d)?)(?:\[.*\])?|([A-Z][A-Za-z_/]*)(?:\[.*\])?)?"
)
DAY_REWRITES = [
    (r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*", ""),
    (r"(\d)(st|nd|rd|th)\b", r"\1"),
    (r"([a-z]{3})[a-z]*", r" \1 "),
    (r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3"),
    (r"[\s,./-]+", " "),
]
"""From `Wed, 31st January 2024` to `31 jan 2024`."""

Describe = Callable[[int, str], InputError]
"""The error for a problem with the value in some place, which says where the user finds it."""


class Times(NamedTuple):
    values: Array
    """float64, and NaN where there is none."""
    dated: bool
    """Whether they are seconds since 1970, and not numbers in a unit that we don't know."""


def check_time_format(time_format: str | None) -> None:
    if time_format and time_format not in ORDERS | UNITS and "%" not in time_format:
        raise OptionError(
            f"--time-format is a pattern such as '%d/%m/%Y %H:%M', or one of "
            f"{', '.join(ORDERS | UNITS)}, but not {time_format!r}."
        )


def mixed_times() -> InputError:
    return InputError(
        "Some times are dates and others are numbers. Store them in one way, or give the numbers' "
        "unit with --time-format seconds or milliseconds."
    )


def times_of_numbers(numbers: Array, time_format: str | None, describe: Describe) -> Times:
    """Numbers stay as they are, unless the format gives their unit or all are like 20240131."""
    if len(infinite := np.flatnonzero(np.isinf(numbers))):
        raise describe(int(infinite[0]), "the time is infinite. Correct it, or leave it empty.")
    if time_format in UNITS:
        seconds, at_1970 = UNITS[time_format]
        return Times((numbers - at_1970) * seconds, True)
    known = numbers[~np.isnan(numbers)]
    like_days = len(known) and known.min() >= 1900_01_01 and known.max() <= 2100_12_31
    has_pattern = "%" in (time_format or "")
    if has_pattern or (like_days and (known % 1 == 0).all()):
        texts = [None if x != x else f"{x:.0f}" for x in numbers.tolist()]
        try:
            return Times(_seconds(texts, time_format, describe), True)
        except InputError:
            if has_pattern:
                raise
    return Times(numbers, False)


def times_of_text(texts: Any, time_format: str | None, describe: Describe) -> Times:
    """The times in a list or an Arrow array of text. They may be dates, or all be numbers."""
    if not time_format or time_format in UNITS:
        with _cells(texts) as sql:
            number = "try_cast(cell AS DOUBLE)"
            unfit = sql.sql(f"SELECT count(cell) - count({number}), count({number}) FROM cells")
            words, numbers = unfit.fetchall()[0]
            if time_format or numbers >= words:
                values = _column(sql, number)
                _refuse_unread(sql, values, describe, "isn't a number, as the other times are")
                return times_of_numbers(values, time_format, describe)
    return Times(_seconds(texts, time_format, describe), True)


def _seconds(texts: Any, time_format: str | None, describe: Describe) -> Array:
    import duckdb

    with _cells(texts) as sql:
        if time_format and "%" in time_format:
            try:
                values = _column(sql, "epoch(try_strptime(cell, $1))", time_format)
            except duckdb.Error as error:
                cause = str(error).splitlines()[0].rpartition(": ")[2]
                raise OptionError(f"--time-format {time_format!r} won't do: {cause}.") from None
            _refuse_unread(sql, values, describe, f"doesn't fit the format {time_format!r}")
            return values
        iso = r"regexp_matches(cell, '^\d{4}-\d\d-\d\d')"
        values = _column(sql, f"CASE WHEN {iso} THEN epoch(try_cast(cell AS TIMESTAMPTZ)) END")
        if len(_unread(sql, values)):
            return _in_one_order(sql, time_format, describe)
        return values


def _in_one_order(sql: Any, order: str | None, describe: Describe) -> Array:
    """The times under the one order of day, month and year that fits them all."""
    _split_days_and_clocks(sql)
    # Nobody puts the month first between points, or a short year first between slashes.
    conditions = {"month-first": r"NOT regexp_matches(cell, '^\d+\.')"}
    conditions["year-first"] = r"regexp_matches(cell, '^\d\d-\d\d-\d\d\b')"
    if order:
        readings = {order: _read_as(sql, order, "true")}
    else:
        readings = {name: _read_as(sql, name, conditions.get(name, "true")) for name in ORDERS}
    name = min(readings, key=lambda name: np.isnan(readings[name]).sum())
    values = readings.pop(name)
    fitted = "" if not order and not _differs(values, readings) else f", read {name} as here"
    _refuse_unread(sql, values, describe, f"isn't a date{fitted}")
    for other, rival in readings.items():
        if np.array_equal(np.isnan(rival), np.isnan(values)) and _differs(values, {other: rival}):
            place = int(np.nanargmax(np.abs(rival - values) > 0))
            one, two = (np.datetime64(int(x[place] // 86_400), "D") for x in (values, rival))
            raise describe(
                place,
                f"the time {_cell(sql, place)} could be {one} or {two}. "
                f"Choose with --time-format {name} or --time-format {other}.",
            )
    return values


def _differs(values: Array, readings: dict[str, Array]) -> bool:
    return any(not np.array_equal(values, each, equal_nan=True) for each in readings.values())


def _split_days_and_clocks(sql: Any) -> None:
    """Make the table `parts`, with the `day` as three words and the `clock` as in ISO 8601."""
    day = f"lower(regexp_replace(cell, '{CLOCK}', ' '))"
    for pattern, replacement in DAY_REWRITES:
        day = f"regexp_replace({day}, '{pattern}', '{replacement}', 'g')"
    names = ["hours", "minutes", "seconds", "half", "shift", "zone"]
    hours = "CASE WHEN c.half = '' THEN c.hours::INT WHEN c.hours::INT <= 12 THEN "
    hours += "c.hours::INT % 12 + 12 * (lower(c.half) = 'p')::INT END"
    seconds = "CASE c.seconds WHEN '' THEN '00' ELSE replace(c.seconds, ',', '.') END"
    zone = "CASE WHEN c.zone IN ('', 'Z') THEN c.shift ELSE ' ' || c.zone END"
    clock = f"' ' || {hours} || ':' || c.minutes || ':' || {seconds} || {zone}"
    sql.execute(
        f"CREATE TABLE parts AS SELECT cell, trim({day}) AS day, "
        f"CASE c.hours WHEN '' THEN '' ELSE {clock} END AS clock "
        f"FROM (SELECT cell, regexp_extract(cell, '{CLOCK}', {names}) AS c FROM cells)"
    )


def _read_as(sql: Any, order: str, condition: str) -> Array:
    def parsed(*formats: str) -> str:
        either_year = [*formats, *(each.replace("%y", "%Y") for each in formats)]
        return f"try_strptime(day, {either_year})::DATE"

    day = (
        rf"CASE WHEN regexp_matches(day, '^\d{{4}} ') THEN {parsed('%Y %m %d', '%Y %b %d')} "
        f"WHEN regexp_matches(day, '[a-z]') THEN {parsed('%d %b %y', '%b %d %y')} "
        f"WHEN {condition} THEN {parsed(ORDERS[order])} END"
    )
    moment = "CASE WHEN year(date) >= 1000 THEN try_cast(date || clock AS TIMESTAMPTZ) END"
    return _column(sql, f"epoch({moment})", table=f"(SELECT {day} AS date, clock FROM parts)")


def _cells(texts: Any) -> Any:
    """A connection with the table `cells(cell)`, where what is missing is NULL."""
    import duckdb
    import pyarrow as pa

    config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
    sql = duckdb.connect(config=config)
    sql.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    column = pa.array(texts, pa.string()) if isinstance(texts, list) else texts
    sql.register("given", pa.table({"text": column}))
    cell = f"CASE WHEN lower(trim(text)) NOT IN {MISSING} THEN trim(text) END"
    sql.execute(f"CREATE VIEW cells AS SELECT {cell} AS cell FROM given")
    return sql


def _column(sql: Any, expression: str, *parameters: str, table: str = "cells") -> Array:
    found = sql.execute(f"SELECT {expression} AS value FROM {table}", parameters).fetchnumpy()
    return np.asarray(np.ma.filled(found["value"], np.nan), np.float64)


def _unread(sql: Any, values: Array) -> Array:
    """The places of the cells that hold something, but gave no value."""
    if not np.isnan(values).any():
        return np.empty(0, int)
    return np.flatnonzero(np.isnan(values) & (_column(sql, "(cell IS NOT NULL)::DOUBLE") > 0))


def _refuse_unread(sql: Any, values: Array, describe: Describe, cause: str) -> None:
    if len(unread := _unread(sql, values)):
        raise describe(
            int(unread[0]),
            f"the time {_cell(sql, int(unread[0]))} {cause}. Correct it, or give the form of the "
            "times, as in --time-format '%d/%m/%Y %H:%M'.",
        )


def _cell(sql: Any, place: int) -> str:
    return repr(sql.sql(f"FROM cells LIMIT 1 OFFSET {place}").fetchall()[0][0])[:80]
