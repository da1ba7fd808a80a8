"""Files and frames into a graph, with no Python object for each edge."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ..compute.progress import track
from ..errors import InputError
from ..graph.events import check_via
from ..graph.graph import Graph
from ..graph.window import Bound, Window, check_time_options
from .attributes import read_attributes, read_properties
from .choosing import choose_nodes
from .formats import Paths
from .graph_files import open_graph_files
from .links import Wanted, read_links
from .options import FileOptions
from .sources import Frame

if TYPE_CHECKING:
    from pandas import DataFrame


def read_files(
    edges: Paths,
    nodes: Paths | None = None,
    *,
    labels: Sequence[str] = (),
    types: Sequence[str] = (),
    via: Sequence[str] = (),
    weight: str | None = None,
    time: str | None = None,
    since: Bound = None,
    until: Bound = None,
    time_format: str | None = None,
    directed: bool | None = None,
    attributes: Sequence[str] = (),
    text: Sequence[str] = (),
    properties: Sequence[str] = (),
    source_column: str | int | None = None,
    target_column: str | int | None = None,
    id_column: str | int | None = None,
    label_column: str | int | None = None,
    type_column: str | int | None = None,
    source_label: str | None = None,
    target_label: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    threads: int | None = None,
    admit: Callable[[int, int], None] | None = None,
) -> Graph:
    """Read edge files and perhaps node files: CSV, TSV, whitespace lists, Parquet, or folders.

    Ids are text, as typed. Nodes come in the node file's order, or else sorted by id. `labels` and
    `types` select, and nodes with a label in `via` are events, read as relationships. `weight` and
    `time` name columns of the edge file, or for events of the node file; `since` and `until` keep
    a window of time. The graph is undirected unless `directed` or `time` is given. `attributes`,
    `text` and `properties` name columns of the node file. `admit` is told the counts before the
    graph is built.

    The `_column` keywords name columns, or give their positions from 1. `source_label` and
    `target_label` keep apart two kinds of node that are numbered alike. `delimiter`, `header` and
    `decimal` settle what a text file leaves open. The graph's `notes` say how the files were
    understood, and its `dropped` counts every row that became no edge or node.
    """
    labels, types, via, attributes, text, properties = (
        [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))
        for names in (labels, types, via, attributes, text, properties)
    )
    check_via(labels, via)
    check_time_options(bool(time), since, until, time_format)
    directed = bool(time if directed is None else directed)
    wanted = Wanted(types, via, weight, time, time_format, Window.of(since, until), directed)
    options = FileOptions(
        source_column=source_column,
        target_column=target_column,
        id_column=id_column,
        label_column=label_column,
        type_column=type_column,
        source_label=source_label,
        target_label=target_label,
        delimiter=delimiter,
        header=header,
        decimal=decimal,
    )
    with track("Reading files"), open_graph_files(edges, nodes, options, threads) as files:
        if not files.lists_nodes and (asked := [*attributes, *text, *properties]):
            raise InputError(f"{asked[0]!r} would be a column of the node file: give --nodes.")
        chosen = choose_nodes(files, labels, via)
        links = read_links(files, chosen, wanted, bool(attributes or text), admit)
        details: dict[str, Any] = {
            "labels": chosen.labels,
            "label_sets": chosen.label_sets,
            "named_labels": tuple(labels),
            "attributes": read_attributes(files, chosen.ids, attributes, text),
            "properties": read_properties(files, properties),
            "property_names": tuple(column.name for column in files.node_properties),
            "notes": files.edges.reading.notes,
        }
        links["dropped"].update(files.edges.reading.skipped)
    return Graph.from_indices(chosen.ids, directed=directed, **links, **details)


def read_frames(edges: DataFrame, nodes: DataFrame | None = None, **options: Any) -> Graph:
    """Read a pandas frame of edges and perhaps one of nodes, with the keywords of `read_files`.

    Ids become text, as they do in files. An index that has a name counts as a column.
    """
    tables: Any = Frame.of("edge", edges), None if nodes is None else Frame.of("node", nodes)
    return read_files(*tables, **options)
