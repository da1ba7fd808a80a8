"""Files into a graph, with no Python object for each edge."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..compute.progress import track
from ..errors import InputError, suggest
from ..graph.attributes import Attribute, encode_attributes
from ..graph.graph import Graph
from .columns import Column
from .engine import literal
from .graph_files import GraphFiles, open_graph_files
from .values import as_number, as_numbers, check_not_mixed, typed


def read_files(
    edges: str | Path,
    nodes: str | Path | None = None,
    *,
    labels: Sequence[str] = (),
    types: Sequence[str] = (),
    weight: str | None = None,
    directed: bool = False,
    attributes: Sequence[str] = (),
    text: Sequence[str] = (),
    properties: Sequence[str] = (),
    source_column: str | None = None,
    target_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
    type_column: str | None = None,
    threads: int | None = None,
    admit: Callable[[int, int], None] | None = None,
) -> Graph:
    """Read an edge file and perhaps a node file: CSV, TSV, a whitespace list, gzip or Parquet.

    Ids are text, as typed. Nodes come in the node file's order, or else sorted by id. `labels` and
    `types` select. `weight` names a column of the edge file; `attributes`, `text` and `properties`
    name columns of the node file. `admit` is told the counts before the graph is built.
    """
    labels, types, attributes, text, properties = (
        [names] if isinstance(names, str) else list(names)
        for names in (labels, types, attributes, text, properties)
    )
    if nodes is None and (wanted := [*attributes, *text, *properties]):
        raise InputError(f"{wanted[0]!r} would be a column of the node file: give --nodes.")
    opening = open_graph_files(
        edges,
        nodes,
        source_column=source_column,
        target_column=target_column,
        id_column=id_column,
        label_column=label_column,
        type_column=type_column,
        threads=threads,
    )
    with track("Reading files"), opening as files:
        label_sets = _choose_nodes(files, labels)
        type_names = _choose_edges(files, types, weight, bool(directed))
        if admit:
            counts = "SELECT (SELECT count(*) FROM chosen), (SELECT count(*) FROM links)"
            admit(*files.sql.execute(counts).fetchall()[0])
        chosen = files.sql.execute("FROM chosen ORDER BY place").fetchnumpy()
        ids = np.asarray(chosen["id"], object)
        raw = {name: _objects(files, files.nodes.column(name, "a property")) for name in properties}
        parts: dict[str, Any] = _edge_arrays(files) | {
            "labels": np.asarray(chosen["labels"]) if any(label_sets) else None,
            "label_sets": label_sets if any(label_sets) else (),
            "named_labels": tuple(labels),
            "attributes": _attributes(files, ids, attributes, text),
            "property_names": tuple(column.name for column in files.node_properties),
        }
    return Graph.from_indices(
        ids, type_names=type_names, directed=bool(directed), properties=raw, **parts
    )


def _choose_nodes(files: GraphFiles, labels: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """Make the table `chosen(row, id, place, labels)`. `labels` indexes what is returned."""
    sql, lists = files.sql, files.label_lists()
    found = files.nodes.select(f"DISTINCT {lists}")
    _check_known("label", labels, {name for (names,) in found for name in names}, files.nodes.path)
    selected = f"list_has_any(names, [{', '.join(map(literal, labels))}])" if labels else "true"
    rank = "dense_rank() OVER (ORDER BY names) - 1" if files.label else "0"
    sql.execute(
        f"CREATE TABLE chosen AS SELECT row, id, ({rank})::INT AS labels, "
        "(row_number() OVER (ORDER BY row) - 1)::INT AS place "
        f"FROM (SELECT row, {files.key.sql} AS id, {lists} AS names FROM {files.nodes.name}) "
        f"WHERE {selected}"
    )
    kept = (names for (names,) in found if not labels or set(names) & set(labels))
    return tuple(sorted(map(tuple, kept)))


def _choose_edges(
    files: GraphFiles, types: Sequence[str], weight: str | None, directed: bool
) -> list[str]:
    """Make the table `links`, whose `type` is an index into what is returned."""
    edges, columns, names = files.edges, [], []
    if files.type:
        names = sorted(name for (name,) in edges.select(f"DISTINCT {files.type_names()}"))
    _check_known("type", types, set(names), edges.path)
    if names := sorted(set(types)) or names:
        files.sql.execute(f"CREATE TYPE types AS ENUM ({', '.join(map(literal, names))})")
        columns.append(f"enum_code(try_cast({files.type_names()} AS types))::INT AS type")
    if weight:
        number = as_number(edges, edges.column(weight, "--weight"))
        problem = "the weight {value} is negative or infinite. Correct it, or run without weights."
        edges.refuse(f"{number} < 0 OR isinf({number})", problem, number)
        columns.append(f"{number} AS weight")
    if mixed := directed and files.direction:
        columns.append(f"lower({mixed.sql}) != 'directed' AS mutual")
    where = "WHERE type IS NOT NULL" if types else ""
    order = "ORDER BY row" if weight else ""  # sums of parallel weights must repeat
    links = (
        f"SELECT * EXCLUDE (row) FROM ({files.numbered_edges('chosen', columns)}) {where} {order}"
    )
    files.sql.execute(f"CREATE TABLE links AS {links}")
    if mixed:
        back = "SELECT * REPLACE (target AS source, source AS target) FROM links"
        files.sql.execute(f"INSERT INTO links {back} WHERE mutual AND source != target")
    return names


def _check_known(what: str, asked: Sequence[str], known: set[str], path: Path) -> None:
    for name in asked:
        if name not in known:
            remedy = suggest(name, known) if known else f"Name their column with --{what}-column."
            raise InputError(f"No row of {path} has the {what} {name!r}. {remedy}")


def _edge_arrays(files: GraphFiles) -> dict[str, Any]:
    links = files.sql.execute("FROM links").fetchnumpy()
    parts: dict[str, Any] = {"sources": links["source"], "targets": links["target"]}
    if "type" in links:
        parts["types"] = np.asarray(links["type"])
    if "weight" in links:
        parts["weights"] = np.ma.filled(links["weight"], 1.0)
        parts["dropped"] = {
            "missing weights (taken as 1)": int(np.ma.getmaskarray(links["weight"]).sum())
        }
    return parts


def _attributes(
    files: GraphFiles, ids: Array, attributes: Sequence[str], text: Sequence[str]
) -> tuple[Attribute, ...]:
    if not attributes and not text:
        return ()
    values = {name: _values(files, name) for name in attributes}
    texts = {name: _objects(files, files.nodes.column(name, "--text"), True) for name in text}
    return encode_attributes(ids, values, texts)


def _values(files: GraphFiles, name: str) -> Array:
    """Numbers and equally long lists of them skip Python objects."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if span := files.nodes.span(name, "--attribute"):
        expression = as_numbers(files.nodes, span)
    else:
        check_not_mixed(files.nodes, column := files.nodes.column(name, "--attribute"))
        expression = typed(files.nodes, column)
    values = _fetch(files, expression).to_arrow_table().column(0)
    if values.type in (pa.int64(), pa.float64()):
        return np.array(values, np.float64)
    numeric = pa.types.is_list(values.type) and values.type.value_type in (pa.int64(), pa.float64())
    if numeric and not values.null_count and len(pc.list_value_length(values).unique()) == 1:
        return np.array(pc.list_flatten(values), np.float32).reshape(len(values), -1)
    return np.fromiter(values.to_pylist(), object)


def _objects(files: GraphFiles, column: Column, as_text: bool = False) -> Array:
    as_text = as_text and files.nodes.layout is not None
    expression = column.sql if as_text else typed(files.nodes, column)
    return np.fromiter((value for (value,) in _fetch(files, expression).fetchall()), object)


def _fetch(files: GraphFiles, expression: str) -> Any:
    rows = f"{files.nodes.name} JOIN chosen USING (row)"
    return files.sql.sql(f"SELECT {expression} FROM {rows} ORDER BY place")
