"""RESD: ReFeX features through a variational auto-encoder whose code must predict the degree."""

from __future__ import annotations

import graphroles

from .options import VaeOptions
from .using_torch import TORCH_BYTES as TORCH_BYTES
from .using_torch import require_torch as require_torch
from .using_torch import torch_training as torch_training

CITATION = (
    "Zhang, Guo, Wang, Tian, Pan and Jiao. Role-based network embedding via structural features "
    "reconstruction with degree-regularized constraint. Knowledge-Based Systems, 2021."
)
PAPER = {
    "statistics": ("inside", "volume", "inside_share", "outside_share", "degree", "clustering"),
    "pruning": "parents",
    "correlation": 0.5,
    "max_columns": 90,
    "log": False,
    "binning": "one-hot",
    "bins": 5,
    "epochs": 50,
    "batch": 32,
    "learning_rate": 0.001,
    "representatives": 2**31,
}
MOST_STEPS = 2_000_000  # about an hour


class Vae(VaeOptions):
    """A variational auto-encoder of binned features, whose code must also predict the degree."""

    name = "vae"

    def check(self) -> None:
        require_torch("The vae encoder of resd", self.device)

    def fit(self, sample: graphroles.Sample, run: graphroles.Run) -> graphroles.State:
        from .training import train

        return train(sample, self, run)

    def transform(self, features: graphroles.Matrix, state: graphroles.State) -> graphroles.Array:
        from .encoding import binned, encode

        return encode(binned(features, state, self.binning), state)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        if (steps := self.epochs * nodes // self.batch) > MOST_STEPS:
            raise graphroles.LimitError(
                f"{self.epochs} epochs over {nodes:,} nodes are {steps:,} training steps. "
                "Leave out --preset paper and the option epochs."
            )
        return TORCH_BYTES + min(nodes, self.representatives) * 600


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    return [
        graphroles.Method(
            name="resd",
            summary="Recursive egonet statistics, denoised by a variational auto-encoder",
            citation=CITATION,
            features="refex",
            encoder=Vae(),
            presets={"paper": PAPER},
            dimensions=128,
        )
    ]
