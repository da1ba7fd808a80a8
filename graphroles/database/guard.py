"""An open transaction that keeps Neo4j from giving a deleted node's id to a new one.

Neo4j frees an id only when every transaction that was open at the deletion has ended. So while
ours lasts, an id that was read means the same node or none. It holds no locks.
"""

from __future__ import annotations

import math
import secrets
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from . import tuning
from .connection import NO_TIME_LIMIT, Database
from .cypher import common

if TYPE_CHECKING:
    from neo4j import Transaction


class Guard:
    """Ends when it is released, when nothing refers to it any more, or with its connection.

    With `idle_seconds`, it also ends once it has been out of use for that long.
    """

    def __init__(self, db: Database, idle_seconds: float = math.inf) -> None:
        self.db, self.token, self.began = db, secrets.token_hex(16), time.monotonic()
        self._held = _Held(db, self.token, idle_seconds)
        self.release = weakref.finalize(self, self._held.end)
        self.release.atexit = False

    @property
    def holds(self) -> bool:
        return self._held.ping()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._held.users.append(self.token)
        try:
            yield
        finally:
            self._held.last_use = time.monotonic()
            self._held.users.pop()


def is_open(token: str, tx: Transaction) -> bool:
    """Whether the guard with this token is open on the server of `tx`. Works in any process."""
    return bool(tx.run(common.GUARD_IS_OPEN, token=token).values())


class _Held:
    def __init__(self, db: Database, token: str, idle_seconds: float) -> None:
        self.lock, self.ended = threading.Lock(), threading.Event()
        self.users: list[str] = []
        self.idle_seconds, self.last_use = idle_seconds, time.monotonic()
        db.retrying(lambda: self._begin_anywhere(db, token))
        self.heart = threading.Thread(target=self._beat, name="graphroles-guard", daemon=True)
        self.heart.start()

    def _begin_anywhere(self, db: Database, token: str) -> None:
        """In a cluster the writer hands out the ids. A read-only database has no writer."""
        from neo4j.exceptions import DriverError, Neo4jError

        try:
            self._begin(db, token, write=True)
        except (DriverError, Neo4jError):
            self._begin(db, token, write=False)

    def _begin(self, db: Database, token: str, write: bool) -> None:
        with ExitStack() as stack:
            session = stack.enter_context(db.session(write))
            self.tx = session.begin_transaction({"graphroles_guard": token}, NO_TIME_LIMIT)
            self.tx.run("RETURN 1").consume()
            with db.session(write) as later:  # its bookmark brings readers up to this moment
                later.run("RETURN 1").consume()
            self.opened = stack.pop_all()

    def ping(self) -> bool:
        with self.lock, suppress(Exception):  # a closed driver fails in many ways
            return not self.ended.is_set() and self.tx.run("RETURN true").value() == [True]
        return False

    def end(self) -> None:
        self.ended.set()
        if threading.current_thread() is not self.heart:
            self.heart.join(timeout=5)

    def _beat(self) -> None:
        """Firewalls and load balancers cut connections that stay silent."""
        while not self.ended.wait(tuning.HEARTBEAT_SECONDS) and self.ping():
            if not self.users and time.monotonic() - self.last_use > self.idle_seconds:
                self.ended.set()
        with self.lock, suppress(Exception):
            self.opened.close()
