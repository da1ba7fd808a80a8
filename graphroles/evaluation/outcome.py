"""What a comparison found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from statistics import fmean, stdev
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Score:
    method: str
    task: str
    measure: str
    mean: float
    spread: float | None = None
    """The standard deviation between seeds, or else between splits or the rare class's members."""
    by_seed: Sequence[float] = ()
    """With several seeds, the score under each, from the lowest seed up."""

    def __str__(self) -> str:
        return f"{self.mean:.3f}" + ("" if self.spread is None else f" ± {self.spread:.3f}")


@dataclass
class Evaluation:
    scores: list[Score] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    """What each method took to embed the graph once, with its code loaded and compiled.

    For `predict`, to measure, learn and score once. For the user's own vectors, 0.
    """
    classes: dict[str, int] = field(default_factory=dict)
    """The size of each class that was scored."""
    rare: str | None = None
    """The class that average precision, the base rate, ROC AUC and the neighbours are about."""
    notes: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    """What it takes to run this again: our version, the choices, and each method's options."""

    @classmethod
    def averaged(cls, runs: Sequence[Evaluation]) -> Evaluation:
        """Of the same comparison under several seeds."""
        if len(runs) == 1:
            return runs[0]
        scores = []
        for alike in zip(*(run.scores for run in runs), strict=True):
            means = [score.mean for score in alike]
            scores.append(replace(alike[0], mean=fmean(means), spread=stdev(means), by_seed=means))
        seconds = {name: fmean(run.seconds[name] for run in runs) for name in runs[0].seconds}
        notes = [*runs[0].notes, f"± is the standard deviation between {len(runs)} seeds."]
        return replace(runs[0], scores=scores, seconds=seconds, notes=notes)

    def __str__(self) -> str:
        return self.to_table().to_string()

    @property
    def columns(self) -> dict[str, list[Any]]:
        """Each field of the scores, and their methods' seconds."""
        own = {f.name: [getattr(score, f.name) for score in self.scores] for f in fields(Score)}
        return own | {"seconds": [self.seconds[score.method] for score in self.scores]}

    def to_frame(self) -> pd.DataFrame:
        """One row for each score, with its method's seconds."""
        return pd.DataFrame(self.columns)

    def to_table(self) -> pd.DataFrame:
        """The scores as text, with a row for each measure and a column for each method."""
        columns: dict[str, dict[str, str]] = {name: {} for name in self.seconds}
        for score in self.scores:
            columns[score.method][score.measure] = str(score)
        for name, seconds in self.seconds.items():
            columns[name]["seconds"] = f"{seconds:.2f}"
        rows = [*dict.fromkeys(score.measure for score in self.scores), "seconds"]
        return pd.DataFrame(columns, rows).fillna("")
