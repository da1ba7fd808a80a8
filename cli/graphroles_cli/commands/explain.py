"""`graphroles explain`: all that is known of one node."""

from dataclasses import asdict
from typing import Any

import click

import graphroles

from ..connection import Server, connection_options
from ..terminal import output_options, say


@click.command("explain")
@click.argument("node", metavar="KEY")
@click.option(
    "--prefix",
    multiple=True,
    help="A run of embed or of predict to quote. Repeatable. [default: one of each]",
)
@click.option("--top", "-k", "count", default=5, show_default=True, help="How long each list is.")
@click.option("--label", help="Look for KEY among this label's nodes only.")
@click.option(
    "--key",
    multiple=True,
    metavar="[LABEL.]PROPERTY",
    help="The property that holds KEY. [default: the keys of the run]",
)
@connection_options
@output_options
def command(server: Server, node: str, **choices: Any) -> dict[str, Any]:
    """Show a node's score and reasons, its role, what is unusual in it, and whom it deals with.

    KEY is the value of a node's key, or its element id.
    """
    with server.connect() as db:
        explanation = graphroles.explain(db, node, **choices)
    for line in explanation.lines():
        say(line)
    return asdict(explanation)
