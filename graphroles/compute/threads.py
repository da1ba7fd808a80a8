"""Keeps numerical libraries on one thread each, so that `Run.threads` alone governs the cores."""

from contextlib import AbstractContextManager

import scipy.linalg  # noqa: F401  (a limit reaches only the libraries that are already loaded)
from threadpoolctl import threadpool_limits


def single_threaded_libraries() -> AbstractContextManager[object]:
    """Their threaded sums also depend on the thread count, which results must not."""
    limit: AbstractContextManager[object] = threadpool_limits(1)
    return limit
