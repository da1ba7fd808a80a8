"""The options that both encoders have, which their computing modules read too."""

from dataclasses import dataclass
from typing import Literal

from graphroles import option


@dataclass(frozen=True, kw_only=True)
class GaussianOptions:
    decay: float = option(0.1, "RoleSim's β: the least similarity.", above=0, at_most=1)
    similar: int = option(20, "Most similar nodes that each is drawn towards.", at_least=1)
    epochs: int = option(20, "Passes over those pairs.", at_least=1)
    energy: Literal["likelihood", "divergence"] = option(
        "likelihood", "Compare Gaussians by expected likelihood or by Kullback-Leibler divergence."
    )
    margin: float = option(
        1.0, "How much nearer a similar node must be than a random one.", above=0
    )
    learning_rate: float = option(0.1, "AdaGrad's learning rate.", above=0, at_most=1)
