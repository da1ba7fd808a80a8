"""From known cases to a worklist: count, read, learn, score, write."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ..compute.arrays import Array
from ..compute.progress import timed
from ..database.connection import Database
from ..database.prefix import Prefix, Target
from ..database.write import Written
from ..embedding.memory import needed_memory
from ..errors import OptionError
from ..files.id_list import read_id_list
from ..graph.graph import Graph
from ..methods.method import Method
from ..methods.options import whole_number
from ..plan import Plan
from ..prediction import Prediction, predict
from ..prediction.cases import Known
from ..properties import DEFAULT_PREDICTION_PREFIX, PREDICTION
from .job import Estimate, Job, holding
from .source import check_apart
from .write import check_worklist, write_file, write_prediction


@dataclass(frozen=True)
class Predicted:
    """What a `PredictJob` found, and where it went."""

    prediction: Prediction
    written: Written | None
    files: list[str]


@dataclass(frozen=True, kw_only=True)
class PredictJob(Job):
    """`graphroles predict`. Give the known cases in one of three ways."""

    target: str | None = None
    """A property or column that holds the known classes."""
    known_label: str | None = None
    known: str | Path | None = None
    """A file of ids."""
    positive: Any = None
    top: int | None = None
    """How much of the worklist goes to `output`. None is all of it."""
    method: Method | str | None = None
    seed: int = 0
    threads: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those of `method`, as for `embed`."""

    def __post_init__(self) -> None:
        if [self.target, self.known_label, self.known].count(None) != 2:
            raise OptionError(
                "Name the known cases with one of --known-label, --known or --target."
            )
        if self.top is not None:
            whole_number("top", self.top, 1, 2**31)
        if self.output:
            check_worklist(self.output)
        inputs = self.source.paths | {"--known": [Path(self.known)] if self.known else []}
        check_apart(inputs, {"--output": self.output})

    @cached_property
    def _plan(self) -> Plan:
        """Without a method, the default one stands for the cost of the measures."""
        return Plan.of(
            self.method, roles=None, seed=self.seed, threads=self.threads, **self.options
        )

    @property
    def _target(self) -> Target:
        prefix = DEFAULT_PREDICTION_PREFIX if self.prefix is None else self.prefix
        return Target(prefix, overwrite=self.overwrite, force=self.force)

    def _memory(self, nodes: int, edges: int) -> float:
        return needed_memory(self._plan.recipe, self._plan.run, nodes, edges, self.source.carried)

    def estimate(self) -> Estimate:
        """A dry run: it counts, and writes nothing."""
        return self._estimate(self._memory, self._target.prefix, PREDICTION)

    def run(self) -> Predicted:
        seconds: dict[str, float] = {}
        target, plan = self._target, self._plan
        with timed(seconds, "read"):
            fits = partial(plan.admit, carried=self.source.carried)
            graph = self.source.read([self.target] if self.target else [], fits, plan.run.threads)
        with holding(graph):
            known: Known | None = self.target
            if self.known is not None:
                known = read_id_list(self.known, set(map(str, graph.ids)))
            prefixes: list[Prefix] = []

            def admit(nodes: Array) -> None:
                if self.write and self.source.db:
                    prefixes.append(self._open(self.source.db, graph, nodes, target))

            choices: dict[str, Any] = {
                "method": self.method,
                "seed": self.seed,
                "threads": self.threads,
            }
            found = predict(
                graph,
                known,
                known_label=self.known_label,
                positive=self.positive,
                admit=admit,
                **choices,
                **self.options,
            )
            seconds |= found.seconds
            with timed(seconds, "write"):
                written = self._write(prefixes[0] if prefixes else None, found)
        files = [str(self.output)] if self.output else []
        return Predicted(replace(found, seconds=seconds), written, files)

    def _open(self, db: Database, graph: Graph, nodes: Array, target: Target) -> Prefix:
        """The prefix to write, checked before anything is learnt."""
        settings = {
            "command": "predict",
            "method": self._plan.recipe.method.name if self.method else None,
        }
        return Prefix.open(db, graph, nodes, target, settings, PREDICTION, comparing=True)

    def _write(self, prefix: Prefix | None, found: Prediction) -> Written | None:
        if self.output:
            write_file(found, self.output, self.top)
        if prefix is None:
            return None
        with self._saving_on_failure(partial(write_file, found)):
            file = str(Path(self.known).absolute()) if self.known else None
            return write_prediction(prefix, found, known_file=file)
