"""Files into Neo4j."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ..compute.progress import track
from ..database.connection import Database
from ..database.load import Loaded, load_rows
from ..database.load_checks import stored_types
from ..errors import OptionError
from ..files.formats import Paths
from ..files.graph_files import open_graph_files
from ..files.options import FileOptions
from ..files.records import node_rows, relationship_rows

if TYPE_CHECKING:
    from neo4j import Driver


def load_files(
    driver: Driver | Database,
    edges: Paths,
    nodes: Paths | None = None,
    *,
    label: str | None = None,
    type: str | None = None,
    repeats: str | None = None,
    database: str | None = None,
    **form: Any,
) -> Loaded:
    """Load edge files and perhaps node files. All is checked before anything is written.

    Every node gets `label`, besides any in its row. A relationship whose row names no type gets
    `type`. `repeats` says whether to "add" or "skip" rows that equal stored relationships. `form`
    takes the keywords of `read_files` that describe files, such as `source_column` and `decimal`.
    """
    if repeats not in (None, "add", "skip"):
        raise OptionError(f"--repeats is add or skip, not {repeats!r}.")
    db = Database.of(driver, database)
    with track("Reading files"), open_graph_files(edges, nodes, FileOptions(**form)) as files:
        if type and files.type and not files.edges.has("type IS NULL"):
            raise OptionError(
                f"Every row of {files.edges} has its type in {files.type.header!r}. "
                "Leave --type out, or rename that column."
            )
        groups = node_rows(files, label, partial(stored_types, db, True))
        kinds = relationship_rows(files, type, partial(stored_types, db, False))
        reading = files.edges.reading
    loaded = load_rows(db, groups, kinds, repeats, label_given=bool(label))
    skipped = [f"Skipped {reason}: {count:,}." for reason, count in (+reading.skipped).items()]
    return replace(loaded, notes=(*reading.notes, *skipped, *loaded.notes))
