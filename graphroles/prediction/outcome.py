"""What `predict` gives back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from ..compute.arrays import Array
from ..graph.graph import Graph
from ..methods.options import whole_number
from .quality import Estimate, Quality
from .reasons import Reasons

TOP = 200


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Row `i` of every array belongs to node `nodes[i]` of the graph."""

    graph: Graph
    nodes: Array
    """The nodes that are of the known cases' kinds."""
    scores: Array
    """From 0 to 1: that of the hunted class, if there is one, or else of the predicted class."""
    classes: Array
    """The predicted class. Like the score, it is for a known node what held-out models said."""
    reasons: Reasons
    known: Array
    """Whether the node's class was given."""
    importances: Mapping[str, float]
    """Each measure's share in raising the best scores, from the largest down."""
    settings: Mapping[str, Any]
    """Everything that was chosen, in a form that JSON can hold."""
    notes: list[str]
    seconds: Mapping[str, float]
    held_out: Quality

    def __repr__(self) -> str:
        figures = ", ".join(f"{name} {value:.3f}" for name, value in self.quality.items())
        return f"<Prediction: {len(self.nodes):,} nodes, {self.known.sum():,} known, {figures}>"

    def _repr_html_(self) -> str:
        """Jupyter shows how far to trust the list, and its head."""
        summary, head = escape("\n".join(self.summary())), self.worklist(10)
        head["reasons"] = head["reasons"].map("; ".join)
        return f"<pre>{summary}</pre>{head.to_html(index=False)}"

    @cached_property
    def ids(self) -> Array:
        ids: Array = self.graph.ids[self.nodes]
        return ids

    @property
    def quality(self) -> dict[str, float]:
        """On held-out cases: "roc_auc", "average_precision" and "accuracy", where they apply."""
        return {name: estimate.value for name, estimate in self.estimates.items()}

    @property
    def estimates(self) -> dict[str, Estimate]:
        """Each of `quality` with its likely range, and what chance and the degree alone give."""
        return self.held_out.estimates

    @property
    def beats_chance(self) -> bool:
        """Whether the whole likely range of the ROC AUC, or else the accuracy, is above chance."""
        return self.held_out.beats_chance

    def expected_hits(self, top: int = TOP) -> Estimate | None:
        """How many of `worklist(top)` should be cases. None unless a class is hunted."""
        return self.held_out.expected_hits(_checked(top))

    def summary(self, top: int = TOP) -> list[str]:
        """Plain lines on how far to trust the scores."""
        return self.held_out.summary(_checked(top))

    def to_frame(self) -> pd.DataFrame:
        """One row for each scored node: `id`, `class`, `score` and `reasons`."""
        return self._frame(np.arange(len(self.nodes)))

    def ranked(self, top: int | None = TOP) -> Array:
        """The rows of the `top` best nodes that aren't known, or of all of them, best first."""
        rows = np.flatnonzero(~self.known)
        if top is not None and _checked(top) < len(rows):
            rows = rows[self.scores[rows] >= np.partition(self.scores[rows], -top)[-top]]
        ties = self.held_out.cases.draws[self.nodes[rows]]
        return rows[np.lexsort((ties, -self.scores[rows]))][:top]

    def worklist(self, top: int | None = TOP) -> pd.DataFrame:
        """The rows of `to_frame` that `ranked` picks."""
        return self._frame(self.ranked(top))

    def _frame(self, rows: Array) -> pd.DataFrame:
        own = {"id": self.ids, "class": self.classes, "score": self.scores, "reasons": self.reasons}
        frame = pd.DataFrame({name: column[rows] for name, column in own.items()})  # type: ignore[index]
        return frame.infer_objects()


def _checked(top: int) -> int:
    return whole_number("top", top, 1, 2**31)
