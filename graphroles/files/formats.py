"""Which files a path stands for, and which kinds of file aren't tables."""

import bz2
import gzip
import lzma
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

from ..errors import InputError

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

PARQUET = (".parquet", ".pq")
TEXT = (".csv", ".tsv", ".txt", ".edges", ".edgelist")
UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

IN_PYTHON = "Save it as an edge list, or read it in Python: graphroles."
ADJACENCY = f"an adjacency list. {IN_PYTHON}Graph.from_networkx(networkx.read_adjlist(path))"
BY_SUFFIX = {
    (".xlsx", ".xlsm", ".xls", ".ods"): "a spreadsheet. Save its sheet as CSV in UTF-8, or read it "
    "in Python: graphroles.read_frames(pandas.read_excel(path))",
    (".zip", ".tar", ".tgz", ".7z", ".rar", ".zst"): "an archive. Unpack it, and name the files.",
    (".npz", ".npy"): f"a numpy file. {IN_PYTHON}Graph.from_scipy or Graph.from_edges",
    (".feather", ".arrow"): f"an Arrow file. {IN_PYTHON}read_frames(pandas.read_feather(path))",
    (".adjlist",): ADJACENCY,
}
BY_OPENING = {
    r"%%MatrixMarket": f"Matrix Market. {IN_PYTHON}Graph.from_scipy(scipy.io.mmread(path))",
    r'[\[{]\s*("[^"]*"\s*:|[\[{])': f"JSON. {IN_PYTHON}read_frames(pandas.read_json(path))"
    ", with lines=True for JSON lines",
    r"#[^\n]*\n# GMT [^\n]*\n#": ADJACENCY,
    r"(strict )?(di)?graph\b[^\n,]*\{": f"Graphviz's DOT. {IN_PYTHON}Graph.from_networkx",
} | {
    opening: f"{name}. {IN_PYTHON}Graph.from_networkx(networkx.read_{name.lower()}(path))"
    for opening, name in [
        (r"(<\?xml.*)?<graphml", "GraphML"),
        (r"(<\?xml.*)?<gexf", "GEXF"),
        (r"(Creator .*)?graph\s+\[", "GML"),
        (r"(\*network .*)?\*vertices\s", "Pajek"),
    ]
}


def as_paths(given: Any) -> list[Path]:
    """One path or several, each once."""
    several = (
        isinstance(given, Iterable) and not isinstance(given, str) and not hasattr(given, "columns")
    )
    paths = list(given) if several else [given]
    if odd := [each for each in paths if not isinstance(each, str | os.PathLike)]:
        kind = type(odd[0]).__name__
        raise InputError(f"Expected a path, not a {kind}. Use read_frames for a DataFrame.")
    if not paths or any("\0" in str(each) or not str(each) for each in paths):
        raise InputError(f"{given!r} names no file.")
    real = [os.path.realpath(each) for each in paths]
    if len(set(real)) < len(real):
        raise InputError(
            f"{max(real, key=real.count)} is given twice, which would double its rows."
        )
    return [Path(each) for each in paths]


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in PARQUET


def folder_parts(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's Parquet files at any depth, or else its text tables; and its other files.

    Names that begin with `.` or `_` are no part of it, as for Spark and Arrow.
    """
    found = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part[0] in "._" for part in path.relative_to(folder).parts)
    ]
    parts = [*filter(is_parquet, found)] or [path for path in found if _suffix(path) in TEXT]
    if not parts:
        raise InputError(f"The folder {folder} has no .parquet, .csv, .tsv or .txt files.")
    return parts, sorted(set(found) - set(parts))


def open_text(path: Path) -> TextIO:
    for suffixes, what in BY_SUFFIX.items():
        if _suffix(path) in suffixes:
            raise InputError(f"{path} is {what}")
    file: TextIO = UNPACKERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig")
    return file


def refuse_other_formats(path: Path, beginning: str) -> None:
    """Their lines could pass for rows."""
    for opening, what in BY_OPENING.items():
        if re.match(rf"\s*{opening}", beginning, re.IGNORECASE | re.DOTALL):
            raise InputError(f"{path} is not a table but {what}")


def _suffix(path: Path) -> str:
    """That of what a packed file holds."""
    return (path.with_suffix("") if path.suffix.lower() in UNPACKERS else path).suffix.lower()
