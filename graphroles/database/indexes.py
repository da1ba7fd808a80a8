"""Vector indexes on a prefix's embedding. They are Euclidean, as roles are."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from ..compute.progress import track
from ..errors import DatabaseError
from ..properties import Properties
from .connection import Database
from .cypher import asking

POLL_SECONDS = 0.2


class VectorIndex(NamedTuple):
    name: str
    label: str
    width: int | None
    similarity: str
    state: str

    def fits(self, width: int) -> bool:
        return self.width in (None, width)


def vector_indexes(db: Database, names: Properties) -> list[VectorIndex]:
    return [VectorIndex(*row) for row in db.read(asking.VECTOR_INDEXES, property=names.embedding)]


class IndexPlan(NamedTuple):
    """What a write does about indexes. One of another width would silently ignore its vectors."""

    obsolete: list[str]
    missing: dict[str, str]
    """The name of the index to create for each label."""
    kept: list[str]
    ours: list[str]

    @classmethod
    def of(
        cls, db: Database, names: Properties, width: int, labels: Sequence[str], ours: Sequence[str]
    ) -> IndexPlan:
        """`labels` want an index, and so does any label that has one of `ours`."""
        existing = vector_indexes(db, names)
        if not width:  # no vectors are written
            return cls([each.name for each in existing if each.name in ours], {}, [], [])
        misfits = [index for index in existing if not index.fits(width)]
        for index in misfits:
            if index.name not in ours:
                raise DatabaseError(
                    f"The vector index {index.name!r} on {names.embedding} has {index.width} "
                    f"dimensions, not {width}, and isn't ours to replace. Drop it, or use "
                    f"--dimensions {index.width} or another --prefix."
                )
        kept = {index.label: index.name for index in existing if index.fits(width)}
        wanted = sorted({*labels, *(index.label for index in misfits)} - set(kept))
        missing = {label: f"{names.embedding}_{label}" for label in wanted}
        still_ours = [name for name in kept.values() if name in ours]
        obsolete = [index.name for index in misfits]
        return cls(obsolete, missing, list(kept.values()), [*still_ours, *missing.values()])


def drop_indexes(db: Database, indexes: Sequence[str]) -> None:
    for name in indexes:
        db.write(asking.drop_index(name))


def create_indexes(db: Database, names: Properties, width: int, wanted: dict[str, str]) -> None:
    """Return when they are filled."""
    if not wanted:
        return
    with track("Building the vector index"):
        for label, name in wanted.items():
            db.write(asking.create_index(name, label, names, width))
        while "POPULATING" in (states := _states(db, names, wanted)).values():
            time.sleep(POLL_SECONDS)
    for name, state in states.items():
        if state != "ONLINE":
            raise DatabaseError(
                f"The values are written, but the index {name!r} is {state}. See SHOW INDEXES."
            )


def _states(db: Database, names: Properties, wanted: dict[str, str]) -> dict[str, str]:
    found = {index.label: index.state for index in vector_indexes(db, names)}
    return {name: found.get(label, "taken for something else") for label, name in wanted.items()}
