"""`graphroles embed`: the main job."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from datetime import datetime
from time import perf_counter
from typing import TYPE_CHECKING, Any

import click

import graphroles
from graphroles.compute.progress import timed

from ..choices import method_options
from ..source import Source, source_options
from ..summary import summarise
from ..terminal import output_options, say

if TYPE_CHECKING:
    from graphroles.database import Database
    from graphroles.database.write import Written
    from graphroles.plan import Plan


@click.command("embed")
@source_options
@click.option("--write-label", help="Find roles for this label only, with the rest as context.")
@method_options
@click.option(
    "--output", metavar="FILE", help="Also write .parquet, .csv, .npz, .emb or a folder/."
)
@click.option("--save-model", metavar="FILE", help="Save the fitted model, for --model.")
@click.option("--prefix", help="How the properties' names begin. [default: the method's name]")
@click.option("--index", is_flag=True, help="Create a vector index for each label written.")
@click.option("--overwrite", is_flag=True, help="Replace others' properties or another selection.")
@click.option("--no-write", is_flag=True, help="Leave the database as it is.")
@click.option("--dry-run", is_flag=True, help="Only count, and estimate the memory.")
@output_options
def command(source: Source, job: Plan, dry_run: bool, **choices: Any) -> dict[str, Any]:
    """Read a graph, embed it, find and explain its roles, and write them back.

    The graph is a selection in Neo4j, by default all of it, or the files --edges and --nodes.
    """
    if source.edges and choices["index"]:
        raise graphroles.OptionError("--index is for a database, not for --edges.")
    choices["no_write"] |= bool(source.edges)
    choices["prefix"] = job.recipe.method.name if choices["prefix"] is None else choices["prefix"]
    task = Task(source, job, **choices)
    task.check()
    return task.estimate() if dry_run else task.perform()


class _CountedError(Exception):
    """Stops a reader once it has the counts."""


@dataclass(frozen=True)
class Task:
    source: Source
    job: Plan
    prefix: str
    write_label: str | None = None
    output: str | None = None
    save_model: str | None = None
    index: bool = False
    overwrite: bool = False
    no_write: bool = False

    def check(self) -> None:
        """Refuse now what would otherwise fail only after the work."""
        from graphroles.atomic import check_writable
        from graphroles.properties import Properties
        from graphroles.result import require_model

        Properties.of(self.prefix)
        if self.index and self.no_write:
            raise graphroles.OptionError("--index writes to the database. Leave --no-write out.")
        if self.output:
            from graphroles.files.write import check_output

            check_output(self.output)
            self.source.refuse_as_output(self.output)
        if self.save_model:
            require_model(self.job.recipe)
            check_writable(self.save_model)
            self.source.refuse_as_output(self.save_model)

    def estimate(self) -> dict[str, Any]:
        from graphroles.database.write import written_properties
        from graphroles.embedding.memory import available_memory, gigabytes, peak_memory

        def stop(nodes: int, relationships: int) -> None:
            raise _CountedError(nodes, relationships)

        try:
            with self.source.open(admit=stop):
                raise AssertionError("readers always count first")
        except _CountedError as counted:
            nodes, relationships = counted.args
        needed = peak_memory(self.job.recipe, self.job.run, nodes, relationships)
        names = [] if self.no_write else written_properties(self.prefix, self.job.roles is not None)
        available = available_memory()
        say(f"Would read {nodes:,} nodes and {relationships:,} relationships.")
        say(f"Would need about {gigabytes(needed)} of memory; {gigabytes(available)} is available.")
        say(f"Would write {', '.join(names) or 'no properties'}.")
        counts = {"nodes": nodes, "relationships": relationships}
        return counts | {"memory": int(needed), "available": int(available), "properties": names}

    def perform(self) -> dict[str, Any]:
        start, threads = perf_counter(), self.job.run.threads
        with self.source.open(admit=self.job.admit, threads=threads) as (graph, db):
            previous = self._prepare(db, graph) if db else None
            read = perf_counter() - start
            result = self.job.execute(graph, self.write_label, previous)
            result.seconds = {"read": read} | result.seconds
            with timed(result.seconds, "write"):
                self._save(result)
                written = self._write(db, result) if db and not self.no_write else None
        files = [path for path in (self.output, self.save_model) if path]
        return summarise(result, written, files) | {"written": written and asdict(written)}

    def _prepare(self, db: Database, graph: graphroles.Graph) -> Any:
        """Refuse an unsafe write before computing, and fetch the roles to start from."""
        from graphroles.database.stored import read_previous
        from graphroles.database.write import check_write

        scope: dict[str, Any] = {"method": self.job.recipe.method.name}
        scope["write_label"] = self.write_label
        if not self.no_write:
            check_write(db, graph, self.prefix, overwrite=self.overwrite, index=self.index, **scope)
        return read_previous(db, graph, self.prefix, **scope) if self.job.roles else None

    def _write(self, db: Database, result: graphroles.Result) -> Written:
        choices = {"overwrite": self.overwrite, "index": self.index}
        try:
            return graphroles.write_neo4j(db, result, prefix=self.prefix, **choices)
        except graphroles.DatabaseError as error:
            kept = self.output or f"graphroles-result-{datetime.now():%Y%m%d-%H%M%S-%f}.parquet"
            try:
                if not self.output:
                    graphroles.write_file(result, kept)
            except graphroles.GraphRolesError as also:
                raise graphroles.DatabaseError(f"{error} The result isn't saved: {also}") from None
            raise graphroles.DatabaseError(f"{error} The result is saved in {kept}.") from None

    def _save(self, result: graphroles.Result) -> None:
        if self.save_model:
            result.model.save(self.save_model)
        if self.output:
            graphroles.write_file(result, self.output)
