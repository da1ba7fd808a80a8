"""The contents of a report, from a stored run. The server picks the sample, and sends only that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.progress import track
from ..errors import DatabaseError, OptionError
from ..excerpt import (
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
from ..properties import Properties
from ..roles.role import Role
from .batches import in_batches
from .bookkeeping import load_record
from .connection import Database
from .cypher import asking, surroundings
from .edges import links_of
from .finding import rows_among
from .members import ranked_members
from .record import StoredRun
from .roster import written_ids
from .stored import stored_run

if TYPE_CHECKING:
    from neo4j import Driver

VECTORS_PER_READ = 250


@dataclass(frozen=True)
class _Source:
    db: Database
    record: StoredRun

    @property
    def names(self) -> Properties:
        return Properties.of(self.record.prefix)

    @cached_property
    def pattern(self) -> str:
        return links_of(self.db, self.record.selection)

    def read(self, query: str, **parameters: Any) -> list[Any]:
        return self.db.read(query, run=self.record.run, via=self.record.selection.via, **parameters)

    def members(self, nodes: Sequence[int]) -> dict[int, Member]:
        query = asking.named_roles(self.names, self.record.keys)
        return {
            node: Member(str(name), tuple(labels), *found)
            for node, name, labels, found in self.read(query, ids=list(nodes))
        }

    def neighbours(self, node: int, most: int) -> tuple[int, list[int]]:
        some = self.read(surroundings.neighbours(self.pattern, counted=False), id=node, most=most)
        count = len(some)
        if count == most == NEIGHBOURS_SEEN:
            count = self.read(surroundings.neighbours(self.pattern, counted=True), id=node)[0][0]
        return count, [other for (other,) in some]

    def links(self, nodes: Sequence[int]) -> list[Link]:
        query = surroundings.links_among(self.pattern)
        return [Link(*row) for row in self.read(query, ids=list(nodes))]

    def sample(self) -> list[int]:
        """Each role's quota, roughly, and its typical nodes."""
        profiles = self.record.profiles
        sizes = np.array([role.size for role in profiles])
        rates = np.zeros(self.record.next_number)
        rates[[role.number for role in profiles]] = quotas(sizes, MAP_POINTS) / sizes
        typical = [name for role in profiles for name in _spellings(role.typical[0])]
        query, ids = asking.sample(self.names, self.record.keys), written_ids(self.db, self.record)
        rows = rows_among(self.db, query, ids, run=self.record.run, rates=rates, typical=typical)
        return [node for (node,) in rows]

    def outliers(self) -> list[int]:
        return ranked_members(self.db, self.record, OUTLIERS, outliers=True)[1]

    def vectors(self, nodes: Sequence[int]) -> dict[int, list[float]]:
        """Of the nodes that still have a whole one."""
        query = asking.vectors(self.names)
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
    if (now := load_record(db, record.prefix)) is None or now.owner != record.owner:
        raise DatabaseError(f"The prefix {record.prefix!r} changed meanwhile. Try again.")
    return Contents(
        prefix=record.prefix,
        run=record.latest,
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
