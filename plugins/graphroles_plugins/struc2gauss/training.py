"""Spherical Gaussians (Vilnis and McCallum, ICLR 2015). A row is a mean, then its variance."""

import numpy as np

from graphroles import Array, Run, kernel, uniform

from .options import GaussianOptions

DEFAULT_WIDTH = 32
LONGEST_MEAN = 2.0
LEAST_VARIANCE, MOST_VARIANCE = 0.5, 2.0
SOFTNESS = 0.1
"""Keeps a perfect match from taking all of a mixture."""


def train(similar: Array, options: GaussianOptions, run: Run) -> Array:
    """A Gaussian for each row of `similar`, nearer to those that it lists than to random ones."""
    random, width = np.random.default_rng(run.seed), run.dimensions or DEFAULT_WIDTH
    means = random.standard_normal((len(similar), width)) * 0.1 / np.sqrt(width)
    gaussians, squares = np.c_[means, np.ones(len(similar))], np.full((len(similar), 2), 1e-8)
    settings = options.energy == "divergence", options.margin, options.learning_rate
    for _ in run.steps(options.epochs, "Training"):
        pairs, seed = random.permutation(similar.size), int(random.integers(2**63))
        _epoch(gaussians, squares, similar, pairs, seed, *settings)
    return np.asarray(gaussians, np.float32)


def mixtures(anchors: Array, similarities: Array, gaussians: Array) -> Array:
    """For each row of anchors, the Gaussian with the mean and variance of their mixture."""
    shares = 1 / (SOFTNESS + 1 - similarities) ** 2
    return _mixed(anchors, shares / shares.sum(axis=1, keepdims=True), gaussians)


@kernel
def _mixed(anchors: Array, shares: Array, gaussians: Array) -> Array:
    width = gaussians.shape[1] - 1
    mixed = np.zeros((len(anchors), width + 1))
    for row in range(len(anchors)):
        for place, anchor in enumerate(anchors[row]):
            for column in range(width + 1):
                mixed[row, column] += shares[row, place] * gaussians[anchor, column]
        for place, anchor in enumerate(anchors[row]):
            apart = _squared_distance(mixed[row], gaussians[anchor])
            mixed[row, width] += shares[row, place] * apart / width
    return mixed


@kernel
def _squared_distance(first: Array, second: Array) -> float:
    total = 0.0
    for column in range(len(first) - 1):
        total += (first[column] - second[column]) ** 2
    return total


@kernel
def energy(first: Array, second: Array, divergence: bool) -> tuple[float, float, float, float]:
    """How far apart two Gaussians are, and the gradient of that.

    For the first mean it is this factor times (first - second), then come the two variances'.
    """
    width, apart, own, other = (
        len(first) - 1,
        _squared_distance(first, second),
        first[-1],
        second[-1],
    )
    if divergence:
        value = (width * (own / other - 1 - np.log(own / other)) + apart / other) / 2
        by_other = (width * (other - own) - apart) / other**2 / 2
        return value, 1 / other, width * (1 / other - 1 / own) / 2, by_other
    both = own + other
    by_either = (width - apart / both) / both / 2
    return (width * np.log(both) + apart / both) / 2, 1 / both, by_either, by_either


@kernel
def _epoch(
    gaussians: Array,
    squares: Array,
    similar: Array,
    pairs: Array,
    seed: int,
    divergence: bool,
    margin: float,
    rate: float,
) -> None:
    """Lowers max(0, margin + energy(node, similar) - energy(node, random)), a pair at a time."""
    slopes = np.empty((3, gaussians.shape[1]))
    for draw, pair in enumerate(pairs):
        node, place = divmod(pair, similar.shape[1])
        near, far = similar[node, place], int(uniform(seed, draw) * len(similar))
        if far in (node, near):
            continue
        own, alike, unlike = gaussians[node], gaussians[near], gaussians[far]
        low, pull, own_low, slopes[1, -1] = energy(own, alike, divergence)
        high, push, own_high, other_high = energy(own, unlike, divergence)
        if margin + low - high <= 0:
            continue
        slopes[0, -1], slopes[2, -1] = own_low - own_high, -other_high
        for column in range(len(own) - 1):
            slopes[1, column] = pull * (alike[column] - own[column])
            slopes[2, column] = push * (own[column] - unlike[column])
            slopes[0, column] = -slopes[1, column] - slopes[2, column]
        for index, row in enumerate((node, near, far)):
            _descend(gaussians[row], slopes[index], squares[row], rate)


@kernel
def _descend(gaussian: Array, slope: Array, squares: Array, rate: float) -> None:
    """A step of AdaGrad, after which the mean and the variance are brought within their bounds."""
    width, length = len(gaussian) - 1, 0.0
    for column in range(width):
        squares[0] += slope[column] ** 2 / width
    squares[1] += slope[width] ** 2
    step = rate / np.sqrt(squares[0])
    for column in range(width):
        gaussian[column] -= step * slope[column]
        length += gaussian[column] ** 2
    if length > LONGEST_MEAN**2:
        gaussian[:width] *= LONGEST_MEAN / np.sqrt(length)
    variance = gaussian[width] - rate * slope[width] / np.sqrt(squares[1])
    gaussian[width] = min(max(variance, LEAST_VARIANCE), MOST_VARIANCE)
