"""`graphroles report`: roles or a worklist as one HTML file."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import click
from click.core import ParameterSource

import graphroles

from ..choices import OPTIONS, method_options
from ..reading import DATABASE_ONLY, SHARED
from ..source import flag_of, source_options
from ..terminal import output_options, remark, say

FOR_EMBEDDING = {*OPTIONS, *SHARED, *DATABASE_ONLY, "write_label", "force"} - {"method"}


@click.command("report")
@click.option("--output", metavar="FILE", help="[default: graphroles-PREFIX.html]")
@click.option("--prefix", help="Which stored run. [default: the method's name, or the only one]")
@click.option(
    "--show",
    multiple=True,
    metavar="PROPERTY",
    help="A node property or column to show and search by, such as a name. Repeatable.",
)
@click.option("--write-label", help="With --edges: find the roles of this label's nodes only.")
@click.option("--force", is_flag=True, help="With --model: apply it to an unlike graph too.")
@output_options
@method_options
@source_options
def command(
    source: graphroles.Source,
    output: str | None,
    prefix: str | None,
    show: tuple[str, ...],
    **choices: Any,
) -> dict[str, Any]:
    """Write one HTML file that explains roles or a worklist, and works offline.

    It shows what `embed` or `predict` stored in the database. With --edges it finds the roles of a
    file's graph first, and takes the selection and method options of `embed`.
    """
    context = click.get_current_context()
    if source.connect is None:
        report = graphroles.write_report(
            graphroles.EmbedJob(source, **choices), output, prefix=prefix, show=show
        )
    else:
        for name in sorted(FOR_EMBEDDING):
            if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
                raise graphroles.OptionError(
                    f"{flag_of(name)} goes with --edges. For a database, give it to embed first: "
                    "report shows what is stored."
                )
        report = graphroles.write_report(
            source.connect(), output, prefix=prefix or context.params["method"], show=show
        )
    for note in report.notes:
        remark(note)
    subject = f"{report.roles} roles among" if report.roles else "a worklist from"
    say(f"Wrote {report.output}: {subject} {report.nodes:,} nodes.")
    return asdict(report)
