"""The main job: plan, count, read, embed, assign roles, write."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..atomic import check_writable
from ..compute.progress import timed
from ..database.prefix import Prefix, Target, earlier_roles
from ..database.write import Written
from ..embedding.memory import needed_memory
from ..errors import OptionError
from ..files.write import check_output
from ..graph.graph import Graph
from ..plan import Plan, labelled
from ..properties import ROLES, VECTORS, Properties, readable
from ..result import Result, require_model
from ..roles.lineage import Membership
from .job import Estimate, Job, holding
from .source import check_apart
from .write import settle, write_file, write_result


@dataclass(frozen=True)
class Embedded:
    """What an `EmbedJob` found, and where it went."""

    result: Result
    written: Written | None
    files: list[str]

    @property
    def example_query(self) -> str:
        """Cypher that shows what was written."""
        prefix = self.written.prefix if self.written else self.result.method
        names = Properties(*map(readable, Properties.of(prefix)))
        match = f"MATCH (n) WHERE n.{names.run} IS NOT NULL"
        if self.result.assignment is None:
            return f"{match} RETURN n.{names.embedding} LIMIT 5"
        return f"{match} RETURN n.{names.role_name} AS role, count(*) AS nodes ORDER BY nodes DESC"


@dataclass(frozen=True, kw_only=True)
class EmbedJob(Job):
    """`graphroles embed`. Whatever can be refused without the graph is refused on creation."""

    plan: Plan = field(default_factory=Plan.of)
    write_label: str | None = None
    index: bool = False
    save_model: str | Path | None = None

    def __post_init__(self) -> None:
        if self._target.index and not self.writes:
            raise OptionError(
                "--index is for a database that is written, not for --edges or --no-write."
            )
        if self.output:
            check_output(self.output)
        if self.save_model:
            require_model(self.plan.recipe)
            check_writable(self.save_model)
        inputs = self.source.paths | {
            "--model": [self.plan.model_file] if self.plan.model_file else []
        }
        check_apart(inputs, {"--output": self.output})
        check_apart(self.source.paths, {"--output": self.output, "--save-model": self.save_model})

    @property
    def _target(self) -> Target:
        prefix = self.plan.recipe.method.name if self.prefix is None else self.prefix
        return Target(prefix, self.index, self.overwrite, self.force)

    @property
    def _columns(self) -> list[str]:
        return [*VECTORS, *(ROLES if self.plan.roles else ()), *self.plan.recipe.extra_columns]

    def estimate(self) -> Estimate:
        """A dry run: it counts, and writes nothing."""
        memory = partial(needed_memory, self.plan.recipe, self.plan.run)
        return self._estimate(memory, self._target.prefix, self._columns)

    def run(self) -> Embedded:
        seconds: dict[str, float] = {}
        plan = replace(self.plan, force=self.plan.force or self.force)
        with timed(seconds, "read"):
            graph = self.source.read(admit=plan.admit, threads=plan.run.threads)
        with holding(graph):
            with timed(seconds, "read"):
                prefix, start = self._open(graph)
            result = plan.execute(graph, self.write_label, start)
            seconds |= result.seconds
            with timed(seconds, "write"):
                if prefix:
                    prefix, result = settle(prefix, result)
                files, written = self._save(result), None
                if prefix:
                    with self._saving_on_failure(partial(write_file, result)):
                        written = write_result(prefix, result)
        return Embedded(replace(result, seconds=seconds), written, files)

    def _open(self, graph: Graph) -> tuple[Prefix | None, Membership | None]:
        """The prefix to write, checked before anything is computed, and the roles to start from."""
        if (db := self.source.db) is None:
            return None, None
        nodes = labelled(graph, self.write_label)
        settings = {"method": self.plan.recipe.method.name, "write_label": self.write_label}
        if self.writes:
            prefix = Prefix.open(db, graph, nodes, self._target, settings, self._columns)
            return prefix, prefix.start
        return None, earlier_roles(db, graph, nodes, self._target.prefix, settings)

    def _save(self, result: Result) -> list[str]:
        if self.save_model:
            result.model.save(self.save_model)
        if self.output:
            write_file(result, self.output)
        return [str(path) for path in (self.output, self.save_model) if path]
