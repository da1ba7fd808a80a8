"""`graphroles rerun`: a prefix's job again, from what is stored."""

from __future__ import annotations

from typing import Any

import click

import graphroles

from ..choices import OPTIONS
from ..connection import Server, connection_options
from ..listing import prefix_option
from ..summary import summarise
from ..terminal import output_options, remark
from ..worklist import summarise_prediction
from ..writing import dry_run_option, force_option, no_write_option, refit_option, say_estimate


@click.command("rerun")
@prefix_option
@refit_option
@force_option
@no_write_option
@dry_run_option
@click.option("--output", metavar="FILE", help="Also write the result, or the worklist.")
@click.option("--top", "-k", type=int, help="The length of a worklist. [default: all nodes]")
@OPTIONS["threads"]
@OPTIONS["scheduler"]
@connection_options
@output_options
def command(server: Server, dry_run: bool, **choices: Any) -> dict[str, Any]:
    """Repeat the embed or predict that wrote a prefix, and write only what has changed.

    The selection, the method and their options are the stored ones. A span such as --since 30d
    counts back from now.
    """
    with server.connect() as db:
        job = graphroles.stored_job(db, **choices)
        remark(f"Repeating the run of the prefix {job.prefix}")
        if dry_run:
            return say_estimate(job.estimate())
        if isinstance(job, graphroles.PredictJob):
            return summarise_prediction(job.run(), job.top)
        return summarise(job.run())
