"""A result into the database that its graph came from."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from ..database.connection import Database
from ..database.origin import origin_of
from ..database.prefix import Prefix, Target
from ..database.write import Written, write_columns
from ..result import Result, require_result

if TYPE_CHECKING:
    from neo4j import Driver


@dataclass(frozen=True)
class WrittenResult(Written):
    result: Result = field(repr=False)
    """What was written. Its roles continue the prefix's, so their numbers may be others."""


def write_neo4j(
    driver: Driver | Database,
    result: Result,
    *,
    prefix: str | None = None,
    overwrite: bool = False,
    force: bool = False,
    index: bool = False,
) -> WrittenResult:
    """Store a result as `<prefix>_*` properties of its nodes. `prefix` defaults to the method.

    If the prefix holds an earlier run, its roles are continued: the returned `result` has them as
    they were written. A write that would wipe or scramble them is refused, unless `force` goes on
    with their numbers, or `overwrite` starts anew. `overwrite` also replaces properties that aren't
    ours. `index` creates a vector index for each label written.
    """
    require_result(result)
    db = origin_of(result.source, driver)[1]
    target = Target(result.method if prefix is None else prefix, index, overwrite, force)
    chosen = result.source, result.nodes, target, result.settings, result.columns.names
    opened = Prefix.open(db, *chosen)
    if opened.start:
        result = result.continuing(opened.start)
    elif result.assignment:  # these nodes had no role under this prefix
        found = result.assignment
        result = replace(result, assignment=replace(found, earlier=np.full(len(found.roles), -1)))
    opened, result = settle(opened, result)
    return WrittenResult(**vars(write_result(opened, result)), result=result)


def settle(prefix: Prefix, result: Result) -> tuple[Prefix, Result]:
    """The last check before a write: both as they are, or starting anew if `overwrite` says so."""
    if prefix.start is None or prefix.continues_with(result.settings, result.assignment):
        return prefix, result
    return replace(prefix, start=None), result.continuing(None)


def write_result(prefix: Prefix, result: Result) -> Written:
    lineage = result.assignment.lineage if result.assignment else None
    return write_columns(prefix, result.columns, result.settings, lineage)
