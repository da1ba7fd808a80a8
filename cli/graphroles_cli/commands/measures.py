"""`graphroles measures`"""

from __future__ import annotations

from typing import Any

import click

import graphroles

from ..source import source_options
from ..summary import remark_unnamed, say_read
from ..terminal import output_options, say


@click.command("measures")
@click.option("--output", metavar="FILE", required=True, help="A .csv, .tsv or .parquet file.")
@click.option("--threads", type=click.IntRange(1, 1024), help="[default: all cores]")
@source_options
@output_options
def command(source: graphroles.Source, output: str, threads: int | None) -> dict[str, Any]:
    """Write a row of named measures for every node, in the data's own units.

    They are what the rules of roles and the reasons of predictions quote. Nothing is written to
    the database.
    """
    import numpy as np

    from graphroles.files.measures import check_measures_path, write_measures

    run = graphroles.Run() if threads is None else graphroles.Run(threads=threads)
    source.refuse_as_output(output)
    check_measures_path(output)
    graph = source.read(threads=threads)
    table = graphroles.measure(graph, run)
    write_measures(graph, table, output, run)
    read = say_read(graph)
    remark_unnamed(graph, np.arange(graph.node_count))
    say(f"Wrote {output}: {len(table.columns):,} measures of {graph.node_count:,} nodes.")
    return read | {"output": output, "measures": table.names}
