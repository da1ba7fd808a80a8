"""Each node's nearest others, for all nodes at once."""

from __future__ import annotations

from math import isqrt
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..compute.groups import Groups
from ..compute.run import Run
from ..excerpt import Contents, FoundRoles

MOST_EXACT = 20_000
PROBES = 8
MOST_COLUMNS = 32


def vectors_of(contents: Contents) -> Array:
    """The run's, or for a prediction the measures, each weighed by how much it mattered."""
    if isinstance(contents.found, FoundRoles):
        return np.ascontiguousarray(contents.found.vectors, np.float32)
    shares = contents.settings["importances"]
    names = sorted(contents.measures.names, key=lambda name: -shares.get(name, 0))
    measures = contents.measures.only(names[:MOST_COLUMNS])
    rows = measures.scaled_rows(contents.nodes).astype(float)
    weights = np.sqrt([shares.get(name, 0) + 1e-3 for name in measures.names])
    standard = (rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), 1e-9)
    return np.ascontiguousarray(standard * weights, np.float32)


def look_alikes(vectors: Array, groups: Groups, count: int, run: Run) -> Array:
    """For each row the `count` nearest others, or -1. Those with the same vector come first."""
    distinct, steps = vectors[groups.leaders], np.arange(count + 1)
    near = np.c_[np.arange(len(distinct)), nearest(distinct, distinct, count + 1, run)]
    near[:, 1:][near[:, 1:] == near[:, :1]] = -1
    places = (groups.sizes.cumsum() - groups.sizes)[:, None] + steps
    members = np.argsort(groups.of_node, kind="stable").take(places, mode="clip")
    members[steps >= groups.sizes[:, None]] = -1
    candidates = np.where(near[..., None] < 0, -1, members[near]).reshape(len(near), -1)
    found = _firsts(candidates, count + 1)[groups.of_node]
    found[found == np.arange(len(found))[:, None]] = -1
    return _firsts(found, count)


def nearest(known: Array, queries: Array, count: int, run: Run) -> Array:
    """For each query the nearest rows of `known`, or -1. Among very many, a few are missed."""
    import faiss

    centre, width = known.mean(axis=0), known.shape[1]
    known, queries = known - centre, queries - centre  # float32 blurs far from the origin
    index: Any = faiss.IndexFlatL2(width)
    if len(known) > MOST_EXACT:
        index = faiss.IndexIVFFlat(index, width, 2 * isqrt(len(known)))
        index.cp.niter, index.cp.max_points_per_centroid, index.nprobe = 4, 40, PROBES
        index.train(known)
    index.add(known)

    def search(block: slice) -> Array:
        faiss.omp_set_num_threads(1)
        return np.asarray(index.search(queries[block], count)[1], np.int32)

    return run.stack(search, len(queries), size=4096)


def _firsts(rows: Array, count: int) -> Array:
    """Each row's first `count` values that aren't -1, filled up with -1."""
    return np.take_along_axis(rows, np.argsort(rows < 0, axis=1, kind="stable")[:, :count], 1)
