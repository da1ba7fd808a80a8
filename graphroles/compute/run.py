"""The settings of one run, and the one place where work is cut into blocks and executed."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from .arrays import Array
from .progress import track

T = TypeVar("T")


class Cluster(Protocol):
    """Workers in other processes."""

    def map(
        self, work: Callable[..., T], blocks: list[slice], shared: tuple[Any, ...]
    ) -> Generator[T, None, None]: ...


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Run:
    """What every stage is told: the width to produce, the seed, and how to run blocks."""

    dimensions: int | None = None
    seed: int = 0
    threads: int = field(default_factory=usable_cores)
    cluster: Cluster | None = None

    @property
    def local(self) -> Run:
        """The same run on this machine's threads, for blocks that fill a shared array."""
        return replace(self, cluster=None)

    def map(
        self, work: Callable[..., T], count: int, *shared: Any, size: int = 8192, label: str = ""
    ) -> Iterator[T]:
        """Yield `work(block, *shared)` for consecutive slices of `range(count)`, in order.

        Blocks depend on `size` alone, so results don't depend on the number of threads or
        workers. Only a few results are ever waiting, so they can be consumed as a stream.
        """
        blocks = [slice(start, min(start + size, count)) for start in range(0, count, size)]
        execute = self.cluster.map if self.cluster else self._map_threads
        with track(label, count) as advance, closing(execute(work, blocks, shared)) as results:
            for block, result in zip(blocks, results, strict=True):
                advance(block.stop - block.start)
                yield result

    def stack(
        self,
        work: Callable[..., Array],
        count: int,
        *shared: Any,
        size: int = 8192,
        label: str = "",
    ) -> Array:
        """`map` for work that returns a row for each item of its block: all rows, as one array."""
        import numpy as np

        whole: dict[str, Array] = {}

        def keep(block: slice, part: Array) -> None:
            if not whole:  # of threads that race here, setdefault lets one win
                whole.setdefault("rows", np.empty((count, *part.shape[1:]), part.dtype))
            whole["rows"][block] = part

        if self.cluster:
            for index, part in enumerate(self.map(work, count, *shared, size=size, label=label)):
                keep(slice(index * size, (index + 1) * size), part)
        else:  # the first write to fresh memory is slow, so the threads share that too
            list(self.map(lambda b: keep(b, work(b, *shared)), count, size=size, label=label))
        return whole.get("rows", np.empty(0))

    def steps(self, count: int, label: str) -> Iterator[int]:
        """`range(count)` with a progress bar, for a loop that can't be shared among threads."""
        with track(label, count) as advance:
            for step in range(count):
                yield step
                advance(1)

    def _map_threads(
        self, work: Callable[..., T], blocks: list[slice], shared: tuple[Any, ...]
    ) -> Generator[T, None, None]:
        if self.threads == 1 or len(blocks) == 1:
            yield from (work(block, *shared) for block in blocks)
            return
        pool = ThreadPoolExecutor(self.threads)
        try:
            yield from in_order(
                (pool.submit(work, block, *shared) for block in blocks), ahead=4 * self.threads
            )
        finally:
            pool.shutdown(cancel_futures=True)


def in_order(futures: Iterator[Any], ahead: int) -> Iterator[Any]:
    """The results of lazily submitted futures, with at most `ahead` of them outstanding."""
    waiting: deque[Any] = deque()
    for future in futures:
        waiting.append(future)
        if len(waiting) >= ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()
