"""What every job that reads a graph and writes results has in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..database.leases import end_lease, in_use
from ..embedding.memory import LIBRARIES, available_memory
from ..errors import DatabaseError, GraphRolesError, RefusedWriteError
from ..graph.graph import Graph
from ..properties import property_name
from .source import Source


@dataclass(frozen=True)
class Estimate:
    """What a job would read, need and write."""

    nodes: int
    relationships: int
    memory: int
    available: int
    properties: list[str]


@dataclass(frozen=True)
class Job:
    source: Source
    prefix: str | None = None
    write: bool = True
    """Whether to write to the source's database, if it has one."""
    overwrite: bool = False
    force: bool = False
    output: str | Path | None = None

    @property
    def writes(self) -> bool:
        return self.write and self.source.connect is not None

    def _estimate(
        self, memory: Callable[[int, int], float], prefix: str, columns: Sequence[str]
    ) -> Estimate:
        counts = self.source.count()
        names = [property_name(prefix, column) for column in (*columns, "run") if self.writes]
        return Estimate(*counts, int(LIBRARIES + memory(*counts)), int(available_memory()), names)

    @contextmanager
    def _saving_on_failure(self, save: Callable[[str], None]) -> Iterator[None]:
        """If the write fails, the work is kept in a file, which the error names."""
        try:
            yield
        except RefusedWriteError:
            raise
        except DatabaseError as error:
            kept = self.output or f"graphroles-result-{datetime.now():%Y%m%d-%H%M%S-%f}.parquet"
            try:
                if not self.output:
                    save(str(kept))
            except GraphRolesError as also:
                raise type(error)(f"{error} The result isn't saved: {also}") from None
            raise type(error)(f"{error} The result is saved in {kept}.") from None


@contextmanager
def holding(graph: Graph) -> Iterator[None]:
    """Keeps any guard of the graph for just as long as a job works on it."""
    lease = getattr(graph.origin, "lease", None)
    try:
        with in_use(lease):
            yield
    finally:
        end_lease(lease)
