"""The contents of a report, from a stored run. The server picks the sample, and sends only that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import DatabaseError, OptionError
from ..progress import track
from ..reporting.contents import (
    MAP_POINTS,
    NEEDS_ROLES,
    NEIGHBOURS_SEEN,
    OUTLIERS,
    Contents,
    Link,
    Member,
    Neighbourhood,
    drawn_roles,
    quotas,
)
from ..roles.records import Role
from . import cypher
from .batches import in_batches
from .bookkeeping import StoredRun, load_record
from .connection import Database
from .names import Properties, quote
from .stored import stored_run

if TYPE_CHECKING:
    from neo4j import Driver

VECTORS_PER_READ = 250
LUCK = "(id(n) % 1000003 * 618037 % 1000003) / 1000003.0"
"""Spreads ids evenly from 0 to 1, and the same way each time."""


@dataclass(frozen=True)
class _Source:
    db: Database
    record: StoredRun

    def value(self, field: str) -> str:
        return f"n.{quote(getattr(Properties.of(self.record.prefix), field))}"

    @property
    def written(self) -> str:
        return f"MATCH (n{cypher.any_of(self.record.labels)}) WHERE {self.value('run')} = $run"

    @property
    def name(self) -> str:
        values = [
            f"CASE WHEN n:{quote(label)} THEN n.{quote(name)} END" if label else f"n.{quote(name)}"
            for label, name in self.record.keys
        ]
        return f"coalesce({', '.join([*values, 'elementId(n)'])})"

    @property
    def types(self) -> str:
        return cypher.any_of(self.record.selection.types)

    def read(self, query: str, **parameters: Any) -> list[Any]:
        return self.db.read(query, run=self.record.run, **parameters)

    def members(self, nodes: Sequence[int]) -> dict[int, Member]:
        run, role, score = map(self.value, ("run", "role", "outlier_score"))
        query = f"""{cypher.EACH_NODE} RETURN i, {self.name}, labels(n),
            CASE WHEN {run} = $run THEN [{role}, toFloatOrNull({score})] ELSE [null, null] END"""
        return {
            node: Member(str(name), tuple(labels), *found)
            for node, name, labels, found in self.read(query, ids=list(nodes))
        }

    def neighbours(self, node: int, most: int) -> tuple[int, list[int]]:
        selected = cypher.selected(self.record.selection.labels)
        around = f"MATCH (a)-[{self.types}]-(n) WHERE id(a) = $id AND n <> a AND {selected}"
        some = self.read(f"{around} RETURN DISTINCT id(n) LIMIT $most", id=node, most=most)
        count = len(some)
        if count == most == NEIGHBOURS_SEEN:
            count = self.read(f"{around} RETURN count(DISTINCT n)", id=node)[0][0]
        return count, [other for (other,) in some]

    def links(self, nodes: Sequence[int]) -> list[Link]:
        query = f"""{cypher.EACH_NODE} MATCH (n)-[r{self.types}]->(m) WHERE id(m) IN $ids AND m <> n
            RETURN DISTINCT i, id(m), type(r)"""
        return [Link(*row) for row in self.read(query, ids=list(nodes))]

    def sample(self) -> list[int]:
        """Each role's quota, roughly, and its typical nodes."""
        profiles = self.record.profiles
        sizes = np.array([role.size for role in profiles])
        rates = np.zeros(self.record.next_number)
        rates[[role.number for role in profiles]] = quotas(sizes, MAP_POINTS) / sizes
        typical = [name for role in profiles for name in _spellings(role.typical[0])]
        query = f"""{self.written} AND ({LUCK} < $rates[toIntegerOrNull({self.value("role")})]
            OR toStringOrNull({self.name}) IN $typical) RETURN id(n) ORDER BY id(n)"""
        return [node for (node,) in self.read(query, rates=rates, typical=typical)]

    def outliers(self) -> list[int]:
        score = f"toFloatOrNull({self.value('outlier_score')})"
        query = f"""{self.written} AND {score} IS NOT NULL
            RETURN id(n) ORDER BY {score} DESC, id(n) LIMIT $most"""
        return [node for (node,) in self.read(query, most=OUTLIERS)]

    def vectors(self, nodes: Sequence[int]) -> dict[int, list[float]]:
        """Of the nodes that still have a whole one."""
        query = f"{cypher.EACH_NODE} RETURN i, {self.value('embedding')}"
        batches = in_batches(
            lambda ids: self.read(query, ids=ids), np.array(nodes), VECTORS_PER_READ
        )
        width = self.record.settings["dimensions"]
        rows = (row for batch in batches for row in batch)
        return {node: each for node, each in rows if isinstance(each, list) and len(each) == width}


def read_excerpt(driver: Driver | Database, prefix: str | None = None) -> Contents:
    db = Database.of(driver)
    record = stored_run(db, prefix)
    if not record.profiles:
        raise OptionError(NEEDS_ROLES)
    source, numbers = _Source(db, record), {role.number for role in record.profiles}
    with track("Reading a sample"):
        found = source.members(source.sample())
        vectors = source.vectors([node for node in found if found[node].role in numbers])
        sample = {node: found[node] for node in vectors}
        if not sample:
            raise DatabaseError(f"No node has the roles of {record.prefix!r} now. Run embed again.")
        outliers = source.members(source.outliers()).values()
        centres = {role.number: _typical(role, sample) for role in drawn_roles(record.profiles)}
        neighbourhoods = {
            number: Neighbourhood.around(source, centre)
            for number, centre in centres.items()
            if centre is not None
        }
    if (now := load_record(db, record.prefix)) is None or now.run != record.run:
        raise DatabaseError(f"The prefix {record.prefix!r} changed meanwhile. Try again.")
    return Contents(
        prefix=record.prefix,
        run=record.run,
        settings=record.settings,
        labels=record.labels,
        profiles=record.profiles,
        sample=list(sample.values()),
        vectors=np.array(list(vectors.values()), np.float32),
        outliers=[member for member in outliers if member.role in numbers],
        neighbourhoods=neighbourhoods,
        by_query=record.selection.query is not None,
    )


def _spellings(name: object) -> list[str]:
    """A graph's ids read `Label:value` where labels share values."""
    return [str(name), str(name).partition(":")[2]]


def _typical(role: Role, sample: dict[int, Member]) -> int | None:
    """The run's most typical node or, if that has gone, the sample's."""
    names = _spellings(role.typical[0])
    own = (node for node, member in sample.items() if member.role == role.number)
    return min(own, key=lambda n: (sample[n].name not in names, sample[n].score or 0), default=None)
