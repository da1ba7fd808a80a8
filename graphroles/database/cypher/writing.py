"""Statements that keep results, and the bookkeeping node."""

from __future__ import annotations

from collections.abc import Sequence

from ...properties import RUN_STAMP, Properties, quote
from ..selection import Key
from .common import EACH_NODE, EACH_ROW, IN_PART, RUN, any_of, selected


def same_node(labels: Sequence[str], keys: Sequence[Key]) -> str:
    """Whether `n`, of row `i`, is still selected and still has the key that it was read with."""
    cases = " ".join(
        f"WHEN {place} THEN {f'n:{quote(key.label)} AND ' if key.label else ''}"
        f"n.{quote(key.property)} = $keys[i]"
        for place, key in enumerate(keys)
    )
    return selected(labels) + (f" AND CASE $key_of[i] {cases} ELSE true END" if keys else "")


def ours(names: Properties) -> str:
    return f"coalesce(n.{quote(names.run)} STARTS WITH '{RUN_STAMP}', false)"


def foreign(names: Properties) -> str:
    present = " OR ".join(f"n.{quote(name)} IS NOT NULL" for name in names)
    return f"(NOT {ours(names)} AND ({present}))"


def _locked(names: Properties) -> str:
    """Takes the node's lock and changes nothing, so that what is tested next stays true."""
    return f"SET n.{quote(names.run)} = n.{quote(names.run)}"


def write_nodes(names: Properties, same: str, roles: bool) -> str:
    """Returns how many were written, and the rows whose properties turned out not to be ours."""
    values = {
        names.run: "$run",
        names.role: "$roles[i]" if roles else "null",
        names.role_name: "$role_names[$roles[i]]" if roles else "null",
        names.outlier_score: "$scores[i]" if roles else "null",
        names.previous_role: "CASE WHEN mine THEN nullIf($moved[i], -1) END" if roles else "null",
    }
    settings = ", ".join(f"n.{quote(name)} = {value}" for name, value in values.items())
    return f"""{EACH_ROW} AND {same} {_locked(names)}
        WITH n, i, {ours(names)} AS mine,
            CASE WHEN NOT $overwrite AND {foreign(names)} THEN i END AS refused
        SET {settings}
        WITH n, i, refused CALL db.create.setNodeVectorProperty(n, $embedding, $vectors[i])
        RETURN count(*), collect(refused)"""


def foreign_nodes(labels: Sequence[str], names: Properties) -> str:
    return f"MATCH (n{any_of(labels)}) WHERE {foreign(names)} RETURN id(n), keys(n)"


def _other_runs(names: Properties) -> str:
    return f"{ours(names)} AND n.{quote(names.run)} <> $run"


def count_other_runs(labels: Sequence[str], names: Properties) -> str:
    return f"MATCH (n{any_of(labels)}) WHERE {IN_PART} AND {_other_runs(names)} RETURN count(n)"


def stale_ids(names: Properties) -> str:
    return f"MATCH (n) WHERE {_other_runs(names)} WITH n LIMIT $limit RETURN collect(id(n))"


def remove_stale(names: Properties) -> str:
    properties = ", ".join(f"n.{quote(name)}" for name in names)
    return f"""{EACH_NODE} AND {_other_runs(names)} {_locked(names)}
        WITH n WHERE {_other_runs(names)} REMOVE {properties} RETURN count(n)"""


def stored_roles(names: Properties, same: str) -> str:
    """The roles of the run `$run`. The unfinished `$attempts` after it noted what they changed."""
    run, role, before = (f"n.{quote(n)}" for n in (names.run, names.role, names.previous_role))
    return f"""{EACH_ROW} AND {same} RETURN collect(i), collect(coalesce(CASE
        WHEN {run} = $run THEN {role} WHEN {run} IN $attempts THEN coalesce({before}, {role})
        END, -1))"""


# The bookkeeping node

WRITE_PROBE = f"CREATE (:{RUN})"
RECORDS = f"MATCH (r:{RUN}) RETURN properties(r) AS record ORDER BY record.run"
OWNERS = f"MATCH (r:{RUN} {{prefix: $prefix}}) RETURN collect(r.run)"
LOCK_RECORD = f"MATCH (r:{RUN} {{prefix: $prefix}}) SET r.run = r.run RETURN collect(r.run)"
SAVE_RECORD = f"""
    MERGE (r:{RUN} {{prefix: $prefix}}) SET r = $record
    WITH collect(r) AS found FOREACH (twin IN found[1..] | DETACH DELETE twin)"""
DELETE_RECORD = f"MATCH (r:{RUN} {{prefix: $prefix, run: $run}}) DETACH DELETE r"
