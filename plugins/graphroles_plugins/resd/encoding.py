"""Binning, and the fitted encoder in numpy: placing nodes needs no torch."""

import numpy as np

from graphroles import Array, Matrix, State, dense


def quantile_bins(rows: Array, weights: Array, count: int, binning: str) -> State:
    """Bin `i` covers the values from `low[i]` to `high[i]` of the feature `column[i]`.

    Equal quantiles are merged, so that ties cost a column some bins but never the column itself.
    """
    levels = np.linspace(0, 1, count + 1)
    quantiles = np.quantile(rows, levels, axis=0, weights=weights, method="inverted_cdf")
    kept = np.diff(quantiles, axis=0) > 0
    if binning == "one-hot":  # a crowd at the lowest value needs a bin of its own, but no ramp
        kept[0] = kept.any(axis=0)
    column, level = np.nonzero(kept.T)
    return {"column": column, "low": quantiles[level, column], "high": quantiles[level + 1, column]}


def binned(features: Matrix, state: State, binning: str) -> Array:
    column, low, high = state["column"], state["low"], state["high"]
    values = dense(features).take(column, axis=1)
    if binning == "ramps":
        values -= low
        values /= high - low
        return np.clip(values, 0, 1, out=values)
    # Closed on the right, and open-ended at both ends of a column.
    first, last = np.diff(column, prepend=-1) != 0, np.diff(column, append=-1) != 0
    hot: Array = ((values > low) | first) & ((values <= high) | last)
    return hot.astype(np.float32)


def encode(inputs: Array, state: State) -> Array:
    """The mean of each row's code: a random draw would tell equal nodes apart."""
    for layer in ("first", "second", "mean"):
        inputs = inputs @ state[f"{layer}_weights"]
        inputs += state[f"{layer}_bias"]
        if layer != "mean":
            np.tanh(inputs, out=inputs)
    return inputs
