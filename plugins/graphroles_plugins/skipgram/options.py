"""The options of the stage, which its computing modules read too."""

import graphroles
from graphroles import option


class SkipGramOptions(graphroles.WalkEncoder):
    walk_count: int = option(10, "Walks from each node.", at_least=1)
    walk_length: int = option(80, "Nodes in a walk.", at_least=2, at_most=10_000)
    window: int = option(10, "Steps within which two nodes count as met.", at_least=1)
    epochs: int = option(1, "Passes over the walks.", at_least=1)
    negative: int = option(5, "Negative samples for each pair, or 0 for none.", at_least=0)
    hierarchical: bool = option(False, "Train by hierarchical softmax, beside any negatives.")
    unit: bool = option(False, "Scale the vectors to unit length.")
