"""`graphroles similar`: the look-alikes of some nodes."""

from typing import Any

import click

import graphroles

from ..connection import Server, connection_options
from ..listing import list_nodes, prefix_option, sheet_option, show_option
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
@sheet_option
@connection_options
@output_options
def command(
    server: Server, nodes: tuple[str, ...], output: str | None, **choices: Any
) -> dict[str, Any]:
    """List the nodes whose part in the graph is most like that of KEY, or of any of several.

    KEY is the value of a node's key, or its element id. A vector index is used if there is one.
    """
    with server.connect() as db:
        found = graphroles.similar(db, *nodes, **choices)
    scale, known = found.usual_distance, " or ".join(str(node.key) for node in found.nodes)
    usual = "" if scale is None else f" A typical node is {scale:.3f} away."
    say(f"Most like {known}, by {found.prefix} as of {found.began:%Y-%m-%d}.{usual}")
    given = [None] * len(found.nodes)
    columns = {"distance": [*given, *(each.distance for each in found.nearest)]}
    if len(given) > 1:
        columns["like"] = [*given, *(each.like for each in found.nearest)]
    list_nodes([*found.nodes, *found.nearest], columns, output)
    return vars(found)
