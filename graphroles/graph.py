"""The one graph representation: immutable CSR arrays, validated on the way in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from . import parsing
from .arrays import Array, Matrix
from .errors import InputError
from .run import Run


@dataclass(frozen=True, eq=False)
class Attribute:
    """One source of node attributes as numbers, a row for each node."""

    name: str
    matrix: Matrix
    columns: Sequence[str] = ()
    """What each column means, where that is known."""
    missing: int = 0
    """How many nodes had no value."""


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Node `u` links to `indices[indptr[u]:indptr[u + 1]]`, which ascend.

    There are no self-loops, and one entry for each neighbour and relationship type. An undirected
    edge has an entry at both ends. Build a graph with one of the `from_` methods.
    """

    ids: Array
    indptr: Array
    indices: Array
    weights: Array | None = None
    types: Array | None = None
    """For each entry, an index into `type_names`. None where there are fewer than two types."""
    type_names: tuple[str, ...] = ()
    directed: bool = False
    direction_optional: bool = False
    """The source recorded a direction that nobody asked for, so the method decides."""
    labels: Array | None = None
    """For each node, an index into `label_sets`."""
    label_sets: tuple[tuple[str, ...], ...] = ()
    attributes: tuple[Attribute, ...] = ()
    properties: Mapping[str, Array] = field(default_factory=dict)
    """Raw values that were read for evaluation. No method looks at them."""
    property_names: tuple[str, ...] = ()
    """The node properties that the source has, read or not."""
    dropped: Mapping[str, int] = field(default_factory=dict)
    """What was left out or filled in while reading, and how often."""
    origin: Any = None
    """The reader's record of where the nodes came from, which writing back needs."""

    def __post_init__(self) -> None:
        for array in (self.ids, self.indptr, self.indices, self.weights, self.types, self.labels):
            if array is not None:
                array.setflags(write=False)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Graph: {self.node_count:,} nodes, {self.edge_count:,} {kind} edges>"

    @classmethod
    def from_indices(
        cls,
        ids: Array,
        sources: Array,
        targets: Array,
        weights: Array | None = None,
        types: Array | None = None,
        type_names: Sequence[str] = (),
        directed: bool = False,
        **details: Any,
    ) -> Graph:
        """Build from edges given as positions in `ids`. `details` are further fields.

        Self-loops and edges of weight zero are dropped. Parallel edges of one type are merged,
        and their weights, if there are any, added.
        """
        count = len(ids)
        if count == 0:
            raise InputError("The graph has no nodes.")
        keep = sources != targets
        dropped = {"self-loops": len(keep) - int(keep.sum())}
        if weights is not None:
            _check_weights(ids, sources, targets, weights)
            dropped["edges of weight zero"] = int((keep & (weights == 0)).sum())
            keep &= weights != 0
        if not keep.all():
            sources, targets = sources[keep], targets[keep]
            weights = None if weights is None else weights[keep]
            types = None if types is None else types[keep]
        names = tuple(sorted(type_names))
        if types is not None and len(names) > 1:
            # Codes follow the names, not the order of arrival.
            types = np.array([names.index(name) for name in type_names])[types]
        else:
            types = None
        csr = _compress(count, sources, targets, weights, types, len(names), directed)
        dropped["parallel edges (merged)"] = len(sources) - len(csr["indices"]) // (2 - directed)
        dropped.update(details.pop("dropped", {}))
        details["dropped"] = {reason: number for reason, number in dropped.items() if number}
        return cls(np.array(ids), type_names=names, directed=directed, **csr, **details)

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Sequence[Any]],
        *,
        nodes: Iterable[Any] | None = None,
        weights: Iterable[float] | None = None,
        types: Iterable[str] | None = None,
        attributes: Matrix | Mapping[str, Matrix] | None = None,
        directed: bool = False,
    ) -> Graph:
        """Build from (source, target) pairs of ids. Nodes come as in `nodes`, or else sorted."""
        parts = parsing.parse_edges(edges, nodes, weights, types)
        return cls.from_indices(**parts, directed=directed).with_attributes(attributes)

    @classmethod
    def from_scipy(
        cls,
        adjacency: Matrix,
        attributes: Matrix | Mapping[str, Matrix] | None = None,
        directed: bool = False,
        *,
        ids: Iterable[Any] | None = None,
    ) -> Graph:
        """Build from a square matrix. If undirected, a pair weighs the larger of its entries."""
        parts = parsing.parse_matrix(adjacency, ids, directed)
        return cls.from_indices(**parts, directed=directed).with_attributes(attributes)

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        attributes: str | Sequence[str] | Matrix | Mapping[str, Matrix] | None = None,
        directed: bool | None = None,
        *,
        weight: str | None = None,
        text: str | Sequence[str] = (),
    ) -> Graph:
        """Build from any networkx graph, in its node order.

        `weight` names an edge attribute, and `text` node attributes. So may `attributes`.
        """
        from .attributes import encode_attributes

        named = isinstance(attributes, Sequence) and all(isinstance(x, str) for x in attributes)
        built = cls.from_edges(
            list(graph.edges()),
            nodes=list(graph),
            weights=parsing.edge_values(graph, weight) if weight else None,
            attributes=None if named else attributes,
            directed=graph.is_directed() if directed is None else directed,
        )
        columns = (parsing.node_values(graph, each) for each in (attributes if named else (), text))
        return replace(built, attributes=built.attributes + encode_attributes(built.ids, *columns))

    def with_attributes(self, attributes: Matrix | Mapping[str, Matrix] | None) -> Graph:
        """This graph with a dense or sparse attribute matrix, or with several by name."""
        if attributes is None:
            return self
        named = attributes if isinstance(attributes, Mapping) else {"attributes": attributes}
        return replace(
            self,
            attributes=tuple(
                Attribute(name, parsing.parse_attributes(name, matrix, self.ids))
                for name, matrix in named.items()
            ),
        )

    @property
    def node_count(self) -> int:
        return len(self.ids)

    @property
    def edge_count(self) -> int:
        return len(self.indices) // (2 - self.directed)

    @property
    def sources(self) -> Array:
        """The node that each entry of `indices` starts from."""
        return np.repeat(np.arange(self.node_count, dtype=np.int32), np.diff(self.indptr))

    @property
    def adjacency(self) -> Matrix:
        """A fresh scipy CSR array of the weights (else ones), with all types merged."""
        values = np.ones(len(self.indices)) if self.weights is None else self.weights
        shape = (self.node_count, self.node_count)
        matrix = sparse.csr_array((values, self.indices, self.indptr), shape=shape, copy=True)
        if self.types is not None:
            matrix.sum_duplicates()
            if self.weights is None:
                matrix.data[:] = 1
        return matrix

    @property
    def simple(self) -> Graph:
        """The bare shape: undirected, unweighted and untyped."""
        bare = not self.directed and self.types is None and self.weights is None
        return self if bare else self._simplified

    @cached_property
    def _simplified(self) -> Graph:
        if not self.directed and self.types is None:
            return Graph(self.ids, self.indptr, self.indices)
        return Graph(self.ids, **_compress(self.node_count, self.sources, self.indices))

    @cached_property
    def degrees(self) -> Array:
        """Each node's number of distinct neighbours, whatever the direction."""
        return _frozen(np.diff(self.simple.indptr))

    @property
    def triangles(self) -> Array:
        """The number of triangles at each node."""
        return self.survey(Run(threads=1))[0]

    @property
    def cores(self) -> Array:
        """Each node's core number."""
        return self.survey(Run(threads=1))[1]

    def survey(self, run: Run) -> list[Array]:
        """The triangles and the cores, which are computed on the first call's threads and kept."""
        from .topology import triangles_and_cores

        if not (kept := self._surveyed):
            kept += map(_frozen, triangles_and_cores(self.simple.indptr, self.simple.indices, run))
        return kept

    @cached_property
    def _surveyed(self) -> list[Array]:
        return []

    def neighbour_means(self, values: Array, run: Run | None = None) -> Array:
        """Each column's mean over every node's neighbours: float32, and 0 where there are none."""
        from .topology import neighbour_means

        return neighbour_means(
            self.simple.indptr, self.simple.indices, values, run or Run(threads=1)
        )

    def undirected(self) -> Graph:
        """This graph with opposite edges merged."""
        if not self.directed:
            return self
        edges = self.sources, self.indices, self.weights, self.types
        csr = _compress(self.node_count, *edges, len(self.type_names))
        return replace(self, directed=False, direction_optional=False, **csr)

    def reordered(self, order: Array) -> Graph:
        """This graph with node `order[i]` in place `i`, and no origin."""
        place = np.empty(self.node_count, np.int32)
        place[order] = np.arange(self.node_count)
        edges = place[self.sources], place[self.indices], self.weights, self.types
        return replace(
            self,
            ids=self.ids[order],
            labels=None if self.labels is None else self.labels[order],
            attributes=tuple(replace(each, matrix=each.matrix[order]) for each in self.attributes),
            properties={name: values[order] for name, values in self.properties.items()},
            origin=None,
            **_compress(self.node_count, *edges, len(self.type_names), directed=True),
        )

    def has_label(self, label: str) -> Array:
        """Whether each node carries `label`."""
        if self.labels is None:
            return np.zeros(self.node_count, bool)
        carried: Array = np.array([label in names for names in self.label_sets])[self.labels]
        return carried

    @property
    def label_names(self) -> list[str]:
        return sorted({name for names in self.label_sets for name in names})


def require_graph(graph: object) -> None:
    if not isinstance(graph, Graph):
        kind = f"{type(graph).__module__.partition('.')[0]}.{type(graph).__name__}"
        raise InputError(
            f"Expected a graphroles.Graph, not a {kind}. "
            "Convert it with Graph.from_networkx, from_scipy or from_edges."
        )


def _frozen(array: Array) -> Array:
    array.setflags(write=False)
    return array


def _check_weights(ids: Array, sources: Array, targets: Array, weights: Array) -> None:
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        source, target = ids[[sources[bad[0]], targets[bad[0]]]].tolist()
        raise InputError(
            f"The edge from {source!r} to {target!r} has the weight {weights[bad[0]]:g}. "
            "Weights must be finite and not negative: correct them, or run without weights."
        )


def _compress(
    count: int,
    sources: Array,
    targets: Array,
    weights: Array | None = None,
    types: Array | None = None,
    type_count: int = 1,
    directed: bool = False,
) -> dict[str, Any]:
    """The CSR fields of a graph. A type is folded into the column, so that scipy merges by it."""
    if not directed:
        sources, targets = np.concatenate([sources, targets]), np.concatenate([targets, sources])
        weights = None if weights is None else np.tile(weights, 2)
        types = None if types is None else np.tile(types, 2)
    fold = 1 if types is None else type_count
    columns = targets if types is None else targets.astype(np.int64) * fold + types
    values = np.ones(len(sources), bool) if weights is None else weights.astype(np.float64)
    matrix = sparse.coo_array((values, (sources, columns)), shape=(count, count * fold)).tocsr()
    return {
        "indptr": matrix.indptr.astype(np.int64),
        "indices": (matrix.indices if types is None else matrix.indices // fold).astype(np.int32),
        "weights": None if weights is None else matrix.data,
        "types": None if types is None else (matrix.indices % fold).astype(np.int32),
    }
