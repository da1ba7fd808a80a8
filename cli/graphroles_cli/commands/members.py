"""`graphroles members`: the nodes of a role."""

from typing import Any

import click

import graphroles

from ..connection import Server, connection_options
from ..listing import list_nodes, prefix_option, sheet_option, show_option
from ..terminal import output_options, say


@click.command("members")
@click.argument("role", type=int, required=False)
@prefix_option
@click.option("--top", "-k", "count", default=25, show_default=True, help="How many to list.")
@click.option("--outliers", is_flag=True, help="Begin with those that fit their role worst.")
@click.option(
    "--changed", is_flag=True, help="Only those that the last run moved, the furthest first."
)
@show_option
@sheet_option
@connection_options
@output_options
def command(server: Server, output: str | None, **choices: Any) -> dict[str, Any]:
    """List the nodes of the role with the number ROLE, or of all roles, the most typical first."""
    with server.connect() as db:
        found = graphroles.members(db, **choices)
    which = "" if choices["role"] is None else f" of role {choices['role']}"
    which += " that changed role" * choices["changed"]
    order = f", the {'least' if choices['outliers'] else 'most'} typical first"
    if choices["changed"] and not choices["outliers"] and found.nodes and found.nodes[0].move:
        order = ", the largest move first"
    if found.nodes:
        say(f"{len(found.nodes):,} of {found.total:,} nodes{which} in {found.prefix}{order}:")
    else:
        say(f"{found.prefix} has no nodes{which}.")
    scores = [node.outlier_score for node in found.nodes]
    former = [node.previous_role for node in found.nodes]
    columns: dict[str, list[Any]] = {"outlier score": scores, "was": former}
    last: dict[str, list[Any]] = {}
    if choices["changed"]:
        columns["move"] = [node.move for node in found.nodes]
        last["old role name"] = [node.previous_role_name for node in found.nodes]
        last["what sets it apart now"] = [node.reasons for node in found.nodes]
    list_nodes(found.nodes, columns, output, last)
    return vars(found)
