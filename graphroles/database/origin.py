"""Where a graph's nodes came from, and how to be sure of finding the same ones again."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..compute.arrays import Array
from ..errors import DatabaseError, InputError
from ..graph.window import Window
from .connection import Database
from .cypher import common, writing
from .selection import Key, Selection

if TYPE_CHECKING:
    from ..graph.graph import Graph


@dataclass(frozen=True, eq=False, repr=False)
class Origin:
    """A node with a key is known by its id and key together. A guard vouches for the others."""

    database: str | None
    """As the user named it. None is the home database."""
    store: str
    selection: Selection
    given_keys: tuple[str, ...]
    ids: Array
    """Neo4j's id of each node, ascending."""
    keys: list[Key]
    key_of: Array
    """For each node, an index into `keys`, or -1."""
    values: Array | None
    """Each node's value of its key. None if no node has one."""
    lease: str | None
    """Names the guard. None if every node has a key."""
    passed_over: tuple[Key, ...] = ()
    """Unique properties that name no node, since there were several to choose from."""
    window: Window = field(default_factory=Window)
    """The selection's `since` and `until`, as they were resolved for this read."""

    @property
    def same_node(self) -> str:
        return writing.same_node(self.selection.labels, self.keys)

    def parameters(self, nodes: Array) -> dict[str, Any]:
        """What `same_node` needs to know about these nodes."""
        if self.values is None:
            return {"ids": self.ids[nodes]}
        return {"ids": self.ids[nodes], "key_of": self.key_of[nodes], "keys": self.values[nodes]}


def origin_of(graph: Graph, driver: Any) -> tuple[Origin, Database]:
    """The graph's origin and its database, which `driver` must lead to."""
    origin = graph.origin
    if not isinstance(origin, Origin):
        raise InputError("The graph wasn't read from Neo4j. Use read_neo4j, or write_file.")
    db = Database.of(driver)
    db = Database.of(db, db.name or origin.database)
    if db.read(common.STORE)[0]["id"] != origin.store:
        raise DatabaseError("The graph was read from another database. Read it from this one.")
    return origin, db
