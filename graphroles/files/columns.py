"""What the names in a header mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError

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
KINDS = "|".join([*SQL_TYPES, *MARKS, "vector"])
TYPED = re.compile(rf"([^{{]*):({KINDS})(\([^)]*\))?(\[\])?(\{{.*)?", re.I)
HONOURED = {("datetime", "timezone"), ("id", "label")}
"""Of the options in braces that neo4j-admin's headers may have."""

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
    options: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, header: str, sql: str = "") -> "Column":
        if typed := TYPED.fullmatch(header):
            name, kind, space, brackets, braces = typed.groups("")
            entries = re.findall(r"""([\w-]+)\s*:\s*['"]?([^,'"}]*)""", braces)
            options = tuple((option.lower(), value.strip()) for option, value in entries)
            return cls(
                header, sql, name.strip(), kind.lower(), space[1:-1], bool(brackets), options
            )
        return cls(header, sql, header)

    def option(self, name: str) -> str | None:
        return dict(self.options).get(name)

    @property
    def key(self) -> str:
        """The same for every spelling of one meaning."""
        if self.kind in ("id", *MARKS):
            return f":{self.kind}"
        return re.sub(r"[\s_.:-]", "", self.name.casefold())


def columns_of(headers: Sequence[str]) -> list[Column]:
    return [Column.parse(header, f"c{place}") for place, header in enumerate(headers)]


def check_options(column: Column, file: str) -> None:
    """Refuse a header that asks for something that we would not do."""
    if column.kind == "vector":
        remedy = f"Head it {column.name}:float[] to read it as a list of numbers."
        raise InputError(f"{file}: {column.header!r} asks for a native vector. {remedy}")
    for option, value in column.options:
        text_ids = (option, value.lower()) == ("id-type", "string")
        if (column.kind, option) not in HONOURED and not text_ids:
            reason = "Ids are always text: take it out." if option == "id-type" else "Take it out."
            raise InputError(
                f"{file}: the option {option} in {column.header!r} isn't supported. {reason}"
            )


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
