"""The cells that name nodes: checked, and spelt alike in all files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError
from .columns import ENDS, LIKELY_ENDS, Column
from .edge_parts import NAME_ENDS, EdgePart
from .engine import literal
from .formulas import FORMULA, VECTOR_COLUMN
from .node_parts import NodePart
from .table import Table

ROUNDED = r"'^\d[.,]\d+E\+\d\d$'"
"""How a spreadsheet saves a long number, which has then lost its last digits."""


@dataclass(frozen=True)
class Ids:
    """A column of ids."""

    table: Table
    column: Column
    space: str
    """SQL for the id space of each row, such as users or films. NULL if none is known."""

    def rewrite(self, value: str, where: str = "true") -> None:
        update = f"UPDATE {self.table.name} SET {self.column.sql} = {value} WHERE {where}"
        self.table.sql.execute(update)


def as_text(table: Table, column: Column) -> None:
    """Make a column of ids text, and refuse what can't be an id."""
    cell = column.sql
    if column.kind and sum(each.kind == column.kind for each in table.columns) > 1:
        raise InputError(
            f"{table} has several {column.key.upper()} columns, which make a composite id. "
            "Join them into one column, as in eu-1."
        )
    if table.is_text:
        table.refuse(
            f"contains({cell}, chr(10))",
            "the id {value} runs over several lines. Close its quotes.",
            cell,
        )
        problem = "the id {value} was rounded by a spreadsheet. Format the column as text there."
        table.refuse(
            f"CASE WHEN contains({cell}, 'E+') THEN regexp_matches({cell}, {ROUNDED}) END",
            problem,
            cell,
        )
    else:
        floating = table.type_of(cell) in ("FLOAT", "DOUBLE")
        text = f"nullif({cell}::VARCHAR, {literal('nan' if floating else '')})"
        table.sql.execute(f"ALTER TABLE {table.name} ALTER {cell} TYPE VARCHAR USING {text}")
    table.refuse(f"{cell} IS NULL", f"{column.header!r} is empty. Fill it in, or drop the row.")


def drop_added_points(columns: Sequence[Ids]) -> None:
    """pandas writes 2 as 2.0 in a column that once had a gap. Beside whole numbers, it is 2."""

    def all_are(ids: Ids, pattern: str) -> bool:
        fits = f"regexp_full_match({ids.column.sql}, '{pattern}')"
        return not ids.table.has(f"NOT {fits}") and ids.table.has(fits)

    floats = [ids for ids in columns if all_are(ids, r"-?\d+\.0")]
    if floats and any(all_are(ids, r"-?\d+") for ids in columns):
        for ids in floats:
            ids.rewrite(f"{ids.column.sql}[:-3]")
        first = floats[0]
        first.table.remark(
            f"ids such as 2.0 in {first.column.header!r} are read as 2, as the "
            "other ids are whole numbers."
        )


def keep_spaces_apart(columns: Sequence[Ids]) -> bool:
    """If two id spaces share an id, turn every id into `Space:id`. Returns whether they do."""
    spaced = [ids for ids in columns if ids.space != "NULL"]
    if not spaced or (len({ids.space for ids in spaced}) == 1 and spaced[0].space.startswith("'")):
        return False
    rows = " UNION ALL ".join(
        f"SELECT {ids.column.sql} AS id, {ids.space} AS space FROM {ids.table.name}"
        for ids in spaced
    )
    shared = f"SELECT 1 FROM ({rows}) GROUP BY id HAVING min(space) != max(space) LIMIT 1"
    if not spaced[0].table.sql.execute(shared).fetchall():
        return False
    for ids in spaced:
        ids.rewrite(f"coalesce({ids.space} || ':', '') || {ids.column.sql}")
    return True


def hint_at_spaces(part: EdgePart) -> None:
    """Columns such as `userId` and `filmId` often both count from 1."""
    table, source, target = part.table, part.source, part.target
    names = source.key, target.key
    if (
        all(name.endswith("id") for name in names)
        and len(set(names)) == 2
        and names not in ENDS + LIKELY_ENDS
    ):
        shared = f"{source.sql} IN (SELECT {target.sql} FROM {table.name})"
        if table.has(shared):
            table.remark(
                f"an id in both {source.header!r} and {target.header!r} is one node. "
                "If they are numbered apart, give --source-label and --target-label."
            )


def hint_at_twins(nodes: Table) -> None:
    """Ids are kept as typed, so two may differ where nobody can see it."""
    visible = r"regexp_replace(nfc_normalize(id), '[\p{Cc}\p{Cf}]', '', 'g')"
    shown = rf"regexp_replace({visible}, '\pZ+', ' ', 'g')"
    odd = r"regexp_matches(id, '[^ -~]|  ')"
    where = (
        f"WHERE CASE WHEN {odd} THEN {shown} != id END AND {shown} IN (SELECT id FROM {nodes.name})"
    )
    if found := nodes.select(f"id, {shown}", f"{where} LIMIT 1"):
        nodes.remark(
            f"the ids {found[0][0]!a} and {found[0][1]!a} look alike, but are two "
            "nodes. If they are one, spell them alike."
        )


def check_unvouched_ends(part: EdgePart) -> None:
    """With no node file to vouch for the ids, catch what would otherwise pass for one."""
    table, source, target = part.table, part.source, part.target
    date = r"'^\d{4}-\d\d-\d\d'"
    dates = f"regexp_matches({source.sql}, {date}) AND regexp_matches({target.sql}, {date})"
    if source.key == "from" and len(table.columns) > 3:
        table.refuse(dates, f"{source.header!r} and {target.header!r} hold dates: {NAME_ENDS}.")
    if table.is_text and source.sql == "c0" and table.has("c0 ^@ '#'"):
        remedy = "Put a space after the # of a comment, or list the id in a node file."
        if not table.value(f"bool_and(c0 ^@ '#') OR bool_or({target.sql} ^@ '#')"):
            table.refuse("c0 ^@ '#'", f"{{value}} could be an id or a comment. {remedy}", "c0")


def unescape_own_output(part: NodePart) -> None:
    """Take off the apostrophes that `write_file` puts before ids that look like formulas."""
    table, cell = part.table, part.key.sql
    if table.is_text and any(each.header == VECTOR_COLUMN.format(0) for each in table.columns):
        escaped = f"regexp_matches({cell}, {literal('^' + chr(39) + FORMULA)})"
        Ids(table, part.key, "NULL").rewrite(f"{cell}[2:]", escaped)


def check_nodes(nodes: Table, edges: Table, key: Column) -> None:
    """Each node has one row, and each end of an edge is a node."""
    if nodes.value("count(DISTINCT id) < count(*)"):
        firsts = f"SELECT min(row) FROM {nodes.name} GROUP BY id"
        problem = "the id {value} is there already. Give each node one row."
        spaces = " If two kinds of node are numbered apart, head their ids as in id:ID(User)."
        nodes.refuse(f"row NOT IN ({firsts})", problem + spaces, "id")
    last, cell = nodes.select("max(row), arg_max(lower(id), row)")[0]
    if cell in ("total", "totals", "sum", "grand total"):
        known = f"SELECT unnest([source, target]) FROM {edges.name}"
        problem = "{value} looks like a row of totals, not a node. Remove it, or move it up."
        nodes.refuse(f"row = {last} AND id NOT IN ({known})", problem, "id")
    problem = f"{{value}} isn't in the column {key.header!r} of {nodes}. Every node needs a row."
    for end in "source", "target":
        edges.refuse(f"{end} NOT IN (SELECT id FROM {nodes.name})", problem, end)
