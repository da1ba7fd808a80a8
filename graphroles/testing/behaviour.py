"""What a method must do, each promise as a function that raises `PluginError` if it is broken."""

import os
import pickle
import random
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, dense
from ..embedding.running import blamed
from ..errors import PluginError
from ..graph.graph import Graph
from ..jobs.in_memory import embed
from ..methods.method import STAGE_KINDS, Method
from ..methods.recipe import Recipe
from ..methods.stages import FeatureEncoder, Sample
from ..result import Result
from . import graphs

THREADS = 3
TOLERANCE = 1e-4
NARROW = 8  # keeps the large graphs quick
IN_A_NEW_PROCESS = (
    "import pickle, sys, numpy; subject = pickle.load(sys.stdin.buffer); "
    "numpy.save(sys.argv[1], subject.usual.vectors)"
)


@dataclass(frozen=True)
class Subject:
    """A method under test, with its options settled."""

    recipe: Recipe

    @property
    def method(self) -> Method:
        stages: dict[str, Any] = {kind: getattr(self.recipe, kind) for kind in STAGE_KINDS}
        return replace(self.recipe.method, options={}, presets={}, **stages)

    def embed(self, graph: Graph, **choices: Any) -> Result:
        choices = {"roles": None, "threads": 1} | choices
        return embed(graph, self.method, **choices)

    @cached_property
    def usual(self) -> Result:
        return self.embed(graphs.varied())

    def gives_finite_vectors(self) -> None:
        """The pipeline itself refuses a wrong shape, NaN and output that has collapsed."""
        self.copes_with(graphs.varied)

    def copes_with(self, build: Callable[[], Graph]) -> None:
        graph = build()
        if graph.node_count >= graphs.LARGE:
            self.embed(graph, dimensions=NARROW, roles=5)
        else:
            self.embed(graph, roles=5)  # often more roles and dimensions than distinct nodes

    def honours_dimensions(self) -> None:
        for dimensions in (2, 200):
            self.embed(graphs.varied(), dimensions=dimensions)

    def leaves_input_alone(self) -> None:
        words = graphs.word_counts(graphs.varied().node_count)
        sources = {"dense": words, "sparse": sparse.csr_array(words)}
        graph, pristine = (graphs.varied().with_attributes(sources) for _ in range(2))
        for each in (graph, graph.undirected()):  # the two share their attributes
            self.embed(each)
        for before, after in zip(_arrays(pristine), _arrays(graph), strict=True):
            if not np.array_equal(before, after):
                raise PluginError("It changed the caller's graph. Work on a copy.")

    def leaves_random_state_alone(self) -> None:
        def state() -> bytes:
            return pickle.dumps((random.getstate(), np.random.get_state()))

        self.usual  # noqa: B018  (some libraries draw a number as they are imported)
        random.random(), np.random.random()  # or seeding twice alike would go unnoticed
        before = state()
        self.embed(graphs.varied())
        if state() != before:
            raise PluginError("It used a global generator. Use numpy.random.default_rng(run.seed).")

    def repeats(self) -> None:
        again = self.embed(graphs.varied())
        _same(self.usual.vectors, again.vectors, "on a second run. Draw from run.seed alone")

    def ignores_thread_count(self) -> None:
        graph = graphs.varied(graphs.LARGE)
        one, many = (self.embed(graph, dimensions=NARROW, threads=n) for n in (1, THREADS))
        _same(one.vectors, many.vectors, f"on {THREADS} threads. Cut the work up with run.map")

    def repeats_in_a_new_process(self) -> None:
        hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
        settings = {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)}
        try:
            subject = pickle.dumps(Subject(replace(self.recipe, method=self.method)))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise PluginError(f"Its stages can't be sent to a worker: {error}.") from None
        with TemporaryDirectory() as folder:
            command = [sys.executable, "-c", IN_A_NEW_PROCESS, path := f"{folder}/vectors.npy"]
            done = subprocess.run(
                command, input=subject, capture_output=True, env=os.environ | settings
            )
            if done.returncode:
                cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
                raise PluginError(f"It failed in a new process: {cause}")
            _same(self.usual.vectors, np.load(path), "in a new process. Avoid hash() and set order")

    def ignores_row_order(self) -> None:
        order = _shuffled(self.usual.graph)
        moved = self.embed(graphs.varied().reordered(order))
        _same(self.usual.vectors[order], moved.vectors, "when the rows come in another order")

    def reads_as_declared(self, use: str) -> None:
        changed = self.embed(graphs.with_other(use)).vectors
        if use not in self.recipe.uses:
            _same(self.usual.vectors, changed, f"with the {use}, which no stage lists in `uses`")
        elif _close(self.usual.vectors, changed):
            raise PluginError(
                f"A stage lists {use!r} in `uses`, but the vectors don't depend on it."
            )

    def takes_dense_and_sparse_rows(self) -> None:
        """Users may pair an encoder with any features."""
        features, encoder, result = self.recipe.features, self.recipe.encoder, self.usual
        assert features is not None and isinstance(encoder, FeatureEncoder)
        rows = features.compute(result.graph, result.embedding.states["features"], result.run)
        rows, degrees = dense(rows).astype(np.float32), result.graph.degrees
        for each in (rows, sparse.csr_array(rows)):
            with blamed(encoder):
                state = encoder.fit(Sample(each, np.ones(len(rows)), degrees), result.run)
                encoder.transform(each, state)

    def treats_twins_alike(self) -> None:
        first, second = np.split(self.embed(graphs.varied(90, 90)).vectors, 2)
        if not np.array_equal(first, second):
            raise PluginError(
                "Nodes with identical surroundings got different vectors. "
                "Let no node number or order of adding matter, or declare structural = False."
            )

    def ignores_ids(self) -> None:
        graph = graphs.varied()
        renamed = replace(graph.reordered(order := _shuffled(graph)), ids=graph.ids)
        _same(self.usual.vectors[order], self.embed(renamed).vectors, "when nodes are renumbered")

    def applies_its_model(self) -> None:
        with TemporaryDirectory() as folder:
            self.usual.model.save(path := Path(folder, "model"))
            larger = self.embed(graphs.varied(90, 300), model=path)
        remedy = (
            "under a saved model, in a larger graph. Keep what depends on the graph in the state"
        )
        _same(self.usual.vectors, larger.vectors[:90], remedy)


def _shuffled(graph: Graph) -> Array:
    return np.random.default_rng(2).permutation(graph.node_count)


def _arrays(graph: Graph) -> list[Any]:
    attributes = [dense(each.matrix) for each in graph.attributes]
    return [graph.ids, graph.indptr, graph.indices, graph.weights, graph.types, *attributes]


def _close(first: Array, second: Array) -> bool:
    return first.shape == second.shape and np.allclose(first, second, TOLERANCE, TOLERANCE)


def _same(first: Array, second: Array, when: str) -> None:
    if not _close(first, second):
        raise PluginError(f"The vectors changed {when}.")
