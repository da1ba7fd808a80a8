"""What the commands that print rows share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from .terminal import plain, say, table

if TYPE_CHECKING:
    from graphroles.database.members import StoredNode

MOST_LINK_COLUMNS = 6

prefix_option = click.option("--prefix", help="Which run. [default: the only one, or signature]")
show_option = click.option(
    "--show", "properties", multiple=True, metavar="PROPERTY", help="A further column. Repeatable."
)


def _checked(context: click.Context, option: click.Parameter, path: str | None) -> str | None:
    if path is not None:
        from graphroles.files.sheets import check_sheet

        check_sheet(path)
    return path


sheet_option = click.option(
    "--output", metavar="FILE", callback=_checked, help="Also write the rows as .csv or .tsv."
)


def save_rows(columns: Mapping[str, Sequence[object]], output: str | None) -> None:
    if output:
        from graphroles.files.sheets import write_sheet

        write_sheet(columns, output)
        say(f"Wrote {output}.")


def list_nodes(
    nodes: Sequence[StoredNode],
    own: Mapping[str, Sequence[object]],
    output: str | None,
    last: Mapping[str, Sequence[object]] | None = None,
) -> None:
    """`own` and `last` are the command's columns, of numbers and of text.

    The terminal gets the columns that have values, and fewer of links.
    """
    kinds = Counter(name for node in nodes for name in node.links)
    links = {name: [node.links.get(name, 0) for node in nodes] for name in sorted(kinds)}
    columns: dict[str, Sequence[object]] = {
        "node": [plain(node.key) for node in nodes],
        "labels": [":".join(node.labels) or None for node in nodes],
        **own,
        **links,
        "role": [node.role for node in nodes],
        "role name": [node.role_name for node in nodes],
        **(last or {}),
    }
    hidden = {name for name, cells in columns.items() if all(cell is None for cell in cells)}
    hidden |= {name for name, _ in kinds.most_common()[MOST_LINK_COLUMNS:]}
    for name in nodes[0].properties if nodes else ():
        columns[f".{name}" if name in columns else name] = [
            plain(each.properties[name]) for each in nodes
        ]
    shown = {name: cells for name, cells in columns.items() if name not in hidden}
    measures = {*own, *links} - {"like"}
    cells = (_texts(shown[name], name in measures) for name in shown)
    if nodes:
        table(list(shown), zip(*cells, strict=True), right=[*measures, "role"])
    save_rows(columns, output)


def _texts(cells: Sequence[Any], rounded: bool) -> list[object]:
    form = ""
    if rounded and float in map(type, cells):
        form = ",.0f" if max(cell or 0 for cell in cells) >= 1000 else ".3f"
    return ["" if cell is None else format(cell, form) for cell in cells]
