"""`graphroles embed`: the main job."""

from __future__ import annotations

from typing import Any

import click

import graphroles

from ..choices import method_options
from ..source import source_options
from ..summary import summarise
from ..terminal import output_options
from ..writing import refit_option, say_estimate, writing_options


@click.command("embed")
@output_options
@method_options
@source_options
@click.option("--write-label", help="Find roles for this label only, with the rest as context.")
@click.option(
    "--output", metavar="FILE", help="Also write .parquet, .csv, .npz, .emb or a folder/."
)
@click.option("--save-model", metavar="FILE", help="Save the fitted model, for --model.")
@click.option("--prefix", help="How the properties' names begin. [default: the method's name]")
@click.option("--index", is_flag=True, help="Create a vector index for each label written.")
@refit_option
@writing_options
def command(dry_run: bool, **choices: Any) -> dict[str, Any]:
    """Read a graph, embed it, find and explain its roles, and write them back.

    The graph is a selection in Neo4j, by default all of it, or the files --edges and --nodes.
    """
    job = graphroles.EmbedJob(**choices)
    return say_estimate(job.estimate()) if dry_run else summarise(job.run())
