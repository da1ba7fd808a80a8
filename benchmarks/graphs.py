"""Generated graphs of many shapes, by name: `power-law:1000000`, `grid:250000`, or a public one."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

import graphroles
import protocol
from graphroles import Array, Graph

EDGES_PER_NODE = 5


@graphroles.kernel
def _attach(draws: Array) -> Array:
    """Preferential attachment: a new edge leads to the end of a random earlier one."""
    ends = np.zeros(2 * len(draws), np.int32)
    for edge in range(len(draws)):
        ends[2 * edge] = edge // EDGES_PER_NODE
        ends[2 * edge + 1] = ends[int(draws[edge] * (2 * edge + 1))]
    return ends.reshape(-1, 2)


def edges_of(shape: str, count: int) -> Array:
    random, nodes = np.random.default_rng(0), np.arange(count)
    if shape == "power-law":
        edges = _attach(random.random(count * EDGES_PER_NODE))
        return random.permutation(count).astype(np.int32)[edges]  # ids say nothing of age
    if shape == "star":
        return np.c_[nodes * 0, nodes][1:]
    if shape == "complete":
        return np.column_stack(np.triu_indices(count, 1))
    if shape == "grid":
        side = int(count**0.5)
        right, down = nodes[(nodes % side > 0)], nodes[side:]
        return np.r_[np.c_[right - 1, right], np.c_[down - side, down]]
    if shape == "bipartite":
        hubs = np.minimum(random.zipf(1.3, 3 * (count - 1000)), 1000) - 1
        return np.c_[nodes[1000:].repeat(3), hubs]
    if shape == "components":
        return np.c_[nodes, nodes // 8 * 8 + random.integers(8, size=count)].clip(0, count - 1)
    raise ValueError(f"no shape {shape}")


def write_edges(edges: Array, path: Path) -> None:
    csv.write_csv(pa.table({"source": edges[:, 0], "target": edges[:, 1]}), path)


def build(name: str, attribute_width: int = 0) -> Graph:
    shape, _, size = name.partition(":")
    if not size:
        return protocol.load(name)[0]
    count = int(size)
    edges = edges_of(shape, count)
    graph = Graph.from_indices(np.arange(count), edges[:, 0], edges[:, 1])
    if not attribute_width:
        return graph
    attribute = graphroles.Attribute("vector", embeddings(count, attribute_width))
    return graphroles.Graph(graph.ids, graph.indptr, graph.indices, attributes=(attribute,))


def embeddings(count: int, width: int) -> Array:
    """Like text embeddings: topics and a few dozen directions of variation, plus noise."""
    random = np.random.default_rng(1)
    topics, axes = random.standard_normal((200, 24)), random.standard_normal((24, width))
    rows = random.standard_normal((count, width), np.float32)
    for block in np.array_split(rows, count // 10_000 + 1):
        latent = topics[random.integers(200, size=len(block))]
        block += (latent + 0.5 * random.standard_normal(latent.shape)) @ axes
    return rows
