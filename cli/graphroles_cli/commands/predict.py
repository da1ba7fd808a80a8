"""`graphroles predict`: from known cases to a worklist."""

from __future__ import annotations

from typing import Any

import click

import graphroles

from ..choices import OPTIONS, parse_settings
from ..source import source_options
from ..terminal import output_options
from ..worklist import summarise_prediction
from ..writing import say_estimate, writing_options

FOR_THE_METHOD = ("dimensions", "preset", "features", "walks", "encoder")


@click.command("predict")
@output_options
@click.option("--known-label", metavar="LABEL", help="The label that marks the known cases.")
@click.option("--known", metavar="FILE", help="A file with the ids of the known cases.")
@click.option("--target", metavar="PROPERTY", help="The property or column with known classes.")
@click.option("--positive", metavar="CLASS", help="The class to hunt. [default: the rarer of two]")
@source_options
@click.option("--method", help="Also learn from this method's vectors.")
@OPTIONS["dimensions"]
@OPTIONS["preset"]
@OPTIONS["settings"]
@OPTIONS["features"]
@OPTIONS["walks"]
@OPTIONS["encoder"]
@OPTIONS["seed"]
@OPTIONS["threads"]
@click.option("--top", "-k", type=int, help="The length of the worklist. [default: all nodes]")
@click.option("--output", metavar="FILE", help="Write the worklist as .csv, .tsv or .parquet.")
@click.option("--prefix", help="How the properties' names begin. [default: predicted]")
@writing_options
def command(dry_run: bool, settings: tuple[str, ...], **choices: Any) -> dict[str, Any]:
    """Learn from known cases, rank the other nodes with reasons, and say how far to trust that.

    The graph is a selection in Neo4j, by default all of it, or the files --edges and --nodes.
    """
    given = {name: choices.pop(name) for name in FOR_THE_METHOD}
    options = parse_settings(settings) | {name: x for name, x in given.items() if x is not None}
    job = graphroles.PredictJob(**choices, options=options)
    return say_estimate(job.estimate()) if dry_run else summarise_prediction(job.run(), job.top)
