"""What a run with roles attaches to its record, so that no later question needs every node."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..compute.arrays import Array
from ..roles.lineage import Assignment, Centre, Lineage, centres_from_arrays, centres_to_arrays
from .attachments import Arrays, attached
from .connection import Database
from .record import StoredRun

if TYPE_CHECKING:  # importing it loads numba, which a lookup has no time for
    from ..roles.moves import Moves

CENTRES, MOVES, EXTREMES = "centres", "moves", "extremes"
KNOWN = "known"
"""Of a prediction: the `ids` of the nodes whose class was given, and their `classes`."""
AT_EACH_END = 500
"""So many of each role's most typical nodes are kept, and as many of its least typical."""
FEW_NODES = 20_000
"""Up to this many, asking every node takes no time."""


def findings_of(
    ids: Array, found: Assignment | None, moves: Moves | None, earlier: Lineage, space: str
) -> dict[str, Arrays | None]:
    """The attachments for the roles of the nodes with `ids`."""
    if found is None or moves is None:
        return dict.fromkeys((CENTRES, MOVES, EXTREMES))
    centres = centres_to_arrays(found.centres) | {"space": np.array(space)}
    told = {"reasons": moves.reasons, "names": [[x.number, x.name] for x in earlier.roles]}
    moved = {
        "ids": ids[moves.rows],
        "roles": found.roles[moves.rows],
        "distances": moves.distances,
        "told": np.array(json.dumps(told)),
    }
    extremes = {"ids": np.unique(ids[_extremes(found)])} if len(ids) > FEW_NODES else None
    return {CENTRES: centres, MOVES: moved, EXTREMES: extremes}


def _extremes(found: Assignment) -> Array:
    ends = []
    for role in found.lineage.roles:
        rows = np.flatnonzero(found.roles == role.number)
        for scores in (found.outlier_scores[rows], -found.outlier_scores[rows]):
            ends.append(
                rows[np.argpartition(scores, min(AT_EACH_END, len(rows) - 1))[:AT_EACH_END]]
            )
    return np.concatenate(ends)


def stored_extremes(db: Database, record: StoredRun) -> Array | None:
    """The ids of the most and the least typical nodes of each role, if there are many nodes."""
    stored = attached(db, record, EXTREMES)
    return None if stored is None else stored["ids"]


def stored_centres(db: Database, record: StoredRun, space: str) -> Sequence[Centre]:
    """The centres of the last finished run's roles, if they lie in `space`."""
    if (stored := attached(db, record, CENTRES)) is None or stored["space"].item() != space:
        return ()
    return centres_from_arrays(stored)


@dataclass(frozen=True, eq=False)
class StoredMoves:
    """The nodes that the last run moved, the largest move first."""

    ids: Array
    roles: Array
    distances: Array
    reasons: list[str]
    former_names: dict[int, str]
    """What the roles were called before that run."""


def stored_moves(db: Database, record: StoredRun) -> StoredMoves | None:
    if (stored := attached(db, record, MOVES)) is None:
        return None
    told = json.loads(stored["told"].item())
    arrays = stored["ids"], stored["roles"], stored["distances"]
    return StoredMoves(*arrays, told["reasons"], dict(told["names"]))
