"""A driver with a database name, and the one way in which transactions are run and retried."""

from __future__ import annotations

import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from ..errors import DatabaseError, OptionError
from . import failures, tuning
from .cypher import common
from .failures import DeniedError as DeniedError
from .failures import TooLargeError as TooLargeError

if TYPE_CHECKING:
    from neo4j import Driver, Record, Session, Transaction

T = TypeVar("T")

NO_TIME_LIMIT = 0
NOTIFICATIONS: Any = "OFF"

can_shrink: ContextVar[bool] = ContextVar("can_shrink", default=False)
"""Whether the caller can try a smaller batch, which beats waiting for the server's memory."""
_answered: WeakSet[Driver] = WeakSet()
"""A server that has never answered is not waited for: its address is likely wrong."""


@dataclass(frozen=True)
class Login:
    uri: str
    user: str
    password: str | None = field(repr=False)
    token: str | None = field(default=None, repr=False)

    @property
    def address(self) -> str:
        """The URI as it may be printed."""
        return re.split("[?;#]", self.uri)[0]

    def open(self) -> Driver:
        from neo4j import GraphDatabase, basic_auth, bearer_auth
        from neo4j.exceptions import ConfigurationError

        if re.search(r"@|[?&;#].*(pass|pwd|secret|token|auth)", self.uri, re.IGNORECASE):
            raise OptionError("The address must hold no password. Put it in NEO4J_PASSWORD.")
        auth = None if self.password is None else basic_auth(self.user, self.password)
        auth = bearer_auth(self.token) if self.token else auth
        if self.uri.startswith(("bolt", "neo4j")):
            with suppress(ConfigurationError, ValueError):
                return GraphDatabase.driver(self.uri, auth=auth, telemetry_disabled=True)
        raise OptionError(
            f"{self.address!r} is not a Neo4j address. Write it as in bolt://localhost:7687 "
            "or neo4j+s://host."
        )


@dataclass(frozen=True, eq=False)
class Database:
    """One database of a server. If it came from `connect`, it can be sent to other processes."""

    driver: Driver = field(repr=False)
    name: str | None = None
    """As it was given: an alias may lead to a database of another name. None is the home one."""
    login: Login | None = None

    @classmethod
    def connect(
        cls,
        uri: str,
        user: str = "neo4j",
        password: str | None = None,
        name: str | None = None,
        *,
        token: str | None = None,
    ) -> Database:
        """Open a driver, and fail at once unless the database answers.

        A bearer `token`, as single sign-on gives it, replaces the user and the password.
        """
        login = Login(uri, user, password, token)
        db = cls(login.open(), name, login)
        try:
            db.identify()
        except BaseException:
            db.close()
            raise
        return db

    @classmethod
    def of(cls, driver: Driver | Database, name: str | None = None) -> Database:
        from neo4j import Driver

        if isinstance(driver, Database):
            return cls(driver.driver, name or driver.name, driver.login)
        if not isinstance(driver, Driver):
            raise OptionError(f"Expected a neo4j.Driver, not {type(driver).__name__}.")
        return cls(driver, name)

    @property
    def title(self) -> str:
        """What to call it in a message."""
        return self.name or str(self.identify()["name"])

    def close(self) -> None:
        self.driver.close()

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        if self.login is None:
            raise TypeError("Only a Database that came from Database.connect can be pickled.")
        return _reopened, (self.login, self.name)

    @property
    def routed(self) -> bool:
        from neo4j import Neo4jDriver

        return isinstance(self.driver, Neo4jDriver)

    def identify(self) -> Record:
        """The database's `name` and its store's `id`."""

        def ask() -> Record:
            with self.session() as session:
                return session.run(common.STORE).single(strict=True)

        first = self.driver not in _answered
        store = self.retrying(ask, await_server=not first)
        _answered.add(self.driver)
        if first and self.routed:
            self._catch_up()
        return store

    def _catch_up(self) -> None:
        """Get the leader's bookmark, so that followers show what an earlier process wrote."""
        # Without a leader, as on a read-only database, nothing is being written.
        with suppress(DatabaseError), self.explaining(), self.session(write=True) as session:
            session.run("RETURN 1").consume()

    def session(self, write: bool = False, **settings: Any) -> Session:
        """Sessions share bookmarks, so that on a cluster each sees what the others wrote."""
        return self.driver.session(
            database=self.name,
            default_access_mode="WRITE" if write else "READ",
            bookmark_manager=self.driver.execute_query_bookmark_manager,
            notifications_min_severity=NOTIFICATIONS,
            **settings,
        )

    def read(self, query: str, /, **parameters: Any) -> list[Record]:
        return self.transact(lambda tx: list(tx.run(query, parameters)))

    def scan(self, query: str, /, **parameters: Any) -> list[Record]:
        """`read` without the server's time limit, for a scan that Neo4j has no way to cut."""
        return self.transact(lambda tx: list(tx.run(query, parameters)), seconds=NO_TIME_LIMIT)

    def write(self, query: str, /, **parameters: Any) -> list[Record]:
        """The statement must be safe to run twice."""
        return self.transact(lambda tx: list(tx.run(query, parameters)), write=True)

    def transact(
        self, work: Callable[[Transaction], T], write: bool = False, seconds: float | None = None
    ) -> T:
        """Run `work` in a transaction, and again after a deadlock, a restart or a lost commit.

        `seconds` replaces the server's time limit. Past it, a wait for a lock is a `LockedError`.
        """
        from neo4j.exceptions import Neo4jError

        def attempt() -> T:
            began = time.monotonic()
            try:
                with self.session(write) as opened, opened.begin_transaction(timeout=seconds) as tx:
                    return work(tx)
            except Neo4jError as error:
                code, late = (
                    failures.code_of(error),
                    seconds and time.monotonic() - began >= seconds,
                )
                # What can't be made smaller and still runs out of our own time is held up too.
                stalled = "TransactionTimedOut" in code and not can_shrink.get()
                if late and (stalled or code.endswith("LockClientStopped")):
                    raise failures.LockedError("Another transaction holds a lock.") from error
                raise

        return self.retrying(attempt)

    def retrying(self, attempt: Callable[[], T], await_server: bool = True) -> T:
        """Call `attempt` until it passes, for as long as its errors are of the passing kind.

        The driver's own retries would repeat a batch that is too large, and not a lost commit.
        """
        from neo4j.exceptions import DriverError, Neo4jError, ServiceUnavailable

        pause, since = 0.05, None
        with self.explaining():
            while True:
                try:
                    return attempt()
                except (DriverError, Neo4jError) as error:
                    since = since or time.monotonic()
                    absent = isinstance(error, ServiceUnavailable) and not await_server
                    if absent or time.monotonic() - since >= self._patience(error):
                        raise
                time.sleep(pause * random.uniform(0.5, 1.5))
                pause = min(2 * pause, 2)

    def _patience(self, error: Exception) -> float:
        """For how many seconds to try again after this error."""
        if failures.code_of(error).endswith(failures.ENDED_CODES):
            return tuning.RETRY_SECONDS if self._is_going_down() else 0
        if failures.is_full_pool(error):
            return 0 if can_shrink.get() else tuning.FULL_POOL_SECONDS
        if "TransactionTimedOut" in failures.code_of(error):
            return 0 if can_shrink.get() else tuning.SLOW_START_SECONDS
        return tuning.RETRY_SECONDS if failures.may_pass(error, self.routed) else 0

    def _is_going_down(self) -> bool:
        """A database that shuts down takes no new transactions, and then ends the open ones."""
        try:
            with self.explaining(), self.session() as session:
                session.run("RETURN 1").consume()
        except DatabaseError:
            return True
        return False

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the driver's errors into ours."""
        from neo4j.exceptions import DriverError, Neo4jError

        try:
            yield
        except (DriverError, Neo4jError) as error:
            server = f"Neo4j at {self.login.address}" if self.login else "Neo4j"
            raise failures.explained(error, server, self.name) from error


@cache
def _reopened(login: Login, name: str | None) -> Database:
    """A worker keeps one driver for all its blocks."""
    return Database(login.open(), name, login)
