"""The known classes of the nodes, checked and numbered."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..compute.arrays import Array
from ..errors import InputError, OptionError, suggest

MAX_CLASSES = 200


@dataclass(frozen=True, eq=False)
class Classes:
    nodes: Array
    """The nodes whose class is known."""
    codes: Array
    """For each of those, an index into `names`."""
    names: list[str]

    @classmethod
    def of(cls, values: Array, notes: list[str]) -> Classes:
        """None, NaN and empty text are unknown. So is a class of one node, which can't be split."""
        try:
            codes, found = pd.factorize(values)
        except TypeError:
            raise InputError("The target holds lists. Choose one with a class a node.") from None
        text = np.array([_name(value) for value in found] + [""])[codes]
        names, codes, sizes = np.unique(text, return_inverse=True, return_counts=True)
        if (count := int((names != "").sum())) > MAX_CLASSES:
            raise InputError(
                f"The target has {count:,} different values, and at most {MAX_CLASSES} classes "
                "can be scored. Choose a category, or cut the values into ranges."
            )
        kept = (names != "") & (sizes > 1)
        if kept.sum() < 2:
            raise InputError("The target needs two classes of at least two selected nodes each.")
        if unknown := int(sizes[names == ""].sum()):
            notes.append(f"Nodes with no class, which serve as context only: {unknown:,}.")
        if lone := count - int(kept.sum()):
            notes.append(f"Classes of a single node, which are not scored: {lone:,}.")
        nodes = np.flatnonzero(kept[codes])
        return cls(nodes, (np.cumsum(kept) - 1)[codes[nodes]], names[kept].tolist())

    @property
    def sizes(self) -> Array:
        return np.bincount(self.codes)

    def rare(self, choice: Any = None) -> int:
        """The code of the chosen class, or else of the smallest."""
        if choice is None:
            return int(self.sizes.argmin())
        if (name := _name(choice)) not in self.names:
            raise OptionError(f"There is no class {name!r}. {suggest(name, self.names)}")
        return self.names.index(name)

    def thinned(self, limit: int) -> Classes:
        """About `limit` nodes, in the same proportions: the first few of each class."""
        quotas = np.maximum(np.ceil(self.sizes * limit / len(self.nodes)), 2)
        kept = pd.Series(self.codes).groupby(self.codes).cumcount().to_numpy() < quotas[self.codes]
        return Classes(self.nodes[kept], self.codes[kept], self.names)


def _name(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
