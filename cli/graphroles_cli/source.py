"""Where a command's graph comes from: a selection in Neo4j, or files."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import graphroles

from .connection import Server, connection_options
from .reading import DATABASE_ONLY, FILES_ONLY, SHARED

if TYPE_CHECKING:
    from graphroles.database import Database


@dataclass(frozen=True)
class Source:
    server: Server
    choices: dict[str, Any]
    """The reader's arguments."""

    @property
    def edges(self) -> str | None:
        return self.choices.get("edges")

    def refuse_as_output(self, path: str) -> None:
        for part in ("edges", "nodes"):
            if part in self.choices and Path(self.choices[part]).resolve() == Path(path).resolve():
                raise graphroles.OptionError(f"{path} is the --{part} file. Write to another.")

    @contextmanager
    def open(
        self,
        properties: Sequence[str] = (),
        admit: Callable[[int, int], None] | None = None,
        threads: int | None = None,
    ) -> Iterator[tuple[graphroles.Graph, Database | None]]:
        """The graph, and the database that it came from, if any."""
        choices: dict[str, Any] = self.choices | {"properties": properties, "admit": admit}
        if self.edges:
            yield graphroles.read_files(**choices, threads=threads), None
            return
        with self.server.connect() as db:
            yield graphroles.read_neo4j(db, **choices), db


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
        for name in given.keys() & (DATABASE_ONLY if from_files else FILES_ONLY):
            rule = "is for a database, not for" if from_files else "goes with"
            raise graphroles.OptionError(f"--{name.replace('_', '-')} {rule} --edges.")
        return command(source=Source(server, given), **others)

    for option in reversed(options.values()):
        wrapped = option(wrapped)
    return connection_options(wrapped)
