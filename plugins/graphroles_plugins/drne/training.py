"""Trains DRNE. Every random number comes from the run's own generator."""

from math import ceil

import numpy as np
import torch
from torch import Tensor

from graphroles import Array, Graph, Run, Sample, State

from ..resd import torch_training
from ..rings import bin_degrees, ring_counts
from .options import LstmOptions
from .reading import Operations, Sequences, last_outputs, ring_sequences

DEFAULT_WIDTH = 64
DOUBLINGS = 32
TORCH = Operations(
    torch.tanh,
    torch.sigmoid,
    lambda cells: torch.layer_norm(cells, cells.shape[1:]),
    torch.split,
    torch.cat,
)


class Network:
    """A table of vectors, the LSTM that reads them, and the degree predictor."""

    def __init__(self, rows: int, options: LstmOptions, run: Run) -> None:
        self.options, self.random = options, np.random.default_rng(run.seed)
        width = run.dimensions or DEFAULT_WIDTH
        shapes = {
            "table": (rows, width),
            "input": (width, 4 * width),
            "recurrent": (width, 4 * width),
            "stride": (1, 4 * width),
            "degree": (width, 1),
        }
        reach = width**-0.5
        values = {name: self.random.uniform(-reach, reach, shape) for name, shape in shapes.items()}
        values |= {"gain": np.ones(width), "shift": np.zeros(width), "degree_bias": np.zeros(1)}
        values["table"] *= reach / 2  # or a rarely read vector would stay mostly noise
        values["bias"] = np.repeat([1.0, 0, 0, 0], width)  # it begins by remembering
        self.weights = {name: self.tensor(each).requires_grad_() for name, each in values.items()}
        self.optimiser = torch.optim.RMSprop(self.weights.values(), options.learning_rate, 0.9)

    def tensor(self, values: Array) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.options.device)

    def gates(self, vectors: Tensor) -> Tensor:
        """What each vector adds to the gates when it is read."""
        return torch.addmm(self.weights["bias"], vectors, self.weights["input"])

    def loss(self, inputs: Tensor, sizes: list[int], own: Tensor, degrees: Array) -> Tensor:
        """The neighbours must give back the node's `own` vector, and its degree."""
        outputs: Tensor = last_outputs(inputs, sizes, self.weights, TORCH)
        predicted = torch.addmm(self.weights["degree_bias"], outputs, self.weights["degree"])
        degree_error = (predicted[:, 0] - self.tensor(np.log1p(degrees))).square().mean()
        recursion_error = (own - outputs).square().sum(dim=1).mean()
        return recursion_error + self.options.degree_weight * degree_error

    def descend(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        self.optimiser.step()


def train_on_rings(
    sample: Sample, options: LstmOptions, steps: int, bins_per_doubling: int, run: Run
) -> State:
    """The vector of a degree is a line through one learnt vector for each doubling."""
    counts, degrees = ring_counts(sample.features, "lstm"), sample.degrees
    own_bins, chances = counts[:, 0].argmax(axis=1), np.sqrt(sample.weights)
    doublings = np.log2(1 + bin_degrees(bins_per_doubling))
    with torch_training():
        network = Network(DOUBLINGS, options, run)
        ramps = network.tensor(np.clip(doublings[:, None] + 1 - np.arange(DOUBLINGS), 0, 1))
        weights = network.weights
        for _ in run.steps(steps, "Training"):
            batch = network.random.choice(len(counts), options.batch, p=chances / chances.sum())
            sequences, strides = ring_sequences(counts[batch, 1], options.neighbours)
            table, batch = ramps @ weights["table"], batch[sequences.order]
            inputs = _rows(network.gates(table), sequences.items)
            inputs = inputs + network.tensor(strides) * weights["stride"]
            own = _rows(table, own_bins[batch])
            network.descend(network.loss(inputs, sequences.sizes, own, degrees[batch]))
        kept = {name: weights[name] for name in ("recurrent", "stride", "gain", "shift")}
        kept["inputs"] = network.gates(ramps @ weights["table"])
    return {name: values.numpy(force=True) for name, values in kept.items()}


def train_on_graph(graph: Graph, options: LstmOptions, epochs: int, run: Run) -> Array:
    """A vector for each node. An isolated one has nothing to read, and gets zeros."""
    linked = np.flatnonzero(graph.degrees)
    with torch_training():
        network = Network(graph.node_count, options, run)
        table = network.weights["table"]
        for _ in run.steps(epochs if len(linked) else 0, "Training"):
            starts, neighbours = sampled_neighbours(graph, options.neighbours, network.random)
            shuffled = network.random.permutation(linked)
            for batch in np.array_split(shuffled, ceil(len(linked) / options.batch)):
                lengths = starts[batch + 1] - starts[batch]
                places = starts[batch, None] + np.arange(lengths.max())
                sequences = Sequences.of(neighbours.take(places, mode="clip"), lengths)
                batch = batch[sequences.order]
                rows = _rows(table, np.r_[batch, sequences.items])
                own, inputs = rows[: len(batch)], network.gates(rows[len(batch) :])
                network.descend(network.loss(inputs, sequences.sizes, own, graph.degrees[batch]))
    return np.where(graph.degrees[:, None], table.numpy(force=True), 0)


def sampled_neighbours(graph: Graph, most: int, random: np.random.Generator) -> tuple[Array, Array]:
    """In CSR form, up to `most` neighbours of each node, drawn by degree and then sorted by it."""
    sources, degrees = graph.sources, graph.degrees[graph.indices]
    drawn = np.lexsort((random.exponential(size=len(degrees)) / degrees, sources))
    kept = drawn[np.arange(len(drawn)) - graph.indptr[sources] < most]
    kept = kept[np.lexsort((degrees[kept], sources[kept]))]
    return np.r_[0, np.minimum(graph.degrees, most).cumsum()], graph.indices[kept]


def _rows(table: Tensor, places: Array) -> Tensor:
    return table.index_select(0, torch.as_tensor(places, device=table.device))
