"""`graphroles rename`: a lasting name for a role."""

from dataclasses import asdict
from typing import Any

import click

import graphroles

from ..connection import Server, connection_options
from ..listing import prefix_option
from ..terminal import output_options, say


@click.command("rename")
@click.argument("role", type=int)
@click.argument("name")
@prefix_option
@connection_options
@output_options
def command(server: Server, role: int, name: str, prefix: str | None) -> dict[str, Any]:
    """Give the role with the number ROLE a NAME that later runs keep.

    With an empty NAME, the role is named by its rule again.
    """
    with server.connect() as db:
        done = graphroles.rename(db, role, name, prefix=prefix)
    say(f"Role {role} of {done.prefix} is now {done.name!r}, on {done.nodes:,} nodes.")
    say(f"It was {done.former_name!r}.")
    return asdict(done)
