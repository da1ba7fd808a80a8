"""Fits the factors that define RolX's roles."""

import warnings

import numpy as np
from scipy.special import kl_div
from sklearn.cluster import KMeans
from sklearn.decomposition import non_negative_factorization
from sklearn.exceptions import ConvergenceWarning

from graphroles import Array, Run, Sample, State, dense

from .options import NmfOptions

QUANTISED_VALUES = 4096


def fit_factors(sample: Sample, options: NmfOptions, run: Run) -> State:
    rows = dense(sample.features).astype(float)
    weights = np.sqrt(sample.weights) if options.balance else sample.weights
    floor = np.minimum(rows.min(axis=0), 0)  # other features than ReFeX may be negative
    scale = np.ones(rows.shape[1])
    if options.balance:
        centre = np.average(rows, axis=0, weights=weights)
        spread = np.sqrt(np.average((rows - centre) ** 2, axis=0, weights=weights))
        scale /= np.where(spread > 1e-6 * np.abs(centre), spread, np.maximum(np.abs(centre), 1))
    rows = (rows - floor) * scale
    most = min(run.dimensions or options.factors, *rows.shape)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if not rows.any():
            factors = np.zeros((1, rows.shape[1]))
        elif options.description_length:
            ranks = range(min(2, most), most + 1)
            fits = [_factorise(rows, weights, rank, options, run) for rank in ranks]
            factors = min(fits, key=lambda fit: description_length(rows, weights, *fit))[1]
        else:
            factors = _factorise(rows, weights, most, options, run)[1]
    # Factors of unit length make a membership mean the same in every column.
    factors /= np.maximum(np.linalg.norm(factors, axis=1, keepdims=True), 1e-300)
    return {"floor": floor, "scale": scale, "factors": factors}


def _factorise(
    rows: Array, weights: Array, rank: int, options: NmfOptions, run: Run
) -> tuple[Array, Array]:
    """Under squared error, a row times the root of `w` counts as `w` rows."""
    roots = np.sqrt(weights / weights.mean())[:, None]
    shares, factors, _ = non_negative_factorization(
        rows * roots,
        n_components=rank,
        init="nndsvd",
        max_iter=options.iterations,
        random_state=run.seed,
    )
    return shares / roots, factors


def description_length(rows: Array, weights: Array, shares: Array, factors: Array) -> float:
    """Bits for the quantised model plus its divergence from the rows, at the best precision."""
    cells = len(factors) * (weights.sum() + rows.shape[1])
    lengths = []
    for bits in range(1, 9):
        restored = _quantised(shares, bits) @ _quantised(factors, bits)
        lengths.append(bits * cells + weights @ kl_div(rows, restored + 1e-12).sum(axis=1))
    return float(min(lengths))


def _quantised(matrix: Array, bits: int) -> Array:
    """Each value moved to the nearest of `2**bits` levels, found by k-means on their quantiles."""
    if len(np.unique(matrix)) <= 2**bits:
        return matrix
    values = np.quantile(matrix, np.linspace(0, 1, min(matrix.size, QUANTISED_VALUES)))
    clusters = KMeans(2**bits, random_state=0).fit(values[:, None])
    levels = np.sort(clusters.cluster_centers_.ravel()).clip(0)
    nearest: Array = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, matrix)]
    return nearest
