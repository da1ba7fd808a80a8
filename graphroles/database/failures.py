"""What an error of the driver means: whether it may pass, and what to tell the user."""

from __future__ import annotations

from typing import Any

from ..errors import AccessError, DatabaseError, OutageError

LOGIN_CODES = ("Unauthorized", "AuthenticationRateLimit", "CredentialsExpired", "TokenExpired")
MEMORY_CODES = ("OutOfMemoryError", "TransactionMemoryLimit", "TransactionSizeLimit")
ENDED_CODES = ("Terminated", "LockClientStopped")
"""The same whether an administrator ended the transaction, or the server as it shut down."""
FOLLOWER_CODES = ("NotALeader", "ForbiddenOnReadOnlyDatabase")
DENIED_CODES = ("Forbidden", "ReadOnly", "NotALeader", "AccessMode")
GRANTS = "The manual's page on production lists the privileges."


class LoginError(AccessError):
    """The server wants other credentials."""


class DeniedError(AccessError):
    """The user or the database may not do this."""


class TooLargeError(DatabaseError):
    """A transaction took more memory or time than the server allows. A smaller one may pass."""


class FullPoolError(TooLargeError, OutageError):
    """The memory that all transactions share is used up, by ours or by others."""


class LockedError(OutageError):
    """A transaction ran out of time while it waited for another's lock."""


def code_of(error: Exception) -> str:
    return getattr(error, "code", None) or ""


def may_pass(error: Any, routed: bool) -> bool:
    """Whether the same transaction is worth another try. Only routing finds another leader."""
    from neo4j.exceptions import ConnectionAcquisitionTimeoutError, IncompleteCommit

    code = code_of(error)
    if code.endswith(MEMORY_CODES):
        return is_full_pool(error)
    if code.endswith(FOLLOWER_CODES):
        return routed
    # The driver leaves these to its caller. Our statements are safe to run twice.
    lost = isinstance(error, IncompleteCommit | ConnectionAcquisitionTimeoutError)
    deleted_meanwhile = code.endswith("EntityNotFound")
    return lost or deleted_meanwhile or bool(error.is_retryable())


def is_full_pool(error: Exception) -> bool:
    """The limit of a single transaction has the same code, and no waiting lifts that one."""
    own_limit = "db.memory.transaction.max" in str(error)
    return code_of(error).endswith("MemoryPoolOutOfMemoryError") and not own_limit


def explained(error: Any, server: str, database: str | None) -> DatabaseError:
    """Our error for the driver's. `server` is what to call the server."""
    code = code_of(error)
    said = (getattr(error, "message", None) or str(error)).strip().split("\n")[0].rstrip(".")
    if code.endswith(LOGIN_CODES):
        return LoginError(
            f"{server} refused the login: {said}. Check NEO4J_USERNAME and NEO4J_PASSWORD, or "
            "NEO4J_BEARER_TOKEN."
        )
    if code.endswith("DatabaseNotFound"):
        return DatabaseError(
            f"{server} has no database {database!r}. Check --database or NEO4J_DATABASE."
        )
    if code.endswith(MEMORY_CODES):
        kind = FullPoolError if is_full_pool(error) else TooLargeError
        return kind(f"{server} ran out of memory: {said}. Give it a larger heap.")
    if "TransactionTimedOut" in code:
        return TooLargeError(f"{server} ended a slow transaction. Raise db.transaction.timeout.")
    if code.endswith(ENDED_CODES):
        return DatabaseError(
            f"Our transaction was terminated on {server}, so the run stopped. Ask its "
            "administrator why before you run it again."
        )
    if any(part in code for part in DENIED_CODES):
        return DeniedError(f"{server} refused: {said}.")
    if code and error.is_retryable():
        return OutageError(f"{server} reported: {said}. Try again later.")
    if code:
        return DatabaseError(f"{server} reported: {said}.")
    if _is_about_certificate(error):
        return AccessError(
            f"The certificate of {server} is not trusted. Name its authority in "
            "SSL_CERT_FILE, or accept any certificate with a +ssc address."
        )
    return OutageError(
        f"Can't reach {server}: {said.rstrip(':')}. Check the address and that the server "
        "runs, or start a local one with: graphroles db start"
    )


def _is_about_certificate(error: BaseException | None) -> bool:
    if error is None:
        return False
    causes = getattr(error, "exceptions", [error.__cause__ or error.__context__])
    return "CERTIFICATE_VERIFY_FAILED" in str(error) or any(map(_is_about_certificate, causes))
