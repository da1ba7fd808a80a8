"""The statements that read graphs and keep results. Batch sizes are in `tuning`.

Bulk data moves as lists, since the driver's cost is per record. Nodes are found by `id()`, which
is a seek and needs no index; `Origin` makes sure that an id still means the same node.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .names import RUN_LABEL, RUN_STAMP, Properties, quote

if TYPE_CHECKING:
    from .keys import Key

RUN = quote(RUN_LABEL)
EACH_NODE = "UNWIND $ids AS i MATCH (n) WHERE id(n) = i"
EACH_ROW = "UNWIND range(0, size($ids) - 1) AS i MATCH (n) WHERE id(n) = $ids[i]"

STORE = "CALL db.info() YIELD id, name"
LABELS = "CALL db.labels() YIELD label RETURN collect(label)"
TYPES = "CALL db.relationshipTypes() YIELD relationshipType RETURN collect(relationshipType)"
PROPERTY_KEYS = "CALL db.propertyKeys() YIELD propertyKey RETURN collect(propertyKey)"
UNIQUE_PROPERTIES = """
    SHOW CONSTRAINTS YIELD type, entityType, labelsOrTypes, properties
    WHERE entityType = 'NODE' AND size(properties) = 1
        AND (type CONTAINS 'UNIQUENESS' OR type CONTAINS 'KEY')
    RETURN labelsOrTypes[0], properties[0]"""
GUARD_IS_OPEN = """
    SHOW TRANSACTIONS YIELD metaData, status
    WHERE metaData.graphroles_guard = $token AND status = 'Running' RETURN status"""


def any_of(names: Sequence[str]) -> str:
    return ":" + "|".join(map(quote, names)) if names else ""


def selected(labels: Sequence[str]) -> str:
    return f"n{any_of(labels)} AND NOT n:{RUN}" if labels else f"NOT n:{RUN}"


# Reading nodes


def node_extent(labels: Sequence[str]) -> str:
    return f"MATCH (n{any_of(labels)}) WHERE NOT n:{RUN} RETURN count(n), min(id(n)), max(id(n))"


def node_ids(labels: Sequence[str]) -> str:
    return f"MATCH (n{any_of(labels)}) WHERE id(n) % $parts = $part RETURN collect(id(n))"


def nodes(labels: Sequence[str], keys: Sequence[Key]) -> str:
    """For each set of labels: the nodes' ids, which key names each (or -1), and the names."""
    values = [
        f"CASE WHEN n:{quote(key.label)} THEN n.{quote(key.property)} END"
        if key.label
        else f"n.{quote(key.property)}"
        for key in keys
    ]
    cases = " ".join(f"WHEN {value} IS NOT NULL THEN {place}" for place, value in enumerate(values))
    which = f"CASE {cases} ELSE -1 END" if keys else "-1"
    name = f"coalesce({', '.join([*values, 'elementId(n)'])})"
    return f"""{EACH_NODE} AND {selected(labels)}
        RETURN labels(n), collect(i), collect({which}), collect({name})"""


def node_properties(names: Sequence[str]) -> str:
    columns = (f"[n IN found | n.{quote(name)}] AS c{place}" for place, name in enumerate(names))
    return f"{EACH_NODE} WITH collect(n) AS found RETURN [n IN found | id(n)], {', '.join(columns)}"


PROPERTY_NAMES = f"{EACH_NODE} UNWIND keys(n) AS name RETURN collect(DISTINCT name)"


# Reading relationships


def relationship_count(sources: Sequence[str], types: Sequence[str], targets: Sequence[str]) -> str:
    return f"MATCH ({any_of(sources)})-[r{any_of(types)}]->({any_of(targets)}) RETURN count(r)"


def degrees(types: Sequence[str]) -> str:
    return f"{EACH_NODE} RETURN collect(i), collect(COUNT {{ (n)-[{any_of(types)}]->() }})"


def relationships(types: Sequence[str], weight: str | None, in_parts: bool) -> str:
    """For each type: sources, targets, weights and how many weights there were."""
    part = "WHERE id(r) % $parts = $part" if in_parts else "WITH i, r, m LIMIT $limit"
    return f"""{EACH_NODE} MATCH (n)-[r{any_of(types)}]->(m) {part}
        RETURN type(r), collect(i), collect(id(m)), {_weights(weight and f"r.{quote(weight)}")}"""


def _weights(weight: str | None) -> str:
    return f"collect(coalesce({weight}, 1)), count({weight})" if weight else "[], 0"


def _user_rows(query: str, columns: Sequence[str]) -> str:
    """A missing end is -1, as after OPTIONAL MATCH. Anything but a node fails in `labels`."""
    ends = (
        f"CASE WHEN labels({end}) IS NULL THEN -1 ELSE id({end}) END AS {end}"
        for end in ("source", "target")
    )
    kind = "coalesce(toString(type), '')" if "type" in columns else "''"
    weight = "weight" if "weight" in columns else "null"
    return f"CALL () {{\n{query}\n}} WITH {kind} AS type, {', '.join(ends)}, {weight} AS weight"


def query_counts(query: str, columns: Sequence[str], with_nodes: bool) -> str:
    if not with_nodes:
        return f"{_user_rows(query, columns)} RETURN count(*), 0 * count(*)"
    return f"""{_user_rows(query, columns)} UNWIND [source, target] AS node
        RETURN count(*) / 2, count(DISTINCT nullIf(node, -1))"""


def query_relationships(query: str, columns: Sequence[str]) -> str:
    """One part of the rows, in the shape of `relationships`."""
    weights = _weights("weight" if "weight" in columns else None)
    return f"""{_user_rows(query, columns)} WHERE (source + target + 2) % $parts = $part
        RETURN type, collect(source), collect(target), {weights}"""


def query_rows(query: str, columns: Sequence[str]) -> str:
    return f"{_user_rows(query, columns)} RETURN type, source, target, weight"


# Keeping results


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
    return f"MATCH (n{any_of(labels)}) WHERE {_other_runs(names)} RETURN count(n)"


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


# Vector indexes and look-alikes

VECTOR_INDEXES = """
    SHOW VECTOR INDEXES YIELD name, entityType, labelsOrTypes, properties, options, state
    WHERE entityType = 'NODE' AND properties = [$property] AND size(labelsOrTypes) = 1
    RETURN name, labelsOrTypes[0], options.indexConfig['vector.dimensions'],
        toLower(options.indexConfig['vector.similarity_function']), state"""


def create_index(name: str, label: str, names: Properties, width: int) -> str:
    """Quantisation would blur the small differences between the members of one role."""
    return f"""CREATE VECTOR INDEX {quote(name)} IF NOT EXISTS
        FOR (n:{quote(label)}) ON n.{quote(names.embedding)} OPTIONS {{indexConfig: {{
            `vector.dimensions`: {width:d}, `vector.similarity_function`: 'euclidean',
            `vector.quantization.enabled`: false}}}}"""


def drop_index(name: str) -> str:
    return f"DROP INDEX {quote(name)} IF EXISTS"


def find_by_key(key: Key, labels: Sequence[str], as_text: bool) -> str:
    value, scope = f"n.{quote(key.property)}", any_of([key.label] if key.label else labels)
    test = f"toStringOrNull({value}) = $text" if as_text else f"{value} IN $values"
    return f"MATCH (n{scope}) WHERE {test} RETURN id(n) LIMIT 100"


FIND_BY_ELEMENT_ID = "MATCH (n) WHERE elementId(n) = $text RETURN id(n)"
NEAREST_BY_INDEX = """
    CALL db.index.vector.queryNodes($index, $count, $vector) YIELD node RETURN id(node)"""


def nearest_by_scan(labels: Sequence[str], names: Properties) -> str:
    return f"""MATCH (n{any_of(labels)}) WHERE n.{quote(names.run)} = $run
        WITH id(n) AS id, vector.similarity.euclidean(n.{quote(names.embedding)}, $vector) AS score
        WHERE score IS NOT NULL RETURN id ORDER BY score DESC, id LIMIT $count"""
