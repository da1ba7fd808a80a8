"""Work on many nodes, in transactions that the server has the memory and the patience for."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..compute.arrays import Array
from ..compute.run import Run
from . import tuning
from .connection import can_shrink
from .failures import LockedError, TooLargeError

T = TypeVar("T")
LOGGER = logging.getLogger("graphroles")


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


def patiently(
    write: Callable[[Array], T],
    rows: Array,
    size: int | None = None,
    run: Run | None = None,
    label: str = "",
) -> Iterator[tuple[Array, T]]:
    """Parts of `rows` with the results of `write`, in no fixed order.

    A batch that meets a lock gives its own up, and is tried again in pieces after the others. So
    in the end only the locked nodes wait, each alone. No thread waits for longer than one attempt,
    which lets Ctrl-C through.
    """
    size, run = size or tuning.NODES_PER_WRITE, run or Run()
    run = replace(run, threads=min(run.threads, tuning.WRITERS))
    batches = [rows[start : start + size] for start in range(0, len(rows), size)]
    progress, told = time.monotonic(), False
    while batches:
        blocked = []
        for outcomes in run.map(_attempt, len(batches), write, batches, size=1, label=label):
            for part, results in outcomes:
                if results:
                    progress = time.monotonic()
                    yield part, results[0]
                    continue
                blocked += np.array_split(part, min(len(part), tuning.PIECES))
                if time.monotonic() - progress > tuning.LOCK_SECONDS:
                    raise LockedError(
                        f"Another transaction has kept nodes locked for {tuning.LOCK_SECONDS:.0f} "
                        "seconds. Find it with SHOW TRANSACTIONS, and run again when it has ended."
                    )
                if not told:
                    LOGGER.warning("Waiting for another transaction's lock on a selected node.")
                told = True
        batches, label = blocked, "Waiting for a lock"


def _attempt(
    block: slice, write: Callable[[Array], T], batches: list[Array]
) -> list[tuple[Array, list[T]]]:
    """Each part of a batch with its one result, or with none if it met a lock."""

    def attempt(part: Array) -> tuple[Array, list[T]]:
        try:
            return part, [write(part)]
        except LockedError:
            return part, []

    return shrinking(attempt, batches[block.start])
