"""The report of a result, or of a run that is stored in a database."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..database.connection import Database
from ..database.excerpt import read_excerpt
from ..errors import InputError, OptionError
from ..excerpt import NEEDS_ROLES
from ..reporting.in_memory import contents_of
from ..reporting.page import check_report_path, write_page
from ..result import Result
from .embed import EmbedJob

if TYPE_CHECKING:
    from neo4j import Driver


@dataclass(frozen=True)
class Report:
    output: str
    prefix: str
    nodes: int
    roles: int
    notes: list[str]


def write_report(
    result: Result | EmbedJob | Driver | Database,
    path: str | Path | None = None,
    *,
    prefix: str | None = None,
) -> Report:
    """Write one HTML file that explains the roles of a result, or those stored in a database.

    A job is run first. `prefix` chooses the stored run, or else is that of the properties in the
    example queries. `path` defaults to graphroles-PREFIX.html.
    """
    check_report_path(path or "graphroles.html")
    if isinstance(result, EmbedJob):
        if result.plan.roles is None:
            raise OptionError(NEEDS_ROLES)
        result = result.run().result
    if isinstance(result, Result):
        contents = contents_of(result, prefix)
    elif hasattr(result, "session"):
        contents = read_excerpt(result, prefix)
    else:
        raise InputError(
            f"Expected the result of embed or a driver, not a {type(result).__name__}."
        )
    path = path or "graphroles-" + re.sub(r"[^\w.-]", "_", contents.prefix) + ".html"
    write_page(contents, path)
    nodes = sum(role.size for role in contents.profiles)
    return Report(
        str(path), contents.prefix, nodes, len(contents.profiles), getattr(result, "notes", [])
    )
