"""Runs a recipe's stages on a graph, and checks what each hands back."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from textwrap import shorten
from traceback import walk_tb

import numpy as np

from ..compute.arrays import Array, Matrix, State, text_order
from ..compute.groups import Groups
from ..compute.progress import timed
from ..compute.run import Run
from ..errors import GraphRolesError, PluginError
from ..graph.graph import Graph
from ..measuring.measure import Measures
from ..methods.method import DEFAULT_WALK_WIDTH
from ..methods.recipe import Recipe
from ..methods.stages import FeatureEncoder, GraphEncoder, Sample, Stage, WalkEncoder, Walks
from ..methods.walker import Walker
from .outputs import apart, as_measures, as_output, as_rows, as_vectors, off_the_origin
from .strata import strata

SHORT_WALK = 8


@dataclass(frozen=True, eq=False)
class PlacedRows:
    """Vectors that are computed from feature rows when indexed, so no one need hold them all."""

    features: Matrix
    stage: FeatureEncoder | Walks
    states: dict[str, State]
    width: int | None
    extra: int = 0
    """The number of extra columns that follow each vector."""

    def __getitem__(self, rows: slice | Array) -> Array:
        features, state = self.features[rows], self.states[self.stage.kind]
        with blamed(self.stage):
            if isinstance(self.stage, FeatureEncoder):
                vectors = self.stage.transform(features, state)
            else:
                vectors = self.stage.place(features, state, self.states["encoder"]["vectors"])
            return as_output(vectors, features.shape[0], self.width, self.extra)


@dataclass(frozen=True, eq=False)
class Embedding:
    """The vectors of a result's nodes."""

    vectors: Array | PlacedRows
    """Index it with a slice or an array of rows. It can be sent to workers."""
    width: int
    groups: Groups
    """Which rows are equal."""
    strata: Array
    """The coarse kind of each group."""
    states: dict[str, State] = field(default_factory=dict)
    measures: Measures | None = None
    """The feature columns of all nodes of the graph, if their stage names them."""
    extras: dict[str, Array] = field(default_factory=dict)
    """What the encoder says of each node beside its vector, by the name of the column."""

    def gather(self, run: Run) -> Array:
        """All vectors as one array. Each distinct row is placed once, so equals stay identical."""
        if isinstance(self.vectors, np.ndarray):
            return self.vectors
        leaders, of_node = self.groups.leaders, self.groups.of_node
        vectors = np.empty((len(of_node), self.width), np.float32)
        followers = np.flatnonzero(leaders[of_node] != np.arange(len(of_node)))

        def place(block: slice) -> None:
            vectors[leaders[block]] = self.vectors[leaders[block]]

        def copy(block: slice) -> None:
            vectors[followers[block]] = vectors[leaders[of_node[followers[block]]]]

        list(run.local.map(place, len(leaders), label="Placing nodes"))
        list(run.local.map(copy, len(followers)))
        return vectors


@contextmanager
def blamed(stage: Stage) -> Iterator[None]:
    """Name the plugin whose code failed, and its last line to run."""
    try:
        yield
    except (GraphRolesError, MemoryError):
        raise
    except Exception as error:
        where = f"The {stage.kind} stage {stage.name!r} of the plugin {type(stage).__module__}"
        package = type(stage).__module__.partition(".")[0]
        lines = [
            f" ({Path(frame.f_code.co_filename).name}, line {line})"
            for frame, line in walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "").partition(".")[0] == package
            and frame.f_code.co_filename != "<string>"  # the methods that a dataclass generates
        ]
        cause = shorten(f"{type(error).__name__}: {error}", 800) + "".join(lines[-1:])
        raise PluginError(f"{where} failed: {cause}") from error


def compute_embedding(
    graph: Graph,
    nodes: Array,
    recipe: Recipe,
    run: Run,
    seconds: dict[str, float],
    fitted: dict[str, State] | None = None,
) -> Embedding:
    """Embed `nodes`, with the whole graph as context. `fitted` is a saved model's states."""
    with timed(seconds, "features", "Triangles and cores"):
        graph.survey(run)
        classes = strata(graph, "labels" in recipe.uses, run)[nodes]
    order = None if recipe.structural else _order_by_id(graph.ids)
    if order is not None:
        # These stages see node numbers, which must not depend on the order that rows came in.
        graph, nodes = graph.reordered(order), np.argsort(order)[nodes]
    states, extra = dict(fitted or {}), recipe.extra_columns
    features = named = None
    if stage := recipe.features:
        with timed(seconds, "features", "Features"), blamed(stage):
            features = compute_features(graph, recipe, run, states)
            named = as_measures(features, stage.columns(states["features"]), order)
    if not recipe.places_rows:
        if isinstance(encoder := recipe.encoder, GraphEncoder):
            with timed(seconds, "encoder", "Encoding the graph"), blamed(encoder):
                if fitted is None:
                    states["encoder"] = encoder.fit(graph, features, run)
                rows = encoder.encode(graph, features, states["encoder"], run)
                rows = as_output(rows, graph.node_count, run.dimensions, len(extra))
        else:
            rows = off_the_origin(_encode_walks(graph, features, recipe, run, seconds)[0])
        vectors, extras = apart(_take(rows, nodes), extra)
        groups, kept = Groups.of(vectors, run), states if recipe.structural else {}
        classes = groups.largest(classes)
        return Embedding(vectors, vectors.shape[1], groups, classes, kept, named, extras)

    with timed(seconds, "features", "Merging equal nodes"):
        everyone, features = features, _take(features, nodes)
        groups = Groups.of(features, run)
        classes = groups.largest(classes)
    placer = recipe.walks or recipe.encoder
    assert isinstance(placer, Walks | FeatureEncoder)
    if fitted is None:
        sample = partial(_sample, features, groups, classes, graph.degrees[nodes], seconds)
        if isinstance(placer, Walks):
            walked = sample(placer.sample_size).features if placer.sample_size else everyone
            vectors, states["walks"] = _encode_walks(graph, walked, recipe, run, seconds)
            states["encoder"] = {"vectors": vectors}
        else:
            representatives = sample(placer.representatives)
            with timed(seconds, "encoder", "Fitting the encoder"), blamed(placer):
                states["encoder"] = placer.fit(representatives, run)
    with timed(seconds, "placing"):
        placed = PlacedRows(features, placer, states, run.dimensions, len(extra))
        columns = placed[groups.leaders[:1]].shape[1]
        placed = replace(placed, width=columns - len(extra))
        embedding = Embedding(placed, columns, groups, classes, states, named)
        if run.cluster and not extra:
            return embedding
        vectors, extras = apart(embedding.gather(run), extra)
        return replace(embedding, vectors=vectors, width=vectors.shape[1], extras=extras)


def compute_features(
    graph: Graph, recipe: Recipe, run: Run, states: dict[str, State]
) -> Matrix | None:
    """A row for each node, if the recipe has features. They are fitted unless `states` has that."""
    if (stage := recipe.features) is None:
        return None
    with blamed(stage):
        if "features" not in states:
            states["features"] = stage.fit(graph, run)
        return as_rows(stage.compute(graph, states["features"], run), graph.node_count)


def first_walks(graph: Graph, features: Matrix | None, recipe: Recipe, run: Run) -> Array:
    """A short walk from each state of the recipe's walker, as tokens."""
    assert recipe.walks is not None
    if size := recipe.walks.sample_size:
        groups = Groups.of(features, run)
        classes = groups.largest(strata(graph, "labels" in recipe.uses, run))
        features = _sample(features, groups, classes, graph.degrees, {}, size).features
    run = replace(run, dimensions=run.dimensions or DEFAULT_WALK_WIDTH)
    walker = _checked_walker(recipe.walks, graph, features, run)
    return walker.sentences(np.arange(walker.size), SHORT_WALK, run.seed)


def _sample(
    features: Matrix,
    groups: Groups,
    classes: Array,
    degrees: Array,
    seconds: dict[str, float],
    size: int,
) -> Sample:
    with timed(seconds, "features"):
        chosen, weights, _ = groups.cover(classes, size)
        return Sample(features[groups.leaders[chosen]], weights, groups.largest(degrees)[chosen])


def _checked_walker(walks: Walks, graph: Graph, features: Matrix | None, run: Run) -> Walker:
    """The stage's walker, with its tokens numbered from 0."""
    with blamed(walks):
        walker = walks.walker(graph, features, run)
        count = graph.node_count if features is None else features.shape[0]
        chooses_states = walks.places_rows and not walks.sample_size
        if walker.size != count and not chooses_states:
            raise ValueError(f"its walker has {walker.size} states, not {count}")
        if walker.tokens is not None:
            tokens = np.asarray(walker.tokens)
            if tokens.shape != (walker.size,):
                raise ValueError(f"its tokens have the shape {tokens.shape}, not ({walker.size},)")
            walker = replace(walker, tokens=np.unique(tokens, return_inverse=True)[1])
        return replace(walker, _blame=partial(blamed, walks))


def _encode_walks(
    graph: Graph, features: Matrix | None, recipe: Recipe, run: Run, seconds: dict[str, float]
) -> tuple[Array, State]:
    """A vector for each of the walker's states, and what its stage needs to place rows."""
    walks, encoder = recipe.walks, recipe.encoder
    assert walks is not None and isinstance(encoder, WalkEncoder)
    run = replace(run, dimensions=(width := run.dimensions or DEFAULT_WALK_WIDTH))
    with timed(seconds, "walks", "Preparing walks"), blamed(walks):
        walker = _checked_walker(walks, graph, features, run)
        joined = None if walker.joined is None else as_vectors(walker.joined, walker.size, None)
    room = width - (0 if joined is None else joined.shape[1])
    with timed(seconds, "encoder", "Encoding walks"), blamed(encoder):
        encoded = encoder.encode(walker, replace(run, dimensions=room))
        vectors = as_vectors(encoded, walker.token_count, room)
    vectors = vectors[: walker.size] if walker.tokens is None else vectors[walker.tokens]
    return vectors if joined is None else np.hstack([vectors, joined]), walker.state


def _order_by_id(ids: Array) -> Array | None:
    """The positions that sort the ids, or None if they are sorted already."""
    order = text_order(ids) if ids.dtype == object else np.argsort(ids, kind="stable")
    return None if (order[:-1] < order[1:]).all() else order


def _take(rows: Matrix, nodes: Array) -> Matrix:
    everyone = len(nodes) == rows.shape[0] and (nodes[:-1] < nodes[1:]).all()
    return rows if everyone else rows[nodes]
