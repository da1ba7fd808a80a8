"""Columns of the node file, for the chosen nodes: as attributes, or as they are."""

from collections.abc import Sequence

import numpy as np

from ..compute.arrays import Array
from ..graph.attributes import Attribute, encode_attributes
from .graph_files import GraphFiles
from .table import Table
from .values import as_attribute, as_numbers, typed


def read_properties(files: GraphFiles, names: Sequence[str]) -> dict[str, Array]:
    """Python objects, with None for what is missing."""
    nodes = files.nodes.among("chosen")
    return {name: _objects(nodes, typed(nodes, nodes.column(name, "a property"))) for name in names}


def read_attributes(
    files: GraphFiles, ids: Array, attributes: Sequence[str], text: Sequence[str]
) -> tuple[Attribute, ...]:
    if not attributes and not text:
        return ()
    nodes = files.nodes.among("chosen")
    values = {name: _values(nodes, name) for name in attributes}
    return encode_attributes(ids, values, {name: _texts(nodes, name) for name in text})


def _values(nodes: Table, name: str) -> Array:
    """Numbers and equally long lists of them skip Python objects."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if span := nodes.span(name, "--attribute"):
        expression = as_numbers(nodes, span)
    else:
        expression = as_attribute(nodes, nodes.column(name, "--attribute"))
    values = nodes.ordered(expression).to_arrow_table().column(0)
    if values.type in (pa.int64(), pa.float64()):
        return np.array(values, np.float64)
    numeric = pa.types.is_list(values.type) and values.type.value_type in (pa.int64(), pa.float64())
    if numeric and not values.null_count and len(pc.list_value_length(values).unique()) == 1:
        return np.array(pc.list_flatten(values), np.float32).reshape(len(values), -1)
    return np.fromiter(values.to_pylist(), object)


def _texts(nodes: Table, name: str) -> Array:
    column = nodes.column(name, "--text")
    return _objects(nodes, column.sql if nodes.is_text else typed(nodes, column))


def _objects(nodes: Table, expression: str) -> Array:
    return np.fromiter((value for (value,) in nodes.ordered(expression).fetchall()), object)
