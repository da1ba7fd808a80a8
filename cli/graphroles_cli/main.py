"""The list of commands. A command's module is imported only when it is run or its help is shown."""

from importlib import import_module
from typing import Any

import click

from .failure import reported

COMMANDS = {
    "demo": "Try it all on a generated payments graph in a local Neo4j.",
    "embed": "Read a graph, find its roles and write them back.",
    "predict": "Rank nodes by their likeness to known cases, with reasons.",
    "rerun": "Repeat a stored embed or predict, and write only what changed.",
    "explain": "Say all that is known of one node.",
    "roles": "Describe the roles that are stored in the database.",
    "rename": "Give a role a name that later runs keep.",
    "members": "List the nodes of a role, the outliers, or those that changed role.",
    "similar": "List the look-alikes of a node.",
    "report": "Write an HTML report of the roles.",
    "evaluate": "Compare methods on a known label.",
    "measures": "Write the named measures of every node to a file.",
    "methods": "List methods and stages, or show one's options.",
    "load": "Load edge and node files into Neo4j.",
    "drop": "Remove what a run wrote, and nothing else.",
    "db": "Start, stop and inspect a local Neo4j.",
    "plugin": "Create or check a plugin.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"graphroles_cli.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        with reported(as_json="--json" in ctx.args):
            return super().invoke(ctx)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="graphroles", prog_name="graphroles")
def main() -> None:
    """Find the nodes that play the same part in a graph, however far apart they are."""
