"""How well and how fast `predict` learns. Run with the names of parts, or without for all."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GroupShuffleSplit, StratifiedShuffleSplit

import protocol
from graphroles import Array, Graph
from graphroles.prediction import Prediction


@dataclass(frozen=True)
class Task:
    name: str
    measure: str
    goal: float
    positive: str | None = None
    attributes: bool = False
    bare: bool = False
    share: float = 0.5

    @property
    def title(self) -> str:
        return self.name + ", with attributes" * self.attributes + ", bare" * self.bare

    def load(self) -> tuple[Graph, Array, list[tuple[Array, Array]]]:
        """The graph, each node's class, and the splits: the nodes to learn from and to test on."""
        graph, nodes = protocol.load_typed(self.name, attributes=self.attributes, bare=self.bare)
        classes = nodes["label"].to_numpy(object)
        splits = [
            (np.flatnonzero(column == "train"), np.flatnonzero(column == "test"))
            for _, column in nodes.filter(regex=r"^split\d+$").items()
        ]
        if not splits:
            known = np.flatnonzero(classes != "")
            groups = None
            if "twin" in nodes:
                groups = nodes["twin"].mask(nodes["twin"] == "", "alone " + nodes["id"])[known]
            kind = StratifiedShuffleSplit if groups is None else GroupShuffleSplit
            splitter = kind(3, train_size=self.share, test_size=1 - self.share, random_state=0)
            splits = [
                (known[a], known[b]) for a, b in splitter.split(known, classes[known], groups)
            ]
        return graph, classes, splits

    def truth(self, prediction: Prediction, classes: Array, tested: Array) -> float:
        """The task's measure on the tested nodes."""
        rows = np.searchsorted(prediction.nodes, tested)
        if self.measure == "accuracy":
            return float(np.mean(prediction.classes[rows] == classes[tested]))
        score = roc_auc_score if self.measure == "roc_auc" else average_precision_score
        return float(score(classes[tested] == self.positive, prediction.scores[rows]))


TASKS = [
    Task("fly-larva", "accuracy", 0.80),
    Task("aifb", "accuracy", 0.97),
    Task("mutag", "accuracy", 0.82),
    Task("tolokers", "roc_auc", 0.86, "banned", attributes=True),
    Task("reddit-banned", "roc_auc", 0.70, "banned", attributes=True, share=0.4),
    Task("bitcoin-otc", "roc_auc", 0.965, "fraud", bare=True),
    Task("amlsim", "average_precision", 0.90, "launderer"),
    Task("amlsim", "average_precision", 0.745, "launderer", bare=True),
]
