"""Tables as CSV or TSV, in which no text is taken for a formula."""

from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..atomic import check_writable, whole_or_absent
from ..errors import OptionError
from .formulas import FORMULA

SHEETS = (".csv", ".tsv")


def check_sheet(path: str | Path) -> str:
    """The format that `path` asks for."""
    if not (kind := next((end for end in SHEETS if str(path).lower().endswith(end)), "")):
        raise OptionError(f"Can't tell the format of {path}. End it in .csv or .tsv.")
    check_writable(path)
    return kind


def write_sheet(columns: Mapping[str, Sequence[Any]], path: str | Path) -> None:
    """A small table of any values. None is an empty cell."""
    cells = {name: _cells(values) for name, values in columns.items()}
    text = as_text(cells, check_sheet(path))
    if not text.isascii():
        text = BOM_UTF8 + text  # without which Excel takes it for a local code page
    with whole_or_absent(path) as draft:
        draft.write_bytes(text)


def as_text(columns: Mapping[str, Any], kind: str, with_header: bool = True) -> bytes:
    """`columns` are Arrow arrays."""
    import pyarrow as pa
    from pyarrow import csv

    names = _defused(pa.array(list(columns))).to_pylist()
    table, buffer = pa.table(list(map(_defused, columns.values())), names), pa.BufferOutputStream()
    delimiter = "\t" if kind.startswith(".tsv") else ","
    csv.write_csv(table, buffer, csv.WriteOptions(include_header=with_header, delimiter=delimiter))
    lines: bytes = buffer.getvalue().to_pybytes()
    return lines


def _defused(cells: Any) -> Any:
    from pyarrow import compute, types

    if not types.is_string(cells.type):
        return cells
    return compute.replace_substring_regex(cells, f"^({FORMULA})", r"'\1")


def _cells(values: Sequence[Any]) -> Any:
    import pyarrow as pa

    if {type(each) for each in values if each is not None} in ({int}, {float}):
        return pa.array(values)
    return pa.array([None if each is None else _text(each) for each in values], pa.string())


def _text(value: Any) -> str:
    return ";".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
