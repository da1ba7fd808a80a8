"""What the bookkeeping node of a prefix holds."""

from __future__ import annotations

import json
import secrets
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from ..errors import DatabaseError
from ..properties import ROLES, RUN_STAMP, VECTORS
from ..roles.lineage import Lineage
from ..roles.role import Role
from .selection import Key, Selection

FORMAT = 2
PLAIN = (
    "prefix",
    "run",
    "finished",
    "settled",
    "attempts",
    "node_count",
    "edge_count",
    "labels",
    "given_keys",
    "indexes",
)


class DamagedRecordError(DatabaseError):
    """A bookkeeping node that was edited."""


@dataclass(frozen=True)
class StoredRun:
    """While a run is unfinished, the lineage and the counts are still those of the settled one."""

    prefix: str
    run: str
    """The latest run to begin writing."""
    finished: bool = False
    settled: str = ""
    """The latest run to finish, if any."""
    attempts: list[str] = field(default_factory=list)
    """The unfinished runs since, each of which started from its roles."""
    columns: dict[str, list[str]] = field(default_factory=dict)
    """What each run wrote, for the runs whose values may be on nodes."""
    selection: Selection = field(default_factory=Selection)
    settings: dict[str, Any] = field(default_factory=dict)
    """Those of the result or the prediction. Empty while the prefix is being dropped."""
    lineage: Lineage = field(default_factory=Lineage)
    node_count: int = 0
    edge_count: int = 0
    labels: list[str] = field(default_factory=list)
    """Every written node has one of these. Empty if some have no label."""
    keys: list[Key] = field(default_factory=list)
    given_keys: list[str] = field(default_factory=list)
    """The `key` that `read_neo4j` was given."""
    indexes: list[str] = field(default_factory=list)
    """The vector indexes that we created."""

    @property
    def command(self) -> str:
        """The command that wrote it: embed or predict."""
        return str(self.settings.get("command", "embed"))

    @property
    def profiles(self) -> list[Role]:
        return list(self.lineage.roles)

    @property
    def next_number(self) -> int:
        return self.lineage.next_number

    @property
    def began(self) -> datetime:
        return datetime.fromisoformat(self.run.removeprefix(RUN_STAMP).partition("-")[0])

    @property
    def flags(self) -> str:
        """What tells its command to continue this run, as it is typed in a shell."""
        chosen, method = self.selection, self.settings.get("method")
        parameters = chosen.to_json()["parameters"]
        values: dict[str, Sequence[str | None]] = {
            "method": [method],
            "prefix": [self.prefix] if self.prefix != method else [],
            "label": chosen.labels,
            "type": chosen.types,
            "query": [chosen.query],
            "param": [f"{name}={json.dumps(x)}" for name, x in parameters.items()],
            "via": chosen.via,
            "weight": [chosen.weight],
            "time": [chosen.time],
            "since": [None if chosen.since is None else str(chosen.since)],
            "until": [None if chosen.until is None else str(chosen.until)],
            "time-format": [chosen.time_format],
            "attribute": chosen.attributes,
            "text": chosen.text,
            "write-label": [self.settings.get("write_label")],
            "key": self.given_keys,
        }
        words = [word for flag in values for x in values[flag] if x for word in (f"--{flag}", x)]
        if chosen.directed is not None:
            words.append("--directed" if chosen.directed else "--undirected")
        return shlex.join(words)

    def to_properties(self) -> dict[str, Any]:
        nested = {
            "columns": self.columns,
            "selection": self.selection.to_json(),
            "settings": self.settings,
            "profiles": [role.to_json() for role in self.lineage.roles],
            "numbers": self.lineage.numbers,
            "keys": self.keys,
        }
        return (
            {name: getattr(self, name) for name in (*PLAIN, "next_number")}
            | {name: json.dumps(value, default=str) for name, value in nested.items()}
            | {"format": FORMAT}
        )

    @classmethod
    def from_properties(cls, stored: dict[str, Any]) -> StoredRun:
        prefix, version = stored.get("prefix"), stored.get("format")
        if isinstance(version, int) and version > FORMAT:
            raise DatabaseError(
                f"The prefix {prefix!r} was written by a newer graphroles (format {version}, "
                f"not {FORMAT}). Upgrade, or use another --prefix."
            )
        try:
            stored = _from_format_1(stored) if version == 1 else stored
            roles = [Role.from_json(role) for role in json.loads(stored["profiles"])]
            return cls(
                **{name: stored[name] for name in PLAIN},
                columns=json.loads(stored["columns"]),
                selection=Selection(**json.loads(stored["selection"])),
                settings=json.loads(stored["settings"]),
                lineage=Lineage(roles, stored["next_number"], json.loads(stored["numbers"])),
                keys=[Key(*key) for key in json.loads(stored["keys"])],
            )
        except (AttributeError, KeyError, TypeError, ValueError):
            raise DamagedRecordError(
                f"The bookkeeping node of the prefix {prefix!r} is damaged. "
                "Run again with --overwrite, or drop the prefix."
            ) from None


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It kept the settled run of an unfinished one as `baseline`, and no columns or edge count."""
    run, settings = stored["run"], json.loads(stored["settings"])
    settled = {"run": run, "profiles": json.loads(stored["profiles"]), "attempts": []}
    if not stored["finished"]:
        settled = json.loads(stored["baseline"]) or {"run": "", "profiles": [], "attempts": [run]}
    roles = settled["profiles"]
    columns = {settled["run"]: [*VECTORS, *ROLES]} if roles else {}
    if settings:
        columns[run] = [*VECTORS, *(ROLES if settings["roles"] else ())]
    return stored | {
        "settled": settled["run"],
        "attempts": settled["attempts"],
        "profiles": json.dumps(roles),
        "columns": json.dumps(columns),
        "numbers": "{}",
        "node_count": stored["node_count"] or sum(role["size"] for role in roles),
        # A lower bound, as a role's degree was a geometric mean.
        "edge_count": int(sum(role["size"] * role["measures"]["degree"] for role in roles) / 2),
    }


def new_run_id() -> str:
    return f"{RUN_STAMP}{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}"
