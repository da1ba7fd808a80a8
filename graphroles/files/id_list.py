"""A file that lists some nodes, such as known cases."""

from collections.abc import Collection
from pathlib import Path

from ..errors import InputError
from . import ids
from .engine import engine
from .layout import DELIMITERS, WHITESPACE
from .node_parts import read_node_parts
from .options import FileOptions
from .table import Reading


def read_id_list(path: str | Path, known: Collection[str] = ()) -> list[str]:
    """The distinct ids in a file's column `id`, or else in its first column, as text.

    `known` are the graph's ids. Without them, the other rows must show if the first is a header.
    """

    def is_id(cell: str) -> bool | None:
        return cell in known if known else None

    marks = [each for each in DELIMITERS if each != WHITESPACE]  # a name may hold spaces
    with engine() as sql:
        parts = read_node_parts(Reading(sql, FileOptions()), path, is_id, marks)
        found: dict[str, None] = {}
        for each in parts:
            ids.as_text(each.table, each.key)
            ids.unescape_own_output(each)
            found |= dict.fromkeys(cell for (cell,) in each.table.select(each.key.sql))
    if not found:
        raise InputError(f"{path} lists no ids.")
    return list(found)
