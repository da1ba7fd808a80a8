"""A result into a file, block by block, so that no process need hold all the vectors."""

from __future__ import annotations

import gzip
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import ZipFile

import numpy as np

from ..atomic import check_writable, whole_or_absent
from ..compute.arrays import Array
from ..compute.columns import Columns
from ..errors import InputError, LimitError, OptionError
from .formulas import VECTOR_COLUMN
from .sheets import SHEETS, as_text

FORMATS = (".parquet", *SHEETS, ".csv.gz", ".tsv.gz", ".npz", ".emb")
FOLDER = "/"
PART = "graphroles-{:010}.parquet"
BLOCK_VALUES = 2**22
MOST_PADDED_BYTES = 2**25


def check_output(path: str | Path) -> str:
    """The format that `path` asks for. Call it early, to fail before the work and not after."""
    check_writable(path, as_folder=True)
    target = Path(path)
    if os.fspath(path).endswith(("/", os.sep)) or target.is_dir():
        _check_folder(target)
        return FOLDER
    if not (kind := next((end for end in FORMATS if target.name.lower().endswith(end)), "")):
        raise OptionError(
            f"Can't tell the format of {path}. End it in {', '.join(FORMATS)}, "
            "or in / for a folder of Parquet files."
        )
    return kind


def write_columns(output: Columns, path: str | Path) -> None:
    """Write ids, roles and vectors as .parquet, .csv, .tsv (either with .gz), .npz or .emb.

    A folder, or a path that ends in `/`, gets Parquet files from the workers themselves, which must
    all see it. The output appears whole or not at all.
    """
    kind = check_output(path)
    with whole_or_absent(path) as draft:
        if kind == FOLDER:
            _write_folder(output, draft, Path(path).resolve())
        elif kind == ".npz":
            _write_npz(output, draft)
        elif kind == ".parquet":
            _write_parquet(output, draft)
        elif kind == ".emb":
            _write_word2vec(output, draft)
        else:
            _write_text(output, draft, kind)


def _blocks(output: Columns, work: Any, *shared: Any) -> Iterator[Any]:
    size = min(BLOCK_VALUES // output.width, 2**16)
    vectors = output.vectors
    return output.run.map(work, len(output.ids), vectors, *shared, size=size, label="Writing")


def _plain_ids(output: Columns) -> Array:
    """Whole numbers stay so, and anything else is text."""
    ids = output.ids
    whole = ids.dtype.kind in "iu" or all(type(each) is int and abs(each) < 2**63 for each in ids)
    if whole:
        return ids if ids.dtype != object else ids.astype(np.int64)
    return np.fromiter(map(str, ids), object)


def _fields(output: Columns) -> dict[str, Any]:
    """Every column but the vectors."""
    kept = {name: column[:] for name, column in output.values.items() if name != "previous_role"}
    return {"id": _plain_ids(output), **kept}


def _arrow(values: Array) -> Any:
    import pyarrow as pa

    return pa.array(values, pa.string() if values.dtype == object else None)


def _vectors_of(block: slice, vectors: Any) -> Array:
    return np.ascontiguousarray(vectors[block], "<f4")


def _write_npz(output: Columns, path: Path) -> None:
    plural = {f"{name}s": values for name, values in _fields(output).items()}
    with ZipFile(path, "w") as archive:
        for name, values in plural.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                plain = _padded(name, values) if values.dtype == object else values
                np.lib.format.write_array(file, plain, allow_pickle=False)
        with archive.open("vectors.npy", "w", force_zip64=True) as file:
            shape = (len(output.ids), output.width)
            header = {"descr": "<f4", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
            for vectors in _blocks(output, _vectors_of):
                file.write(vectors.tobytes())


def _padded(name: str, texts: Array) -> Array:
    """Without pickle, numpy gives every text the room of the longest."""
    lengths = np.fromiter(map(len, texts), int, len(texts))
    size = 4 * int(lengths.max(initial=0)) * len(texts)
    if size > max(MOST_PADDED_BYTES, 40 * lengths.sum()):
        raise LimitError(
            f"One of the {name} has {lengths.max():,} characters, and .npz pads all to that "
            f"length, which takes {size >> 20:,} MB. Write a .parquet file."
        )
    return texts.astype(str)


def _table_of(block: slice, vectors: Any, fields: dict[str, Array]) -> Any:
    import pyarrow as pa

    rows = _vectors_of(block, vectors)
    embedding = pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])
    columns = {name: _arrow(values[block]) for name, values in fields.items()}
    return pa.table(columns | {"embedding": embedding})


def _parquet_writer(path: Path, table: Any) -> Any:
    from pyarrow.parquet import ParquetWriter

    # Floats gain nothing from a dictionary, and trying one takes most of the time.
    return ParquetWriter(path, table.schema, use_dictionary=["role", "role_name"])


def _write_parquet(output: Columns, path: Path) -> None:
    tables = _blocks(output, _table_of, _fields(output))
    with _parquet_writer(path, first := next(tables)) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _write_part(block: slice, vectors: Any, fields: dict[str, Array], folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"A worker can't see {folder.parent.parent}. Write to a shared folder.")
    table = _table_of(block, vectors, fields)
    part = folder / PART.format(block.start)
    # Drafts lie outside the folder, so that a worker that is killed leaves nothing in it.
    with _parquet_writer(draft := folder.with_name(uuid4().hex), table) as writer:
        writer.write_table(table)
    draft.replace(part)


def _write_folder(output: Columns, draft: Path, target: Path) -> None:
    draft.mkdir()
    for _ in _blocks(output, _write_part, _fields(output), draft):
        pass
    if target.exists():
        _check_folder(target)
        shutil.move(target, draft.with_name(uuid4().hex))


def _check_folder(target: Path) -> None:
    """A folder is replaced as a whole, so it may hold nothing but an earlier output."""
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file, not a folder. Choose another name.")
    if target.resolve() == Path.cwd():
        raise InputError("The output can't replace the current folder. Name a new one.")
    for entry in target.iterdir() if target.exists() else ():
        if not (entry.is_file() and re.fullmatch(r"graphroles-\d+\.parquet", entry.name)):
            raise InputError(
                f"{target} holds {entry.name!r}, which graphroles didn't write. "
                "Name a new or empty folder."
            )


def _text_of(block: slice, vectors: Any, fields: dict[str, Array], kind: str) -> bytes:
    columns = {name: _arrow(values[block]) for name, values in fields.items()}
    for place, values in enumerate(_vectors_of(block, vectors).T):
        columns[VECTOR_COLUMN.format(place)] = _arrow(values)
    lines = as_text(columns, kind, with_header=block.start == 0)
    # gzip members can be joined, so each block packs its own.
    return gzip.compress(lines, 1, mtime=0) if kind.endswith(".gz") else lines


def _write_text(output: Columns, path: Path, kind: str) -> None:
    with path.open("wb") as file:
        file.writelines(_blocks(output, _text_of, _fields(output), kind))


def _word2vec_lines(block: slice, vectors: Any, ids: Array) -> bytes:
    import pyarrow as pa
    from pyarrow import compute

    columns = [ids[block], *_vectors_of(block, vectors).T]
    lines = compute.binary_join_element_wise(*(_arrow(x).cast(pa.string()) for x in columns), " ")
    return "\n".join([*lines.to_pylist(), ""]).encode()


def _write_word2vec(output: Columns, path: Path) -> None:
    ids = _plain_ids(output)
    if odd := [each for each in map(str, ids) if each.split() != [each]]:
        raise InputError(f"An .emb file can't hold the id {odd[0]!r}, as spaces part its cells.")
    with path.open("wb") as file:
        file.write(f"{len(ids)} {output.width}\n".encode())
        file.writelines(_blocks(output, _word2vec_lines, ids))
