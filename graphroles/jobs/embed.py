"""The main job: plan, count, read, embed, assign roles, write."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..atomic import check_writable
from ..compute.progress import timed
from ..database.bookkeeping import load_record
from ..database.prefix import Prefix, Target, earlier_roles
from ..database.record import StoredRun
from ..database.write import Written
from ..embedding.memory import needed_memory
from ..errors import OptionError
from ..files.write import check_output
from ..graph.graph import Graph
from ..plan import Plan, labelled
from ..properties import ROLES, VECTORS, Properties, readable
from ..result import Result, require_model
from ..roles.lineage import Membership
from ..roles.moves import Moves
from .job import Estimate, Job, holding
from .source import check_apart
from .space import execute_in_space
from .write import result_moves, settle, write_file, write_result


@dataclass(frozen=True)
class Embedded:
    """What an `EmbedJob` found, and where it went."""

    result: Result
    written: Written | None
    files: list[str]
    moves: Moves | None = None
    """The nodes that changed role, as rows of the result."""
    kept_space: bool = False
    """Whether the vectors are in the space that the prefix had before."""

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
    refit: bool = False
    """Fit a new vector space. Otherwise a structural method's prefix keeps the one it has."""

    def __post_init__(self) -> None:
        if self._target.index and not self.writes:
            raise OptionError(
                "--index is for a database that is written, not for --edges or --no-write."
            )
        if self.refit and self.plan.model:
            raise OptionError("--model fits nothing, and --refit fits anew. Leave one out.")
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
        return Target(prefix, self.index, self.overwrite, self.force, self.refit)

    @property
    def _columns(self) -> list[str]:
        return [*VECTORS, *(ROLES if self.plan.roles else ()), *self.plan.recipe.extra_columns]

    def estimate(self) -> Estimate:
        """A dry run: it counts, and writes nothing."""
        plan, carried = self.plan, self.source.carried
        memory = partial(needed_memory, plan.recipe, plan.run, carried=carried)
        return self._estimate(memory, self._target.prefix, self._columns)

    def run(self) -> Embedded:
        seconds: dict[str, float] = {}
        plan = replace(self.plan, force=self.plan.force or self.force)
        with timed(seconds, "read"):
            admit = partial(plan.admit, carried=self.source.carried)
            graph = self.source.read(admit=admit, threads=plan.run.threads)
        with holding(graph):
            with timed(seconds, "read"):
                prefix, record, start = self._open(graph)
            if self.source.db and record and start and not self._target.rewrites:
                stored = self.source.db, record
                result, kept = execute_in_space(*stored, plan, graph, self.write_label, start)
            else:
                result, kept = plan.execute(graph, self.write_label, start), False
            seconds |= result.seconds
            with timed(seconds, "write"):
                if prefix:
                    prefix, result = settle(prefix, result)
                files, written, moves = self._save(result), None, result_moves(result)
                if prefix:
                    with self._saving_on_failure(partial(write_file, result)):
                        written = write_result(prefix, result, moves, kept)
        notes = [*result.notes, *_lost_names(start, result)]
        return Embedded(replace(result, seconds=seconds, notes=notes), written, files, moves, kept)

    def _open(self, graph: Graph) -> tuple[Prefix | None, StoredRun | None, Membership | None]:
        """The prefix to write, checked before anything is computed; its last run; and its roles."""
        if (db := self.source.db) is None:
            return None, None, None
        nodes, recipe = labelled(graph, self.write_label), self.plan.recipe
        settings = {
            "method": recipe.method.name,
            "write_label": self.write_label,
            "dimensions": self.plan.run.dimensions,
        }
        if self.writes:
            chosen = self._target, settings, self._columns
            prefix = Prefix.open(db, graph, nodes, *chosen, comparing=recipe.structural)
            return prefix, prefix.earlier, prefix.start
        record = load_record(db, self._target.prefix, damaged_is_absent=True)
        return None, record, earlier_roles(db, graph, nodes, record, settings)

    def _save(self, result: Result) -> list[str]:
        if self.save_model:
            result.model.save(self.save_model)
        if self.output:
            write_file(result, self.output)
        return [str(path) for path in (self.output, self.save_model) if path]


def _lost_names(start: Membership | None, result: Result) -> list[str]:
    """A note for each role that a user has named, and that has no members any more."""
    numbers = {role.number for role in result.profiles}
    return [
        f"Role {role.number}, which you named {role.name!r}, has no members any more."
        for role in (start.lineage.roles if start else ())
        if role.description and role.number not in numbers
    ]
