"""Which guard vouches for which graph. A graph holds only the name of its lease.

Reads that follow each other closely share a guard, so that graphs which are kept alive can't empty
the driver's pool. A guard ends with its last lease, or when it has been idle for a while.
"""

import secrets
import threading
import time
from contextlib import AbstractContextManager, nullcontext

from . import tuning
from .connection import Database
from .guard import Guard

_guards: dict[str, Guard] = {}
_lock = threading.RLock()  # the garbage collector can end a lease at any moment


def take_lease(db: Database) -> str:
    """The name of a new lease, on a guard that is open now."""
    young = time.monotonic() - tuning.GUARD_SHARED_SECONDS
    with _lock:
        own = {each for each in list(_guards.values()) if each.db.driver is db.driver}
    usable = (each for each in own if each.db.name == db.name and each.began > young)
    guard = next((each for each in usable if each.holds), None)
    guard = guard or Guard(db, tuning.GUARD_IDLE_SECONDS)
    with _lock:
        _guards[lease := secrets.token_hex(16)] = guard
    return lease


def end_lease(lease: str | None) -> None:
    with _lock:
        guard = _guards.pop(lease or "", None)
        unused = guard not in list(_guards.values())
    if guard and unused:
        guard.release()


def renew_lease(lease: str, newer: str) -> None:
    """Put `lease` on the guard of the lease `newer`."""
    end_lease(lease)
    with _lock:
        _guards[lease] = _guards[newer]


def open_guard(lease: str) -> Guard | None:
    """The lease's guard, if it is still open."""
    guard = _guards.get(lease)
    return guard if guard and guard.holds else None


def in_use(lease: str | None) -> AbstractContextManager[None]:
    """Keeps the lease's guard, if there is one, from ending for idleness."""
    guard = _guards.get(lease or "")
    return guard.in_use() if guard else nullcontext()
