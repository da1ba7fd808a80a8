"""RESD: ReFeX features through a variational auto-encoder whose code must predict the degree."""

from __future__ import annotations

from importlib.util import find_spec
from typing import Literal

import graphroles
from graphroles import option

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
TORCH_BYTES = 500e6


class Vae(graphroles.FeatureEncoder):
    """A variational auto-encoder of binned features, whose code must also predict the degree."""

    name = "vae"
    bins: int = option(5, "Quantile bins for each feature.", at_least=2, at_most=256)
    binning: Literal["ramps", "one-hot"] = option(
        "ramps", "Encode how far a value fills each bin (ramps), or only which bin holds it."
    )
    hidden: int = option(128, "Width of the hidden layers.", at_least=1, at_most=4096)
    degree_weight: float = option(
        0.6, "Weight of the degree term; 0 is the ablation RES.", at_least=0
    )
    weight_decay: float = option(0.001, "L2 weight on the degree predictor.", at_least=0)
    steps: int = option(200, "Training steps, whatever the graph's size.", at_least=1)
    epochs: int = option(
        0, "If positive, train for this many passes over all nodes instead.", at_least=0
    )
    batch: int = option(128, "Rows in each step.", at_least=1, at_most=65536)
    learning_rate: float = option(0.003, "Adam's learning rate.", above=0, at_most=1)
    device: Literal["cpu", "cuda"] = option("cpu", "Where to train.")

    def check(self) -> None:
        if find_spec("torch") is None:
            raise graphroles.OptionError(
                "The vae encoder of resd needs torch. Install it with: pip install torch"
            )
        if self.device == "cuda":
            import torch

            if not torch.cuda.is_available():
                raise graphroles.OptionError("torch finds no CUDA device. Set device=cpu.")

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
