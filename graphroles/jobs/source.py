"""Where a job's graph comes from."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..database.connection import Database
from ..errors import OptionError

if TYPE_CHECKING:
    from neo4j import Driver

    from ..graph.graph import Graph

Admit = Callable[[int, int], None]


class _CountedError(Exception):
    """Stops a reader once it has the counts."""


@dataclass(frozen=True)
class Source:
    """A graph that has not been read yet: a selection in Neo4j, or files."""

    connect: Callable[[], Database] | None
    """Called when the database is first needed. None for files."""
    choices: Mapping[str, Any]
    """The reader's keywords."""

    @classmethod
    def neo4j(
        cls, driver: Driver | Database, database: str | None = None, **choices: Any
    ) -> Source:
        """Takes the arguments of `read_neo4j`."""
        db = Database.of(driver, database)
        return cls(lambda: db, choices)

    @classmethod
    def files(cls, edges: Any, nodes: Any = None, **choices: Any) -> Source:
        """Takes the arguments of `read_files`."""
        return cls(None, {"edges": edges, "nodes": nodes, **choices})

    @cached_property
    def db(self) -> Database | None:
        return self.connect() if self.connect else None

    @property
    def carried(self) -> list[str]:
        """Which of direction, weights and times the graph will have, as far as is known unread."""
        weights, times = (bool(self.choices.get(name)) for name in ("weight", "time"))
        weights |= bool(self.choices.get("query"))
        if (directed := self.choices.get("directed")) is None:
            directed = times or self.connect is not None
        has = {"direction": directed, "weights": weights, "times": times}
        return [name for name in has if has[name]]

    def read(
        self, properties: Sequence[str] = (), admit: Admit | None = None, threads: int | None = None
    ) -> Graph:
        """`admit` is told the numbers of nodes and relationships first, and may raise."""
        choices: dict[str, Any] = {**self.choices, "admit": admit}
        choices["properties"] = [*self.choices.get("properties", ()), *properties]
        if self.db is None:
            from ..files.read import read_files

            choices.setdefault("threads", threads)
            return read_files(**choices)
        from ..database.read import read_neo4j

        return read_neo4j(self.db, **choices)

    def count(self) -> tuple[int, int]:
        """The numbers of nodes and relationships. From a database, none is read."""

        def stop(nodes: int, relationships: int) -> None:
            raise _CountedError(nodes, relationships)

        try:
            graph = self.read(admit=stop)
        except _CountedError as counted:
            return counted.args[0], counted.args[1]
        return graph.node_count, graph.edge_count

    @property
    def paths(self) -> dict[str, list[Path]]:
        """The files and folders to read, by the option that names them."""
        given = {part: self.choices.get(part) or [] for part in ("edges", "nodes")}
        listed = {part: [x] if isinstance(x, str | Path) else x for part, x in given.items()}
        return {f"--{part}": [Path(path) for path in paths] for part, paths in listed.items()}

    def refuse_as_output(self, path: str | Path) -> None:
        check_apart(self.paths, {"--output": path})


def check_apart(inputs: Mapping[str, Sequence[Path]], outputs: Mapping[str, Any]) -> None:
    """Raise if an output would replace an input or another output. Each is named by its option."""
    taken = [(option, path) for option, paths in inputs.items() for path in paths]
    for option, output in outputs.items():
        if output is None:
            continue
        for other, path in taken:
            if _overlap(Path(output), path):
                raise OptionError(f"{output} is the {other} file, or part of it. Write to another.")
        taken.append((option, Path(output)))


def _overlap(first: Path, second: Path) -> bool:
    one, two = Path(os.path.realpath(first)), Path(os.path.realpath(second))
    linked = one.exists() and two.exists() and one.samefile(two)
    return linked or one.is_relative_to(two) or two.is_relative_to(one)
