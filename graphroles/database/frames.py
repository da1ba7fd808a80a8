"""Lists of stored nodes as pandas frames."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


class Tabular(ABC):
    """Jupyter shows it as its frame."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame: ...

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=60, index=False, na_rep="")


def frame_of(nodes: Sequence[Any]) -> pd.DataFrame:
    """`id`, the fields that have a value, the links, and the properties, each as a column."""
    import pandas as pd

    columns: dict[str, Any] = {"id": [node.key for node in nodes]}
    columns["labels"] = [":".join(node.labels) for node in nodes]
    for name in vars(nodes[0]) if nodes else ():
        values = [getattr(node, name) for node in nodes]
        if name not in ("key", "labels", "links", "properties") and set(values) != {None}:
            columns[name] = pd.array(values, "Int64") if name.endswith("role") else values
    for name in sorted({name for node in nodes for name in node.links}):
        columns[name] = [node.links.get(name, 0) for node in nodes]
    for name in nodes[0].properties if nodes else ():
        columns[f".{name}" if name in columns else name] = [each.properties[name] for each in nodes]
    return pd.DataFrame(columns)
