"""Files into Neo4j."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..compute.progress import track
from ..database.connection import Database
from ..database.load import Loaded, load_rows
from ..errors import OptionError
from ..files.graph_files import open_graph_files
from ..files.options import FileOptions
from ..files.records import node_rows, relationship_rows

if TYPE_CHECKING:
    from neo4j import Driver


def load_files(
    driver: Driver | Database,
    edges: str | Path,
    nodes: str | Path | None = None,
    *,
    label: str | None = None,
    type: str | None = None,
    database: str | None = None,
    **columns: Any,
) -> Loaded:
    """Load an edge file and perhaps a node file. Both are checked before anything is written.

    Every node gets `label`, besides any in its row. A relationship whose row names no type gets
    `type`. `columns` are the keywords of `read_files` that name columns, as in `source_column`.
    """
    db = Database.of(driver, database)
    with track("Reading files"), open_graph_files(edges, nodes, FileOptions(**columns)) as files:
        groups, kinds = node_rows(files, label), relationship_rows(files, type)
        if type and files.type and not files.edges.has("type IS NULL"):
            raise OptionError(
                f"Every row of {edges} has its type in {files.type.header!r}. "
                "Leave --type out, or rename that column."
            )
    return load_rows(db, groups, kinds)
