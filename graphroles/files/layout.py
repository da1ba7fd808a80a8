"""Where the table in a text file begins, and what separates its cells. There are two rules.

1. The first line with names that we know is the header, and its delimiter is the file's.
2. Without one, the delimiter is that which gives a typical line the most cells, or else spaces,
   and the table begins with the first line that is as wide as most.
"""

import csv
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median_high, mode

WHITESPACE = " "
DELIMITERS = ["\t", ";", "|", ",", WHITESPACE]
COMMENT = r"^\s*[#%]+(\s|$|[-=*]{2})"
"""A bare `#` could begin a hashtag, so that alone makes no comment."""
WORD = r'"[^"]*"|\{.*\}|[^ \t]+'
SPACED = r"\s*[^\s,;|]+[ \t]+[^\s,;|]+([ \t]+(-?[\d.,]+|\{.*\}))*\s*"
"""Two words, then only numbers or networkx's dictionary. A comma in those separates nothing."""
TITLE_LINES = 30

IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    start: int
    """The number of lines above the first row."""
    first: list[str]
    """The cells of that row."""
    has_header: bool
    """False leaves it open: the first row has no names that we know."""


def find_layout(
    lines: Sequence[str], is_header: IsHeader, delimiters: Sequence[str], fallback: str | None
) -> Layout | None:
    """The layout of a file that begins with these lines, or None if they hold no row.

    One of `delimiters` separates its cells, or else `fallback` if no header is found.
    """
    filled = [n for n, line in enumerate(lines) if line.strip(',;\t| "\n')]
    rows = [n for n in filled if not re.match(COMMENT, lines[n])]
    if not rows:
        return None
    last_comment = [n for n in filled if n < rows[0]][-1:]
    for candidates in rows[:TITLE_LINES], last_comment:
        for each in sorted(delimiters, key=lambda each: each != ","):
            for n in candidates:
                cells = split(lines[n].lstrip("#% "), each)
                fits = n in rows or len(cells) == len(split(lines[rows[0]], each))
                prose = each == WHITESPACE and re.search("[,;|]", lines[n])
                if fits and not prose and is_header(cells):
                    return Layout(each, n, cells, True)
    past_titles = [lines[n] for n in rows[len(rows) // 3 :]]
    delimiter = fallback or _delimiter(past_titles, delimiters)
    widths = {n: len(split(lines[n], delimiter, keep_empty=True)) for n in rows}
    usual = mode(reversed(widths.values()))
    wide = [n for n in rows if widths[n] == usual]
    # A spreadsheet pads a title with empty cells.
    start = next((n for n in wide if len(split(lines[n], delimiter)) > 1), wide[0])
    return Layout(delimiter, start, split(lines[start], delimiter), False)


def _delimiter(lines: Sequence[str], delimiters: Sequence[str]) -> str:
    spaced = all(re.fullmatch(SPACED, line) for line in lines) and any("\t" not in x for x in lines)
    widths = {each: median_high(len(split(line, each)) for line in lines) for each in delimiters}
    if WHITESPACE in widths:  # as values hold spaces too, they come first or last
        widths[WHITESPACE] = sys.maxsize if spaced else min(widths[WHITESPACE], 2)
    return max(widths, key=widths.__getitem__)


def split(line: str, delimiter: str, keep_empty: bool = False) -> list[str]:
    """The cells of one line, by default without the empty ones at its end."""
    if delimiter == WHITESPACE:
        return [word.strip('"') for word in re.findall(WORD, line.strip())]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1] and not keep_empty:
        cells.pop()
    return cells
