"""`graphroles similar`: the look-alikes of a node."""

from dataclasses import asdict
from typing import Any

import click

from ..connection import Server, connection_options
from ..terminal import output_options, say, table


@click.command("similar")
@click.argument("node", metavar="KEY")
@click.option("--prefix", help="Which run's vectors. [default: the only one, or signature]")
@click.option("--top", "-k", default=10, show_default=True, help="How many to list.")
@click.option("--label", help="Look for KEY and its look-alikes among this label's nodes only.")
@click.option(
    "--key",
    multiple=True,
    metavar="[LABEL.]PROPERTY",
    help="The property that holds KEY. [default: the keys of the run]",
)
@connection_options
@output_options
def command(
    server: Server, node: str, prefix: str | None, top: int, label: str | None, key: tuple[str, ...]
) -> dict[str, Any]:
    """List the nodes whose part in the graph is most like that of KEY.

    KEY is the value of a node's key, or its element id. A vector index is used if there is one.
    """
    from graphroles.database.similar import similar

    with server.connect() as db:
        found = similar(db, node, prefix=prefix, count=top, label=label, key=key)
    role = (
        "" if found.node.role is None else f", of role {found.node.role} ({found.node.role_name})"
    )
    say(f"Most like {found.node.key}{role}, by {found.prefix}:")
    rows = [
        [each.key, ":".join(each.labels), f"{each.distance:.3f}", each.role, each.role_name]
        for each in found.nearest
    ]
    headers = ["node", "labels", "distance", *(["role", "name"] if role else [])]
    table(headers, [row[: len(headers)] for row in rows], right=["distance", "role"])
    return asdict(found)
