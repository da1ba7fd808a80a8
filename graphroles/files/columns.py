"""What the names in a header mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

SQL_TYPES = {
    **dict.fromkeys(["int", "integer", "long", "short", "byte"], "BIGINT"),
    **dict.fromkeys(["float", "double"], "DOUBLE"),
    **dict.fromkeys(["bool", "boolean"], "BOOLEAN"),
    **dict.fromkeys(["string", "char", "id", "point", "duration", "time", "localtime"], "VARCHAR"),
    "date": "DATE",
    "datetime": "TIMESTAMPTZ",
    "localdatetime": "TIMESTAMP",
}
MARKS = ["start_id", "end_id", "label", "type", "ignore"]
TYPED = re.compile(rf"(.*):({'|'.join([*SQL_TYPES, *MARKS])})(\(.*\))?(\[\])?(\{{.*\}})?", re.I)

# Keys of the columns that hold an edge's ends, the surest first.
ENDS = [(":start_id", ":end_id"), ("~from", "~to")] + [
    (source + suffix, target + suffix)
    for suffix in ["id", "nodeid", "", "node"]
    for source, target in [("source", "target"), ("src", "dst"), ("src", "dest"), ("from", "to")]
]
# These could as well be the first edge of a file with no header.
LIKELY_ENDS = [
    *[("startid", "endid"), ("startnode", "endnode"), ("source", "destination"), ("u", "v")],
    *[("origin", "destination"), ("sender", "receiver"), ("sender", "recipient"), ("head", "tail")],
    *[(f"{stem}1", f"{stem}2") for stem in ["node", "id", "vertex", "user"]],
]
IDS = [(":id",), ("~id",), ("id",), ("nodeid",)]
LABELS = [(":label",), ("~label",)]
TYPES = [(":type",), ("~label",), ("type",)]


@dataclass(frozen=True)
class Column:
    """One column, whose header may carry a type, as in `runways:int` or `:START_ID(Person)`."""

    header: str
    sql: str = ""
    """Its name in the table that holds the file."""
    name: str = ""
    kind: str = ""
    id_space: str = ""
    is_list: bool = False

    @classmethod
    def parse(cls, header: str, sql: str = "") -> "Column":
        if typed := TYPED.fullmatch(header):
            name, kind, space, brackets, _ = typed.groups("")
            return cls(header, sql, name.strip(), kind.lower(), space, bool(brackets))
        return cls(header, sql, header)

    @property
    def key(self) -> str:
        """The same for every spelling of one meaning."""
        if self.kind in ("id", *MARKS):
            return f":{self.kind}"
        return re.sub(r"[\s_.:-]", "", self.name.casefold())


def recognise(columns: Sequence[Column], meanings: Sequence[tuple[str, ...]]) -> list[Column]:
    """The columns of the first meaning whose keys are all there."""
    by_key = {column.key: column for column in reversed(columns)}
    complete = (keys for keys in meanings if all(key in by_key for key in keys))
    return [by_key[key] for key in next(complete, ())]


def named(columns: Sequence[Column], name: str) -> Column | None:
    """The column that a user means, in any case unless that leaves a choice."""
    exact = [column for column in columns if name in (column.header, column.name)]
    alike = [column for column in columns if column.name.casefold() == name.casefold()]
    return exact[0] if exact else alike[0] if len(alike) == 1 else None
