"""How a command ends when it fails: one line, an exit code for its kind, and JSON if asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, NoReturn

import click

import graphroles


class Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds as Ctrl-C does."""


class Kind(NamedTuple):
    name: str
    exit_code: int
    message: str = ""
    """For an exception that has none of its own."""


KINDS: dict[type[BaseException], Kind] = {
    click.UsageError: Kind("options", 2),
    graphroles.OptionError: Kind("options", 2),
    graphroles.InputError: Kind("data", 3),
    graphroles.RefusedWriteError: Kind("refused", 4),
    graphroles.OutageError: Kind("outage", 5),
    graphroles.AccessError: Kind("access", 6),
    graphroles.GraphRolesError: Kind("failed", 1),
    click.ClickException: Kind("failed", 1),
    MemoryError: Kind("failed", 1, "Out of memory. Select fewer nodes or dimensions."),
    Terminated: Kind("stopped", 143, "Stopped by SIGTERM. Run it again to finish any write."),
    KeyboardInterrupt: Kind("stopped", 130, "Interrupted. Run it again to finish any write."),
}
"""The first that fits counts."""


def terminate(*signal: object) -> NoReturn:
    raise Terminated


@contextmanager
def reported(as_json: bool) -> Iterator[None]:
    try:
        yield
    except tuple(KINDS) as error:
        from .terminal import print_json, printable

        kind = next(kind for base, kind in KINDS.items() if isinstance(error, base))
        own = error if isinstance(error, click.ClickException) else None
        shown = own or click.ClickException(printable(kind.message or error))
        if as_json:
            failure = {"kind": kind.name, "exit_code": kind.exit_code}
            print_json({"error": failure | {"message": shown.format_message()}})
        shown.show()
        raise click.exceptions.Exit(kind.exit_code) from None
