"""The LSTM, written once for torch and numpy, so that placing nodes needs no torch."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from graphroles import Array, Matrix, State

from ..rings import ring_counts


class Operations(NamedTuple):
    """Those that the two libraries spell differently."""

    tanh: Callable[[Any], Any]
    sigmoid: Callable[[Any], Any]
    normalised: Callable[[Any], Any]
    split: Callable[[Any, list[int], int], Any]
    joined: Callable[[list[Any]], Any]


class Sequences(NamedTuple):
    """Rows of neighbours, the longest first, stored a step at a time."""

    items: Array
    """The first of every row, then the second of those that have one, and so on."""
    sizes: list[int]
    """How many rows reach each step."""
    order: Array
    """Which of the given rows each one is."""

    @classmethod
    def of(cls, padded: Array, lengths: Array) -> "Sequences":
        order = np.argsort(-lengths, kind="stable")
        present = np.arange(lengths.max())[:, None] < lengths[order]
        return cls(padded[order].T[: len(present)][present], present.sum(axis=1).tolist(), order)


def _normalised(cells: Array) -> Array:
    centred: Array = cells - cells.mean(axis=1, keepdims=True)
    centred /= np.sqrt((centred * centred).mean(axis=1, keepdims=True) + 1e-5)
    return centred


NUMPY = Operations(
    np.tanh,
    lambda values: np.tanh(values / 2) / 2 + 0.5,
    _normalised,
    lambda values, sizes, axis: np.split(values, np.cumsum(sizes[:-1]), axis),
    np.concatenate,
)


def last_outputs(
    inputs: Any, sizes: list[int], weights: Mapping[str, Any], using: Operations
) -> Any:
    """A layer-normalised LSTM's output for each row. `inputs` is what items add to the gates."""
    width, finished = len(weights["recurrent"]), []
    output = cell = inputs[: sizes[0], :width] * 0
    for size, driven in zip(sizes, using.split(inputs, sizes, 0), strict=True):
        if size < len(output):
            finished.append(output[size:])
            output, cell = output[:size], cell[:size]
        gates, news = using.split(driven + output @ weights["recurrent"], [3 * width, width], 1)
        keep, admit, show = using.split(using.sigmoid(gates), [width] * 3, 1)
        cell = keep * cell + admit * using.tanh(news)
        output = show * using.tanh(using.normalised(cell) * weights["gain"] + weights["shift"])
    return using.joined([output, *finished[::-1]])


def ring_sequences(counts: Array, most: int) -> tuple[Sequences, Array]:
    """The bins of up to `most` neighbours, at even ranks of degree, and the logarithm of the
    number of neighbours that each item stands for. An isolated node reads bin 0 once."""
    used = np.flatnonzero(counts.any(axis=0)).max(initial=0) + 1
    passed = counts[:, :used].cumsum(axis=1)
    degrees = passed[:, -1]
    lengths = np.clip(degrees, 1, most).astype(np.int64)
    strides = np.maximum(degrees / lengths, 1)
    ranks = np.minimum((np.arange(most) + 0.5) * strides[:, None], degrees[:, None] - 0.5)
    # One search serves all rows, once each lies above the last.
    rows = np.arange(len(counts))[:, None]
    lifts = rows * (float(degrees.max()) + 1)
    bins = np.searchsorted((passed + lifts).ravel(), ranks + lifts, "right") - rows * used
    sequences = Sequences.of(bins, lengths)
    logarithms = np.log(strides[sequences.order], dtype=np.float32)
    return sequences, np.concatenate([logarithms[:size] for size in sequences.sizes])[:, None]


def read_rings(features: Matrix, state: State, most: int) -> Array:
    sequences, strides = ring_sequences(ring_counts(features, "lstm")[:, 1], most)
    inputs = state["inputs"][sequences.items] + strides * state["stride"]
    vectors = np.empty((features.shape[0], len(state["recurrent"])), np.float32)
    vectors[sequences.order] = last_outputs(inputs, sequences.sizes, state, NUMPY)
    return vectors
