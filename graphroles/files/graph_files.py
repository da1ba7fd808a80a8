"""An edge file and a node file, checked against each other. Reading and loading both start here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError, LimitError
from .columns import LABELS, TYPES, Column, recognise
from .engine import Connection, engine, literal
from .formulas import FORMULA, VECTOR_COLUMN
from .headers import NAME_ENDS, read_edges, read_nodes
from .table import Table

DEFAULT_TYPE = "LINKS_TO"
MOST_KINDS = 10_000


@dataclass(frozen=True)
class GraphFiles:
    """Without a node file, `nodes` lists the ends of the edges, sorted."""

    sql: Connection
    edges: Table
    nodes: Table
    source: Column
    target: Column
    key: Column
    label: Column | None
    type: Column | None
    direction: Column | None
    """Gephi's `Type`, which says Directed or Undirected."""
    default_type: str = DEFAULT_TYPE

    @property
    def node_properties(self) -> list[Column]:
        return _properties(self.nodes, [self.key, self.label])

    @property
    def edge_properties(self) -> list[Column]:
        return _properties(self.edges, [self.source, self.target, self.type, self.direction])

    def label_lists(self) -> str:
        """SQL for each node's sorted labels. A cell may hold several, with `;` between them."""
        if self.label is None:
            return "[]::VARCHAR[]"
        cell = self.label.sql
        kind = self.nodes.type_of(cell)
        parts = f"{cell}::VARCHAR[]" if kind.endswith("]") else f"split({cell}::VARCHAR, ';')"
        names = f"list_transform(coalesce({parts}, []), lambda name: nullif(trim(name), ''))"
        return f"list_sort(list_distinct({names}))"

    def type_names(self, default: str = DEFAULT_TYPE) -> str:
        """SQL for each edge's type."""
        cell = f"nullif({self.type.sql}::VARCHAR, '')" if self.type else "NULL"
        return f"coalesce({cell}, {literal(default)})"

    def numbered_edges(self, sources: str, targets: str, columns: Sequence[str]) -> str:
        """SQL for the edges between two tables `(id, place)`: their `source` and `target`."""
        ends = f"{self.source.sql} AS source_id, {self.target.sql} AS target_id"
        edges = f"SELECT {', '.join(['row', ends, *columns])} FROM {self.edges.name}"
        return (
            "SELECT s.place AS source, t.place AS target, e.* EXCLUDE (source_id, target_id) "
            f"FROM ({edges}) e JOIN {sources} s ON s.id = source_id "
            f"JOIN {targets} t ON t.id = target_id"
        )


@contextmanager
def open_graph_files(
    edges: str | Path,
    nodes: str | Path | None = None,
    *,
    source_column: str | None = None,
    target_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
    type_column: str | None = None,
    threads: int | None = None,
) -> Iterator[GraphFiles]:
    if nodes is None and (id_column or label_column):
        raise InputError("--id-column and --label-column need a node file: give --nodes.")
    with engine(threads) as sql:
        edge_table, ends = read_edges(sql, edges, source_column, target_column)
        _check_ids(edge_table, ends)
        _check_id_spaces(edge_table, *ends)
        if nodes is None:
            _check_ends(edge_table, *ends)
            node_table = _list_ends(edge_table, *ends)
            key = node_table.columns[0]
        else:
            node_table, key = read_nodes(edge_table, ends, nodes, id_column)
            _check_nodes(node_table, key, edge_table, ends)
        if not node_table.value("count(*)"):
            raise InputError(f"{nodes or edges} has a header but no rows.")
        label = _optional(node_table, label_column, "--label-column", LABELS)
        kind = _optional(edge_table, type_column, "--type-column", TYPES)
        direction = _gephi_direction(edge_table)
        kind = None if kind == direction and not type_column else kind
        _check_few(node_table, label, "labels")
        _check_few(edge_table, kind, "types")
        yield GraphFiles(sql, edge_table, node_table, ends[0], ends[1], key, label, kind, direction)


def _optional(
    table: Table, name: str | None, option: str, meanings: Sequence[tuple[str, ...]]
) -> Column | None:
    if name:
        return table.column(name, option)
    return next(iter(recognise(table.columns, meanings)), None)


def _check_few(table: Table, column: Column | None, what: str) -> None:
    if column and (count := table.value(f"count(DISTINCT {column.sql})")) > MOST_KINDS:
        raise LimitError(
            f"{column.header!r} in {table.path} holds {count:,} {what}, and the limit is "
            f"{MOST_KINDS:,}. Rename the column if it is a property."
        )


def _gephi_direction(edges: Table) -> Column | None:
    for column in recognise(edges.columns, [("type",)]):
        known = f"bool_and(lower({column.sql}::VARCHAR) IN ('directed', 'undirected', 'mutual'))"
        if edges.value(known):
            return column
    return None


def _properties(table: Table, taken: list[Column | None]) -> list[Column]:
    unused = (column for column in table.columns if column not in taken)
    return [each for each in unused if each.name and each.kind != "ignore" and each.key != "~id"]


def _check_ids(table: Table, columns: list[Column]) -> None:
    """Also makes them text, and checks that the table's other columns can be told apart."""
    names = [column.name for column in table.columns if column.name and column.kind != "ignore"]
    if len(set(names)) < len(names):
        repeated = max(names, key=names.count)
        raise InputError(f"{table.path} has several columns named {repeated!r}. Rename them.")
    for column in columns:
        cell = column.sql
        if table.layout is None:
            table.sql.execute(f"ALTER TABLE {table.name} ALTER {cell} TYPE VARCHAR")
        else:
            problem = "the id {value} runs over several lines. Close its quotes."
            table.refuse(f"contains({cell}, chr(10))", problem, cell)
        table.refuse(f"{cell} IS NULL", f"{column.header!r} is empty. Fill it in, or drop the row.")


def _check_id_spaces(edges: Table, source: Column, target: Column) -> None:
    if source.id_space != target.id_space:
        problem = (
            f"{{value}} is an id in both {source.id_space} and {target.id_space}, which would "
            "merge two nodes. Make the ids unique across groups."
        )
        shared = f"{source.sql} IN (SELECT {target.sql} FROM {edges.name})"
        edges.refuse(shared, problem, source.sql)


def _check_ends(edges: Table, source: Column, target: Column) -> None:
    """With no node file to vouch for the ids, catch what would otherwise pass for one."""
    date = r"'^\d{4}-\d\d-\d\d'"
    dates = f"regexp_matches({source.sql}, {date}) AND regexp_matches({target.sql}, {date})"
    if source.key == "from" and len(edges.columns) > 3:
        edges.refuse(dates, f"{source.header!r} and {target.header!r} hold dates: {NAME_ENDS}.")
    if edges.layout and edges.columns[0] == source:
        tags = f"bool_and(c0 ^@ '#') OR bool_or({target.sql} ^@ '#')"
        if not edges.value(tags):
            remedy = "Put a space after the # of a comment, or list the id in a node file."
            edges.refuse("c0 ^@ '#'", f"{{value}} could be an id or a comment. {remedy}", "c0")


def _list_ends(edges: Table, source: Column, target: Column) -> Table:
    ids = " UNION ".join(f"SELECT {end.sql} AS c0 FROM {edges.name}" for end in (source, target))
    numbered = f"SELECT row_number() OVER (ORDER BY c0) AS row, c0 FROM ({ids}) ORDER BY row"
    edges.sql.execute(f"CREATE TABLE node_file AS {numbered}")
    return Table(edges.sql, "node_file", edges.path, [Column.parse("id", "c0")])


def _check_nodes(nodes: Table, key: Column, edges: Table, ends: list[Column]) -> None:
    _check_ids(nodes, [key])
    if nodes.layout and VECTOR_COLUMN.format(0) in nodes.layout.first:
        escaped = f"regexp_matches({key.sql}, {literal('^' + chr(39) + FORMULA)})"
        nodes.sql.execute(f"UPDATE {nodes.name} SET {key.sql} = {key.sql}[2:] WHERE {escaped}")
    if nodes.value(f"count(DISTINCT {key.sql}) < count(*)"):
        firsts = f"SELECT min(row) FROM {nodes.name} GROUP BY {key.sql}"
        problem = "the id {value} is there already. Give each node one row."
        nodes.refuse(f"row NOT IN ({firsts})", problem, key.sql)
    known = f"SELECT unnest([{ends[0].sql}, {ends[1].sql}]) FROM {edges.name}"
    last, cell = nodes.select(f"max(row), arg_max(lower({key.sql}), row)")[0]
    if cell in ("total", "totals", "sum", "grand total"):
        problem = "{value} looks like a row of totals, not a node. Remove it, or move it up."
        nodes.refuse(f"row = {last} AND {key.sql} NOT IN ({known})", problem, key.sql)
    problem = (
        f"{{value}} isn't in the column {key.header!r} of {nodes.path}. Every node needs a row."
    )
    for end in ends:
        edges.refuse(f"{end.sql} NOT IN (SELECT {key.sql} FROM {nodes.name})", problem, end.sql)
