"""Statements that keep results, and the bookkeeping node."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ...properties import PREDICTION, ROLES, RUN_STAMP, VECTORS, property_name, quote
from ..selection import Key
from .common import EACH_NODE, EACH_ROW, IN_PART, RUN, any_of, node_name, selected


def same_node(labels: Sequence[str], keys: Sequence[Key]) -> str:
    """Whether `n`, of row `i`, is still selected and still has the key that it was read with."""
    cases = " ".join(
        f"WHEN {place} THEN {f'n:{quote(key.label)} AND ' if key.label else ''}"
        f"n.{quote(key.property)} = $keys[i]"
        for place, key in enumerate(keys)
    )
    return selected(labels) + (f" AND CASE $key_of[i] {cases} ELSE true END" if keys else "")


def _value(prefix: str, column: str) -> str:
    return f"n.{quote(property_name(prefix, column))}"


def _stamped(prefix: str) -> str:
    return f"coalesce({_value(prefix, 'run')} STARTS WITH '{RUN_STAMP}', false)"


def _owned(prefix: str) -> str:
    """The columns that we wrote on `n`, by `$columns` of the record.

    For a run that the record doesn't know, they are those groups of which `n` has every value.
    """

    def has(columns: Sequence[str]) -> str:
        return " AND ".join(f"{_value(prefix, column)} IS NOT NULL" for column in columns)

    return f"""CASE WHEN NOT {_stamped(prefix)} THEN []
        ELSE coalesce($columns[{_value(prefix, "run")}],
        CASE WHEN {has(PREDICTION)} THEN {list(PREDICTION)}
        WHEN {has(ROLES[:3])} THEN {[*VECTORS, *ROLES]} ELSE {list(VECTORS)} END) END"""


def _foreign(prefix: str, columns: Sequence[str]) -> str:
    """The first of the columns in which `n` has a value that isn't among those `owned`."""
    tests = [f"NOT '{name}' IN owned AND {_value(prefix, name)} IS NOT NULL" for name in columns]
    cases = " ".join(
        f"WHEN {test} THEN '{name}'" for test, name in zip(tests, columns, strict=True)
    )
    return (
        f"CASE {cases} WHEN size(owned) = 0 AND {_value(prefix, 'run')} IS NOT NULL THEN 'run' END"
    )


def _locked(prefix: str) -> str:
    """Takes the node's lock and changes nothing, so that what is tested next stays true."""
    return f"SET {_value(prefix, 'run')} = {_value(prefix, 'run')}"


def _clearing(prefix: str, columns: Iterable[str]) -> list[str]:
    values = {column: _value(prefix, column) for column in columns}
    return [
        f"{x} = CASE WHEN '{name}' IN owned THEN null ELSE {x} END" for name, x in values.items()
    ]


def write_nodes(
    prefix: str, same: str, coded: Mapping[str, bool], vectors: bool, obsolete: Sequence[str]
) -> str:
    """Returns the rows that were written, and the columns that turned out not to be ours.

    A column's values are the list `$c0`, `$c1` and so on. Those of a `coded` one index `$v0`.
    """
    settings = [f"{_value(prefix, 'run')} = $run", *_clearing(prefix, obsolete)]
    for place, column in enumerate(coded):
        value = f"$v{place}[$c{place}[i]]" if coded[column] else f"$c{place}[i]"
        settings.append(f"{_value(prefix, column)} = {value}")
    foreign = _foreign(prefix, [*VECTORS * vectors, *coded])
    vector = "CALL db.create.setNodeVectorProperty(n, $embedding, $vectors[i])" if vectors else ""
    return f"""{EACH_ROW} AND {same} {_locked(prefix)}
        WITH n, i, {_owned(prefix)} AS owned
        WITH n, i, owned, CASE WHEN NOT $overwrite THEN {foreign} END AS refused
        SET {", ".join(settings)}
        WITH n, i, refused {vector} RETURN collect(i), collect(DISTINCT refused)"""


def stored_values(prefix: str, same: str, columns: Sequence[str]) -> str:
    """The rows that have our values, their roles, and one row with another's value in `columns`.

    The roles are those of the run `$settled`. The `$attempts` after it noted what they changed.
    """
    run, role, before = (_value(prefix, column) for column in ("run", "role", "previous_role"))
    return f"""{EACH_ROW} AND {same} WITH n, i, {_owned(prefix)} AS owned
        WITH n, i, owned, {_foreign(prefix, columns)} AS foreign
        RETURN collect(CASE WHEN size(owned) > 0 THEN i END),
            collect(CASE WHEN size(owned) > 0 THEN coalesce(CASE WHEN NOT 'role' IN owned THEN -1
                WHEN {run} IN $attempts THEN coalesce({before}, {role})
                WHEN {run} = $settled THEN {role} END, -1) END),
            head(collect(CASE WHEN foreign IS NOT NULL THEN [i, foreign] END))"""


def held_values(prefix: str, same: str, columns: Sequence[str]) -> str:
    """The rows of the run `$settled`, and for each column their values, or `$nothing`."""
    lists = (
        f"collect(coalesce({_value(prefix, name)}, $nothing)) AS {quote(name)}" for name in columns
    )
    return f"""{EACH_ROW} AND {same} AND {_value(prefix, "run")} = $settled
        RETURN collect(i), {", ".join(lists)}"""


def count_same(same: str) -> str:
    return f"{EACH_ROW} AND {same} RETURN count(n)"


def count_stamped(prefix: str) -> str:
    return f"{EACH_NODE} AND {_stamped(prefix)} RETURN count(n)"


def count_stamped_among_first(prefix: str) -> str:
    return f"MATCH (n) WITH n LIMIT $limit WITH n WHERE {_stamped(prefix)} RETURN count(n)"


def stamped_ids(labels: Sequence[str], prefix: str) -> str:
    return f"""MATCH (n{any_of(labels)}) WHERE {IN_PART} AND {_stamped(prefix)}
        RETURN collect(id(n))"""


def remove_values(prefix: str, columns: Iterable[str], keys: Sequence[Key]) -> str:
    """Returns how many nodes had any, and the names of the first `$named`."""
    settings = [*_clearing(prefix, columns), f"{_value(prefix, 'run')} = null"]
    return f"""{EACH_NODE} AND {_stamped(prefix)} {_locked(prefix)}
        WITH n, {_owned(prefix)} AS owned WHERE {_stamped(prefix)}
        SET {", ".join(settings)}
        WITH collect(n) AS found RETURN size(found), [n IN found[..$named] | {node_name(keys)}]"""


def forget_moves(prefix: str) -> str:
    return (
        f"{EACH_NODE} AND {_value(prefix, 'run')} = $run REMOVE {_value(prefix, 'previous_role')}"
    )


def rename_role(prefix: str) -> str:
    return f"""{EACH_NODE} AND {_value(prefix, "role")} = $role AND {_value(prefix, "run")} = $run
        SET {_value(prefix, "role_name")} = $name RETURN count(n)"""


def probe_nodes(prefix: str, columns: Sequence[str]) -> str:
    """Sets what a write sets. It is meant to be rolled back."""
    values = [_value(prefix, column) for column in ["run", *columns] if column not in VECTORS]
    vector = "CALL db.create.setNodeVectorProperty(n, $embedding, [1.0])"
    return f"""{EACH_NODE} SET {", ".join(f"{value} = 0" for value in values)}
        WITH n {vector if "embedding" in columns else ""} RETURN count(n)"""


# The bookkeeping node

PAGE = "page_"
"""How the properties that hold attachments begin."""
_RECORD = f"MATCH (r:{RUN} {{prefix: $prefix}})"
_OWNERS = "collect(coalesce(r.owner, r.run))"

WRITE_PROBE = f"CREATE (r:{RUN}) SET r.prefix = ''"
PREFIXES = f"MATCH (r:{RUN}) RETURN r.prefix"
RECORDS = f"""{_RECORD} WITH r ORDER BY r.run
    RETURN [key IN keys(r) WHERE NOT key STARTS WITH '{PAGE}' | [key, r[key]]]"""
OWNERS = f"{_RECORD} RETURN {_OWNERS}"
LOCK_RECORD = f"{_RECORD} SET r.run = r.run RETURN {_OWNERS}"
SAVE_RECORD = f"""
    MERGE (r:{RUN} {{prefix: $prefix}}) SET r += $record
    WITH collect(r) AS found FOREACH (twin IN found[1..] | DETACH DELETE twin)
    RETURN [key IN keys(found[0]) WHERE key STARTS WITH '{PAGE}']"""
GET_PAGE = f"{_RECORD} RETURN r[$page]"
SET_PAGE = f"{_RECORD} SET r += $page"
DELETE_RECORD = f"{_RECORD} WHERE r.owner = $owner DETACH DELETE r"
