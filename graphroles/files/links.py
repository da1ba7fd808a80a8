"""The edge file's rows as the relationships between chosen nodes, directly or through events."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError
from ..graph.events import Legs, through_events, via_hint
from ..graph.links import OUTSIDE, Links, edge_arguments
from ..graph.times import Times, times_of_numbers, times_of_text
from ..graph.window import Window
from .choosing import Chosen, check_known, has_any
from .columns import Column, named
from .engine import literal
from .graph_files import DEFAULT_TYPE, GraphFiles
from .table import Table
from .values import as_number, typed


@dataclass(frozen=True)
class Wanted:
    """The keywords of `read_files` that concern relationships."""

    types: Sequence[str]
    via: Sequence[str]
    weight: str | None
    time: str | None
    time_format: str | None
    window: Window
    directed: bool


def read_links(
    files: GraphFiles,
    chosen: Chosen,
    wanted: Wanted,
    has_attributes: bool,
    admit: Callable[[int, int], None] | None,
) -> dict[str, Any]:
    """The edges of `Graph.from_indices`, with a count of every row that became none."""
    sql, names = files.sql, _type_names(files, wanted)
    code = f"enum_code({files.type_names()}::types)::INT" if len(names) > 1 else "0"
    typed_rows = f"{code} AS code"
    direct = files.numbered_edges("chosen", "chosen", [typed_rows])
    codes = [place for place, name in enumerate(names) if name in wanted.types]
    sql.execute(f"CREATE TABLE links AS {direct}")
    total, inside = _count(files, files.edges.name), _count(files, "links")
    if wanted.types:
        sql.execute(f"DELETE FROM links WHERE code NOT IN {codes}")
    used = _count(files, "links")
    if admit:
        admit(len(chosen.ids), used + _count(files, "events"))
    dropped = Counter({"relationships of other types": inside - used, OUTSIDE: total - inside})
    parts = _direct_links(files, wanted, names)
    for place, label in enumerate(wanted.via):
        own = f"{has_any([label])} AND NOT {has_any(wanted.via[:place])}"
        links, counts = _event_links(files, wanted, label, own, typed_rows, names)
        parts.append(links)
        dropped.update(counts)
    if total > inside and not (used or wanted.via or has_attributes):
        _check_for_events(files)
    arguments = edge_arguments(parts, wanted.weight, wanted.time, wanted.window)
    arguments["dropped"].update(dropped)
    return arguments


def _type_names(files: GraphFiles, wanted: Wanted) -> list[str]:
    """Also makes them the SQL type `types`."""
    names = []
    if files.type:
        names = sorted(name for (name,) in files.edges.select(f"DISTINCT {files.type_names()}"))
    check_known("type", wanted.types, {*names, *wanted.via}, files.edges)
    if names:
        files.sql.execute(f"CREATE TYPE types AS ENUM ({', '.join(map(literal, names))})")
    return names or [""]


def _count(files: GraphFiles, rows: str) -> int:
    return int(files.sql.execute(f"SELECT count(*) FROM {rows}").fetchall()[0][0])


def _direct_links(files: GraphFiles, wanted: Wanted, names: list[str]) -> list[Links]:
    with_values = wanted.weight or wanted.time or files.has_directions
    order = "ORDER BY row" if with_values else ""  # as the values come
    found = files.sql.execute(f"SELECT source, target, code FROM links {order}").fetchnumpy()
    rows = files.edges.among("links")
    if wanted.via and names == [""]:
        names = [DEFAULT_TYPE]
    weights, times = _weights_and_times(rows, files.nodes if wanted.via else None, wanted)
    sources, targets, types = (np.asarray(found[name]) for name in ("source", "target", "code"))
    parts = [Links(sources, targets, names, types, weights, times)]
    if wanted.directed and files.has_directions:
        back = (rows.array("mutual") > 0) & (sources != targets)
        weights = None if weights is None else weights[back]
        times = times and Times(times.values[back], times.dated)
        parts.append(Links(targets[back], sources[back], names, types[back], weights, times))
    return parts


def _event_links(
    files: GraphFiles, wanted: Wanted, label: str, own: str, typed_rows: str, names: list[str]
) -> tuple[Links, dict[str, int]]:
    """The relationships through the events that meet the condition `own`, and what was left."""
    place = "(row_number() OVER (ORDER BY row) - 1)::INT AS place"
    files.sql.execute(
        f"CREATE OR REPLACE TABLE own AS SELECT row, id, {place} FROM events WHERE {own}"
    )
    into, out = (
        files.sql.execute(f"{files.numbered_edges(*ends, [typed_rows])} ORDER BY row").fetchnumpy()
        for ends in [("chosen", "own"), ("own", "chosen")]
    )
    arriving = Legs(into["target"], into["source"], into["code"], names)
    leaving = Legs(out["source"], out["target"], out["code"], names)
    passages = through_events(label, _count(files, "own"), arriving, leaving, wanted.types)
    weights, times = _weights_and_times(files.nodes.among("own"), files.edges, wanted)
    counts = passages.dropped | {OUTSIDE: -len(arriving.events) - len(leaving.events)}
    return Links.of_events(label, passages, weights, times), counts


def _weights_and_times(
    table: Table, other: Table | None, wanted: Wanted
) -> tuple[Array | None, Times | None]:
    """A value for each row of the table. It may lack a column that the `other` table has."""

    def column(name: str | None, option: str) -> Column | None:
        if not name or (other and named(other.columns, name) and not named(table.columns, name)):
            return None
        return table.column(name, option)

    weight, time = column(wanted.weight, "--weight"), column(wanted.time, "--time")
    weights = _weights(table, weight) if weight else None
    return weights, _times(table, time, wanted.time_format) if time else None


def _weights(table: Table, column: Column) -> Array:
    weights = table.array(as_number(table, column))
    if len(infinite := np.flatnonzero(np.isinf(weights))):
        problem = f"the weight {weights[infinite[0]]} isn't finite. Correct it, or leave it empty."
        raise table.error_at(int(infinite[0]), problem)
    return weights


def _times(table: Table, column: Column, time_format: str | None) -> Times:
    has_pattern = "%" in (time_format or "") and table.type_of(column.sql) == "VARCHAR"
    value = column.sql if has_pattern else typed(table, column)
    kind = table.type_of(value)
    if kind == "DATE" or kind.startswith("TIMESTAMP"):
        return Times(table.array(f"epoch({value})"), True)
    if kind in ("BIGINT", "DOUBLE"):
        return times_of_numbers(table.array(value), time_format, table.error_at)
    texts = table.ordered(f"{column.sql}::VARCHAR").to_arrow_table().column(0)
    return times_of_text(texts, time_format, table.error_at)


def _check_for_events(files: GraphFiles) -> None:
    """For a selection without relationships: raise if other nodes lie between the chosen ones."""
    between = files.nodes.select(
        "unnest(labels)",
        "WHERE id NOT IN (SELECT id FROM chosen) "
        f"AND id IN (SELECT target FROM {files.edges.name} JOIN chosen ON id = source) "
        f"AND id IN (SELECT source FROM {files.edges.name} JOIN chosen ON id = target)",
    )
    if between:
        raise InputError(via_hint(Counter(label for (label,) in between).most_common(1)[0][0]))
