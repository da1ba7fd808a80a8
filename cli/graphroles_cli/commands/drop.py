"""`graphroles drop`: remove what a run wrote."""

from dataclasses import asdict
from typing import Any

import click

import graphroles

from ..connection import Server, connection_options
from ..terminal import output_options, say


@click.command("drop")
@click.option("--prefix", required=True, help="Whose properties to remove, such as signature.")
@connection_options
@output_options
def command(server: Server, prefix: str) -> dict[str, Any]:
    """Remove a prefix's properties, vector indexes and bookkeeping node.

    Properties and indexes that graphroles didn't create stay, even if they have its names.
    """
    with server.connect() as db:
        dropped = graphroles.drop(db, prefix)
    say(f"Removed {prefix}_* from {dropped.nodes:,} nodes.")
    for name in dropped.indexes:
        say(f"Dropped the index {name}.")
    return asdict(dropped)
