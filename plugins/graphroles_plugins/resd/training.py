"""Trains RESD's auto-encoder. Every random number comes from the run's own generator."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphroles import Array, Run, Sample, State, dense

from .encoding import binned, quantile_bins
from .options import VaeOptions
from .using_torch import torch_training

DEFAULT_WIDTH = 128


class Network:
    """The encoder, the decoder and the degree predictor, as named linear layers."""

    def __init__(
        self, inputs: int, width: int, options: VaeOptions, random: np.random.Generator
    ) -> None:
        self.options = options
        shapes = {
            "first": (inputs, options.hidden),
            "second": (options.hidden, width),
            "mean": (width, width),
            "spread": (width, width),
            "third": (width, options.hidden),
            "output": (options.hidden, inputs),
            "degree_hidden": (width, width),
            "degree": (width, 1),
        }
        self.parameters: dict[str, Tensor] = {}
        for layer, shape in shapes.items():
            if layer in ("mean", "spread"):
                reach = shape[0] ** -0.5
                bias = random.uniform(-reach, reach, shape[1])
            else:
                reach, bias = (6 / sum(shape)) ** 0.5, random.random(shape[1])
            self.parameters[f"{layer}_weights"] = self.tensor(random.uniform(-reach, reach, shape))
            self.parameters[f"{layer}_bias"] = self.tensor(bias)
        for parameter in self.parameters.values():
            parameter.requires_grad_()

    def tensor(self, values: Array) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.options.device)

    def layer(self, name: str, inputs: Tensor) -> Tensor:
        weights, bias = self.parameters[f"{name}_weights"], self.parameters[f"{name}_bias"]
        return torch.addmm(bias, inputs, weights)

    def loss(self, inputs: Tensor, log_degrees: Tensor, noise: Tensor) -> Tensor:
        """As published, it has no Kullback-Leibler term."""
        hidden = self.layer("second", self.layer("first", inputs).tanh()).tanh()
        code = self.layer("mean", hidden) + self.layer("spread", hidden).exp() * noise
        restored = self.layer("output", self.layer("third", code).tanh())
        predicted = self.layer("degree", self.layer("degree_hidden", code).relu())[:, 0]
        degree_error = (predicted - log_degrees).abs().mean()
        return (restored - inputs).square().mean() + self.options.degree_weight * degree_error

    def optimiser(self) -> torch.optim.Optimizer:
        decay = 2 * self.options.weight_decay  # the gradient of a squared norm
        named = self.parameters.items()
        groups: list[dict[str, Any]] = [
            {"params": [each for name, each in named if "degree" not in name]},
            {"params": [each for name, each in named if "degree" in name], "weight_decay": decay},
        ]
        return torch.optim.Adam(groups, self.options.learning_rate, fused=True)


def train(sample: Sample, options: VaeOptions, run: Run) -> State:
    rows, width = dense(sample.features), run.dimensions or DEFAULT_WIDTH
    # Without epochs, the root keeps a million leaves from taking every bin and every batch.
    weights = sample.weights if options.epochs else np.sqrt(sample.weights)
    state = quantile_bins(rows, weights, options.bins, options.binning)
    random, log_degrees = np.random.default_rng(run.seed), np.log1p(sample.degrees)
    with torch_training():
        network = Network(len(state["column"]), width, options, random)
        optimiser = network.optimiser()
        steps = ceil(options.epochs * weights.sum() / options.batch) or options.steps
        batches = _batches(weights, options, random)
        for _ in run.steps(steps if len(state["column"]) else 0, "Training"):
            batch = next(batches)
            inputs = binned(rows[batch], state, options.binning)
            noise = random.standard_normal((len(batch), width), np.float32)
            optimiser.zero_grad()
            loss = network.loss(*map(network.tensor, (inputs, log_degrees[batch], noise)))
            torch.autograd.backward(loss)
            optimiser.step()
    for name, parameter in network.parameters.items():
        if name.startswith(("first", "second", "mean")):
            state[name] = parameter.numpy(force=True)
    return state


def _batches(weights: Array, options: VaeOptions, random: np.random.Generator) -> Iterator[Array]:
    """Endless shuffled passes, in each of which a row appears about as often as it weighs."""
    rows = np.repeat(np.arange(len(weights)), weights.round().astype(int))
    rows = np.tile(rows, ceil(options.batch / len(rows)))
    while True:
        yield from np.array_split(random.permutation(rows), ceil(len(rows) / options.batch))
