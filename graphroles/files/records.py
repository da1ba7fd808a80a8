"""Files as the nodes and relationships of a property graph, checked to suit Neo4j."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..errors import InputError
from ..graph.rows import DEFAULT_LABEL, Rows, count_names
from .columns import Column
from .fitting import fitted
from .graph_files import DEFAULT_TYPE, GraphFiles
from .table import Table

LONGEST_ID = 4000
"""In bytes. An index holds about twice that."""

StoredTypes = Callable[[Sequence[str], Sequence[str]], Mapping[str, Collection[str]]]
"""For some labels or relationship types, and some properties: the types that each has there."""


def node_rows(files: GraphFiles, label: str | None, stored_types: StoredTypes) -> list[Rows]:
    """Also makes the table `places(id, place)`, which `relationship_rows` needs."""
    table, key = files.nodes, files.key
    problem = f"the id {{value}} is longer than {LONGEST_ID:,} bytes. Shorten it."
    table.refuse(f"strlen(id) > {LONGEST_ID}", problem, "id")
    if any(column.name == "id" for column in files.node_properties):
        raise InputError(
            f"{table} has a column 'id', but its ids are in {key.header!r} and are stored "
            "under that name. Rename the column."
        )
    plain_id = "id[coalesce(length(space) + 2, 1):]" if files.qualified else "id"
    own_name = key.name if key.name.casefold() not in ("", "id", "~id") else None
    labels = [name for (name,) in table.select("DISTINCT unnest(labels)")]
    labels += [label] if label else [DEFAULT_LABEL] * table.has("len(labels) = 0")
    names = [column.name for column in files.node_properties] + ([own_name] if own_name else [])
    stored = stored_types(labels, names)
    values = _fitted(table, files.node_properties, stored, replaces=True)
    if own_name and stored.get(own_name):
        values |= _fitted(table, [Column(own_name, plain_id, own_name)], stored, replaces=True)
    elif own_name:
        values[own_name] = plain_id
    place = "(row_number() OVER (ORDER BY row) - 1)::INT AS place"
    files.sql.execute(f"CREATE TABLE places AS SELECT id, {place} FROM {table.name}")
    # An id is unique only within its space, so that label goes first.
    first = "CASE WHEN list_contains(labels, space) THEN space ELSE '' END"
    listed = ", ".join([f"{plain_id} AS id", place, *_aliased(values)])
    rows = f"SELECT list_prepend({first}, labels) AS names, {listed} FROM {table.name}"
    groups = list(_grouped(files, rows, "place", list(values)))
    # The commonest label, as Person in Person;Retired, is the likeliest to stay.
    counts = count_names(groups)

    def ordered(space: str, *names: str) -> tuple[str, ...]:
        own = sorted(names, key=lambda name: -counts[name])
        return tuple(dict.fromkeys(filter(None, [space, label, *own]))) or (DEFAULT_LABEL,)

    return [replace(group, names=ordered(*group.names)) for group in groups]


def relationship_rows(
    files: GraphFiles, default_type: str | None, stored_types: StoredTypes
) -> list[Rows]:
    name, columns = files.type_names(default_type or DEFAULT_TYPE), files.edge_properties
    types = [each for (each,) in files.edges.select(f"DISTINCT {name}")]
    stored = stored_types(types, [column.name for column in columns])
    values = _fitted(files.edges, columns, stored, replaces=False)
    rows = files.numbered_edges("places", "places", [f"[{name}] AS names", *_aliased(values)])
    return list(_grouped(files, rows, "source, row", list(values)))


def _fitted(
    table: Table, columns: list[Column], stored: Mapping[str, Collection[str]], replaces: bool
) -> dict[str, str]:
    values = {
        each.name: fitted(table, each, stored.get(each.name, ()), replaces) for each in columns
    }
    for name, value in values.items():
        if table.type_of(value).endswith("]"):
            problem = f"the list in {name!r} has a gap, which Neo4j can't store. Fill it in."
            table.refuse(f"len({value}) > list_count({value})", problem)
    return values


def _aliased(values: dict[str, str]) -> list[str]:
    return [f"{value} AS p{place}" for place, value in enumerate(values.values())]


def _grouped(files: GraphFiles, rows: str, order: str, properties: list[str]) -> Iterator[Rows]:
    """The query `rows`, cut where its list `names` changes."""
    sql = files.sql
    groups = sql.execute(f"SELECT names, count(*) FROM ({rows}) GROUP BY ALL ORDER BY 1").fetchall()
    order = f"names, {order}" if len(groups) > 1 else order
    table = sql.sql(f"SELECT * EXCLUDE (names) FROM ({rows}) ORDER BY {order}").to_arrow_table()
    aliases = [f"p{place}" for place in range(len(properties))]
    keys, values = table.drop_columns(aliases), table.select(aliases).rename_columns(properties)
    bounds = pairwise(np.cumsum([0, *(count for _, count in groups)]).tolist())
    for (names, count), (start, end) in zip(groups, bounds, strict=True):
        part = values[start:end]
        filled = [name for name in properties if part[name].null_count < count]
        yield Rows(tuple(names), keys[start:end], part.select(filled))
