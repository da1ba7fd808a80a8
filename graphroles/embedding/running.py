"""Runs a recipe's stages on a graph, and checks what each hands back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from textwrap import shorten
from traceback import walk_tb
from typing import Any

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, Matrix, State, dense, text_order
from ..compute.groups import Groups
from ..compute.progress import timed
from ..compute.run import Run
from ..errors import GraphRolesError, PluginError
from ..graph.graph import Graph
from ..measuring.measure import Measure, Measures
from ..methods.method import DEFAULT_WALK_WIDTH
from ..methods.recipe import Recipe
from ..methods.stages import FeatureEncoder, Sample, Stage, WalkEncoder, Walks
from .strata import strata


@dataclass(frozen=True, eq=False)
class PlacedRows:
    """Vectors that are computed from feature rows when indexed, so no one need hold them all."""

    features: Matrix
    stage: FeatureEncoder | Walks
    states: dict[str, State]
    width: int | None

    def __getitem__(self, rows: slice | Array) -> Array:
        features, state = self.features[rows], self.states[self.stage.kind]
        with blamed(self.stage):
            if isinstance(self.stage, FeatureEncoder):
                vectors = self.stage.transform(features, state)
            else:
                vectors = self.stage.place(features, state, self.states["encoder"]["vectors"])
            return _off_the_origin(_as_vectors(vectors, features.shape[0], self.width))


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
    states = dict(fitted or {})
    features = named = None
    if stage := recipe.features:
        with timed(seconds, "features", "Features"), blamed(stage):
            if fitted is None:
                states["features"] = stage.fit(graph, run)
            features = _as_rows(stage.compute(graph, states["features"], run), graph.node_count)
            named = _as_measures(features, stage.columns(states["features"]), order)
    if not recipe.places_rows:
        walked = _encode_walks(graph, features, recipe, run, seconds)[0]
        vectors = _off_the_origin(_take(walked, nodes))
        groups = Groups.of(vectors, run)
        return Embedding(vectors, vectors.shape[1], groups, groups.largest(classes), {}, named)

    with timed(seconds, "features", "Merging equal nodes"):
        features = _take(features, nodes)
        groups = Groups.of(features, run)
        classes = groups.largest(classes)
    placer = recipe.walks or recipe.encoder
    assert isinstance(placer, Walks | FeatureEncoder)
    if fitted is None:
        with timed(seconds, "features"):
            size = placer.sample_size if isinstance(placer, Walks) else placer.representatives
            chosen, weights, _ = groups.cover(classes, size)
            degrees = groups.largest(graph.degrees[nodes])[chosen]
            sample = Sample(features[groups.leaders[chosen]], weights, degrees)
        if isinstance(placer, Walks):
            vectors, states["walks"] = _encode_walks(graph, sample.features, recipe, run, seconds)
            states["encoder"] = {"vectors": vectors}
        else:
            with timed(seconds, "encoder", "Fitting the encoder"), blamed(placer):
                states["encoder"] = placer.fit(sample, run)
    with timed(seconds, "placing"):
        placed = PlacedRows(features, placer, states, run.dimensions)
        width = placed[groups.leaders[:1]].shape[1]
        embedding = Embedding(replace(placed, width=width), width, groups, classes, states, named)
        return embedding if run.cluster else replace(embedding, vectors=embedding.gather(run))


def _encode_walks(
    graph: Graph, features: Matrix | None, recipe: Recipe, run: Run, seconds: dict[str, float]
) -> tuple[Array, State]:
    walks, encoder = recipe.walks, recipe.encoder
    assert walks is not None and isinstance(encoder, WalkEncoder)
    run = replace(run, dimensions=(width := run.dimensions or DEFAULT_WALK_WIDTH))
    count = graph.node_count if features is None else features.shape[0]
    with timed(seconds, "walks", "Preparing walks"), blamed(walks):
        walker = walks.walker(graph, features, run)
        if walker.size != count:
            raise ValueError(f"its walker has {walker.size} states, not {count}")
        if walker.tokens is not None:
            tokens = np.asarray(walker.tokens)
            if tokens.shape != (count,):
                raise ValueError(f"its tokens have the shape {tokens.shape}, not ({count},)")
            walker = replace(walker, tokens=np.unique(tokens, return_inverse=True)[1])
        walker = replace(walker, _blame=partial(blamed, walks))
        joined = None if walker.joined is None else _as_vectors(walker.joined, count, None)
    room = width - (0 if joined is None else joined.shape[1])
    with timed(seconds, "encoder", "Encoding walks"), blamed(encoder):
        encoded = encoder.encode(walker, replace(run, dimensions=room))
        vectors = _as_vectors(encoded, walker.token_count, room)
    if walker.tokens is not None:
        vectors = vectors[walker.tokens]
    return vectors if joined is None else np.hstack([vectors, joined]), walker.state


def _order_by_id(ids: Array) -> Array | None:
    """The positions that sort the ids, or None if they are sorted already."""
    order = text_order(ids) if ids.dtype == object else np.argsort(ids, kind="stable")
    return None if (order[:-1] < order[1:]).all() else order


def _as_measures(
    features: Matrix, names: Sequence[Measure | str], order: Array | None
) -> Measures | None:
    """The named columns, in the graph's own order of nodes."""
    if not len(names):
        return None
    if len(names) != features.shape[1]:
        raise ValueError(f"it names {len(names)} columns, but has {features.shape[1]}")
    columns = [x if isinstance(x, Measure) else Measure(str(x), f"has {x} {{}}") for x in names]
    return Measures(columns, [dense(features if order is None else features[np.argsort(order)])])


def _off_the_origin(vectors: Array) -> Array:
    """A vector of zeros has no cosine with anything, so it is moved a little."""
    suspects = np.flatnonzero(vectors[:, 0] == 0)
    if len(zeros := suspects[~vectors[suspects].any(axis=1)]):
        vectors = vectors.copy()
        vectors[zeros] = 1e-4
    return vectors


def _take(rows: Matrix, nodes: Array) -> Matrix:
    everyone = len(nodes) == rows.shape[0] and (nodes[:-1] < nodes[1:]).all()
    return rows if everyone else rows[nodes]


def _as_rows(matrix: Any, count: int) -> Matrix:
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix, dtype=np.float32)
        values = matrix.data
    else:
        matrix = values = np.ascontiguousarray(matrix, np.float32)
    if matrix.ndim != 2 or matrix.shape[0] != count:
        raise ValueError(f"it returned the shape {matrix.shape}, not a matrix of {count} rows")
    if values.size and not (np.isfinite(values.min()) and np.isfinite(values.max())):
        raise ValueError("it returned NaN or infinity")
    return matrix


def _as_vectors(matrix: Any, count: int, width: int | None) -> Array:
    """Zeros fill the columns for which the data has no signal."""
    vectors = dense(_as_rows(matrix, count))
    width = width or max(vectors.shape[1], 1)
    if (spare := width - vectors.shape[1]) < 0:
        raise ValueError(f"it returned {vectors.shape[1]} columns where {width} were asked for")
    return np.pad(vectors, ((0, 0), (0, spare))) if spare else vectors
