"""The paper's walks, which stay within some hops of their start and rename what they meet."""

from functools import partial

import numpy as np

from graphroles import Array, Graph, Run, Walker, kernel, uniform

from .tokens import binned, by_degree, by_neighbours, token_count

FAR = 255


def relabelling_walker(graph: Graph, variant: str, hops: int, run: Run) -> Walker:
    """A walk holds its start's own number. Each bin of starts' degrees has its own other tokens."""
    links, width = (graph.indptr, graph.indices), token_count(variant, hops)
    distances = run.stack(_block, graph.node_count, *links, hops, size=256, label="Distances")
    walk = partial(_walks, *links, distances, variant == "wl", width)
    bins = binned(int(graph.degrees.max())) + 1
    return Walker(graph.node_count, walk, extra_tokens=bins * width)


def _block(block: slice, indptr: Array, indices: Array, hops: int) -> Array:
    return _distances(block.start, block.stop, indptr, indices, hops)


@kernel
def _distances(first: int, last: int, indptr: Array, indices: Array, hops: int) -> Array:
    """From each of these nodes to all, and `FAR` beyond `hops`."""
    distances = np.full((last - first, len(indptr) - 1), FAR, np.uint8)
    queue = np.empty(len(indptr), np.int32)
    for source in range(first, last):
        row, done, end = distances[source - first], 0, 1
        queue[0], row[source] = source, 0
        while done < end and row[queue[done]] < hops:
            node = queue[done]
            for other in indices[indptr[node] : indptr[node + 1]]:
                if row[other] == FAR:
                    row[other], queue[end] = row[node] + 1, other
                    end += 1
            done += 1
    return distances


@kernel
def _walks(
    indptr: Array,
    indices: Array,
    distances: Array,
    wl: bool,
    width: int,
    starts: Array,
    length: int,
    seed: int,
) -> Array:
    walks, draws = np.full((len(starts), length), -1, np.int32), 0
    for walk, start in enumerate(starts):
        walks[walk, 0] = here = start
        degree, hops = indptr[start + 1] - indptr[start], distances[start]
        first_token = len(distances) + binned(degree) * width
        for step in range(1, length if degree else 0):
            exits = indices[indptr[here] : indptr[here + 1]]
            while True:  # ends, since the way back is always near enough
                here = exits[int(uniform(seed, draws) * len(exits))]
                draws += 1
                if hops[here] != FAR:
                    break
            token = _token(indices[indptr[here] : indptr[here + 1]], hops, int(hops[here]), wl)
            walks[walk, step] = start if here == start else first_token + token
    return walks


@kernel
def _token(neighbours: Array, hops: Array, hop: int, wl: bool) -> int:
    if not wl:
        return by_degree(hop, len(neighbours))
    nearer = level = farther = 0
    for other in neighbours:
        nearer += hops[other] == hop - 1
        level += hops[other] == hop
        farther += hops[other] == hop + 1
    return by_neighbours(hop, nearer, level, farther)
