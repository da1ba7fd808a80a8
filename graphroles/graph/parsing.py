"""Python objects, as callers hold them, checked and turned into the arrays of a graph."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, Matrix
from ..errors import InputError, suggest


def parse_edges(
    edges: Any,
    nodes: Iterable[Any] | None,
    weights: Iterable[float] | None,
    types: Iterable[str] | None,
    times: Iterable[Any] | None,
) -> dict[str, Any]:
    import pandas as pd

    ends = _endpoints(edges)
    if nodes is None:
        positions, ids = pd.factorize(ends, sort=True)
    else:
        ids = _distinct_ids(nodes)
        positions = pd.Index(ids, tupleize_cols=False).get_indexer(
            pd.Index(ends, tupleize_cols=False)
        )
    if len(unknown := ends[positions < 0]):
        raise InputError(f"An edge ends at {unknown[:1].tolist()[0]!r}, which is not a node.")
    positions = positions.astype(np.int32)
    parts = {"ids": ids, "sources": positions[0::2], "targets": positions[1::2]}
    if weights is not None:
        parts["weights"] = _numbers("The weights", _per_edge("weights", weights, len(ends) // 2))
    if types is not None:
        names, codes = np.unique(
            _per_edge("types", types, len(ends) // 2).astype(str), return_inverse=True
        )
        parts.update(types=codes, type_names=names.tolist())
    if times is not None:
        parts |= _times(_per_edge("times", times, len(ends) // 2))
    return parts


def _times(values: Array) -> dict[str, Any]:
    """Numbers as they are, or moments as seconds since 1970. None is NaN."""
    import pandas as pd

    if pd.api.types.infer_dtype(values) not in ("date", "datetime", "datetime64"):
        return {"times": _numbers("The times, unless they are datetimes,", values)}
    since = pd.to_datetime(values, utc=True) - pd.Timestamp(0, tz="UTC")
    return {"times": np.asarray(since.total_seconds()), "dated": True}


def require_networkx(graph: object) -> None:
    if not hasattr(graph, "is_directed"):
        raise InputError(f"Expected a networkx graph, not a {type(graph).__name__}.")


def parse_matrix(adjacency: Matrix, ids: Iterable[Any] | None, directed: bool) -> dict[str, Any]:
    if not sparse.issparse(adjacency):
        adjacency = _numbers("The adjacency matrix", adjacency)
    if adjacency.ndim != 2 or adjacency.shape[0] != adjacency.shape[1]:
        raise InputError(f"The adjacency matrix must be square, not of shape {adjacency.shape}.")
    count = adjacency.shape[0]
    names = np.arange(count) if ids is None else _distinct_ids(ids)
    if len(names) != count:
        raise InputError(f"There are {len(names):,} ids for {count:,} nodes.")
    matrix = sparse.csr_array(adjacency, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    # A maximum would hide the bad weights that the graph is about to refuse.
    if not directed and np.isfinite(matrix.data).all():
        matrix = sparse.triu(_larger_entries(matrix))
    entries = matrix.tocoo()
    weights = None if (entries.data == 1).all() else entries.data.astype(np.float64)
    return {"ids": names, "sources": entries.row, "targets": entries.col, "weights": weights}


def _larger_entries(matrix: Matrix) -> Matrix:
    """For each pair of nodes, the one of its two entries that is further from zero."""
    if (matrix.data > 0).all():
        return matrix.maximum(matrix.T)
    highest, lowest = matrix.maximum(matrix.T), matrix.minimum(matrix.T)
    return highest + (lowest - highest).multiply(-lowest > highest)


def parse_attributes(name: str, matrix: Matrix, ids: Array) -> Matrix:
    """A float32 copy, sparse if the original is."""
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix, dtype=np.float32, copy=True)
        matrix.sum_duplicates()
        bad_rows = matrix.tocoo().row[~np.isfinite(matrix.data)]
    else:
        matrix = _numbers(f"The matrix {name!r}", matrix, np.float32)
        matrix = matrix[:, None] if matrix.ndim == 1 else matrix
        bad_rows = np.nonzero(~np.isfinite(np.atleast_1d(matrix)))[0]
    if matrix.ndim != 2 or matrix.shape[0] != len(ids):
        raise InputError(
            f"The matrix {name!r} has the shape {matrix.shape}, "
            f"but needs one row for each of the {len(ids):,} nodes."
        )
    if len(bad_rows):
        node = ids[bad_rows[:1]].tolist()[0]
        raise InputError(f"The matrix {name!r} holds NaN or infinity for the node {node!r}.")
    return matrix


def edge_values(graph: Any, name: str) -> list[Any]:
    """An edge attribute of a networkx graph, and 1 where it is missing."""
    known = {key for *_, data in graph.edges(data=True) for key in data}
    if name not in known and graph.number_of_edges():
        raise InputError(f"No edge has the attribute {name!r}. {suggest(name, known)}")
    return [value for *_, value in graph.edges(data=name, default=1)]


def node_values(graph: Any, names: Any) -> dict[str, Array]:
    """One node attribute of a networkx graph, or several."""
    known = {key for _, data in graph.nodes(data=True) for key in data} if names else set()
    columns = {}
    for name in [names] if isinstance(names, str) else names:
        if name not in known:
            raise InputError(f"No node has the attribute {name!r}. {suggest(name, known)}")
        columns[name] = np.fromiter((value for _, value in graph.nodes(data=name)), object)
    return columns


def _endpoints(edges: Any) -> Array:
    """Source, target, source, target, ..."""
    if hasattr(edges, "shape"):
        if edges.shape[1:] == (2,):
            return np.asarray(edges).ravel()
    elif isinstance(edges, Iterable):
        pairs = list(edges)
        if all(isinstance(pair, tuple | list | np.ndarray) and len(pair) == 2 for pair in pairs):
            return _as_ids(end for pair in pairs for end in pair)
    raise InputError("Edges must be (source, target) pairs. Pass weights as `weights=`.")


def _as_ids(values: Iterable[Any]) -> Array:
    """Ids as they were given: numpy would turn a mix of numbers and text into text."""
    if isinstance(values, np.ndarray):
        return values
    if not isinstance(values, Iterable):
        raise InputError(f"The node ids must be a list, not a {type(values).__name__}.")
    ids = np.fromiter(values, object)
    whole = all(isinstance(each, int | np.integer) and abs(int(each)) < 2**63 for each in ids)
    return ids.astype(np.int64) if whole else ids


def _distinct_ids(values: Iterable[Any]) -> Array:
    import pandas as pd

    ids = _as_ids(values)
    if len(repeated := ids[pd.Index(ids, tupleize_cols=False).duplicated()]):
        raise InputError(f"The node id {repeated[:1].tolist()[0]!r} is given more than once.")
    return ids


def _per_edge(name: str, values: Iterable[Any], count: int) -> Array:
    array = np.asarray(list(values) if isinstance(values, Iterator) else values)
    if array.shape != (count,):
        raise InputError(f"There are {array.size:,} {name} for {count:,} edges.")
    return array


def _numbers(what: str, values: Any, dtype: type = np.float64) -> Array:
    try:
        return np.array(values, dtype)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must hold numbers only: {error}.") from None
