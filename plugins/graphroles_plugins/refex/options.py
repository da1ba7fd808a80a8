"""The options of the stage, which its computing modules read too."""

from typing import Literal

import graphroles
from graphroles import option

Statistic = Literal[
    "degree", "inside", "leaving", "volume", "inside_share", "outside_share", "clustering"
]


class RefexOptions(graphroles.Features):
    statistics: tuple[Statistic, ...] = option(
        ("degree", "inside", "leaving", "inside_share", "clustering"),
        "What is measured in each egonet.",
    )
    rounds: int = option(3, "The most rounds of recursion.", at_least=0, at_most=10)
    pruning: Literal["novelty", "parents", "bins"] = option(
        "novelty",
        "Drop a new column that correlates with any kept one (novelty) or with one of the last "
        "round (parents), or whose logarithmic bins match an older one's (bins).",
    )
    correlation: float = option(
        0.95, "The most that a kept column may correlate.", above=0, at_most=1
    )
    max_columns: int = option(48, "Recursion stops at this many columns.", at_least=8)
    log: bool = option(True, "Give, and prune by, log(1 + value).")
