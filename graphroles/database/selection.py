"""Which part of a database makes the graph."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from ..errors import OptionError
from ..properties import RUN_LABEL, quote


class Key(NamedTuple):
    """A property that names nodes."""

    label: str | None
    """None if the property is unique among all selected nodes."""
    property: str

    def __str__(self) -> str:
        return f"{self.label}.{self.property}" if self.label else self.property


@dataclass(frozen=True)
class Selection:
    """The keywords of `read_neo4j` that decide what a role means."""

    labels: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    query: str | None = None
    weight: str | None = None
    directed: bool | None = None
    attributes: tuple[str, ...] = ()
    text: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for field in ("labels", "types", "attributes", "text"):
            object.__setattr__(self, field, tuple(sorted(as_names(getattr(self, field)))))
        if RUN_LABEL in self.labels:
            raise OptionError(f"{RUN_LABEL} is the label of our own bookkeeping. Choose another.")
        if self.query is not None:
            object.__setattr__(self, "query", self.query.strip().rstrip(";").rstrip())
            if self.labels or self.types or self.weight:
                raise OptionError(
                    "--query replaces --label, --type and --weight. Leave those out, and return "
                    "any weight as the column `weight`."
                )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def as_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """One name or several, each once."""
    given = (names,) if isinstance(names, str) else tuple(names or ())
    for name in given:
        quote(name)
    return tuple(dict.fromkeys(given))
