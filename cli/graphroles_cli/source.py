"""Where a command's graph comes from: a selection in Neo4j, or files."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import Any

import click

import graphroles

from .connection import Server, connection_options
from .reading import DATABASE_ONLY, FILES_ONLY, SHARED


def source_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the connection, selection and file options, and pass them on as `source`."""
    options = SHARED | DATABASE_ONLY | FILES_ONLY

    @wraps(command)
    def wrapped(server: Server, **others: Any) -> Any:
        values = {name: others.pop(name) for name in options}
        given = {name: value for name, value in values.items() if value not in (None, ())}
        from_files = "edges" in given
        if from_files and server != Server():
            raise graphroles.OptionError(
                "--edges works without a database. Use `load` to fill one."
            )
        if misplaced := given.keys() & (DATABASE_ONLY if from_files else FILES_ONLY):
            rule = "is for a database, not for" if from_files else "goes with"
            raise graphroles.OptionError(f"{flag_of(min(misplaced))} {rule} --edges.")
        if from_files:
            return command(source=graphroles.Source.files(**given), **others)
        with ExitStack() as opened:
            source = graphroles.Source(lambda: opened.enter_context(server.connect()), given)
            return command(source=source, **others)

    for option in reversed(options.values()):
        wrapped = option(wrapped)
    return connection_options(wrapped)


def flag_of(name: str) -> str:
    """How the running command spells the option that is passed as `name`."""
    options = click.get_current_context().command.params
    return next(option.opts[0] for option in options if option.name == name)
