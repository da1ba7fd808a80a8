"""The user's own vectors or columns, as a contestant."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..compute.arrays import Array, dense
from ..errors import InputError
from ..graph.graph import Graph
from ..prediction.classes import property_values
from .answers import per_node


def own_vectors(graph: Graph, name: str, given: Any, notes: list[str]) -> Array:
    """A row of numbers for each node. A node without a value gets the others' mean.

    `given` is the names of properties, a `Path` to a table that begins with the ids, a frame that
    is indexed by id, a mapping from id to vector, or an array in the order of the nodes.
    """
    given = _read(given) if isinstance(given, Path) else given
    if isinstance(given, str) or (isinstance(given, list | tuple) and isinstance(given[0], str)):
        names = [given] if isinstance(given, str) else given
        rows = np.hstack([_numbers(each, property_values(graph, each)) for each in names])
    elif isinstance(given, pd.DataFrame):
        table = np.hstack([_numbers(str(each), x.to_numpy()) for each, x in given.items()])
        rows = _numbers(
            name, per_node(graph, dict(zip(given.index, table, strict=True)), "", notes)
        )
    else:
        rows = _numbers(name, per_node(graph, dense(given), f"contestant {name!r}", notes))
    if (missing := np.isnan(rows)).any():
        count = missing.any(axis=1).sum()
        notes.append(f"Nodes that lack a value of {name!r}, and get the mean: {count:,}.")
    return pd.DataFrame(rows).pipe(lambda frame: frame.fillna(frame.mean())).fillna(0).to_numpy()


def _numbers(name: str, values: Array) -> Array:
    """A number or a list of numbers for each node, as rows. None becomes NaN."""
    present = np.flatnonzero([each is not None for each in values])
    try:
        given = np.array(values[present].tolist(), float).reshape(len(present), -1)
    except (TypeError, ValueError):
        given = np.empty((0, 0))
    if not given.size or np.isinf(given).any():
        raise InputError(f"{name!r} must hold finite numbers, or equally long lists of them.")
    rows = np.full((len(values), given.shape[1]), np.nan)
    rows[present] = given
    return rows


def _read(path: Path) -> pd.DataFrame:
    try:
        if path.suffix.lower() == ".parquet":
            table = pd.read_parquet(path)
        else:
            table = pd.read_csv(
                path, sep="\t" if ".tsv" in path.suffixes else ",", converters={0: str}
            )
    except (OSError, ValueError) as error:
        raise InputError(f"Can't read {path}: {error}") from None
    if table.shape[1] < 2:
        raise InputError(f"{path} needs a column of ids, and then columns of numbers.")
    return table.set_index(table.columns[0])
