"""Keeps numerical libraries on one thread each, so that `Run.threads` alone governs the cores."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

import scipy.linalg  # noqa: F401  (a limit reaches only the libraries that are already loaded)
from threadpoolctl import ThreadpoolController

_lock, _blas_limits, _users = Lock(), ExitStack(), 0


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """Their threaded sums also depend on the thread count, which results must not.

    BLAS has one setting for the process, which the last thread to leave restores. OpenMP has one
    for each thread.
    """
    global _users
    libraries = ThreadpoolController()
    with libraries.select(user_api="openmp").limit(limits=1):
        with _lock:
            _users += 1
            _blas_limits.enter_context(libraries.select(user_api="blas").limit(limits=1))
        try:
            yield
        finally:
            with _lock:
                _users -= 1
                if not _users:
                    _blas_limits.close()
