"""`graphroles load`: files into Neo4j."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import click

import graphroles

from ..connection import Server, connection_options
from ..reading import FILE_FORM
from ..terminal import output_options, remark, say, table


def form_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(FILE_FORM.values()):
        command = option(command)
    return command


@click.command()
@click.option(
    "--edges",
    required=True,
    multiple=True,
    metavar="FILE",
    help="CSV, TSV, an edge list, Parquet or a folder. Repeatable.",
)
@click.option("--nodes", multiple=True, metavar="FILE", help="A row for each node. Repeatable.")
@click.option("--label", help="A label for every node. [default: its row's labels, else Node]")
@click.option("--type", help="The type where a row names none. [default: LINKS_TO]")
@click.option(
    "--repeats",
    type=click.Choice(["add", "skip"]),
    help="Rows that equal stored relationships are further events, or were loaded before.",
)
@form_options
@connection_options
@output_options
def command(
    server: Server, edges: tuple[str, ...], nodes: tuple[str, ...], **choices: Any
) -> dict[str, Any]:
    """Load edge and node files into Neo4j.

    Ids become the unique text property `id`, and other columns become typed properties.
    Loading the same files again adds nothing. What would change a stored property's type or
    double something is refused before the first write.
    """
    with server.connect() as db:
        loaded = graphroles.load_files(db, edges, nodes or None, **choices)
    for note in loaded.notes:
        remark(f"Note: {note}")
    say(
        f"Loaded {loaded.nodes:,} nodes ({loaded.new_nodes:,} new) and "
        f"{loaded.relationships:,} relationships ({loaded.new_relationships:,} new)."
    )
    names = {"label": loaded.labels, "type": loaded.types}
    rows = [(kind, name, f"{count:,}") for kind in names for name, count in names[kind].items()]
    table(["Kind", "Name", "Count"], rows, right=["Count"])
    return asdict(loaded)
