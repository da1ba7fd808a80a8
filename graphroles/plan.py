"""The main job: a graph in, vectors and explained roles out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .compute.arrays import Array
from .compute.progress import timed
from .compute.run import Run, usable_cores
from .compute.threads import single_threaded_libraries
from .embedding.memory import LIBRARIES, peak_memory, require_memory, working_memory
from .embedding.running import compute_embedding
from .errors import MOST_SUGGESTED, InputError, OptionError, PluginError, suggest
from .graph.graph import Graph, require_graph
from .methods.method import DEFAULT_METHOD, Method
from .methods.options import whole_number
from .methods.recipe import Recipe, resolve
from .methods.stages import WalkEncoder
from .models.model import Model
from .models.probe import recipe_of
from .result import Result
from .roles.records import Previous

MAX_DIMENSIONS = 4096  # the widest vector that Neo4j can index
MAX_ROLES = 1000
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Plan:
    """The choices for a run, checked before any data is read."""

    recipe: Recipe
    run: Run
    roles: int | str | None
    model: Model | None

    @classmethod
    def of(
        cls,
        method: Method | str | None = None,
        *,
        dimensions: int | None = None,
        roles: int | str | None = "auto",
        seed: int = 0,
        threads: int | None = None,
        preset: str | None = None,
        model: Model | str | Path | None = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> Plan:
        if model is not None:
            model = model if isinstance(model, Model) else Model.load(model)
            _refuse_changes(model, method, dimensions, preset, options)
            dimensions = model.settings["dimensions"]
            recipe = recipe_of(model, method or model.settings["method"])
        else:
            recipe = resolve(method or DEFAULT_METHOD, preset, **options)
        if model is None or model.probe is None:  # else it has just run, and needs no GPU to fit on
            for stage in recipe.stages:
                stage.check()
        dimensions = recipe.method.dimensions if dimensions is None else dimensions
        if roles not in ("auto", "none", None):
            roles = whole_number("roles (unless auto or none)", roles, 1, MAX_ROLES)
        if dimensions is not None:
            dimensions = whole_number("dimensions", dimensions, 1, MAX_DIMENSIONS)
        run = Run(
            dimensions,
            whole_number("seed", seed, 0, MAX_SEED),
            usable_cores() if threads is None else whole_number("threads", threads, 1, 1024),
            _connect(scheduler, recipe),
        )
        return cls(recipe, run, None if roles == "none" else roles, model)

    def admit(self, nodes: int, edges: int) -> None:
        """Refuse, from the counts alone, a graph that this job can't finish."""
        needed = peak_memory(self.recipe, self.run, nodes, edges) - LIBRARIES
        require_memory(needed, nodes, edges)

    def execute(
        self, graph: Graph, write_label: str | None = None, previous: Previous | None = None
    ) -> Result:
        require_graph(graph)
        notes = self._notes(graph)
        graph, nodes = self._oriented(graph), _labelled(graph, write_label)
        if self.recipe.needs_attributes and not graph.attributes:
            raise InputError(
                f"{self.recipe.method.name} needs node attributes: give --attribute or --text."
                + usable_attributes(graph.property_names)
            )
        counts = graph.node_count, graph.edge_count
        require_memory(working_memory(self.recipe, self.run, *counts), *counts)
        seconds: dict[str, float] = {}
        with single_threaded_libraries():
            fitted = self.model.states if self.model else None
            embedding = compute_embedding(graph, nodes, self.recipe, self.run, seconds, fitted)
            result = Result(graph, nodes, embedding, self.recipe, self.run, self.roles, write_label)
            result.applied, result.seconds, result.notes = self.model, seconds, notes
            if self.model is None:
                _refuse_collapse(result)
            if self.roles is not None:
                from .roles.assign import assign_roles

                with timed(seconds, "roles", "Finding roles"):
                    result.assignment = assign_roles(result, previous)
        if isinstance(self.roles, int) and (found := len(result.profiles)) < self.roles:
            notes.append(f"The nodes fall into only {found} distinct roles, not {self.roles}.")
        return result

    def _oriented(self, graph: Graph) -> Graph:
        wanted = not graph.direction_optional or self.recipe.method.follows_direction
        if self.model:
            wanted = self.model.settings["directed"]
            if wanted and not graph.directed:
                raise InputError("The model was fitted on a directed graph. Read this one as such.")
        return graph if wanted and "direction" in self.recipe.uses else graph.undirected()

    def _notes(self, graph: Graph) -> list[str]:
        given = {
            "direction": graph.directed and not graph.direction_optional,
            "weights": graph.weights is not None,
            "attributes": bool(graph.attributes),
        }
        name, used = self.recipe.method.name, self.recipe.uses
        ignored = [what for what in given if given[what] and what not in used]
        features, walks = self.recipe.features, self.recipe.walks
        if features and walks and walks.needs is None:
            ignored.append(f"the features {features.name} with the walks {walks.name}")
        notes, encoder = [f"{name} ignores {what}." for what in ignored], self.recipe.encoder
        repeats = not isinstance(encoder, WalkEncoder) or encoder.repeats(self.run.threads)
        if not (repeats or self.model):
            notes.append(f"{encoder.name} gives other vectors on each run, but for --threads 1.")
        return notes


def embed(
    graph: Graph,
    method: Method | str | None = None,
    *,
    dimensions: int | None = None,
    roles: int | str | None = "auto",
    seed: int = 0,
    threads: int | None = None,
    preset: str | None = None,
    model: Model | str | Path | None = None,
    write_label: str | None = None,
    previous: Result | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Result:
    """Embed every node, cluster the vectors into roles, and explain each role.

    `method` defaults to signature, or to the method of `model`. `roles` is "auto", a number, or
    None to skip clustering. Further keywords are the method's options, and `features`, `walks` or
    `encoder` to swap a stage. `write_label` keeps only that label's nodes, with the whole graph as
    their context. `previous` is an earlier result, whose role numbers and names are kept.
    """
    job = Plan.of(
        method,
        dimensions=dimensions,
        roles=roles,
        seed=seed,
        threads=threads,
        preset=preset,
        model=model,
        scheduler=scheduler,
        **options,
    )
    return job.execute(graph, write_label, previous.carried_to(graph) if previous else None)


def _connect(scheduler: str | None, recipe: Recipe) -> Any:
    if scheduler is None:
        return None
    from .compute.workers import DaskCluster

    return DaskCluster.connect(scheduler, [type(stage).__module__ for stage in recipe.stages])


def _refuse_changes(
    model: Model, method: Any, dimensions: int | None, preset: str | None, options: dict[str, Any]
) -> None:
    name, width = model.settings["method"], model.settings["dimensions"]
    differs = getattr(method, "name", method) not in (None, name) or dimensions not in (None, width)
    if differs or preset or any(value is not None for value in options.values()):
        raise OptionError(
            f"The model is {name} with {width} dimensions, and fixes its options. "
            "Leave those choices out, or fit a new model."
        )


def _labelled(graph: Graph, label: str | None) -> Array:
    if label is None:
        return np.arange(graph.node_count)
    if not len(nodes := np.flatnonzero(graph.has_label(label))):
        remedy = suggest(label, graph.label_names)
        raise InputError(f"No selected node has the label {label!r}. {remedy}")
    return nodes


def usable_attributes(names: Sequence[str]) -> str:
    """A hint for a method that needs some."""
    if len(names) > MOST_SUGGESTED:
        return f" It could use {names[0]} to {names[-1]}; FIRST..LAST takes a range of a file's."
    return f" It could use: {', '.join(names)}." if names else ""


def _refuse_collapse(result: Result) -> None:
    degrees, leaders = result.graph.degrees[result.nodes], result.embedding.groups.leaders
    probes = np.r_[degrees.argmin(), degrees.argmax(), leaders[:1024]]
    varied = degrees.max() > 2 * degrees.min()  # closer degrees may rightly share a bin
    if varied and not np.ptp(result.embedding.vectors[probes], axis=0).any():
        raise PluginError(
            f"{result.method} gave every node the same vector, although their degrees run from "
            f"{degrees.min()} to {degrees.max()}. Its options or its stages lose that difference."
        )
