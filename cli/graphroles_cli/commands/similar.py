"""`graphroles similar`: the look-alikes of some nodes."""

from dataclasses import asdict
from typing import Any

import click

import graphroles

from ..connection import Server, connection_options
from ..listing import list_nodes, prefix_option, show_option
from ..terminal import output_options, say


@click.command("similar")
@click.argument("nodes", metavar="KEY...", nargs=-1, required=True)
@prefix_option
@click.option("--top", "-k", "count", default=10, show_default=True, help="How many to list.")
@click.option("--label", help="Look for KEY and its look-alikes among this label's nodes only.")
@click.option(
    "--key",
    multiple=True,
    metavar="[LABEL.]PROPERTY",
    help="The property that holds KEY. [default: the keys of the run]",
)
@show_option
@connection_options
@output_options
def command(server: Server, nodes: tuple[str, ...], **choices: Any) -> dict[str, Any]:
    """List the nodes whose part in the graph is most like that of KEY, or of any of several.

    KEY is the value of a node's key, or its element id. A vector index is used if there is one.
    """
    with server.connect() as db:
        found = graphroles.similar(db, *nodes, **choices)
    known = [
        str(node.key) + ("" if node.role is None else f", of role {node.role} ({node.role_name})")
        for node in found.nodes
    ]
    say(f"Most like {', or '.join(known)}, by {found.prefix}:")
    columns = {"distance": [f"{each.distance:.3f}" for each in found.nearest]}
    if len(known) > 1:
        columns["like"] = [each.like for each in found.nearest]
    list_nodes(found.nearest, columns)
    return asdict(found)
