"""Everything that a user can cause. A message is one line: the cause, then the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_SUGGESTED = 20


class GraphRolesError(Exception):
    """The base of every error that graphroles raises on purpose."""


class InputError(GraphRolesError):
    """A graph, file or selection that can't be used."""


class OptionError(GraphRolesError):
    """An unknown name, a bad value, or options that don't go together."""


class PluginError(GraphRolesError):
    """A plugin that can't be loaded, or that broke its contract."""


class DatabaseError(GraphRolesError):
    """A database that can't be reached, read or safely written."""


class RefusedWriteError(DatabaseError):
    """A write that would wipe or scramble earlier results, and so was not made."""


class AccessError(DatabaseError):
    """A login that the server refuses, or something that this user or database may not do."""


class OutageError(DatabaseError):
    """The server is away, busy or locked for now. The same call may pass later."""


class LimitError(GraphRolesError):
    """A job too large for this machine or for the chosen method."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the closest known one, or else some to choose from."""
    spellings = {choice.casefold(): choice for choice in sorted(known)}
    if close := get_close_matches(name.casefold(), spellings, n=1):
        return f"Did you mean {spellings[close[0]]!r}?"
    if not spellings:
        return "There are none."
    choices = list(spellings.values())
    end = ", ..." if len(choices) > MOST_SUGGESTED else "."
    return f"Choose from: {', '.join(choices[:MOST_SUGGESTED])}{end}"
