"""Edge files and node files, checked against each other. Reading and loading both start here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..errors import InputError, LimitError
from ..graph.attributes import folded
from . import ids
from .columns import Column
from .edge_parts import EdgePart, read_edge_parts
from .engine import Connection, engine, literal
from .headers import occurs
from .ids import Ids
from .joining import Piece, joined
from .node_parts import NodePart, node_part, read_node_parts
from .options import FileOptions
from .table import Reading, Table

DEFAULT_TYPE = "LINKS_TO"
MOST_KINDS = 10_000
NO_LABELS = "[]::VARCHAR[]"


@dataclass(frozen=True)
class GraphFiles:
    """All edges and all nodes, each as one table that has the files' columns and some of ours."""

    edges: Table
    """With `source`, `target`, `type`, and `mutual` for an edge that Gephi calls undirected."""
    nodes: Table
    """With `id`, `labels` and `space`. Without a node file, it lists the edges' ends, sorted."""
    edge_properties: list[Column]
    node_properties: list[Column]
    key: Column
    """The column that the ids came from."""
    type: Column | None
    has_directions: bool
    qualified: bool
    """Whether ids read `Space:id`, as they do if two id spaces share some."""

    @property
    def lists_nodes(self) -> bool:
        """Whether the nodes come from rows of their own."""
        return self.key.sql != "id"

    @property
    def sql(self) -> Connection:
        return self.edges.sql

    def type_names(self, default: str = DEFAULT_TYPE) -> str:
        """SQL for each edge's type."""
        return f"coalesce(type, {literal(default)})"

    def numbered_edges(self, sources: str, targets: str, columns: Sequence[str]) -> str:
        """SQL for the edges between two tables `(id, place)`: their `source` and `target`."""
        listed = ", ".join(["row", "source AS source_id", "target AS target_id", *columns])
        return (
            "SELECT s.place AS source, t.place AS target, e.* EXCLUDE (source_id, target_id) "
            f"FROM (SELECT {listed} FROM {self.edges.name}) e "
            f"JOIN {sources} s ON s.id = source_id JOIN {targets} t ON t.id = target_id"
        )


@contextmanager
def open_graph_files(
    edges: Any, nodes: Any, options: FileOptions, threads: int | None = None
) -> Iterator[GraphFiles]:
    """`edges` and `nodes` are each a path, several paths, or a `Frame`. `nodes` may be None."""
    with engine(threads) as sql:
        reading = Reading(sql, options)
        edge_parts = read_edge_parts(reading, edges)
        for part in edge_parts:
            ids.as_text(part.table, part.source)
            ids.as_text(part.table, part.target)
        node_parts = [node_part(part.nodes) for part in edge_parts if part.nodes]
        if nodes is not None and not (node_parts and nodes == edges):
            node_parts += read_node_parts(reading, nodes, partial(_is_an_end, edge_parts))
        files = _as_graph(options, edge_parts, node_parts)
        if not files.nodes.has("true"):
            raise InputError(f"{files.nodes} has a header but no rows.")
        ids.hint_at_twins(files.nodes)
        _check_kinds(files.nodes, "unnest(labels)", "labels")
        _check_kinds(files.edges, "type", "types")
        yield files


def _is_an_end(edges: list[EdgePart], cell: str) -> bool | None:
    """None rather than False, since a node needs no edge."""
    return any(occurs(each.table, [each.source, each.target], [cell], 0) for each in edges) or None


def _as_graph(options: FileOptions, edges: list[EdgePart], nodes: list[NodePart]) -> GraphFiles:
    if not nodes and (options.id_column or options.label_column):
        raise InputError("--id-column and --label-column need a node file: give --nodes.")
    for part in nodes:
        ids.as_text(part.table, part.key)
        ids.unescape_own_output(part)
    for unvouched in [] if nodes else edges:
        ids.check_unvouched_ends(unvouched)
    ends = [
        Ids(part.table, end, _constant(label or end.id_space))
        for part in edges
        for end, label in [(part.source, options.source_label), (part.target, options.target_label)]
    ]
    keys = [Ids(part.table, part.key, _node_space(part, edges)) for part in nodes]
    ids.drop_added_points(ends + keys)
    qualified = ids.keep_spaces_apart(ends + keys)
    spaced = qualified or bool(options.source_label)
    if not spaced and not nodes:
        ids.hint_at_spaces(edges[0])
    edge_table, edge_properties = joined("edges", [_edge_piece(part) for part in edges])
    if nodes:
        pieces = [_node_piece(*each, spaced) for each in zip(nodes, keys, strict=True)]
        (node_table, node_properties), key = joined("nodes", pieces), nodes[0].key
        ids.check_nodes(node_table, edge_table, key)
    else:
        node_table, node_properties = _list_ends(edge_table, ends, spaced), []
        key = node_table.columns[0]
    kind = next((part.type for part in edges if part.type), None)
    directions = any(part.direction for part in edges)
    return GraphFiles(
        edge_table, node_table, edge_properties, node_properties, key, kind, directions, qualified
    )


def _constant(text: str | None) -> str:
    return literal(text) if text else "NULL"


def _node_space(part: NodePart, edges: list[EdgePart]) -> str:
    """SQL for each row's id space: that of its header, or the one of two labels that it has."""
    options = part.table.reading.options
    if not (options.source_label and options.target_label):
        return _constant(part.key.id_space)
    named = [options.source_label, options.target_label]
    if part.key.id_space or named[0] == named[1]:
        declared = {edges[0].source.id_space: named[0], edges[0].target.id_space: named[1]}
        return literal(declared.get(part.key.id_space, part.key.id_space) or named[0])
    if not part.labels:
        raise InputError(
            f"{part.table} doesn't say which rows are {named[0]} and which {named[1]}. Name a "
            f"column of labels with --label-column, or head the ids as in id:ID({named[0]})."
        )
    cases = (f"WHEN list_contains({_labels(part)}, {x}) THEN {x}" for x in map(literal, named))
    return f"CASE {' '.join(cases)} END"


def _labels(part: NodePart) -> str:
    """SQL for each row's labels. A cell may hold several, as `A;B`, or as APOC's `:A:B`."""
    lists = [f"[{literal(label)}]"] if (label := part.key.option("label")) else []
    for column in part.labels:
        if part.table.type_of(column.sql).endswith("]"):
            lists.append(f"{column.sql}::VARCHAR[]")
        else:
            lists.append(
                f"split({column.sql}::VARCHAR, '{':' if column.header == '_labels' else ';'}')"
            )
    names = f"list_transform(list_concat({', '.join(lists)}), lambda name: nullif(trim(name), ''))"
    return f"list_sort(list_distinct(coalesce({names}, [])))" if lists else NO_LABELS


def _node_piece(part: NodePart, key: Ids, spaced: bool) -> Piece:
    labels, space = _labels(part), key.space if spaced else "NULL"
    if spaced and (labels == NO_LABELS or part.table.reading.options.source_label):
        labels = f"list_sort(list_distinct(list_append({labels}, {space})))"
    roles = {"id": part.key.sql, "labels": labels, "space": f"{space}::VARCHAR"}
    return Piece(part.table, roles, [part.key, *part.labels])


def _edge_piece(part: EdgePart) -> Piece:
    roles = {"source": part.source.sql, "target": part.target.sql}
    roles["type"] = f"nullif({part.type.sql}::VARCHAR, '')" if part.type else "NULL::VARCHAR"
    roles["mutual"] = f"lower({part.direction.sql}) != 'directed'" if part.direction else "false"
    return Piece(part.table, roles, [part.source, part.target, part.type, part.direction])


def _list_ends(edges: Table, ends: list[Ids], spaced: bool) -> Table:
    rows = " UNION ALL ".join(
        f"SELECT {end.column.sql} AS id, {end.space}::VARCHAR AS space FROM {end.table.name}"
        for end in ends
    )
    space, labels = ("min(space)", "list_distinct([min(space)])") if spaced else ("NULL", NO_LABELS)
    edges.sql.execute(
        "CREATE TABLE nodes AS SELECT row_number() OVER (ORDER BY id) AS row, id, "
        f"{space}::VARCHAR AS space, {labels} AS labels FROM ({rows}) GROUP BY id ORDER BY row"
    )
    return Table(
        edges.reading, "nodes", edges.title, [Column.parse("id", "id")], lambda _: edges.title
    )


def _check_kinds(table: Table, names: str, what: str) -> None:
    """Refuse too many labels or types, and point out those that differ only in case."""
    distinct = (
        f"SELECT DISTINCT name FROM (SELECT {names} AS name FROM {table.name}) WHERE name NOT NULL"
    )
    found = sorted(
        name for (name,) in table.sql.execute(f"{distinct} LIMIT {MOST_KINDS + 1}").fetchall()
    )
    if len(found) > MOST_KINDS:
        count = table.sql.execute(f"SELECT count(*) FROM ({distinct})").fetchall()[0][0]
        raise LimitError(
            f"{table} holds {count:,} {what}, and the limit is {MOST_KINDS:,}. "
            "Rename their column if it is a property."
        )
    spellings: dict[str, str] = {}
    for name in found:
        if (first := spellings.setdefault(folded(name), name)) != name:
            table.remark(
                f"the {what} {first!r} and {name!r} differ only in case or Unicode "
                "form, and are kept apart. If they are one, spell them alike."
            )
            return
