"""A driver with a database name, and the one way in which transactions are run and retried."""

from __future__ import annotations

import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import DatabaseError, OptionError
from . import tuning
from .cypher import common

if TYPE_CHECKING:
    from neo4j import Driver, Record, Session, Transaction

T = TypeVar("T")

MEMORY_CODES = ("OutOfMemoryError", "TransactionMemoryLimit", "TransactionSizeLimit")
# Worth another try, though the driver doesn't think so: a node was deleted under a statement, or
# the server ended the transaction as it shut down.
RETRIED_CODES = ("EntityNotFound", "Terminated", "LockClientStopped", "DatabaseUnavailable")
DENIED_CODES = ("Forbidden", "ReadOnly", "WriteOnReadOnly", "NotALeader", "AccessMode")


class LoginError(DatabaseError):
    """The server wants other credentials."""


class DeniedError(DatabaseError):
    """The user or the database may not do this."""


class TooLargeError(DatabaseError):
    """A transaction took more memory or time than the server allows. A smaller one may pass."""


@dataclass(frozen=True)
class Login:
    uri: str
    user: str
    password: str | None = field(repr=False)

    @property
    def address(self) -> str:
        """The URI as it may be printed."""
        return re.split("[?;#]", self.uri)[0]

    def open(self) -> Driver:
        from neo4j import GraphDatabase
        from neo4j.exceptions import ConfigurationError

        if re.search(r"@|[?&;#].*(pass|pwd|secret|token|auth)", self.uri, re.IGNORECASE):
            raise OptionError("The address must hold no password. Put it in NEO4J_PASSWORD.")
        auth = None if self.password is None else (self.user, self.password)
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
        cls, uri: str, user: str = "neo4j", password: str | None = None, name: str | None = None
    ) -> Database:
        """Open a driver, and fail at once unless the database answers."""
        login = Login(uri, user, password)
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

    def identify(self) -> Record:
        """The database's `name` and its store's `id`. A server that is down is not waited for."""
        with self.explaining(), self.session() as session:
            return session.run(common.STORE).single(strict=True)

    def session(self, write: bool = False, **settings: Any) -> Session:
        """Sessions share bookmarks, so that on a cluster each sees what the others wrote."""
        return self.driver.session(
            database=self.name,
            default_access_mode="WRITE" if write else "READ",
            bookmark_manager=self.driver.execute_query_bookmark_manager,
            notifications_min_severity="OFF",
            **settings,
        )

    def read(self, query: str, /, **parameters: Any) -> list[Record]:
        return self.transact(lambda tx: list(tx.run(query, parameters)))

    def write(self, query: str, /, **parameters: Any) -> list[Record]:
        """The statement must be safe to run twice."""
        return self.transact(lambda tx: list(tx.run(query, parameters)), write=True)

    def transact(self, work: Callable[[Transaction], T], write: bool = False) -> T:
        """Run `work` in a transaction, and again after a deadlock, a restart or a lost commit.

        The driver's own retries would repeat a batch that is too large, and not a lost commit.
        """
        from neo4j.exceptions import DriverError, Neo4jError

        pause, deadline = 0.05, None
        with self.explaining():
            while True:
                try:
                    with self.session(write) as session, session.begin_transaction() as tx:
                        return work(tx)
                except (DriverError, Neo4jError) as error:
                    deadline = deadline or time.monotonic() + tuning.RETRY_SECONDS
                    if not _may_pass(error) or time.monotonic() > deadline:
                        raise
                time.sleep(pause * random.uniform(0.5, 1.5))
                pause = min(2 * pause, 2)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the driver's errors into ours."""
        from neo4j.exceptions import DriverError, Neo4jError

        try:
            yield
        except (DriverError, Neo4jError) as error:
            raise self._explained(error) from error

    def _explained(self, error: Exception) -> DatabaseError:
        code = getattr(error, "code", None) or ""
        said = (getattr(error, "message", None) or str(error)).strip().split("\n")[0].rstrip(".")
        server = f"Neo4j at {self.login.address}" if self.login else "Neo4j"
        if code.endswith(("Unauthorized", "AuthenticationRateLimit", "CredentialsExpired")):
            return LoginError(
                f"{server} refused the login: {said}. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        if code.endswith("DatabaseNotFound"):
            return DatabaseError(
                f"{server} has no database {self.name!r}. Check --database or NEO4J_DATABASE."
            )
        if code.endswith(MEMORY_CODES):
            return TooLargeError(f"{server} ran out of memory: {said}. Give it a larger heap.")
        if "TransactionTimedOut" in code:
            return TooLargeError(
                f"{server} ended a slow transaction. Raise db.transaction.timeout."
            )
        if any(part in code for part in DENIED_CODES):
            return DeniedError(f"{server} refused: {said}.")
        if code:
            return DatabaseError(f"{server} reported: {said}.")
        if _is_about_certificate(error):
            return DatabaseError(
                f"The certificate of {server} is not trusted. Name its authority in "
                "SSL_CERT_FILE, or accept any certificate with a +ssc address."
            )
        return DatabaseError(
            f"Can't reach {server}: {said.rstrip(':')}. Check the address and that the server "
            "runs, or start a local one with: graphroles db start"
        )


@cache
def _reopened(login: Login, name: str | None) -> Database:
    """A worker keeps one driver for all its blocks."""
    return Database(login.open(), name, login)


def _may_pass(error: Any) -> bool:
    from neo4j.exceptions import IncompleteCommit

    code = getattr(error, "code", None) or ""
    if code.endswith(MEMORY_CODES) or "ReadOnly" in code:
        return False
    lost = isinstance(error, IncompleteCommit)
    return lost or code.endswith(RETRIED_CODES) or bool(error.is_retryable())


def _is_about_certificate(error: BaseException | None) -> bool:
    if error is None:
        return False
    causes = getattr(error, "exceptions", [error.__cause__ or error.__context__])
    return "CERTIFICATE_VERIFY_FAILED" in str(error) or any(map(_is_about_certificate, causes))
