"""Which candidates of each round say something new."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from graphroles import Array, Graph, Run, State

from .bins import logarithmic_tops
from .columns import aggregates, egonet_statistics, joined
from .options import RefexOptions


def choose_columns(graph: Graph, options: RefexOptions, run: Run) -> State:
    """For each round, the numbers of the candidates that survive."""
    rounds = [egonet_statistics(graph, options.statistics, run)]
    chosen: State = {}
    for number in range(1, options.rounds + 1):
        candidates = aggregates(graph, rounds[-1], run)
        if options.pruning == "bins":
            kept = _unlike_in_bins(np.hstack(rounds), candidates, number)
        else:
            kept = _uncorrelated(rounds, candidates, options, run)
        kept = kept[: max(options.max_columns - sum(each.shape[1] for each in rounds), 0)]
        if not len(kept):
            break
        chosen[f"round{number}"] = kept
        rounds.append(run.local.stack(_kept_columns, len(candidates), candidates, kept))
    return chosen


def _kept_columns(block: slice, candidates: Array, kept: Array) -> Array:
    return candidates[block].take(kept, axis=1)


def _uncorrelated(rounds: list[Array], candidates: Array, options: RefexOptions, run: Run) -> Array:
    older = rounds if options.pruning == "novelty" else rounds[-1:]
    correlations = _correlations([*older, candidates], options.log, run)
    first = len(correlations) - candidates.shape[1]
    rivals, kept = list(range(first)), []
    for column in range(first, len(correlations)):
        varies = correlations[column, column] > 0
        if varies and correlations[column, rivals].max() <= options.correlation:
            kept.append(column - first)
            if options.pruning == "novelty":
                rivals.append(column)
    return np.array(kept, np.int64)


def _correlations(parts: list[Array], log: bool, run: Run) -> Array:
    """Absolute Pearson correlations between all columns. A constant column's are zero."""
    origin, count = joined(slice(1), parts, log).astype(float), len(parts[0])

    def moments(block: slice) -> tuple[Array, Array]:
        shifted = joined(block, parts, log) - origin
        return shifted.sum(axis=0), shifted.T @ shifted

    sums, products = map(sum, zip(*run.local.map(moments, count), strict=True))
    covariance = products - np.outer(sums, sums) / count
    spread = np.sqrt(np.maximum(np.diag(covariance), 1e-300))
    # Rounded, so that the order of the nodes can't tip a correlation that is exactly the limit.
    correlations: Array = np.abs(covariance / spread / spread[:, None]).round(7)
    return correlations


def _unlike_in_bins(older: Array, candidates: Array, tolerance: int) -> Array:
    """Columns whose bins never differ by more than `tolerance` form groups. The oldest stays."""
    bins = np.array([logarithmic_bins(column) for column in (*older.T, *candidates.T)])
    alike = np.array([np.abs(bins - column).max(axis=1) <= tolerance for column in bins])
    oldest = np.unique(connected_components(alike)[1], return_index=True)[1] - older.shape[1]
    return np.sort(oldest[oldest >= 0])


def logarithmic_bins(column: Array) -> Array:
    """The lowest half of the nodes get bin 0, the lowest half of the rest bin 1, and so on."""
    return np.searchsorted(logarithmic_tops(column), column).astype(np.int8)
