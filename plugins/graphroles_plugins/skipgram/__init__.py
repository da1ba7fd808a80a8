"""Skip-Gram (Mikolov et al., NeurIPS 2013), which the papers train on their walks."""

from __future__ import annotations

import graphroles

from .options import SkipGramOptions

MAX_PAIRS = 3e11  # more than a day's training on a few cores
AS_PUBLISHED = {"encoder": "skipgram", "window": 10}
"""The part of a paper preset that the methods which walk the graph itself share."""


class SkipGram(SkipGramOptions):
    """Trains gensim's Word2Vec on the walks. Much slower than ppmi; repeatable on one thread."""

    name = "skipgram"

    def check(self) -> None:
        if not self.negative and not self.hierarchical:
            raise graphroles.OptionError(
                "With negative=0, skipgram has nothing to train. Set hierarchical=true as well."
            )

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        reach = min(self.window, self.walk_length)
        if (pairs := nodes * self.walk_count * self.walk_length * reach * self.epochs) > MAX_PAIRS:
            raise graphroles.LimitError(
                f"skipgram would train on {pairs:.0e} pairs for {nodes:,} nodes, which takes days. "
                "Use the default preset and encoder, or fewer walks and epochs."
            )
        layers = 1 + bool(self.negative) + self.hierarchical
        return 1e8 + nodes * (4 * dimensions * layers + 250 + 600 * self.hierarchical)

    def repeats(self, threads: int) -> bool:
        return threads == 1

    def encode(self, walker: graphroles.Walker, run: graphroles.Run) -> graphroles.Array:
        from .training import train

        return train(self, walker, run)


@graphroles.hookimpl
def graphroles_encoders() -> list[graphroles.WalkEncoder]:
    return [SkipGram()]
