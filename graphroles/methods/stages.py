"""The stages that a method is made of. A subclass's annotated fields are its options."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, dataclass_transform

from .options import check_options, option

if TYPE_CHECKING:
    from ..compute.arrays import Array, Matrix, State
    from ..compute.run import Run
    from ..graph.graph import Graph
    from ..measuring.measure import Measure
    from .walker import Walker

USES = ("direction", "weights", "times", "types", "labels", "attributes")


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct feature rows that cover the graph, rare structures included."""

    features: Matrix
    weights: Array
    """How many of the graph's nodes each row stands for."""
    degrees: Array
    """The degree of the nodes that have each row."""


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True)
class Stage(ABC):
    """What all stages share. Subclasses become frozen dataclasses."""

    kind: ClassVar[str]
    name: ClassVar[str]
    uses: ClassVar[tuple[str, ...]] = ()
    """What the stage reads beyond the bare shape, from `USES`."""
    needs_attributes: ClassVar[bool] = True
    """For a stage that uses attributes: whether to refuse a graph that has none."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        check_options(self)

    def check(self) -> None:
        """Raise a `GraphRolesError` if the stage can't run here. Called before any data is read."""
        return

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        """Roughly the bytes that the stage holds at its peak, not counting the final vectors.

        Raise `LimitError` for a graph on which these options would never finish.
        """
        return 0


class Features(Stage):
    """Describes each node by a row of numbers."""

    kind = "features"
    structural: ClassVar[bool] = True
    """Whether a row depends on the node's surroundings alone, and never on ids."""

    def fit(self, graph: Graph, run: Run) -> State:
        """Decide whatever must stay the same when a saved model meets another graph."""
        return {}

    @abstractmethod
    def compute(self, graph: Graph, state: State, run: Run) -> Matrix:
        """A dense or sparse matrix with one row for each node."""

    def columns(self, state: State) -> Sequence[Measure | str]:
        """Names for the columns, which then describe roles and give reasons as measures do."""
        return ()


class Walks(Stage):
    """Says how to walk, so that nodes which should end up close are visited together."""

    kind = "walks"
    needs: ClassVar[str | None] = None
    """The name of the features stage whose rows it reads, "any", or None."""

    @abstractmethod
    def walker(self, graph: Graph, features: Matrix | None, run: Run) -> Walker:
        """A walker with one state for each node or, with a `sample_size`, each row of features."""

    @property
    def sample_size(self) -> int:
        """If positive, walk among at most this many distinct feature rows and `place` the rest."""
        return 0

    @property
    def places_rows(self) -> bool:
        """Whether nodes get their vectors from `place`, so that a model can be saved.

        If so, and with no `sample_size`, the walker gets every node's row and chooses its states.
        """
        return self.sample_size > 0

    def place(self, features: Matrix, state: State, vectors: Array) -> Array:
        """Vectors for any feature rows, from the walker's `state` and its states' `vectors`."""
        raise TypeError("a walks stage that places rows must define place()")


class WalkEncoder(Stage):
    """Turns walks into vectors."""

    kind = "encoder"

    @abstractmethod
    def encode(self, walker: Walker, run: Run) -> Array:
        """One row for each of the walker's tokens, at most `run.dimensions` wide."""

    def repeats(self, threads: int) -> bool:
        """Whether the same seed gives the same vectors on this many threads."""
        return True


class FeatureEncoder(Stage):
    """Turns feature rows into vectors. It is fitted on a sample, then applied block by block."""

    kind = "encoder"
    extra_columns: ClassVar[tuple[str, ...]] = ()
    """Names for the last columns that `transform` returns, which are no part of the vectors."""
    representatives: int = option(8192, "Distinct feature rows to fit on.", at_least=1)

    @abstractmethod
    def fit(self, sample: Sample, run: Run) -> State:
        """Learn from the sample, as plain arrays."""

    @abstractmethod
    def transform(self, features: Matrix, state: State) -> Array:
        """One vector for each row, no wider than the `run.dimensions` that `fit` was given."""


class GraphEncoder(Stage):
    """Turns the graph itself, and any features of its nodes, into vectors."""

    kind = "encoder"
    extra_columns: ClassVar[tuple[str, ...]] = ()
    """Names for the last columns that `encode` returns, which are no part of the vectors."""
    needs: ClassVar[str | None] = None
    """The name of the features stage whose rows it reads, "any", or None."""

    @property
    def structural(self) -> bool:
        """Whether ids play no part, and `encode` takes other graphs than `fit` saw."""
        return False

    def fit(self, graph: Graph, features: Matrix | None, run: Run) -> State:
        """Learn from the graph, as plain arrays."""
        return {}

    @abstractmethod
    def encode(self, graph: Graph, features: Matrix | None, state: State, run: Run) -> Array:
        """One vector for each node, at most `run.dimensions` wide."""

    def repeats(self, threads: int) -> bool:
        """Whether the same seed gives the same vectors on this many threads."""
        return True


Encoder = WalkEncoder | FeatureEncoder | GraphEncoder
