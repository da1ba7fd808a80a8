"""The options of the stage, which its computing modules read too."""

import graphroles
from graphroles import option


class NmfOptions(graphroles.FeatureEncoder):
    representatives: int = option(2048, "Distinct feature rows to fit on.", at_least=1)
    factors: int = option(10, "The most factors, unless dimensions are given.", at_least=1)
    description_length: bool = option(
        False, "Take the number of factors, up to that limit, that describes the data shortest."
    )
    balance: bool = option(True, "Give columns equal spread, and rare rows more than their share.")
    iterations: int = option(100, "The most passes of coordinate descent.", at_least=1)
