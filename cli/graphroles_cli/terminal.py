"""Printing. Results go to standard output; progress and remarks go to standard error."""

import json
import logging
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import is_dataclass
from datetime import UTC, datetime
from functools import wraps
from time import monotonic
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from graphroles import shown_by

Advance = Callable[[int], None]
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
LOGGED_AFTER_SECONDS = 1.0


def printable(value: object) -> str:
    """Users' text on one line, with nothing in it that a terminal would act on."""
    return CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), str(value))


def say(line: object = "") -> None:
    """A line of the result. `--json` and `--quiet` silence it."""
    if not (_flag("as_json") or _flag("quiet")):
        click.echo(printable(line))


def say_counts(heading: str, counts: Mapping[str, int]) -> None:
    """A line of those counts that aren't zero, if there are any."""
    if parts := [f"{what} {count:,}" for what, count in counts.items() if count]:
        say(f"{heading}: {', '.join(parts)}.")


def remark(line: object) -> None:
    """A line for the person watching, such as which database is used. A log gets the time too."""
    if not _flag("quiet"):
        stamp = "" if sys.stderr.isatty() else f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} "
        click.echo(stamp + printable(line), err=True)


def print_json(summary: Mapping[str, Any]) -> None:
    click.echo(json.dumps(plain(summary), default=str))


def plain(value: Any) -> Any:
    """JSON has no NaN or infinity, and would show the driver's durations and points as tuples."""
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if type(value).__module__.startswith("neo4j"):
        return str(value)
    if is_dataclass(value):
        return plain(vars(value))
    if isinstance(value, Mapping):
        return {name: plain(each) for name, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], right: Sequence[str] = ()
) -> None:
    """A table of the result. `right` names the columns of numbers."""
    if _flag("as_json") or _flag("quiet"):
        return
    grid = Table(box=None, pad_edge=False)
    for header in headers:
        side: Any = "right" if header in right else "left"
        grid.add_column(Text(printable(header)), justify=side, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    console = Console() if sys.stdout.isatty() else Console(width=1000)  # a pipe gets whole rows
    with console.capture() as capture:
        console.print(grid)
    click.echo(re.sub(r" +$", "", capture.get(), flags=re.MULTILINE), nl=False)


def output_options(command: Callable[..., dict[str, Any]]) -> Callable[..., None]:
    """Add `--json` and `--quiet`, and show progress. The command returns its JSON object."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead.")
    @click.option("--quiet", is_flag=True, help="Print nothing but errors, and any --json.")
    @wraps(command)
    def wrapped(as_json: bool, quiet: bool, **options: Any) -> None:
        with _progress(quiet), _warnings():
            summary = command(**options)
        if as_json:
            print_json(summary)

    return wrapped


def _flag(name: str) -> bool:
    context = click.get_current_context(silent=True)
    return bool(context and context.params.get(name))


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        remark(record.getMessage())


@contextmanager
def _warnings() -> Iterator[None]:
    """Pass on what the core has to say while it works, such as that it waits for a lock."""
    logger, handler = logging.getLogger("graphroles"), _Remarks()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


@contextmanager
def _progress(quiet: bool) -> Iterator[None]:
    """Bars on a terminal. In a log, one line for each stage that took a while."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bars = Progress(*columns, TimeElapsedColumn(), console=console, transient=True)

    @contextmanager
    def bar(label: str, total: int | None) -> Iterator[Advance]:
        task = bars.add_task(printable(label), total=total)
        bars.start()
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            bars.remove_task(task)
            if not bars.tasks:  # results are printed between stages, with no bars in the way
                bars.stop()

    @contextmanager
    def logged(label: str, total: int | None) -> Iterator[Advance]:
        start = monotonic()
        yield lambda amount: None
        if (seconds := monotonic() - start) > LOGGED_AFTER_SECONDS:
            remark(f"{label}: {seconds:.1f} s")

    with shown_by(bar if console.is_terminal and not quiet else logged):
        yield
