"""The options of the stage, which its computing modules read too."""

from typing import Literal

import graphroles
from graphroles import option


class VaeOptions(graphroles.FeatureEncoder):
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
