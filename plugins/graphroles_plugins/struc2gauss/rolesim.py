"""RoleSim (Jin, Lee and Hong, KDD 2011): nodes are as alike as their neighbours can be matched."""

import numpy as np

from graphroles import Array, Graph, Run, kernel


def rolesim(graph: Graph, decay: float, rounds: int, run: Run) -> Array:
    """Nodes by nodes. It starts from the ratio of the degrees, and matches greedily."""
    count, degrees = graph.node_count, graph.degrees.astype(np.float32)
    similarities = run.local.stack(_first_block, count, degrees, decay, size=256)
    for _ in range(rounds):
        shared = graph.indptr, graph.indices, similarities, decay
        similarities = run.stack(_next_block, count, *shared, size=32, label="RoleSim")
        similarities += np.tril(similarities, -1).T
    return similarities


def most_similar(similarities: Array, count: int, run: Run) -> Array:
    """For each node, the `count` others that are most like it. Ties fall at random."""
    order = np.random.default_rng(run.seed).permutation(len(similarities))

    def best(block: slice) -> Array:
        rows = similarities[block][:, order]
        rows[order == np.arange(block.start, block.stop)[:, None]] = -1
        places: Array = order[np.argsort(-rows, kind="stable")[:, : min(count, len(order) - 1)]]
        return places

    return run.local.stack(best, len(order), size=256)


def _first_block(block: slice, degrees: Array, decay: float) -> Array:
    own = degrees[block, None]
    least, most = np.minimum(own, degrees), np.maximum(own, degrees)
    ratios: Array = np.divide(least, most, out=np.ones_like(most), where=most > 0)
    return (1 - decay) * ratios + decay


def _next_block(block: slice, indptr: Array, indices: Array, known: Array, decay: float) -> Array:
    return _next_rows(block.start, block.stop, indptr, indices, known, decay)


@kernel
def _next_rows(
    first: int, last: int, indptr: Array, indices: Array, known: Array, decay: float
) -> Array:
    """Each of these nodes against those up to itself, and zeros beyond."""
    rows = np.zeros((last - first, len(known)), np.float32)
    values, partners = np.empty(len(known), np.float32), np.empty(len(known), np.int32)
    taken = np.zeros(len(known), np.bool_)
    for node in range(first, last):
        rows[node - first, node] = 1
        own = indices[indptr[node] : indptr[node + 1]]
        for other in range(node):
            theirs = indices[indptr[other] : indptr[other + 1]]
            few, many = (own, theirs) if len(own) <= len(theirs) else (theirs, own)
            matched = _greedy_matching(few, many, known, values, partners, taken)
            rows[node - first, other] = (
                (1 - decay) * matched / len(many) + decay if len(many) else 1
            )
    return rows


@kernel
def _greedy_matching(
    few: Array, many: Array, known: Array, values: Array, partners: Array, taken: Array
) -> float:
    """The weight of the matching that takes the most similar free pair, again and again.

    Each of the few remembers its best partner, and looks again only if that has been taken by the
    time that its turn comes.
    """
    taken[: len(many)] = False
    for place in range(len(few)):
        values[place], partners[place] = _best(known[few[place]], many, taken)
    total, left = 0.0, len(few)
    while left:
        place = int(values[: len(few)].argmax())
        if taken[partners[place]]:
            values[place], partners[place] = _best(known[few[place]], many, taken)
        else:
            total, left = total + values[place], left - 1
            taken[partners[place]], values[place] = True, -1
    return total


@kernel
def _best(similarities: Array, many: Array, taken: Array) -> tuple[float, int]:
    value, partner = np.float32(-1), 0
    for place in range(len(many)):
        if similarities[many[place]] > value and not taken[place]:
            value, partner = similarities[many[place]], place
    return float(value), partner
