"""Work on many nodes, in transactions that the server has the memory and the patience for."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ..compute.arrays import Array
from ..compute.run import Run
from . import tuning
from .connection import Database, can_shrink
from .failures import TooLargeError

T = TypeVar("T")


def shrinking(work: Callable[[Array], T], rows: Array) -> list[T]:
    """`work(rows)`, or its results on ever smaller parts while the server finds them too large."""
    token = can_shrink.set(len(rows) > 1)
    try:
        return [work(rows)]
    except TooLargeError:
        if len(rows) < 2:
            raise
    finally:
        can_shrink.reset(token)
    half = len(rows) // 2
    return shrinking(work, rows[:half]) + shrinking(work, rows[half:])


def in_batches(work: Callable[[Array], T], rows: Array, size: int, label: str = "") -> Iterator[T]:
    """The results of `work` on consecutive parts of `rows`, a few at a time on this machine."""
    run = Run(threads=tuning.READERS)
    for results in run.map(lambda b: shrinking(work, rows[b]), len(rows), size=size, label=label):
        yield from results


def in_parts(db: Database, scan: str, **parameters: Any) -> list[Any]:
    """The rows of a scan that takes one of `$parts` parts. A server gives a statement one core."""

    def read(part: slice) -> list[Any]:
        return db.read(scan, parts=tuning.READERS, part=part.start, **parameters)

    parts = Run(threads=tuning.READERS).map(read, tuning.READERS, size=1)
    return [row for rows in parts for row in rows]
