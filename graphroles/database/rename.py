"""Gives a role a name that later runs keep."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..compute.arrays import Array
from ..errors import OptionError
from .batches import patiently
from .bookkeeping import Claim
from .connection import Database
from .cypher import writing
from .preflight import check_properties
from .record import new_run_id
from .roster import written_ids
from .stored import stored_run

if TYPE_CHECKING:
    from neo4j import Driver

LONGEST_NAME = 200


@dataclass(frozen=True)
class Renamed:
    prefix: str
    role: int
    name: str
    former_name: str
    nodes: int


def rename(
    driver: Driver | Database, role: int, name: str | None, *, prefix: str | None = None
) -> Renamed:
    """Name a stored role, on its nodes and for all later runs. With None, its rule names it."""
    if name is not None and not (isinstance(name, str) and len(name) <= LONGEST_NAME):
        raise OptionError(f"A role's name is text of at most {LONGEST_NAME} characters.")
    db = Database.of(driver)
    record = stored_run(db, prefix)
    former, name = record.role(role), (name or "").strip() or None
    for other in record.profiles:
        if other.name == name and other is not former:
            raise OptionError(f"Role {other.number} has the name {name!r}. Choose another.")
    ids = written_ids(db, record)
    check_properties(db, record.prefix, ["role_name"], ids[:1])
    renamed = replace(record, owner=new_run_id(), lineage=record.lineage.renamed(role, name))
    claim = Claim.take(db, replace(renamed, finished=False), record)
    statement = writing.rename_role(record.prefix)
    given = {"run": record.run, "role": role, "name": (name := renamed.role(role).name)}

    def write(some: Array) -> int:
        return int(claim.write(lambda tx: tx.run(statement, given, ids=some).value()[0]))

    nodes = sum(count for _, count in patiently(write, ids, label="Renaming"))
    claim.save(renamed)
    return Renamed(record.prefix, role, name, former.name, nodes)
