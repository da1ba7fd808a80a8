"""`graphroles db`: the local Neo4j."""

from typing import Any

import click

from graphroles import DatabaseError, LocalServer
from graphroles.local.launch import NEWEST, RELEASES

from ..terminal import output_options, say


@click.group("db")
def command() -> None:
    """A real Neo4j on loopback, kept under GRAPHROLES_HOME.

    While it runs, the other commands use it unless they are given an address.
    """


@command.command()
@click.option(
    "--version",
    type=click.Choice(list(RELEASES)),
    help=f"[default: the version of the existing store, else {NEWEST}]",
)
@click.option("--heap", metavar="SIZE", help="As in 512m. [default: a sixth of memory, up to 4g]")
@click.option("--page-cache", metavar="SIZE", help="[default: a sixth of memory, up to 4g]")
@output_options
def start(version: str | None, heap: str | None, page_cache: str | None) -> dict[str, Any]:
    """Start the server. The first start downloads it."""
    server = LocalServer()
    if server.running and (heap or page_cache):
        raise DatabaseError("The local Neo4j runs already. To resize it, run: graphroles db stop")
    server.start(version, heap=heap, page_cache=page_cache)
    return _report(server)


@command.command()
@output_options
def stop() -> dict[str, Any]:
    """Stop the server. Its data stays."""
    server = LocalServer()
    server.stop()
    return _report(server)


@command.command()
@output_options
def status() -> dict[str, Any]:
    """Say whether the server runs, and where."""
    return _report(LocalServer())


@command.command()
def env() -> None:
    """Print the NEO4J_*=value lines that reach the server, its password included."""
    server = LocalServer()
    if not server.running:
        raise DatabaseError("The local Neo4j is not running. Run: graphroles db start")
    for name, value in server.environment.items():
        say(f"{name}={value}")


def _report(server: LocalServer) -> dict[str, Any]:
    process = server.process
    if process:
        say(f"Neo4j {server.version} is running at {server.uri}, with its data in {server.folder}")
    elif server.died:
        say(f"The local Neo4j has died: see {server.log}. Start it with: graphroles db start")
    else:
        say("The local Neo4j is stopped. Start it with: graphroles db start")
    return {
        "running": process is not None,
        "version": server.version,
        "uri": server.uri if process else None,
        "pid": process.pid if process else None,
        "folder": str(server.folder),
    }
