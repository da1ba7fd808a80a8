"""Runs several methods on one graph and scores them alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from ..compute.arrays import Array, text_order
from ..compute.progress import track
from ..errors import GraphRolesError, InputError, OptionError, suggest
from ..graph.graph import Graph, require_graph
from ..methods.method import Method
from ..methods.options import whole_number
from ..plan import MAX_SEED, Plan, usable_attributes
from ..prediction.classes import Classes
from ..prediction.leaks import without_leaks
from ..result import Result
from ..testing.graphs import varied
from . import scores
from .contestants import BASELINE, plan_jobs
from .links import LinkTest
from .outcome import Evaluation, Score

TASKS = ("classification", "neighbours", "clustering", "links")
MAX_CLASSIFIED = 50_000
AGREEMENTS = {"NMI": normalized_mutual_info_score, "ARI": adjusted_rand_score}

Measured = tuple[str, str, float, float | None]


@dataclass(frozen=True)
class Comparison:
    """The choices for an evaluation, checked before any data is read."""

    jobs: dict[str, Plan]
    tasks: Sequence[str]
    train: Sequence[float]
    splits: int
    rare: Any
    neighbours: int
    holdout: float
    seeds: Sequence[int]
    preset: str | None

    @classmethod
    def plan(
        cls,
        methods: Iterable[Method | str] = (),
        *,
        tasks: Sequence[str] = TASKS,
        train: Sequence[float] | float = 0.8,
        splits: int = 10,
        rare: Any = None,
        neighbours: int = 10,
        holdout: float = 0.1,
        dimensions: int | None = None,
        seed: Sequence[int] | int = 0,
        threads: int | None = None,
        **options: Any,
    ) -> Comparison:
        seeds = sorted({whole_number("seed", each, 0, MAX_SEED) for each in _listed(seed)}) or [0]
        jobs = plan_jobs(_listed(methods), {"dimensions": dimensions, "threads": threads}, options)
        protocol = _listed(tasks) or TASKS, _listed(train), splits, rare, neighbours, holdout
        return cls(jobs, *protocol, seeds, options.get("preset"))

    def __post_init__(self) -> None:
        for task in self.tasks:
            if task not in TASKS:
                raise OptionError(f"There is no task {task!r}. {suggest(task, TASKS)}")
        for name, shares in {"train": self.train or [0], "holdout": [self.holdout]}.items():
            for share in shares:
                if not isinstance(share, Real) or not 0 < float(share) < 1:
                    raise OptionError(f"{name} must be a share between 0 and 1, not {share!r}.")
        whole_number("splits", self.splits, 1, 1000)
        whole_number("neighbours", self.neighbours, 1, 1000)

    @property
    def _needs_classes(self) -> bool:
        return set(self.tasks) != {"links"}

    def admit(self, nodes: int, edges: int) -> None:
        for job in self.jobs.values():
            job.admit(nodes, edges)

    def execute(self, graph: Graph, target: str | Iterable[Any] | None) -> Evaluation:
        require_graph(graph)
        values = None if target is None else _values(graph, target)
        named = target if isinstance(target, str) else None
        runs = [self._once(graph, named, values, seed) for seed in self.seeds]
        evaluation = Evaluation.averaged(runs)
        for name, job in self.jobs.items():
            if self.preset and name != BASELINE and self.preset not in job.recipe.method.presets:
                evaluation.notes.append(f"{name} has no preset {self.preset}, so it ran without.")
        methods = {
            name: job.recipe.settings | {"dimensions": job.run.dimensions}
            for name, job in self.jobs.items()
        }
        evaluation.settings = vars(self) | {"version": version("graphroles"), "methods": methods}
        del evaluation.settings["jobs"]
        return evaluation

    def _once(
        self, graph: Graph, target: str | None, values: Array | None, seed: int
    ) -> Evaluation:
        evaluation, random = Evaluation(), np.random.default_rng(seed)
        graph, classes = self._prepared(graph, target, values, random, evaluation.notes)
        if classes:
            evaluation.classes = dict(zip(classes.names, classes.sizes.tolist(), strict=True))
        links = LinkTest.of(graph, self.holdout, random) if "links" in self.tasks else None
        if "links" in self.tasks and links is None:
            if not self._needs_classes:
                raise InputError("The graph has too few links, or unlinked pairs, to test on.")
            evaluation.notes.append("Too few links, or unlinked pairs, to test link prediction.")
        for name, job in self.jobs.items():
            job = replace(job, run=replace(job.run, seed=seed))
            with track(f"Evaluating {name}"):
                for result, measured in self._results(job, graph, classes, links):
                    evaluation.scores += [Score(name, *each) for each in measured]
                    seconds = sum(result.seconds.values()) - result.seconds.get("roles", 0)
            evaluation.seconds[name] = seconds
            evaluation.notes += result.notes if name != BASELINE else []
        evaluation.scores.sort(key=lambda score: TASKS.index(score.task))
        return evaluation

    def _prepared(
        self,
        graph: Graph,
        target: str | None,
        values: Array | None,
        random: np.random.Generator,
        notes: list[str],
    ) -> tuple[Graph, Classes | None]:
        """Ids and row order often follow the class, so the nodes are shuffled and renumbered."""
        order = random.permutation(text_order(graph.ids))
        graph = replace(graph, properties={}).reordered(order)
        graph, classes = replace(graph, ids=np.arange(graph.node_count)), None
        if values is not None:
            classes = Classes.of(values[order], notes)
            if len(classes.names) < 2:
                raise InputError("The target needs two classes of at least two nodes each.")
            if unknown := graph.node_count - len(classes.nodes):
                notes.append(f"Nodes with no class, which serve as context only: {unknown:,}.")
            graph = without_leaks(graph, classes, notes)
            self._check_classes(classes, notes)
        elif self._needs_classes:
            raise OptionError("Every task but links needs a target: the property with the classes.")
        for name, job in self.jobs.items():
            if job.recipe.needs_attributes and not graph.attributes:
                others = [each for each in graph.property_names if each != target]
                raise InputError(
                    f"{name} needs an --attribute or --text that doesn't mirror the target."
                    + usable_attributes(others)
                )
        return graph, classes

    def _check_classes(self, classes: Classes, notes: list[str]) -> None:
        classes.rare(self.rare)
        if "classification" not in self.tasks:
            return
        if len(classes.nodes) > MAX_CLASSIFIED:
            notes.append(f"Classification uses a sample of about {MAX_CLASSIFIED:,} nodes.")
        count = len(classes.thinned(MAX_CLASSIFIED).nodes)
        for share in self.train:
            if not len(classes.names) <= int(share * count) <= count - len(classes.names):
                raise InputError(
                    f"Training on {share:g} of {count:,} nodes leaves one side fewer nodes than "
                    f"the {len(classes.names)} classes. Choose a training share nearer to 0.5."
                )

    def _results(
        self, job: Plan, graph: Graph, classes: Classes | None, links: LinkTest | None
    ) -> Iterator[tuple[Result, list[Measured]]]:
        with suppress(GraphRolesError):
            job.execute(varied(30))  # importing and compiling are no part of a method's time
        if links:
            result = job.execute(links.graph)
            auc = scores.link_auc(result.vectors, links.known, links.tested)
            yield result, [("links", "link AUC", auc, None)]
        if classes and self._needs_classes:
            roles = len(classes.names) if "clustering" in self.tasks else None
            result = replace(job, roles=roles).execute(graph)
            yield result, list(self._class_scores(result, classes))

    def _class_scores(self, result: Result, classes: Classes) -> Iterator[Measured]:
        if "classification" in self.tasks:
            sample = classes.thinned(MAX_CLASSIFIED)
            for share in self.train:
                vectors = result.vectors[sample.nodes]
                both = scores.classification(vectors, sample.codes, share, self.splits, result.run)
                for measure, values in zip(("accuracy", "macro-F1"), both, strict=True):
                    yield "classification", f"{measure} at {100 * share:g}%", *_summary(values)
        if "neighbours" in self.tasks:
            rare = classes.rare(self.rare)
            vectors, members = result.vectors[classes.nodes], classes.codes == rare
            shares = scores.neighbour_precision(vectors, members, self.neighbours)
            measure = f"precision@{self.neighbours} of class {classes.names[rare]}"
            yield "neighbours", measure, *_summary(shares)
        if result.roles is not None:
            roles = result.roles[classes.nodes]
            for measure, score in AGREEMENTS.items():
                yield "clustering", measure, float(score(classes.codes, roles)), None


def evaluate(
    graph: Graph,
    target: str | Iterable[Any] | None = None,
    methods: Iterable[Method | str] = (),
    **choices: Any,
) -> Evaluation:
    """Score `methods`, and the degree baseline, on known classes and on held-out links.

    `target` names one of `graph.properties`, or gives each node's class (None where unknown).
    Without one, only links are tested. `choices` are `tasks`, `train` (shares of the classes to
    learn from), `splits`, `rare` (the class whose neighbours are scored), `neighbours` and
    `holdout`; `embed`'s `dimensions`, `threads`, `preset` and `seed` (or several); and the methods'
    options.
    """
    choices.setdefault("tasks", TASKS if target is not None else ("links",))
    return Comparison.plan(methods, **choices).execute(graph, target)


def refuse_as_attribute(target: str, attributes: Iterable[str]) -> None:
    if target in attributes:
        raise OptionError(f"{target!r} is the target, so it can't be an attribute or text too.")


def _values(graph: Graph, target: Any) -> Array:
    if isinstance(target, str):
        refuse_as_attribute(target, [attribute.name for attribute in graph.attributes])
        if target not in graph.properties:
            raise InputError(
                f"The graph lacks the property {target!r}. Pass a mapping from node id to class, "
                "or name it in the `properties` of read_files or read_neo4j."
            )
        return graph.properties[target]
    indexed = isinstance(target, pd.Series) and not isinstance(target.index, pd.RangeIndex)
    if indexed or isinstance(target, Mapping):
        by_id = dict(target)
        by_text = {str(node): value for node, value in by_id.items()}  # ids from files are text
        target = [by_id.get(node, by_text.get(str(node))) for node in graph.ids.tolist()]
    values = np.fromiter(target, object)
    if len(values) != graph.node_count:
        raise InputError(f"The target has {len(values):,} values for {graph.node_count:,} nodes.")
    return values


def _summary(values: Array) -> tuple[float, float]:
    return float(values.mean()), float(values.std())


def _listed(value: Any) -> list[Any]:
    single = isinstance(value, str) or not isinstance(value, Iterable)
    return [value] if single else list(value)
