"""The options of the stage, which its computing modules read too."""

import graphroles
from graphroles import option


class MarginOptions(graphroles.Walks):
    communities: int = option(10, "Topics of the model over walks.", at_least=1, at_most=1000)
    margin: float = option(
        1.0, "The margin's ceiling. 0 gives DeepWalk's walks.", at_least=0, at_most=1
    )
    margin_onset: int = option(1, "Rounds before the margin starts to grow.", at_least=0)
    margin_growth: float = option(0.5, "What the margin gains in a round.", at_least=0)
    rounds: int = option(4, "Walks from each node for the community model.", at_least=1)
    round_length: int = option(8, "Nodes in each of those walks.", at_least=2)
    round_sweeps: int = option(16, "Gibbs sweeps over each round's walks.", at_least=1)
    topics: int = option(
        32, "Topics of the text: at most half the dimensions.", at_least=0, at_most=1000
    )
    topic_weight: float = option(
        1.0, "The length of a vector's topic part.", at_least=0, at_most=1e6
    )
    pooled_nodes: int = option(4, "Nodes of a walk whose text makes a document.", at_least=1)
    documents: int = option(8192, "The most documents to fit the topics on.", at_least=1)
    document_words: int = option(64, "Words drawn from each document.", at_least=1)
    topic_sweeps: int = option(40, "Gibbs sweeps over the documents.", at_least=1)
