"""Runs a run's blocks on a Dask cluster."""

from __future__ import annotations

import warnings
import weakref
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeVar

from ..errors import GraphRolesError, OptionError, PluginError
from .run import in_order

T = TypeVar("T")
WAIT_SECONDS = 15


@dataclass(frozen=True, repr=False)
class _Sealed:
    """Keeps Dask from looking into a value, or printing it in a log or on the dashboard."""

    value: Any


class DaskCluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._sent: dict[int, tuple[Any, Any]] = {}
        weakref.finalize(self, client.close)

    @classmethod
    def connect(cls, address: str, modules: list[str]) -> DaskCluster:
        """A cluster whose workers can all import `modules`."""
        if find_spec("distributed") is None:
            raise OptionError("A scheduler needs Dask. In the checkout: pip install '.[dask]'")
        distributed: Any = import_module("distributed")
        try:
            client = distributed.Client(address, timeout=WAIT_SECONDS, set_as_default=False)
            cluster = cls(client)
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except (OSError, ValueError) as error:
            raise OptionError(f"No Dask scheduler with workers at {address}: {error}") from None
        cluster._require(modules)
        return cluster

    def _require(self, modules: list[str]) -> None:
        # Stages from a notebook travel with their code.
        for package in {"graphroles", *(name.partition(".")[0] for name in modules)} - {"__main__"}:
            for worker, found in self._client.run(_finder(package)).items():
                if not found:
                    raise PluginError(f"The worker {worker} lacks {package}. Install it there.")

    def map(
        self, work: Callable[..., T], blocks: list[slice], shared: tuple[Any, ...]
    ) -> Generator[T, None, None]:
        from distributed import KilledWorker

        sent = [self._send(value) for value in (work, *shared)]
        tasks = (self._client.submit(_block, block, *sent, pure=False) for block in blocks)
        try:
            yield from in_order(tasks, ahead=4 * max(sum(self._client.nthreads().values()), 1))
        except (KilledWorker, CancelledError) as error:
            raise GraphRolesError(f"The Dask cluster gave up: {error}") from None

    def _send(self, value: Any) -> Any:
        """Once for each value. As a task, unlike scattered data, it outlives any worker."""
        if id(value) not in self._sent:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                future = self._client.submit(_shared, _Sealed(value), pure=False)
            self._sent[id(value)] = value, future  # holding the value keeps its id from reuse
        return self._sent[id(value)][1]


def _finder(package: str) -> Callable[[], bool]:
    """A closure is sent as code, so it runs even on a worker without graphroles."""
    return lambda: find_spec(package) is not None


def _shared(sealed: _Sealed) -> _Sealed:
    return sealed


def _block(block: slice, work: _Sealed, *shared: _Sealed) -> Any:
    return work.value(block, *(sealed.value for sealed in shared))
