"""Vector indexes on a prefix's embedding. They are Euclidean, as roles are."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from ..compute.progress import track
from ..errors import DatabaseError, RefusedWriteError
from ..properties import Properties
from .connection import Database
from .cypher import asking
from .failures import GRANTS, DeniedError

POLL_SECONDS = 0.2
CROWD = 8
"""This many equal vectors begin to fill each other's links in an index, and trap searches."""
NUDGE = 1e-4


class VectorIndex(NamedTuple):
    name: str
    labels: list[str]
    width: int | None
    similarity: str
    state: str

    def fits(self, width: int | None) -> bool:
        return width is None or self.width in (None, width)


def vector_indexes(db: Database, names: Properties) -> list[VectorIndex]:
    return [VectorIndex(*row) for row in db.read(asking.VECTOR_INDEXES, property=names.embedding)]


def nudge_size(width: int, tolerance: float) -> float:
    """By how much each value of a crowd's vectors is moved at most, to tell them apart."""
    return min(NUDGE, tolerance / 2 / math.sqrt(max(width, 1)))


class IndexPlan(NamedTuple):
    """What a write does about indexes. One of another width would silently ignore its vectors."""

    obsolete: list[str]
    missing: dict[str, str]
    """The name of the index to create for each label."""
    kept: list[str]
    ours: list[str]

    @property
    def any(self) -> bool:
        """Whether there will be an index, of ours or of the user's."""
        return bool(self.kept or self.missing)

    @classmethod
    def of(
        cls,
        db: Database,
        names: Properties,
        width: int | None,
        labels: Sequence[str],
        ours: Sequence[str],
    ) -> IndexPlan:
        """`labels` want an index, and so does any label that has one of `ours`."""
        try:
            existing = vector_indexes(db, names)
        except DeniedError as error:
            if labels or ours:
                raise DeniedError(f"Can't see the prefix's indexes. {error} {GRANTS}") from None
            existing = []
        if width == 0:  # no vectors are written
            return cls([each.name for each in existing if each.name in ours], {}, [], [])
        misfits = [index for index in existing if not index.fits(width)]
        for index in misfits:
            if index.name not in ours:
                raise RefusedWriteError(
                    f"The vector index {index.name!r} on {names.embedding} has {index.width} "
                    f"dimensions, not {width}, and isn't ours to replace. Drop it, or use "
                    f"--dimensions {index.width} or another --prefix."
                )
        kept = {x: index.name for index in existing if index.fits(width) for x in index.labels}
        wanted = sorted({*labels, *(x for index in misfits for x in index.labels)} - set(kept))
        missing = {label: f"{names.embedding}_{label}" for label in wanted}
        fitting = [index.name for index in existing if index.fits(width)]
        still_ours = [name for name in fitting if name in ours]
        obsolete = [index.name for index in misfits]
        return cls(obsolete, missing, fitting, [*still_ours, *missing.values()])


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
    found = {label: index.state for index in vector_indexes(db, names) for label in index.labels}
    return {name: found.get(label, "taken for something else") for label, name in wanted.items()}
