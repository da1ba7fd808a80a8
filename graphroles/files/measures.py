"""A graph's measures into a file, block by block."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..atomic import check_writable, whole_or_absent
from ..compute.run import Run
from ..errors import OptionError
from ..graph.graph import Graph
from ..measuring.measure import Measures
from .sheets import SHEETS, as_text

FORMATS = (".parquet", *SHEETS)
BLOCK_VALUES = 2**22


def check_measures_path(path: str | Path) -> str:
    """The format that `path` asks for."""
    if (kind := Path(path).suffix.lower()) not in FORMATS:
        raise OptionError(f"Can't tell the format of {path}. End it in {', '.join(FORMATS)}.")
    check_writable(path)
    return kind


def write_measures(graph: Graph, table: Measures, path: str | Path, run: Run) -> None:
    """Write a row for each node: its id, then its measures."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    kind, blocks = check_measures_path(path), _blocks(graph, table, run)
    with whole_or_absent(path) as draft:
        if kind == ".parquet":
            first = pa.table(next(blocks))
            with ParquetWriter(draft, first.schema) as writer:
                writer.write_table(first)
                for columns in blocks:
                    writer.write_table(pa.table(columns))
        else:
            with draft.open("wb") as file:
                for place, columns in enumerate(blocks):
                    file.write(as_text(columns, kind, with_header=place == 0))


def _blocks(graph: Graph, table: Measures, run: Run) -> Iterator[dict[str, Any]]:
    import pyarrow as pa

    whole = graph.ids.dtype.kind in "iu"

    def columns(block: slice) -> dict[str, Any]:
        ids = graph.ids[block] if whole else [str(each) for each in graph.ids[block]]
        values = map(pa.array, table.rows(block).T.copy())
        return {"id": pa.array(ids)} | dict(zip(table.names, values, strict=True))

    size = max(BLOCK_VALUES // len(table.columns), 1)
    return run.local.map(columns, graph.node_count, size=size, label="Writing")
