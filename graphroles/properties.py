"""The names that we keep results under, and users' names as they go into a query's text."""

from __future__ import annotations

from typing import NamedTuple

from .errors import OptionError

RUN_LABEL = "__GraphRolesRun"
RUN_STAMP = "graphroles-"
"""How every run id begins, which tells our `<prefix>_run` from a user's own, such as `last_run`."""


def quote(name: str) -> str:
    """A label, relationship type, property or index name, whatever characters it holds."""
    if not isinstance(name, str) or not name or "\0" in name:
        raise OptionError(f"{name!r} can't be a name in Neo4j. Give text without NUL characters.")
    # Cypher expands \uXXXX even between backticks, so a backslash must be written that way.
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"


def readable(name: str) -> str:
    """`quote`, for queries that people read: a plain name goes without backticks."""
    return name if name.isascii() and name.isidentifier() else quote(name)


DEFAULT_PREDICTION_PREFIX = "predicted"
VECTORS = ("embedding",)
ROLES = ("role", "role_name", "outlier_score", "previous_role")
PREDICTION = ("score", "class", "reasons")
"""The columns that are written together. Each is stored as `<prefix>_<column>`."""


def property_name(prefix: str, column: str) -> str:
    return f"{prefix}_{column}"


def check_prefix(prefix: str) -> None:
    quote(prefix)
    if prefix.endswith("_previous"):
        raise OptionError(
            f"{prefix}_role belongs to the prefix {prefix.removesuffix('_previous')!r}. "
            "Choose a prefix that doesn't end in _previous."
        )


class Properties(NamedTuple):
    """The node properties in which `embed` keeps one prefix."""

    embedding: str
    role: str
    role_name: str
    outlier_score: str
    previous_role: str
    run: str

    @classmethod
    def of(cls, prefix: str) -> Properties:
        check_prefix(prefix)
        return cls(*(property_name(prefix, column) for column in cls._fields))
