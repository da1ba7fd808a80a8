"""The scale on which each measure has about the same say.

A measure is centred on its median and divided by its spread, and its tails are drawn in. So the
many nodes that lack a direction or a type don't flatten the differences among those that have it.
"""

from collections.abc import Sequence

import numpy as np

from graphroles import Array, Measure, State

WEIGHT = 0.3
"""What one spread of a measure counts for. The shape's logarithms have weights around this."""
LEAST_SPREAD = 0.1
"""Of a share or a logarithm, so that one which barely varies is not blown up."""
LEAST_TRUST = 0.25
RIDGE = 0.01 * WEIGHT**2
STEPS = 2**13
"""Values are rounded to one over this. Times in another unit can differ in their last bits, and
rows that differ at all would be sampled and clustered otherwise."""
SHAPE_VARIANCE = 8.0
"""About that of all the shape's columns together."""
ATTRIBUTES_SHARE, MOST_GAIN = 0.5, 4.0
"""Attributes together get this share of the others' variance, be they 2 columns or 200, unless
that takes more than this many times their weight."""


def fit_scales(columns: Sequence[Measure], rows: Array, wide_attributes: int) -> State:
    """`rows` is a sample of the columns' `scaled` values."""
    ordered = np.sort(rows.T)
    lower, middles, upper = (
        ordered[:, round(share * (len(rows) - 1))].astype(float) for share in (0.25, 0.5, 0.75)
    )
    # Where most nodes have the same value, the quartiles say nothing.
    spreads = np.maximum((upper - lower) / 2, ordered.std(axis=1, dtype=float) / 4)
    # A number is an attribute, in whatever unit.
    spreads = np.maximum(spreads, [LEAST_SPREAD * (column.unit != "number") for column in columns])
    spreads[spreads < 1e-30] = 1
    state = {"middles": middles, "spreads": spreads, "weights": np.full(len(columns), WEIGHT)}
    state = {name: values.astype(np.float32) for name, values in state.items()}

    scores = rescaled(rows, state)
    trust = _trust(columns, scores)
    state["weights"] *= trust
    variances = scores.var(axis=0, dtype=float) * trust**2
    given = np.array([column.topic == "attributes" for column in columns], bool)
    wanted = ATTRIBUTES_SHARE * (variances[~given].sum() + SHAPE_VARIANCE)
    found = variances[given].sum() + 2 * wide_attributes  # each has two vectors of unit length
    gain = np.float32(min(np.sqrt(wanted / max(found, 1e-9)), MOST_GAIN))
    state["weights"][given] *= gain
    return state | {"wide weight": np.array(gain)}


def rescaled(rows: Array, state: State) -> Array:
    with np.errstate(over="ignore"):
        scores = rows - state["middles"]
        scores /= state["spreads"]
    np.arcsinh(scores.clip(-1e30, 1e30, out=scores), out=scores)
    scores *= state["weights"] * STEPS
    rounded: Array = np.multiply(np.rint(scores, out=scores), 1 / STEPS, out=scores)
    return rounded


def _trust(columns: Sequence[Measure], rows: Array) -> Array:
    """For each measure of neighbours, how well the rest of a node's row bears it out.

    In a brain or a catalogue, what a node links to goes with what it is. Where counterparties are
    a matter of chance, their many columns would drown the node's own. The two cases differ in how
    well a path's columns can be predicted from the node's own and from those of its other side.
    """
    centred = rows - rows.mean(axis=0, dtype=float)
    covariance, trust = centred.T @ centred / len(rows), np.ones(len(columns), np.float32)
    for path in {column.path for column in columns} - {()}:
        on = np.array([column.path == path for column in columns])
        apart = np.array([column.path[:1] != path[:1] for column in columns])
        shared = covariance[np.ix_(apart, on)]
        known = covariance[np.ix_(apart, apart)] + RIDGE * np.eye(apart.sum())
        explained = (np.linalg.solve(known, shared) * shared).sum()
        if total := covariance.diagonal()[on].sum():
            trust[on] = np.sqrt(max(explained / total, LEAST_TRUST**2))
    return trust
