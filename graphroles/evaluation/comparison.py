"""Runs several methods on one graph and scores them alike."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from numbers import Real
from typing import Any

import numpy as np

from ..compute.arrays import text_order
from ..compute.progress import track
from ..errors import GraphRolesError, InputError, OptionError, suggest
from ..graph.graph import Graph, require_graph
from ..methods.method import Method
from ..methods.options import whole_number
from ..plan import MAX_SEED, Plan, usable_attributes
from . import scores
from .answers import MAX_CLASSIFIED, Answers, Exam, known_values, per_node
from .contestants import BASELINE, PREDICT, plan_jobs
from .judge import PREDICTED_FOLDS, Judge, Measured
from .links import LinkTest
from .outcome import Evaluation, Score
from .vectors import own_vectors

TASKS = ("classification", "neighbours", "clustering", "links")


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
    write_label: str | None
    predict: bool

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
        write_label: str | None = None,
        predict: bool = True,
        dimensions: int | None = None,
        seed: Sequence[int] | int = 0,
        threads: int | None = None,
        **options: Any,
    ) -> Comparison:
        seeds = sorted({whole_number("seed", each, 0, MAX_SEED) for each in _listed(seed)}) or [0]
        jobs = plan_jobs(_listed(methods), {"dimensions": dimensions, "threads": threads}, options)
        protocol = _listed(tasks) or TASKS, _listed(train), splits, rare, neighbours, holdout
        return cls(jobs, *protocol, seeds, options.get("preset"), write_label, predict)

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

    @staticmethod
    def check_target(target: Any, attributes: Sequence[str]) -> None:
        if isinstance(target, str) and target in attributes:
            raise OptionError(f"{target!r} is the target, so it can't be an attribute or text too.")

    def admit(self, nodes: int, edges: int) -> None:
        for job in self.jobs.values():
            job.admit(nodes, edges)

    def execute(
        self,
        graph: Graph,
        target: str | Iterable[Any] | None = None,
        *,
        known: Iterable[Any] | None = None,
        known_label: str | None = None,
        given_splits: Any = (),
        vectors: Mapping[str, Any] | None = None,
    ) -> Evaluation:
        """Takes the arguments of `evaluate` that are about the graph's nodes."""
        require_graph(graph)
        self.check_target(target, [attribute.name for attribute in graph.attributes])
        notes, vectors = list[str](), vectors or {}
        graph, values = known_values(graph, target, known, known_label, notes)
        if values is None and self._needs_classes:
            raise OptionError("Every task but links needs a target: the property with the classes.")
        if taken := vectors.keys() & {*self.jobs, PREDICT}:
            raise OptionError(f"Two contestants are named {min(taken)!r}. Give each its own name.")
        several = isinstance(given_splits, list | tuple) and len(given_splits) != graph.node_count
        splits = given_splits if several else [given_splits]
        answers = Answers(
            graph,
            values,
            [per_node(graph, each, "split", notes) for each in splits],
            {name: own_vectors(graph, name, each, notes) for name, each in vectors.items()},
        )
        evaluation = Evaluation.averaged([self._once(answers, target, seed) for seed in self.seeds])
        evaluation.notes[:0] = notes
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

    def _once(self, answers: Answers, target: Any, seed: int) -> Evaluation:
        evaluation, random = Evaluation(), np.random.default_rng(seed)
        # Ids and row order often follow the class, so the nodes are shuffled and renumbered.
        answers = answers.reordered(random.permutation(text_order(answers.graph.ids)))
        graph, judge, notes = answers.graph, None, evaluation.notes
        if answers.values is not None:
            exam = Exam.of(graph, answers.values, self.write_label, self.rare, notes)
            graph, names = exam.graph, exam.classes.names
            evaluation.classes = dict(zip(names, exam.classes.sizes.tolist(), strict=True))
            evaluation.rare = names[exam.rare]
            judge = self._judge(exam, answers, seed, notes) if self._needs_classes else None
        self._require_attributes(graph, target)
        links = LinkTest.of(graph, self.holdout, random) if "links" in self.tasks else None
        if "links" in self.tasks and links is None:
            if not self._needs_classes:
                raise InputError("The graph has too few links, or unlinked pairs, to test on.")
            notes.append("Too few links, or unlinked pairs, to test link prediction.")

        found: dict[str, tuple[list[Measured], float]] = {}
        for name, job in self.jobs.items():
            job = replace(job, run=replace(job.run, seed=seed))
            with track(f"Evaluating {name}"):
                found[name] = self._embedded(job, judge, links, [] if name == BASELINE else notes)
        if judge:
            for name, rows in answers.vectors.items():
                found[name] = list(judge.of_vectors(rows[judge.exam.classes.nodes])), 0
            if self.predict and judge.folds:
                found |= _predicted(judge, notes)
        found[BASELINE] = found.pop(BASELINE)
        for name, (measured, seconds) in found.items():
            evaluation.scores += [Score(name, *each) for each in measured]
            evaluation.seconds[name] = seconds
        evaluation.scores.sort(key=lambda score: TASKS.index(score.task))
        return evaluation

    def _judge(self, exam: Exam, answers: Answers, seed: int, notes: list[str]) -> Judge:
        folds = {}
        if "classification" in self.tasks and answers.splits:
            folds["on given splits"] = [exam.given_fold(split) for split in answers.splits]
        elif "classification" in self.tasks:
            if len(exam.classes.nodes) > MAX_CLASSIFIED:
                notes.append(f"Classification uses a sample of about {MAX_CLASSIFIED:,} nodes.")
            for share in self.train:
                folds[f"at {100 * share:g}%"] = exam.random_folds(share, self.splits)
        neighbours = self.neighbours if "neighbours" in self.tasks else None
        return Judge(exam, folds, neighbours, replace(self.jobs[BASELINE].run, seed=seed))

    def _require_attributes(self, graph: Graph, target: Any) -> None:
        for name, job in self.jobs.items():
            if job.recipe.needs_attributes and not graph.attributes:
                hidden = target if isinstance(target, str) else None
                raise InputError(
                    f"{name} needs an --attribute or --text that doesn't mirror the target."
                    + usable_attributes([each for each in graph.property_names if each != hidden])
                )

    def _embedded(
        self, job: Plan, judge: Judge | None, links: LinkTest | None, notes: list[str]
    ) -> tuple[list[Measured], float]:
        """A method's scores, and its seconds for one embedding."""
        with suppress(GraphRolesError):  # importing and compiling are no part of a method's time
            job.execute(_small_graph())
        measured = list[Measured]()
        if links:
            result = job.execute(
                replace(links.graph)
            )  # a copy has no measures yet, so they are timed
            auc = scores.link_auc(result.vectors, links.known, links.tested)
            measured.append(("links", "link AUC", auc, None))
        if judge:
            exam = judge.exam
            clustered = "clustering" in self.tasks and not exam.positives_only
            job = replace(job, roles=len(exam.classes.names) if clustered else None)
            result = job.execute(replace(exam.graph), self.write_label)
            rows = np.searchsorted(result.nodes, exam.classes.nodes)
            measured += judge.of_vectors(result.vectors[rows])
            if result.roles is not None:
                measured += judge.of_roles(result.roles[rows])
        notes += result.notes
        return measured, sum(result.seconds.values()) - result.seconds.get("roles", 0)


def evaluate(
    graph: Graph,
    target: str | Iterable[Any] | None = None,
    methods: Iterable[Method | str] = (),
    *,
    known: Iterable[Any] | None = None,
    known_label: str | None = None,
    given_splits: Any = (),
    vectors: Mapping[str, Any] | None = None,
    **choices: Any,
) -> Evaluation:
    """Score `methods`, `predict` and the degree baseline, on known classes and held-out links.

    `target` names one of `graph.properties`, or gives each node's class (None where unknown). Or
    else `known` lists the ids of cases, or `known_label` marks them. Without any, only links are
    tested. `given_splits` is one split or a list, each given as a target is, with the values
    "train" and "test". `vectors` holds further contestants by name: an array, a frame indexed by
    id, or the names of properties.

    `choices` are `tasks`, `train` (shares of the classes to learn from), `splits`, `rare` (the
    hunted class), `neighbours`, `holdout`, `write_label` and `predict`; `embed`'s `dimensions`,
    `threads`, `preset` and `seed` (or several); and the methods' options.
    """
    classless = target is None and known is None and known_label is None
    choices.setdefault("tasks", ("links",) if classless else TASKS)
    return Comparison.plan(methods, **choices).execute(
        graph,
        target,
        known=known,
        known_label=known_label,
        given_splits=given_splits,
        vectors=vectors,
    )


def _predicted(judge: Judge, notes: list[str]) -> dict[str, tuple[list[Measured], float]]:
    try:
        with track(f"Evaluating {PREDICT}"):
            found = judge.of_predict()
    except (InputError, OptionError) as error:
        notes.append(f"{PREDICT} is left out. {error}")
        return {}
    if any(len(folds) > PREDICTED_FOLDS for folds in judge.folds.values()):
        notes.append(f"{PREDICT} is scored on the first {PREDICTED_FOLDS} splits, to save time.")
    return {PREDICT: found}


def _small_graph() -> Graph:
    """It has all that a method may read."""
    random = np.random.default_rng(0)
    edges, (weights, times, types) = random.integers(30, size=(90, 2)), random.random((3, 90))
    return Graph.from_edges(
        edges.tolist(),
        nodes=range(30),
        weights=weights,
        times=times,
        types=np.where(types < 0.5, "A", "B"),
        attributes=random.poisson(1, (30, 12)),
        directed=True,
    )


def _listed(value: Any) -> list[Any]:
    single = isinstance(value, str) or not isinstance(value, Iterable)
    return [value] if single else list(value)
