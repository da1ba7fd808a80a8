"""Which part of a database makes the graph."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from ..errors import OptionError
from ..graph.events import check_via
from ..graph.window import check_time_options, storable
from ..properties import RUN_LABEL, quote

NIGHTLY = ("since", "until", "time_format", "parameters")
TEMPORAL: dict[str, Any] = {"$datetime": datetime, "$date": date, "$time": time}


class Key(NamedTuple):
    """A property that names nodes."""

    label: str | None
    """None if the property is unique among all selected nodes."""
    property: str

    def __str__(self) -> str:
        return f"{self.label}.{self.property}" if self.label else self.property


@dataclass(frozen=True)
class Selection:
    """The keywords of `read_neo4j` that say which graph to read."""

    labels: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    query: str | None = None
    weight: str | None = None
    directed: bool | None = None
    attributes: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    via: tuple[str, ...] = ()
    time: str | None = None
    since: str | float | None = None
    """As it was given, so that a span such as `30d` rolls on."""
    until: str | float | None = None
    time_format: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        tidy: dict[str, Any] = {
            name: tuple(sorted(as_names(getattr(self, name))))
            for name in ("labels", "types", "attributes", "text", "via")
        }
        tidy |= {"since": storable(self.since), "until": storable(self.until)}
        tidy["parameters"] = json.loads(_as_json(self.parameters), object_hook=_untagged)
        if self.time and self.directed is None:
            tidy["directed"] = True
        if self.query is not None:
            tidy["query"] = self.query.strip().rstrip(";").rstrip()
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        self._check()

    def _check(self) -> None:
        if RUN_LABEL in self.labels + self.via:
            raise OptionError(f"{RUN_LABEL} is the label of our own bookkeeping. Choose another.")
        check_via(self.labels, self.via)
        check_time_options(bool(self.time or self.query), self.since, self.until, self.time_format)
        if self.query is None and self.parameters:
            raise OptionError("--param gives values to a --query. Add one, or leave --param out.")
        if self.query == "":
            raise OptionError("The --query is empty. Write one, or leave it out.")
        if self.query and (self.labels or self.types or self.via or self.weight or self.time):
            raise OptionError(
                "--query replaces --label, --type, --via, --weight and --time. Leave those out, "
                "and return any weight and time as the columns `weight` and `time`."
            )

    def to_json(self) -> dict[str, Any]:
        """The keywords that make this selection again, as values that JSON can hold."""
        return asdict(self) | {"parameters": json.loads(_as_json(self.parameters))}

    def meaning(self) -> dict[str, Any]:
        """The fields that decide what a prefix means. The others may change from night to night."""
        return {name: value for name, value in self.to_json().items() if name not in NIGHTLY}


def _as_json(parameters: Mapping[str, Any] | None) -> str:
    if not isinstance(parameters or {}, Mapping):
        raise OptionError("The parameters must be a dict of names and values.")
    return json.dumps(dict(parameters or {}), default=_tagged)


def _tagged(value: Any) -> Any:
    """What JSON lacks: arrays and sets as lists, and dates as `{"$date": "2024-01-31"}`."""
    value = value.to_native() if hasattr(value, "to_native") else value
    if isinstance(value, timedelta):
        return {"$timedelta": value.total_seconds()}
    for tag, kind in TEMPORAL.items():
        if isinstance(value, kind):
            return {tag: value.isoformat()}
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, set | frozenset | range):
        return list(value)
    raise OptionError(
        f"A parameter can't be a {type(value).__name__}. Give numbers, text, dates or lists."
    )


def _untagged(found: dict[str, Any]) -> Any:
    if found.keys() == {"$timedelta"}:
        return timedelta(seconds=found["$timedelta"])
    for tag, kind in TEMPORAL.items():
        if found.keys() == {tag}:
            return kind.fromisoformat(found[tag])
    return found


def as_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """One name or several, each once."""
    given = (names,) if isinstance(names, str) else tuple(names or ())
    for name in given:
        quote(name)
    return tuple(dict.fromkeys(given))
