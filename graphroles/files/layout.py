"""Where the table in a text file begins, and what separates its cells."""

import csv
import gzip
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode

from ..errors import InputError
from .engine import Connection, file_literal, scratch_file

WHITESPACE = " "
DELIMITERS = [",", ";", "\t", "|", WHITESPACE]
COMMENT = r"^\s*[#%]+(\s|$|[-=*]{2})"
"""A bare `#` could begin a hashtag, so that alone makes no comment."""
WORD = r'"[^"]*"|[^ \t]+'
END = "\x02"
"""The copy's last row. DuckDB drops all that follows an unclosed quote, and says nothing."""
HEAD_LINES = 1000
TITLE_LINES = 30
LONGEST_LINE = 2**23
NOT_TABLES = {
    r"%%MatrixMarket": ("Matrix Market", "from_scipy(scipy.io.mmread(path))"),
    r"(<\?xml.*)?<graphml": ("GraphML", "from_networkx(networkx.read_graphml(path))"),
    r"(<\?xml.*)?<gexf": ("GEXF", "from_networkx(networkx.read_gexf(path))"),
    r"(Creator .*)?graph\s+\[": ("GML", "from_networkx(networkx.read_gml(path))"),
    r"(\*network .*)?\*vertices\s": ("Pajek", "from_networkx(networkx.read_pajek(path))"),
}
"""Graph formats whose lines could pass for rows, by how they begin."""

IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Layout:
    copy: Path
    """The table alone, unpacked and with one kind of line end."""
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
        quote = None if self.delimiter == WHITESPACE else '"'
        with self.copy.open(encoding="utf-8") as file:
            reader = csv.reader(file, delimiter=self.delimiter, quotechar=quote)
            line = 0
            for cells in reader:
                if cells and (row := row - 1) < 0:
                    break
                line = reader.line_num
        return len(self.skipped) + line + 1


def find_layout(sql: Connection, path: Path, is_header: IsHeader) -> Layout:
    """A header that we know settles the delimiter. Without one, DuckDB detects it."""
    csv.field_size_limit(2**31 - 1)
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig") as file:
        head = list(islice(file, HEAD_LINES))
        _refuse_other_formats(path, "".join(head[:TITLE_LINES]))
        filled = [n for n, line in enumerate(head) if line.strip(',;\t| "\n')]
        content = [n for n in filled if not re.match(COMMENT, head[n])]
        if not content:
            raise InputError(f"{path} has no rows.")
        header = _find_header(head, filled, content, is_header)
        delimiter, start = header or _find_rows(sql, {n: head[n] for n in content})
        with (copy := scratch_file(sql)).open("w", encoding="utf-8", newline="\n") as plain:
            plain.writelines(head[start:])
            shutil.copyfileobj(file, plain)
            plain.write(f"\n{END}\n")
    first = split(head[start].lstrip("#% ") if header else head[start], delimiter)
    widest = 1 + max(line.count(delimiter) for line in head[start:])
    return Layout(copy, delimiter, head[:start], first, bool(header), widest)


def split(line: str, delimiter: str) -> list[str]:
    """The cells of one line, without the empty ones at its end."""
    if delimiter == WHITESPACE:
        return [word.strip('"') for word in re.findall(WORD, line.strip())]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _refuse_other_formats(path: Path, text: str) -> None:
    for opening, (name, conversion) in NOT_TABLES.items():
        if re.match(rf"\s*{opening}", text, re.IGNORECASE | re.DOTALL):
            raise InputError(
                f"{path} is in the {name} format, not a table. Save it as an edge list, or read it "
                f"in Python: graphroles.Graph.{conversion}"
            )


def _find_header(
    head: list[str], filled: list[int], content: list[int], is_header: IsHeader
) -> tuple[str, int] | None:
    """Its delimiter and line. It may be a comment, if that is just above rows of its width."""
    last_comment = [n for n in filled if n < content[0]][-1:]
    for candidates in content[:TITLE_LINES], last_comment:
        for delimiter in DELIMITERS:
            for start in candidates:
                if delimiter == WHITESPACE and re.search("[,;|]", head[start]):
                    continue
                cells = split(head[start].lstrip("#% "), delimiter)
                fits = start in content or len(cells) == len(split(head[content[0]], delimiter))
                if fits and is_header(cells):
                    return delimiter, start
    return None


def _find_rows(sql: Connection, lines: dict[int, str]) -> tuple[str, int]:
    """The delimiter, and the first line that is as wide as most."""
    delimiter = _detect(sql, list(lines.values())[len(lines) // 3 :])  # past any title
    widths = {n: len(split(line, delimiter)) for n, line in lines.items()}
    usual = mode(reversed(widths.values()))
    start = next(n for n, width in widths.items() if width == usual)
    # A header is wider than rows whose last cells are empty.
    above = [n for n in lines if n < start and widths[n] > usual and delimiter != WHITESPACE]
    fits = [n for n in above if widths[n] <= lines[start].count(delimiter) + 1]
    return delimiter, min([start, *fits])


def _detect(sql: Connection, lines: list[str]) -> str:
    """DuckDB doesn't try spaces, so they separate what nothing else does."""
    (sample := scratch_file(sql)).write_text("".join(lines), "utf-8")
    options = "quote = '\"', comment = '', ignore_errors = true, strict_mode = false"
    sniffed = f"sniff_csv({file_literal(sample)}, {options}, max_line_size = {LONGEST_LINE})"
    delimiter: str = sql.execute(f"SELECT Delimiter FROM {sniffed}").fetchall()[0][0]
    share = sum(delimiter in line for line in lines) / len(lines)
    separated = share == 1 if delimiter == "\t" else share >= 0.5  # tabs may mix with spaces
    numbers = all(re.match(r"\s*\d+ +\d+\s", line) for line in lines)  # as in `1 2 0,5`
    return delimiter if separated and not numbers else WHITESPACE
