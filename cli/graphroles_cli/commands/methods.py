"""`graphroles methods`"""

from typing import Any

import click

import graphroles

from ..terminal import output_options, remark, say, table


@click.command("methods")
@click.argument("name", required=False)
@output_options
def command(name: str | None) -> dict[str, Any]:
    """List the methods and stages, or show the options and citation of NAME."""
    return _list_all() if name is None else _show(name)


def _list_all() -> dict[str, Any]:
    found = graphroles.installed()
    table(["method", "finds", "summary", "from"], [[*each.values()] for each in found["methods"]])
    say()
    table(["stage", "kind", "summary", "from"], [[*each.values()] for each in found["stages"]])
    for problem in found["problems"]:
        remark(problem)
    return found


def _show(name: str) -> dict[str, Any]:
    facts = graphroles.describe_method(name)
    say(f"{name}: {facts['summary']}")
    for fact, value in facts.items():
        if fact not in ("name", "summary", "options"):
            say(f"  {fact}: {value}")
    if options := facts["options"]:
        say()
        table(["--set", "type", "default", "meaning"], [[*each.values()] for each in options])
    return facts
