"""What the bookkeeping node of a prefix holds."""

from __future__ import annotations

import json
import secrets
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ..errors import DatabaseError, InputError, OptionError
from ..properties import ROLES, RUN_STAMP, VECTORS
from ..roles.lineage import Lineage
from ..roles.role import Role
from .selection import Key, Selection

FORMAT = 2
PLAIN = (
    "prefix",
    "run",
    "latest",
    "owner",
    "finished",
    "settled",
    "attempts",
    "node_count",
    "edge_count",
    "labels",
    "given_keys",
    "indexes",
    "indexes_owed",
    "indexed",
    "store",
    "space",
    "tolerance",
)


class Attachment(NamedTuple):
    pages: list[str]
    """The properties of the bookkeeping node that hold it."""
    digest: str


class DamagedRecordError(DatabaseError):
    """A bookkeeping node that was edited."""


@dataclass(frozen=True)
class StoredRun:
    """While a run is unfinished, the lineage and the counts are still those of the settled one."""

    prefix: str
    run: str
    """The value of `<prefix>_run`: the latest run that began to write every node."""
    latest: str = ""
    """The latest run, which may have written only what had changed."""
    owner: str = ""
    """Whoever may write now: that run, or a later `rename` or `drop`."""
    finished: bool = False
    settled: str = ""
    """The `run` when one last finished, if any did."""
    attempts: list[str] = field(default_factory=list)
    """The `run` of each unfinished one since. On its nodes, a previous role is the settled one."""
    columns: dict[str, list[str]] = field(default_factory=dict)
    """What each run wrote, for the runs whose values may be on nodes."""
    selection: Selection = field(default_factory=Selection)
    settings: dict[str, Any] = field(default_factory=dict)
    """Those of the result or the prediction. Empty while the prefix is being dropped."""
    asked: dict[str, Any] = field(default_factory=dict)
    """What a rerun must ask for again, and `settings` don't tell: `dimensions` and `model`."""
    space: str = ""
    """Identifies the vector space."""
    tolerance: float = 0.0
    """How far a stored vector may be from the latest run's."""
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
    indexes_owed: list[str] = field(default_factory=list)
    """The labels whose index is still to be created."""
    indexed: bool = False
    """Whether equal vectors were nudged apart, as an index needs them."""
    store: str = ""
    """The id of the database, outside which the ids in attachments mean nothing."""
    attachments: dict[str, Attachment] = field(default_factory=dict)

    @property
    def pages(self) -> set[str]:
        return {page for attachment in self.attachments.values() for page in attachment.pages}

    def role(self, number: int) -> Role:
        if not (roles := {role.number: role for role in self.profiles}):
            raise InputError(f"The run {self.prefix!r} has no roles. Embed with --roles auto.")
        if isinstance(number, bool) or number not in roles:
            known = ", ".join(map(str, roles))
            raise OptionError(f"{self.prefix} has no role {number!r}. Choose from: {known}.")
        return roles[number]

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
        return datetime.fromisoformat(self.latest.removeprefix(RUN_STAMP).partition("-")[0])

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
            "given_names": list(self.lineage.given_names.items()),
            "keys": self.keys,
            "asked": self.asked,
            "attachments": self.attachments,
        }
        return (
            {name: getattr(self, name) for name in (*PLAIN, "next_number")}
            | {name: json.dumps(value, default=str) for name, value in nested.items()}
            | {"format": FORMAT, "baseline": None}  # of format 1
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
            numbers, given_names = json.loads(stored["numbers"]), json.loads(stored["given_names"])
            attachments = json.loads(stored["attachments"])
            return cls(
                **{name: stored[name] for name in PLAIN},
                columns=json.loads(stored["columns"]),
                selection=Selection(**json.loads(stored["selection"])),
                settings=json.loads(stored["settings"]),
                lineage=Lineage(roles, stored["next_number"], numbers, dict(given_names)),
                asked=json.loads(stored["asked"]),
                attachments={name: Attachment(*each) for name, each in attachments.items()},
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
    start = f"{stored['prefix']}_embedding_"
    owed = [] if stored["finished"] else [name.removeprefix(start) for name in stored["indexes"]]
    return stored | {
        "latest": run,
        "owner": run,
        "asked": "{}",
        "space": "",
        "tolerance": 0.0,
        "given_names": "[]",
        "indexes_owed": owed,
        "indexed": False,
        "store": "",
        "attachments": "{}",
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
