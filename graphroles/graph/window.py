"""The span of time that `--since` and `--until` select."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from numbers import Real

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError, OptionError
from .times import Times, check_time_format, times_of_numbers, times_of_text

Bound = str | float | date | timedelta | None
"""A date, a span back from now, or a number in the unit of the times."""

SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}
SPAN = re.compile(r"(\d+\.?\d*) ?(s|min|h|d|w|y)(?:ec|econd|ute|our|ay|eek|ear)?s?", re.IGNORECASE)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Window:
    """From `since`, which is inside, up to `until`, which isn't. Either may be open."""

    since: datetime | float | None = None
    until: datetime | float | None = None

    @classmethod
    def of(cls, since: Bound, until: Bound) -> Window:
        """The window as it is now: spans are counted back from this moment."""
        now = datetime.now(UTC)
        first, last = _resolved("--since", since, now), _resolved("--until", until, now)
        if first is not None and type(first) is type(last) and first >= last:  # type: ignore[operator]
            raise OptionError(f"--since {since} is not before --until {until}. Swap or widen them.")
        return cls(first, last)

    def __bool__(self) -> bool:
        return self.since is not None or self.until is not None

    def __str__(self) -> str:
        ends = {"from": self.since, "before": self.until}
        return ", ".join(f"{word} {_shown(end)}" for word, end in ends.items() if end is not None)

    def holds(self, times: Times) -> Array:
        """Whether each time is inside. A missing one is, since nothing puts it outside."""
        first = -np.inf if self.since is None else _on_scale("--since", self.since, times)
        last = np.inf if self.until is None else _on_scale("--until", self.until, times)
        inside: Array = ~((times.values < first) | (times.values >= last))
        if len(inside) and not (inside & ~np.isnan(times.values)).any():
            span = np.nanmin(times.values), np.nanmax(times.values)
            start, end = (_moment(x) if times.dated else _shown(x) for x in span)
            raise InputError(
                f"No relationship lies in the window ({self}): their times run from {start} to "
                f"{end}. Change --since or --until."
            )
        return inside


def check_time_options(timed: bool, since: Bound, until: Bound, time_format: str | None) -> None:
    """Raise if an option is wrong in itself, or has no times to act on."""
    check_time_format(time_format)
    options = {"--since": since, "--until": until, "--time-format": time_format}
    given = [option for option, value in options.items() if value is not None]
    if given and not timed:
        raise OptionError(f"{given[0]} needs times. Name their property or column with --time.")


def storable(bound: Bound) -> str | float | None:
    """The same bound as text or a number, which JSON can hold. A span stays a span."""
    if isinstance(bound, timedelta):
        return f"{bound.total_seconds():f}s"
    if isinstance(bound, Real):
        return float(bound)
    return None if bound is None else str(bound)


def _resolved(option: str, bound: Bound, now: datetime) -> datetime | float | None:
    if not isinstance(given := storable(bound), str):
        return given
    error = OptionError(
        f"{option} {given!r} isn't clear. Give a date as 2024-01-31 or 2024-01-31T14:05, a span "
        f"back from now as 30d (in {', '.join(SECONDS)}), or a number if the times are numbers."
    )
    try:
        if span := SPAN.fullmatch(given.strip()):
            return now - timedelta(seconds=float(span[1]) * SECONDS[span[2].lower()])
        if re.fullmatch(r"-?\d+\.?\d*", given):
            return float(given)
        times = times_of_text([given], None, lambda *_: InputError())
        return EPOCH + timedelta(seconds=times.values[0]) if times.dated else _number(times)
    except (InputError, OverflowError, ValueError):
        raise error from None


def _number(times: Times) -> float:
    if np.isnan(times.values[0]):
        raise ValueError
    return float(times.values[0])


def _on_scale(option: str, bound: datetime | float, times: Times) -> float:
    """The bound as a number that can be compared with the times."""
    if isinstance(bound, datetime):
        return bound.timestamp() * (1 if times.dated else _per_second(option, times.values))
    if not times.dated:
        return bound
    day = times_of_numbers(np.array([bound]), None, lambda *_: InputError())
    if not day.dated and bound < 1e8:
        raise OptionError(
            f"{option} {_shown(bound)} is a number, but the times are dates. "
            "Give a date as 2024-01-31, or a span back from now as 30d."
        )
    return float(day.values[0] if day.dated else bound / _per_second(option, day.values))


def _per_second(option: str, numbers: Array) -> float:
    """Counts since 1970 show their unit: from 1973 to 2286, each has lengths of its own."""
    for units in 1.0, 1e3, 1e6, 1e9:
        if not ((numbers < 1e8 * units) | (numbers > 1e10 * units)).any():
            return units
    raise OptionError(
        f"{option} is a date, but the times are numbers such as {_shown(np.nanmax(numbers))}. "
        "Give a number, or their unit with --time-format seconds, milliseconds or excel."
    )


def _shown(bound: datetime | float) -> str:
    if isinstance(bound, datetime):
        return _moment(bound.timestamp())
    return f"{bound:.15g}"


def _moment(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00")
