"""The node that describes a prefix's latest run, and that lets one run at a time write under it."""

from __future__ import annotations

import json
import secrets
import shlex
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import DatabaseError
from ..properties import RUN_STAMP
from ..roles.records import Role
from .connection import Database
from .cypher import writing
from .selection import Key, Selection

if TYPE_CHECKING:
    from neo4j import Transaction

T = TypeVar("T")

FORMAT = 1
AS_JSON = ("selection", "settings", "profiles", "keys", "baseline")


class DamagedRecordError(DatabaseError):
    """A bookkeeping node that was edited."""


@dataclass(frozen=True)
class Baseline:
    """The last run that finished, kept while later ones have not."""

    run: str
    profiles: list[Role]
    attempts: list[str]
    """The unfinished runs since, each of which started from its roles."""


@dataclass(frozen=True)
class StoredRun:
    prefix: str
    run: str
    format: int = FORMAT
    finished: bool = False
    selection: Selection = field(default_factory=Selection)
    settings: dict[str, Any] = field(default_factory=dict)
    """`Result.settings`. Empty while the prefix is being dropped."""
    profiles: list[Role] = field(default_factory=list)
    next_number: int = 0
    node_count: int = 0
    labels: list[str] = field(default_factory=list)
    """Every written node has one of these. Empty if some have no label."""
    keys: list[Key] = field(default_factory=list)
    given_keys: list[str] = field(default_factory=list)
    """The `key` that `read_neo4j` was given."""
    indexes: list[str] = field(default_factory=list)
    """The vector indexes that we created."""
    baseline: Baseline | None = None

    @property
    def began(self) -> datetime:
        return datetime.fromisoformat(self.run.removeprefix(RUN_STAMP).partition("-")[0])

    @property
    def flags(self) -> str:
        """What tells `embed` to continue this run's roles, as it is typed in a shell."""
        chosen = self.selection
        values = {
            "method": [self.settings["method"]],
            "prefix": [self.prefix] if self.prefix != self.settings["method"] else [],
            "label": chosen.labels,
            "type": chosen.types,
            "query": [chosen.query],
            "weight": [chosen.weight],
            "attribute": chosen.attributes,
            "text": chosen.text,
            "write-label": [self.settings["write_label"]],
            "key": self.given_keys,
        }
        words = [word for flag in values for x in values[flag] if x for word in (f"--{flag}", x)]
        if chosen.directed is not None:
            words.append("--directed" if chosen.directed else "--undirected")
        return shlex.join(words)

    def to_properties(self) -> dict[str, Any]:
        fields = asdict(self)
        return fields | {name: json.dumps(fields[name], default=str) for name in AS_JSON}

    @classmethod
    def from_properties(cls, stored: dict[str, Any]) -> StoredRun:
        prefix, version = stored.get("prefix"), stored.get("format")
        if isinstance(version, int) and version > FORMAT:
            raise DatabaseError(
                f"The prefix {prefix!r} was written by a newer graphroles (format {version}, "
                f"not {FORMAT}). Upgrade, or use another --prefix."
            )
        try:
            found = {name: stored[name] for name in cls.__dataclass_fields__}
            found |= {name: json.loads(stored[name]) for name in AS_JSON}
            for part in filter(None, (found, found["baseline"])):
                part["profiles"] = list(map(Role.from_json, part["profiles"]))
            found["selection"] = Selection(**found["selection"])
            found["keys"] = [Key(*key) for key in found["keys"]]
            found["baseline"] = found["baseline"] and Baseline(**found["baseline"])
            return cls(**found)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise DamagedRecordError(
                f"The bookkeeping node of the prefix {prefix!r} is damaged. "
                "Run embed with --overwrite, or drop the prefix."
            ) from None


def new_run_id() -> str:
    return f"{RUN_STAMP}{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}"


def stored_prefixes(db: Database) -> list[str]:
    return sorted({str(record.get("prefix")) for (record,) in db.read(writing.RECORDS)})


def load_record(db: Database, prefix: str, damaged_is_absent: bool = False) -> StoredRun | None:
    records = [record for (record,) in db.read(writing.RECORDS) if record.get("prefix") == prefix]
    try:
        return StoredRun.from_properties(records[-1]) if records else None
    except DamagedRecordError:
        if damaged_is_absent:
            return None
        raise


@dataclass(frozen=True)
class Claim:
    """The right to write under a prefix. A later run takes it over, and the earlier one stops."""

    db: Database
    prefix: str
    run: str

    @classmethod
    def take(cls, db: Database, record: StoredRun, seen: StoredRun | None) -> Claim:
        """Store `record`, unless a run has begun since `seen` was loaded."""
        claim = cls(db, record.prefix, record.run)

        def take(tx: Transaction) -> None:
            owners = tx.run(writing.LOCK_RECORD, prefix=record.prefix).value()[0]
            if seen and not {seen.run, record.run} & set(owners):
                raise claim._taken_over()
            tx.run(writing.SAVE_RECORD, prefix=record.prefix, record=record.to_properties())

        db.transact(take, write=True)
        return claim

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Commit `work` only if the claim still stands.

        The test comes last, while `work` holds its locks, so a later run's values always win.
        """

        def fenced(tx: Transaction) -> T:
            result = work(tx)
            if tx.run(writing.OWNERS, prefix=self.prefix).value()[0] != [self.run]:
                raise self._taken_over()
            return result

        return self.db.transact(fenced, write=True)

    def save(self, record: StoredRun) -> None:
        def save(tx: Transaction) -> None:
            if tx.run(writing.LOCK_RECORD, prefix=self.prefix).value()[0] != [self.run]:
                raise self._taken_over()
            tx.run(writing.SAVE_RECORD, prefix=self.prefix, record=record.to_properties())

        self.db.transact(save, write=True)

    def _taken_over(self) -> DatabaseError:
        return DatabaseError(
            f"Another run began to write the prefix {self.prefix!r}, so this one stopped. "
            "Let it finish, or give each run its own --prefix."
        )
