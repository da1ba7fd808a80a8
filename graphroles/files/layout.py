"""Where the table in a text file begins, and what separates its cells."""

import csv
import gzip
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode

from ..errors import InputError
from .engine import Connection, file_literal

WHITESPACE = " "
DELIMITERS = [",", ";", "\t", "|", WHITESPACE]
COMMENT = r"^\s*[#%]+(\s|$|[-=*]{2})"
"""A bare `#` could begin a hashtag, so that alone makes no comment."""
WORD = r'"[^"]*"|[^ \t]+'
HEAD_LINES = 1000
TITLE_LINES = 30


@dataclass(frozen=True)
class Layout:
    path: Path
    delimiter: str
    skipped: list[str]
    """The lines above the first row."""
    first: list[str]
    """The cells of the first row."""
    has_header: bool
    """False leaves it open: the first row has no names that we know."""
    widest: int

    def line_of(self, row: int) -> int:
        """The line on which a row begins. Row 0 is the first, and empty lines aren't rows."""
        quoting = csv.QUOTE_NONE if self.delimiter == WHITESPACE else csv.QUOTE_MINIMAL
        lines = islice(_lines(self.path), len(self.skipped), None)
        reader = csv.reader(lines, delimiter=self.delimiter, quoting=quoting)
        line = 0
        for cells in reader:
            if cells and (row := row - 1) < 0:
                break
            line = reader.line_num
        return len(self.skipped) + line + 1


def find_layout(sql: Connection, path: Path, is_header: Callable[[list[str]], bool]) -> Layout:
    """A header that we know settles the delimiter. Without one, DuckDB detects it."""
    head = list(islice(_lines(path), HEAD_LINES))
    filled = [n for n, line in enumerate(head) if line.strip(",;\t| \r\n")]
    content = [n for n in filled if not re.match(COMMENT, head[n])]
    if not content:
        raise InputError(f"{path} has no rows.")

    def layout(delimiter: str, start: int, first: list[str], has_header: bool) -> Layout:
        widest = 1 + max(line.count(delimiter) for line in head)
        return Layout(path, delimiter, head[:start], first, has_header, max(widest, len(first)))

    last_comment = [n for n in filled if n < content[0]][-1:]
    for candidates in content[:TITLE_LINES], last_comment:
        for delimiter in DELIMITERS:
            for start in candidates:
                if delimiter == WHITESPACE and re.search("[,;|]", head[start]):
                    continue
                first = split(head[start].lstrip("#% "), delimiter)
                fits = start in content or len(first) == len(split(head[content[0]], delimiter))
                if fits and is_header(first):
                    return layout(delimiter, start, first, True)

    delimiter = _detect(sql, path, content[0], [head[n] for n in content])
    widths = {n: len(split(head[n], delimiter)) for n in content}
    usual = mode(reversed(widths.values()))
    start = next(n for n in content if widths[n] == usual)
    return layout(delimiter, start, split(head[start], delimiter), False)


def split(line: str, delimiter: str) -> list[str]:
    """The cells of one line, without the empty ones at its end."""
    if delimiter == WHITESPACE:
        return [word.strip('"') for word in re.findall(WORD, line.strip())]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _detect(sql: Connection, path: Path, skip: int, lines: list[str]) -> str:
    """DuckDB doesn't try spaces, so they separate what nothing else does."""
    options = f"skip = {skip}, quote = '\"', comment = '', ignore_errors = true, all_varchar = true"
    query = f"SELECT Delimiter FROM sniff_csv({file_literal(path)}, {options}, strict_mode = false)"
    delimiter: str = sql.execute(query).fetchone()[0]
    separated = 2 * sum(delimiter in line.strip() for line in lines) >= len(lines)
    # In `1 2 0,5` the comma is a decimal one.
    numbers = all(re.match(r"\s*\d+ +\d+\s", line) for line in lines)
    return delimiter if separated and not numbers else WHITESPACE


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _lines(path: Path) -> Iterator[str]:
    csv.field_size_limit(2**31 - 1)
    with (gzip.open if is_gzip(path) else open)(path, "rt", encoding="utf-8-sig") as file:
        yield from file
