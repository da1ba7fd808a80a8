"""Fits the linear map."""

import numpy as np
from scipy import fft

from graphroles import Array, Sample, State, dense


def fit_axes(sample: Sample, standardise: bool, width: int) -> State:
    """With room for every column, nothing is cut, and the map keeps all distances."""
    rows = dense(sample.features).astype(float)
    shares = np.sqrt(sample.weights) / np.sqrt(sample.weights).sum()  # rare kinds count too
    centre = shares @ rows
    scale = np.ones(len(centre))
    if standardise:
        spread = np.sqrt(shares @ (rows - centre) ** 2)
        np.divide(1, spread, out=scale, where=np.ptp(rows, axis=0) > 0)
    if width >= len(centre):
        axes = np.diag(scale)
    else:
        scaled = (rows - centre) * scale * np.sqrt(shares)[:, None]
        components = _components(scaled)[:width]
        signs = np.sign(components.sum(axis=1, keepdims=True) + 1e-12)
        axes = scale[:, None] * (components * signs).T
    # A fixed rotation gives every dimension its share of the strong columns. Without it, a
    # classifier that standardises its input would blow the weak ones up to the same size.
    axes = fft.dct(axes, type=4, norm="ortho", axis=1)
    return {"axes": axes.astype(np.float32), "centre": (centre @ axes).astype(np.float32)}


def _components(rows: Array) -> Array:
    """The right singular vectors, the strongest first."""
    if len(rows) < rows.shape[1]:
        return np.linalg.svd(rows, full_matrices=False)[2]
    return np.linalg.eigh(rows.T @ rows)[1].T[::-1]  # many times quicker for tall rows
