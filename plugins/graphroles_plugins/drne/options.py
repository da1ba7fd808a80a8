"""The options that both encoders have, which their computing modules read too."""

from dataclasses import dataclass
from typing import Literal

from graphroles import option


@dataclass(frozen=True, kw_only=True)
class LstmOptions:
    neighbours: int = option(16, "The most neighbours that are read.", at_least=1, at_most=1000)
    degree_weight: float = option(0.5, "Weight of the degree term.", at_least=0)
    batch: int = option(128, "Nodes in each step.", at_least=1, at_most=65536)
    learning_rate: float = option(0.0025, "RMSProp's learning rate.", above=0, at_most=1)
    device: Literal["cpu", "cuda"] = option("cpu", "Where to train.")
