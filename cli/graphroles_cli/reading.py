"""The options that say what to read. Each is passed to the reader under its key."""

import click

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
        "--query", help="Read-only Cypher that returns source, target, and perhaps weight, type."
    ),
    "key": click.option(
        "--key",
        multiple=True,
        help="The property, or Label.property, that names nodes. [default: unique constraints]",
    ),
}
FILES_ONLY = {
    "edges": click.option("--edges", metavar="FILE", help="Read this edge file, not a database."),
    "nodes": click.option("--nodes", metavar="FILE", help="A node file to go with --edges."),
} | {
    f"{part}_column": click.option(f"--{part}-column", help=f"The files' column of {part}s.")
    for part in ("source", "target", "id", "label", "type")
}
