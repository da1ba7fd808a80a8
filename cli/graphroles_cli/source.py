"""Where a command's graph comes from: a selection in Neo4j, or files."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import graphroles

from .connection import Server, connection_options

if TYPE_CHECKING:
    from graphroles.database import Database

SHARED = {
    "labels": click.option(
        "--label", "labels", multiple=True, help="Select nodes with this label. Repeatable."
    ),
    "types": click.option(
        "--type", "types", multiple=True, help="Select relationships of this type. Repeatable."
    ),
    "weight": click.option("--weight", help="The relationship property or column with weights."),
    "directed": click.option(
        "--directed/--undirected",
        default=None,
        help="[default: signature follows a database's directions; all else is undirected]",
    ),
    "attributes": click.option(
        "--attribute", "attributes", multiple=True, help="A node property to use. Repeatable."
    ),
    "text": click.option("--text", multiple=True, help="A property of free text. Repeatable."),
}
DATABASE_ONLY = {
    "query": click.option(
        "--query", help="Read-only Cypher that returns source, target, and perhaps weight, type."
    ),
    "key": click.option(
        "--key",
        multiple=True,
        help="The property, or Label.property, that names nodes. [default: unique constraints]",
    ),
}
FILES_ONLY = {
    "edges": click.option("--edges", metavar="FILE", help="Read this edge file, not a database."),
    "nodes": click.option("--nodes", metavar="FILE", help="A node file to go with --edges."),
} | {
    f"{part}_column": click.option(f"--{part}-column", help=f"The files' column of {part}s.")
    for part in ("source", "target", "id", "label", "type")
}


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
