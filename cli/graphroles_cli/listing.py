"""What the commands that list stored nodes share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from .terminal import table

if TYPE_CHECKING:
    from graphroles.database.members import StoredNode

prefix_option = click.option("--prefix", help="Which run. [default: the only one, or signature]")
show_option = click.option(
    "--show", "properties", multiple=True, metavar="PROPERTY", help="A further column. Repeatable."
)


def list_nodes(nodes: Sequence[StoredNode], own: Mapping[str, Sequence[object]]) -> None:
    """`own` are the command's columns. One with no value in any row is left out."""
    columns = {
        "node": [node.key for node in nodes],
        "labels": [":".join(node.labels) or None for node in nodes],
        **own,
        "role": [node.role for node in nodes],
        "name": [node.role_name for node in nodes],
    }
    shown = [(name, cells) for name, cells in columns.items() if set(map(repr, cells)) - {"None"}]
    for name in nodes[0].properties if nodes else ():
        shown.append((f".{name}" if name in columns else name, [n.properties[name] for n in nodes]))
    rows = zip(
        *(["" if cell is None else cell for cell in cells] for _, cells in shown), strict=True
    )
    table([name for name, _ in shown], rows, right=["distance", "outlier score", "was", "role"])
