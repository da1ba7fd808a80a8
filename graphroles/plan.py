"""Embedding in memory: a graph in, vectors and explained roles out."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .compute.arrays import Array, State
from .compute.progress import timed
from .compute.run import Run, usable_cores
from .compute.threads import single_threaded_libraries
from .embedding.memory import needed_memory, require_memory, working_memory
from .embedding.running import compute_embedding
from .errors import MOST_SUGGESTED, InputError, OptionError, PluginError, suggest
from .graph.graph import Graph, require_graph
from .methods.method import DEFAULT_METHOD, Method
from .methods.options import whole_number
from .methods.recipe import Recipe, resolve
from .methods.stages import FeatureEncoder
from .models.likeness import misfit
from .models.model import Model
from .models.probe import recipe_of
from .result import Result
from .roles.lineage import Membership

MAX_DIMENSIONS = 4096  # the widest vector that Neo4j can index
MAX_ROLES = 1000
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Plan:
    """The choices for a run, checked before any data is read. `of` takes those of `embed`."""

    recipe: Recipe
    run: Run
    roles: int | str | None
    model: Model | None
    force: bool = False
    """Whether to apply the model to a graph that is unlike its own."""
    model_file: Path | None = None
    states: dict[str, State] | None = None
    """The fitted states of a vector space to stay in. Unlike a model's, no roles come with them."""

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
        force: bool = False,
        **options: Any,
    ) -> Plan:
        file = Path(model) if isinstance(model, str | Path) else None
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
        return cls(recipe, run, None if roles == "none" else roles, model, force, file)

    def admit(self, nodes: int, edges: int, carried: Collection[str] = ()) -> None:
        """Refuse, from the counts alone, a graph that this job can't finish."""
        require_memory(needed_memory(self.recipe, self.run, nodes, edges, carried), nodes, edges)

    def execute(
        self, graph: Graph, write_label: str | None = None, start: Membership | None = None
    ) -> Result:
        """The graph's vectors and roles. `start` has the earlier roles of the nodes to embed."""
        require_graph(graph)
        seen, nodes = self.as_seen(graph), labelled(graph, write_label)
        if self.recipe.needs_attributes and not graph.attributes:
            raise InputError(
                f"{self.recipe.method.name} needs node attributes: give --attribute or --text."
                + usable_attributes(graph.property_names)
            )
        counts = seen.node_count, seen.edge_count
        require_memory(working_memory(self.recipe, self.run, *counts), *counts)
        seconds: dict[str, float] = {}
        with single_threaded_libraries():
            fitted = self.model.states if self.model else self.states
            embedding = compute_embedding(seen, nodes, self.recipe, self.run, seconds, fitted)
            chosen = self.recipe, self.run, self.roles, write_label, self.model
            result = Result(graph, seen, nodes, embedding, *chosen)
            if self.model is None:
                _refuse_collapse(result)
        if self.roles is not None:
            with timed(seconds, "roles", "Finding roles"):
                result = result.continuing(start)
        notes = [*self._notes(graph), *self._model_notes(result), *self._count_notes(result)]
        return replace(result, seconds=seconds, notes=notes)

    def as_seen(self, graph: Graph) -> Graph:
        """The graph without what the method would misread."""
        if self._drops_negatives(graph):
            links = graph.relationships
            codes = [graph.type_names.index(name) for name in graph.negative_types]
            graph = graph.with_relationships(links.where(~np.isin(np.asarray(links.types), codes)))
        wanted = not graph.direction_optional or self.recipe.method.follows_direction
        if self.model:
            wanted = self.model.settings["directed"]
            if wanted and not graph.directed:
                raise InputError("The model was fitted on a directed graph. Read this one as such.")
        return graph if wanted and "direction" in self.recipe.uses else graph.undirected()

    def _drops_negatives(self, graph: Graph) -> bool:
        """A method that weighs links but can't tell their types would take distrust for trust."""
        return bool(graph.negative_types) and self.recipe.uses & {"weights", "types"} == {"weights"}

    def _model_notes(self, result: Result) -> list[str]:
        """Raises if the graph is far outside the model's, unless forced."""
        if self.model is None:
            return []
        notes = []
        if self.model.probe is None:
            notes.append(f"This model can't check that {result.method} is as it was when fitted.")
        placed = result.assignment if self.roles == "auto" and self.model.centres else None
        if why := misfit(self.model, result.subject, placed):
            unlike = f"This graph is unlike the one that the model was fitted on: {why}."
            if not self.force:
                raise InputError(f"{unlike} Check the selection and the units, or use --force.")
            notes.append(unlike)
        return notes

    def _count_notes(self, result: Result) -> list[str]:
        found = len(result.profiles)
        if not isinstance(self.roles, int) or found == self.roles:
            return []
        if found > self.roles:
            return [f"No role mixes kinds of node, so there are {found} roles, not {self.roles}."]
        return [f"The nodes fall into only {found} distinct roles, not {self.roles}."]

    def _notes(self, graph: Graph) -> list[str]:
        given = {
            "direction": graph.directed and not graph.direction_optional,
            "weights": graph.weights is not None,
            "times": graph.timed,
            "attributes": bool(graph.attributes),
        }
        name, used = self.recipe.method.name, self.recipe.uses
        ignored = [what for what in given if given[what] and what not in used]
        if self._drops_negatives(graph):
            ignored.append("relationships of negative weight")
        features, walks = self.recipe.features, self.recipe.walks
        if features and walks and walks.needs is None:
            ignored.append(f"the features {features.name} with the walks {walks.name}")
        notes, encoder = [f"{name} ignores {what}." for what in ignored], self.recipe.encoder
        repeats = isinstance(encoder, FeatureEncoder) or encoder.repeats(self.run.threads)
        if not (repeats or self.model or self.states):
            notes.append(f"{encoder.name} gives other vectors on each run, but for --threads 1.")
        return notes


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


def labelled(graph: Graph, label: str | None) -> Array:
    """The nodes that have the label, or all."""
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
