"""The report of a result, of a prediction, or of a run that is stored in a database."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..database.bookkeeping import load_record
from ..database.connection import Database
from ..database.excerpt import provenance_of, read_excerpt
from ..database.selection import as_names
from ..database.stored import default_prefix, stored_run
from ..errors import InputError, OptionError
from ..excerpt import NEEDS_ROLES, Contents, FoundRoles, Provenance
from ..graph.graph import Graph
from ..prediction.outcome import Prediction
from ..reporting.page import check_report_path, write_page
from ..result import Result
from .embed import EmbedJob
from .excerpts import prediction_contents, result_contents
from .source import Source

if TYPE_CHECKING:
    from neo4j import Driver


@dataclass(frozen=True)
class Report:
    output: str
    prefix: str
    nodes: int
    roles: int
    """0 for a prediction."""
    notes: list[str]


def write_report(
    result: Result | Prediction | EmbedJob | Driver | Database,
    path: str | Path | None = None,
    *,
    prefix: str | None = None,
    show: str | Iterable[str] = (),
) -> Report:
    """Write one HTML file that explains a result, a prediction, or a run stored in a database.

    A job is run first. `prefix` chooses the stored run, or else is that of the properties in the
    example queries. `show` names node properties to show and search by. `path` defaults to
    graphroles-PREFIX.html.
    """
    check_report_path(path or "graphroles.html")
    show = as_names(show)
    if isinstance(result, EmbedJob):
        contents = _of_job(result, prefix, show)
    elif isinstance(result, Result):
        contents = result_contents(result, prefix, _provenance(result.source), show)
    elif isinstance(result, Prediction):
        contents = prediction_contents(result, prefix, _provenance(result.graph), show)
    elif hasattr(result, "session"):
        contents = _of_stored_run(Database.of(result), prefix, show)
    else:
        raise InputError(
            f"Expected the result of embed or predict, or a driver, not a {type(result).__name__}."
        )
    path = path or "graphroles-" + re.sub(r"[^\w.-]", "_", contents.prefix) + ".html"
    write_page(contents, path)
    roles = len(contents.found.profiles) if isinstance(contents.found, FoundRoles) else 0
    return Report(str(path), contents.prefix, contents.total, roles, list(contents.notes))


def _of_job(job: EmbedJob, prefix: str | None, show: Sequence[str]) -> Contents:
    if job.plan.roles is None:
        raise OptionError(NEEDS_ROLES)
    choices = job.source.choices
    wanted = {"properties": [*choices.get("properties", ()), *show]}
    result = replace(job, source=replace(job.source, choices={**choices, **wanted})).run().result
    provenance = _provenance(result.source) if job.source.connect else _of_files(job.source)
    return result_contents(result, prefix or job.prefix, provenance, show)


def _provenance(graph: Graph) -> Provenance:
    return (
        provenance_of(graph)
        if graph.origin
        else Provenance(selection={"labels": graph.named_labels})
    )


def _of_files(source: Source) -> Provenance:
    """The files go by name alone, as their folders are no business of the report's readers."""
    names = [path.name for paths in source.paths.values() for path in paths]
    others = {"edges", "nodes", "properties", "threads"}
    return Provenance(
        ", ".join(names), {k: x for k, x in source.choices.items() if k not in others}
    )


def _of_stored_run(db: Database, prefix: str | None, show: Sequence[str]) -> Contents:
    prefix = prefix or default_prefix(db, "embed") or default_prefix(db, "predict")
    found = load_record(db, prefix) if prefix else None
    record = stored_run(db, prefix, found.command if found else "embed")
    return read_excerpt(db, record, show)
