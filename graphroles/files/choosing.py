"""Which rows of the node file are nodes of the graph, and which are events."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError, suggest
from .engine import literal
from .graph_files import GraphFiles
from .table import Table


@dataclass(frozen=True, eq=False)
class Chosen:
    ids: Array
    labels: Array | None
    label_sets: tuple[tuple[str, ...], ...]


def choose_nodes(files: GraphFiles, labels: Sequence[str], via: Sequence[str]) -> Chosen:
    """Also makes the tables `chosen` and `events`, each with `row`, `id`, `names` and `place`."""
    sql = files.sql
    found = [tuple(names) for (names,) in files.nodes.select("DISTINCT labels")]
    check_known("label", [*labels, *via], {name for names in found for name in names}, files.nodes)
    kept = sorted(
        names
        for names in found
        if (not labels or set(names) & set(labels)) and not set(names) & set(via)
    )
    if not kept:
        raise InputError(f"Every selected row of {files.nodes} is an event. Change --via.")

    def select(table: str, rank: str, condition: str) -> None:
        sql.execute(
            f"CREATE TABLE {table} AS SELECT row, id, names, ({rank})::INT AS labels, "
            "(row_number() OVER (ORDER BY row) - 1)::INT AS place "
            f"FROM (SELECT row, id, labels AS names FROM {files.nodes.name}) "
            f"WHERE {condition}"
        )

    rank = "dense_rank() OVER (ORDER BY names) - 1" if len(kept) > 1 else "0"
    select("chosen", rank, f"{has_any(labels) if labels else 'true'} AND NOT {has_any(via)}")
    select("events", "0", has_any(via))
    chosen = sql.execute("SELECT id, labels FROM chosen ORDER BY place").fetchnumpy()
    ids = np.asarray(chosen["id"], object)
    others = files.nodes.value("count(*) - (SELECT count(*) FROM events)") - len(ids)
    files.nodes.reading.skipped["nodes with other labels"] += others
    return (
        Chosen(ids, np.asarray(chosen["labels"]), tuple(kept))
        if any(kept)
        else Chosen(ids, None, ())
    )


def has_any(labels: Sequence[str]) -> str:
    """SQL for whether the list `names` has one of the labels."""
    return f"list_has_any(names, [{', '.join(map(literal, labels))}])" if labels else "false"


def check_known(what: str, asked: Sequence[str], known: Collection[str], table: Table) -> None:
    if unknown := [name for name in asked if name not in known]:
        naming = f"Name their column with --{what}-column."
        remedy = suggest(unknown[0], known) if known else naming
        raise InputError(f"No row of {table} has the {what} {unknown[0]!r}. {remedy}")
