"""Edge files without a header that are something other than a source, a target and some values."""

from ..errors import InputError
from .table import Table


def check_bare(table: Table) -> None:
    """Raise if the first two columns may well not be the ends."""
    width, last = len(table.columns), table.columns[-1].sql
    square = width > 3 and table.value("count(*)") == width
    if square and not table.has(f"try_cast({last} AS DOUBLE) IS NULL"):
        raise InputError(
            f"{table} could be an adjacency matrix. If so, read it in Python with "
            "graphroles.Graph.from_scipy; if not, give --source-column 1 --target-column 2."
        )
    if width > 2 and _may_be_triples(table):
        raise InputError(
            f"{table} could hold (source, type, target), or (source, target, value). For the first "
            "give --source-column 1 --type-column 2 --target-column 3, and for the second "
            "--source-column 1 --target-column 2."
        )


def _may_be_triples(table: Table) -> bool:
    """Whether the second column holds words, and the third is at least as much like the first."""

    def has_words(cell: str) -> bool:
        return table.has(rf"regexp_matches({cell}, '^[^-+.(\d\p{{Sc}}]')")

    if not has_words("c1") or table.value("count(DISTINCT c1) > count(DISTINCT c2)"):
        return False
    second, third = (
        table.value(f"count_if({cell} IN (SELECT c0 FROM {table.name}))") for cell in ("c1", "c2")
    )
    return bool(third > second or (third == second and has_words("c2")))
