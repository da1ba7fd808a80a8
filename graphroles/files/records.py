"""Files as the nodes and relationships of a property graph, checked to suit Neo4j."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..errors import InputError
from ..graph.rows import Rows, count_names
from .columns import Column
from .graph_files import DEFAULT_TYPE, GraphFiles
from .table import Table
from .values import typed

DEFAULT_LABEL = "Node"
LONGEST_ID = 4000
"""In bytes. An index holds about twice that."""


def node_rows(files: GraphFiles, label: str | None) -> list[Rows]:
    """Also makes the table `places(id, place)`, which `relationship_rows` needs."""
    table, key = files.nodes, files.key
    problem = f"the id {{value}} is longer than {LONGEST_ID:,} bytes. Shorten it."
    table.refuse(f"strlen(id) > {LONGEST_ID}", problem, "id")
    if any(column.name == "id" for column in files.node_properties):
        raise InputError(
            f"{table} has a column 'id', but its ids are in {key.header!r} and are stored "
            "under that name. Rename the column."
        )
    values = _typed(table, files.node_properties)
    if key.name and key.name.casefold() not in ("id", "~id"):
        values[key.name] = "id"
    place = "(row_number() OVER (ORDER BY row) - 1)::INT AS place"
    files.sql.execute(f"CREATE TABLE places AS SELECT id, {place} FROM {table.name}")
    listed = ", ".join(["id", place, *_aliased(values)])
    rows = f"SELECT labels AS names, {listed} FROM {table.name}"
    groups = list(_grouped(files, rows, "place", list(values)))
    # The commonest label, as Person in Person;Retired, is the likeliest to stay.
    counts = count_names(groups)

    def ordered(names: tuple[str, ...]) -> tuple[str, ...]:
        own = sorted(names, key=lambda name: -counts[name])
        return tuple(dict.fromkeys([label, *own] if label else own)) or (DEFAULT_LABEL,)

    return [Rows(ordered(group.names), group.keys, group.properties) for group in groups]


def relationship_rows(files: GraphFiles, default_type: str | None) -> list[Rows]:
    values = _typed(files.edges, files.edge_properties)
    names = f"[{files.type_names(default_type or DEFAULT_TYPE)}] AS names"
    rows = files.numbered_edges("places", "places", [names, *_aliased(values)])
    return list(_grouped(files, rows, "source, row", list(values)))


def _typed(table: Table, columns: list[Column]) -> dict[str, str]:
    values = {column.name: typed(table, column) for column in columns}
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
