"""The node that describes a prefix's latest run, and that lets one run at a time write under it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from ..errors import DatabaseError
from .connection import Database
from .cypher import writing
from .record import DamagedRecordError, StoredRun

if TYPE_CHECKING:
    from neo4j import Transaction

T = TypeVar("T")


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
