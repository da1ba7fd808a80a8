"""The node that describes a prefix's latest run, and that lets one run at a time write under it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import DatabaseError, OutageError
from . import tuning
from .connection import Database
from .cypher import writing
from .record import DamagedRecordError, StoredRun

if TYPE_CHECKING:
    from neo4j import Transaction

T = TypeVar("T")


def stored_prefixes(db: Database) -> list[str]:
    return sorted({str(prefix) for (prefix,) in db.read(writing.PREFIXES)})


def load_record(db: Database, prefix: str, damaged_is_absent: bool = False) -> StoredRun | None:
    records = [dict(pairs) for (pairs,) in db.read(writing.RECORDS, prefix=prefix)]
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
    owner: str

    @classmethod
    def take(cls, db: Database, record: StoredRun, seen: StoredRun | None) -> Claim:
        """Store `record`, unless a run has begun since `seen` was loaded."""
        claim = cls(db, record.prefix, record.owner)

        def take(tx: Transaction) -> None:
            owners = tx.run(writing.LOCK_RECORD, prefix=record.prefix).value()[0]
            if seen and not {seen.owner, record.owner} & set(owners):
                raise claim._taken_over()
            tx.run(writing.SAVE_RECORD, prefix=record.prefix, record=record.to_properties())

        db.transact(take, write=True)
        return claim

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Commit `work` only if the claim still stands.

        The test comes last, while `work` holds its locks, so a later run's values always win.
        It has only seconds, so that it keeps nobody waiting while it waits for a lock itself.
        """

        def fenced(tx: Transaction) -> T:
            result = work(tx)
            if tx.run(writing.OWNERS, prefix=self.prefix).value()[0] != [self.owner]:
                raise self._taken_over()
            return result

        return self.db.transact(fenced, write=True, seconds=tuning.BATCH_SECONDS)

    def save(self, record: StoredRun) -> None:
        """Store `record`, and then remove the pages that it doesn't name."""
        (pages,) = self._change(writing.SAVE_RECORD, record=record.to_properties())
        for page in sorted(set(pages) - record.pages):
            self.set_page(page, None)

    def set_page(self, page: str, text: str | None) -> None:
        self._change(writing.SET_PAGE, page={page: text})

    def _change(self, statement: str, **parameters: Any) -> list[Any]:
        def change(tx: Transaction) -> list[Any]:
            if tx.run(writing.LOCK_RECORD, prefix=self.prefix).value()[0] != [self.owner]:
                raise self._taken_over()
            return tx.run(statement, parameters, prefix=self.prefix).value()

        return self.db.transact(change, write=True)

    def _taken_over(self) -> DatabaseError:
        return OutageError(
            f"Another run began to write the prefix {self.prefix!r}, so this one stopped. "
            "Let it finish, or give each run its own --prefix."
        )
