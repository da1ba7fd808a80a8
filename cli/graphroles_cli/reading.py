"""The options that say what to read. Each is passed to the reader under its key."""

import json
from typing import Any

import click


def _parameters(context: click.Context, _: object, given: tuple[str, ...]) -> dict[str, Any] | None:
    """A value is JSON if it can be, as `5` and `["a", "b"]` are, and otherwise text."""
    values = {}
    for name, equals, value in (each.partition("=") for each in given):
        if not (name and equals):
            raise click.BadParameter(f"Write {name + value!r} as name=value.", context)
        try:
            values[name] = json.loads(value, parse_constant=str)
        except ValueError:
            values[name] = value
    return values or None


SHARED = {
    "labels": click.option(
        "--label", "labels", multiple=True, help="Select nodes with this label. Repeatable."
    ),
    "types": click.option(
        "--type", "types", multiple=True, help="Select relationships of this type. Repeatable."
    ),
    "via": click.option(
        "--via",
        multiple=True,
        metavar="LABEL",
        help="Read nodes with this label as events: (a)-->(event)-->(b) links a to b. Repeatable.",
    ),
    "weight": click.option("--weight", help="The relationship property or column with weights."),
    "time": click.option("--time", help="The property or column with each relationship's time."),
    "since": click.option("--since", help="Leave out what came before: a date, or a span as 30d."),
    "until": click.option("--until", help="Leave out what came then or later. Like --since."),
    "time_format": click.option(
        "--time-format",
        help="For unclear times: day-first, month-first, year-first, seconds, milliseconds, "
        "excel, or a pattern such as '%d/%m/%Y %H:%M'.",
    ),
    "directed": click.option(
        "--directed/--undirected",
        default=None,
        help="[default: directed with --time, and for signature on a database; else undirected]",
    ),
    "attributes": click.option(
        "--attribute", "attributes", multiple=True, help="A node property to use. Repeatable."
    ),
    "text": click.option("--text", multiple=True, help="A property of free text. Repeatable."),
}
DATABASE_ONLY = {
    "query": click.option(
        "--query", help="Read-only Cypher that returns source, target; perhaps weight, type, time."
    ),
    "parameters": click.option(
        "--param",
        "parameters",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_parameters,
        help="A value for $NAME in --query: a number, a JSON list, or text. Repeatable.",
    ),
    "key": click.option(
        "--key",
        multiple=True,
        help="The property, or Label.property, that names nodes. [default: unique constraints]",
    ),
}
FILE_FORM = {
    f"{part}_column": click.option(
        f"--{part}-column", help=f"The files' column of {part}s: a name, or a position from 1."
    )
    for part in ("source", "target", "id", "label", "type")
} | {
    "source_label": click.option(
        "--source-label", help="A label for the sources, which keeps their ids apart from targets'."
    ),
    "target_label": click.option("--target-label", help="A label for the targets."),
    "delimiter": click.option(
        "--delimiter", help="What separates cells: a character, tab or space. [default: detected]"
    ),
    "header": click.option(
        "--header/--no-header", default=None, help="Whether the first row names the columns."
    ),
    "decimal": click.option("--decimal", metavar="[.|,]", help="The decimal mark of numbers."),
}
FILES_ONLY = {
    "edges": click.option(
        "--edges",
        multiple=True,
        metavar="FILE",
        help="Read this edge file or folder, not a database. Repeatable.",
    ),
    "nodes": click.option(
        "--nodes",
        multiple=True,
        metavar="FILE",
        help="A node file or folder. Repeatable.",
    ),
} | FILE_FORM
