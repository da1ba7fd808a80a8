"""The one graph representation: immutable CSR arrays, validated on the way in."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, Matrix
from ..compute.run import Run
from ..errors import InputError
from . import parsing
from .attributes import Attribute, encode_attributes
from .kinds import kinds_of
from .relationships import Relationships, with_final_types

T = TypeVar("T")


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
    negative_types: tuple[str, ...] = ()
    """Those of the types that stand for negative weights."""
    unmerged: Relationships | None = None
    """The relationships, where the edges lost their times or their number."""
    dated: bool = False
    """Whether times are seconds since 1970, and not numbers in the data's own unit."""
    directed: bool = False
    direction_optional: bool = False
    """The source recorded a direction that nobody asked for, so the method decides."""
    labels: Array | None = None
    """For each node, an index into `label_sets`."""
    label_sets: tuple[tuple[str, ...], ...] = ()
    named_labels: tuple[str, ...] = ()
    """The labels by which the nodes were selected."""
    attributes: tuple[Attribute, ...] = ()
    properties: Mapping[str, Array] = field(default_factory=dict)
    """Raw values that were read for evaluation. No method looks at them."""
    property_names: tuple[str, ...] = ()
    """The node properties that the source has, read or not."""
    dropped: Mapping[str, int] = field(default_factory=dict)
    """What was left out or filled in while reading, and how often."""
    notes: tuple[str, ...] = ()
    """How the reader understood its input."""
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
        times: Array | None = None,
        **details: Any,
    ) -> Graph:
        """Build from edges given as positions in `ids`. `details` are further fields.

        Self-loops and edges of weight zero are dropped. Parallel edges of one type are merged,
        and their weights, if there are any, added.
        """
        if len(ids) == 0:
            raise InputError("The graph has no nodes.")
        ends = np.array(sources, np.int32), np.array(targets, np.int32)
        keep = sources != targets
        dropped = {"self-loops": len(keep) - int(keep.sum())}
        if weights is not None:
            _check_weights(ids, sources, targets, weights := np.array(weights, np.float64))
            dropped["edges of weight zero"] = int((keep & (weights == 0)).sum())
            keep &= weights != 0
        times = None if times is None else np.array(times, np.float64)
        links = Relationships(*ends, weights, types, times).where(keep)
        links, names, negative = with_final_types(links, list(type_names))
        edges = _edges(links, len(ids), len(names), directed)
        given = details.pop("dropped", {})
        details |= {"type_names": names, "negative_types": negative, "directed": directed}
        graph = cls(np.array(ids), **edges, **details)
        dropped |= {"parallel edges (merged)": len(links) - graph.edge_count} | given
        return replace(graph, dropped={why: count for why, count in dropped.items() if count})

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Sequence[Any]],
        *,
        nodes: Iterable[Any] | None = None,
        weights: Iterable[float] | None = None,
        types: Iterable[str] | None = None,
        times: Iterable[Any] | None = None,
        attributes: Matrix | Mapping[str, Matrix] | None = None,
        directed: bool = False,
    ) -> Graph:
        """Build from (source, target) pairs of ids. Nodes come as in `nodes`, or else sorted."""
        parts = parsing.parse_edges(edges, nodes, weights, types, times)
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
        parsing.require_networkx(graph)
        if directed and not graph.is_directed():
            raise InputError(
                "This networkx graph has no directions to follow. Leave directed out, or use "
                "graph.to_directed() for an edge each way."
            )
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
        return len(self.indices) if self.directed else len(self.indices) // 2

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
        return Graph(
            self.ids,
            **Relationships(self.sources, self.indices).merged(self.node_count, 1, directed=False),
        )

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

    def survey(self, run: Run) -> tuple[Array, Array]:
        """The triangles and the cores."""
        return self.once(_survey, run)

    def once(self, work: Callable[..., T], run: Run, *choices: Any) -> T:
        """`work(self, run, *choices)`, computed by the first call with these choices, and kept."""
        if (work, choices) not in self._kept:
            self._kept[work, choices] = work(self, run, *choices)
        kept: T = self._kept[work, choices]
        return kept

    @cached_property
    def _kept(self) -> dict[Any, Any]:
        return {}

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
        bare = replace(self, directed=False, direction_optional=False)
        return bare.with_relationships(self.relationships)

    def reordered(self, order: Array) -> Graph:
        """This graph with node `order[i]` in place `i`, and no origin."""
        place = np.empty(self.node_count, np.int32)
        place[order] = np.arange(self.node_count)
        links = self.relationships
        links = replace(links, sources=place[links.sources], targets=place[links.targets])
        return replace(
            self.with_relationships(links),
            ids=self.ids[order],
            labels=None if self.labels is None else self.labels[order],
            attributes=tuple(each.of(order) for each in self.attributes),
            properties={name: values[order] for name, values in self.properties.items()},
            origin=None,
        )

    @property
    def relationships(self) -> Relationships:
        """Each relationship on its own, with its time. An undirected one has a single row."""
        if self.unmerged is not None:
            return self.unmerged
        links = Relationships(self.sources, self.indices, self.weights, self.types)
        return links if self.directed else links.where(links.sources < links.targets)

    @property
    def timed(self) -> bool:
        return self.unmerged is not None and self.unmerged.times is not None

    def with_relationships(self, links: Relationships) -> Graph:
        """The same nodes and type names, with other relationships."""
        return replace(self, **_edges(links, self.node_count, len(self.type_names), self.directed))

    @property
    def kinds(self) -> Array:
        """For each node, an index into `kind_names`."""
        return self._kinds[0]

    @property
    def kind_names(self) -> tuple[str, ...]:
        """What the nodes are: their labels, less those that only mark some nodes of another."""
        return self._kinds[1]

    @cached_property
    def _kinds(self) -> tuple[Array, tuple[str, ...]]:
        if self.labels is None:
            return _frozen(np.zeros(self.node_count, np.int32)), ("",)
        sizes = np.bincount(self.labels, minlength=len(self.label_sets))
        of_set = np.array(kinds_of(self.label_sets, sizes.tolist(), self.named_labels))
        names = np.unique(of_set[sizes > 0])
        codes = np.searchsorted(names, of_set).astype(np.int32)[self.labels]
        return _frozen(codes), tuple(names.tolist())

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
            "Make one with read_frames, read_files, read_neo4j, "
            "Graph.from_networkx, from_scipy or from_edges."
        )


def _frozen(array: Array) -> Array:
    array.setflags(write=False)
    return array


def _survey(graph: Graph, run: Run) -> tuple[Array, Array]:
    from .topology import triangles_and_cores  # reading a graph needs no numba

    triangles, cores = triangles_and_cores(graph.simple.indptr, graph.simple.indices, run)
    return _frozen(triangles), _frozen(cores)


def _check_weights(ids: Array, sources: Array, targets: Array, weights: Array) -> None:
    if len(bad := np.flatnonzero(~np.isfinite(weights))):
        source, target = ids[[sources[bad[0]], targets[bad[0]]]].tolist()
        raise InputError(
            f"The edge from {source!r} to {target!r} has the weight {weights[bad[0]]:g}. "
            "Weights must be finite: correct them, or run without weights."
        )


def _edges(
    links: Relationships, node_count: int, type_count: int, directed: bool
) -> dict[str, Any]:
    """The fields of a graph that follow from its relationships."""
    edges = links.merged(node_count, type_count, directed)
    entries = len(links) if directed else 2 * len(links)
    nothing_lost = links.times is None and len(edges["indices"]) == entries
    return edges | {"unmerged": None if nothing_lost else links}
