"""`graphroles report`: the roles as one HTML file."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from graphroles.errors import OptionError

from ..choices import OPTIONS, method_options
from ..reading import DATABASE_ONLY, SHARED
from ..source import Source, source_options
from ..terminal import output_options, remark, say

if TYPE_CHECKING:
    from graphroles.excerpt import Contents
    from graphroles.plan import Plan

FOR_EMBEDDING = {*OPTIONS, *SHARED, *DATABASE_ONLY, "write_label"} - {"method"}


@click.command("report")
@click.option("--output", metavar="FILE", help="[default: graphroles-PREFIX.html]")
@click.option("--prefix", help="Which stored run. [default: the method's name, or the only one]")
@click.option("--write-label", help="With --edges: find the roles of this label's nodes only.")
@source_options
@method_options
@output_options
def command(
    source: Source, job: Plan, output: str | None, prefix: str | None, write_label: str | None
) -> dict[str, Any]:
    """Write one HTML file that explains the roles, and works offline.

    It shows the roles that `embed` stored in the database. With --edges it finds the roles of a
    file's graph first, and takes the selection and method options of `embed`.
    """
    from graphroles.reporting.page import check_report_path, write_page

    check_report_path(output or "graphroles.html")
    contents = (
        _embedded(source, job, prefix, write_label) if source.edges else _stored(source, prefix)
    )
    output = output or "graphroles-" + re.sub(r"[^\w.-]", "_", contents.prefix) + ".html"
    write_page(contents, output)
    nodes, roles = sum(role.size for role in contents.profiles), len(contents.profiles)
    say(f"Wrote {output}: {roles} roles among {nodes:,} nodes.")
    return {"output": output, "prefix": contents.prefix, "nodes": nodes, "roles": roles}


def _stored(source: Source, prefix: str | None) -> Contents:
    from graphroles.database.excerpt import read_excerpt

    context = click.get_current_context()
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if given and option.name in FOR_EMBEDDING:
            raise OptionError(
                f"{option.opts[0]} goes with --edges. For a database, give it to embed first: "
                "report shows what is stored."
            )
    with source.server.connect() as db:
        return read_excerpt(db, prefix or context.params["method"])


def _embedded(source: Source, job: Plan, prefix: str | None, write_label: str | None) -> Contents:
    from graphroles.excerpt import NEEDS_ROLES
    from graphroles.reporting.in_memory import contents_of

    if job.roles is None:
        raise OptionError(NEEDS_ROLES)
    with source.open(admit=job.admit, threads=job.run.threads) as (graph, _):
        result = job.execute(graph, write_label)
    for note in result.notes:
        remark(note)
    return contents_of(result, prefix)
