"""The multilayer graph, and walks on it."""

import math
from functools import partial

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from graphroles import Array, Matrix, Run, Walker

from .sequences import Sequences, distances


def multilayer_walker(rings: Sequences, partners: str, stay: float, run: Run) -> Walker:
    count = len(rings.bounds)
    lefts, rights = choose_pairs(rings, partners, run.seed)
    shared = rings, lefts, rights
    summed = run.stack(_compare, len(lefts), *shared, size=2048, label="Comparing rings")
    steps = step_probabilities(count, lefts, rights, summed)
    layered = Walker.over(layer_changes(steps, count, stay) @ steps)
    return Walker(count, partial(_walk, layered, count), state=rings._asdict())


def _walk(layered: Walker, count: int, starts: Array, length: int, seed: int) -> Array:
    """A node's number is its state in layer 0, where walks start. Layers aren't recorded."""
    return layered.walk(starts, length, seed) % np.int32(count)


def choose_pairs(rings: Sequences, partners: str, seed: int) -> tuple[Array, Array]:
    """Each compared pair once. A lone row is paired with itself."""
    count = len(rings.bounds)
    quota = int(2 * np.log2(count)) + 1
    if partners == "all" or quota >= count - 1:
        lefts, rights = np.triu_indices(count, min(count - 1, 1))
        return lefts.copy(), rights.copy()
    points = rings.summaries
    if partners == "degree":
        # Ties go by the neighbours' degrees, then at random. By number, a few nodes of a large
        # class would partner all of it.
        jitter = np.random.default_rng(seed).uniform(0, 1e-6, (count, 8))
        points = np.c_[rings.elements[rings.bounds[:, 0], 0], 0.01 * points[:, 1], jitter]
    nearest = KDTree(points).query(points, quota + 1)[1]
    own = np.arange(count)[:, None]
    pairs = (np.minimum(own, nearest) * count + np.maximum(own, nearest))[own != nearest]
    return np.divmod(np.unique(pairs), count)


def _compare(block: slice, rings: Sequences, lefts: Array, rights: Array) -> Array:
    return distances(rings, rings, lefts[block], rights[block])


def step_probabilities(count: int, lefts: Array, rights: Array, summed: Array) -> Matrix:
    """Steps within a layer, between the states `layer * count + node`."""
    pairs, layers = np.nonzero(np.isfinite(summed))
    rows = np.r_[lefts[pairs], rights[pairs]] + np.tile(layers, 2) * count
    gaps, size = np.tile(summed[pairs, layers], 2), summed.shape[1] * count
    nearest = np.full(size, np.inf)
    np.minimum.at(nearest, rows, gaps)
    weights = np.exp(nearest[rows] - gaps)  # exp(-gap) itself underflows in the upper layers
    shares = weights / np.bincount(rows, weights)[rows]
    return sparse.csr_array((shares, (rows, np.roll(rows, len(pairs)))), (size, size))


def up_probabilities(steps: Matrix, count: int) -> Array:
    """A node with many strong partners in a layer is not told apart there, and so moves up."""
    rows = np.repeat(np.arange(steps.shape[0]), np.diff(steps.indptr))
    layers = rows // count
    means = np.bincount(layers, steps.data) / np.bincount(layers)
    strong = steps.data > means[layers] * (1 + 1e-9)  # equal shares can average below themselves
    up = np.log(np.bincount(rows, strong, steps.shape[0]) + math.e)
    return np.asarray(up / (up + 1))


def layer_changes(steps: Matrix, count: int, stay: float) -> Matrix:
    """The chance that a walker who arrives at a state takes the next step from another layer.

    The changes of layer between two steps are a small absorbing chain. Solving it once replaces
    the 1 / stay draws of every step by one.
    """
    exists = (np.diff(steps.indptr) > 0).reshape(-1, count).T
    up = up_probabilities(steps, count).reshape(-1, count).T
    layer = np.arange(exists.shape[1])
    moves = np.zeros((count, len(layer), len(layer)))
    moves[:, layer[:-1], layer[1:]] = up[:, :-1] * exists[:, 1:]
    moves[:, layer[1:], layer[:-1]] = 1 - up[:, 1:]
    moves[:, layer, layer] = 1 - moves.sum(axis=2)  # a blocked move leaves the walker in place
    chances = stay * np.linalg.inv(np.eye(len(layer)) - (1 - stay) * moves)
    nodes, arrivals, departures = np.nonzero(chances * exists[:, :, None])
    states = arrivals * count + nodes, departures * count + nodes
    return sparse.csr_array((chances[nodes, arrivals, departures], states), steps.shape)
