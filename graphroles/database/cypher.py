"""Every statement that we send. Batch sizes are in `tuning`.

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
IN_PART = "id(n) % $parts = $part"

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
    return f"MATCH (n{any_of(labels)}) WHERE {IN_PART} RETURN collect(id(n))"


def _key_values(keys: Sequence[Key]) -> list[str]:
    return [
        f"CASE WHEN n:{quote(label)} THEN n.{quote(name)} END" if label else f"n.{quote(name)}"
        for label, name in keys
    ]


def _name(keys: Sequence[Key]) -> str:
    return f"coalesce({', '.join([*_key_values(keys), 'elementId(n)'])})"


def nodes(labels: Sequence[str], keys: Sequence[Key]) -> str:
    """For each set of labels: the nodes' ids, which key names each (or -1), and the names."""
    values = enumerate(_key_values(keys))
    cases = " ".join(f"WHEN {value} IS NOT NULL THEN {place}" for place, value in values)
    which = f"CASE {cases} ELSE -1 END" if keys else "-1"
    return f"""{EACH_NODE} AND {selected(labels)}
        RETURN labels(n), collect(i), collect({which}), collect({_name(keys)})"""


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
    return f"""MATCH (n{any_of(labels)}) WHERE {IN_PART} AND n.{quote(names.run)} = $run
        WITH id(n) AS id, vector.similarity.euclidean(n.{quote(names.embedding)}, $vector) AS score
        WHERE score IS NOT NULL RETURN id ORDER BY score DESC, id LIMIT $count"""


# Members of roles, and the excerpt for a report

LUCK = "(id(n) % 1000003 * 618037 % 1000003) / 1000003.0"
"""Spreads ids evenly from 0 to 1, and the same way each time."""


def _written(labels: Sequence[str], names: Properties) -> str:
    return f"MATCH (n{any_of(labels)}) WHERE n.{quote(names.run)} = $run"


def _score(names: Properties) -> str:
    return f"toFloatOrNull(n.{quote(names.outlier_score)})"


def _members(labels: Sequence[str], names: Properties) -> str:
    return f"""{_written(labels, names)} AND ($role IS NULL OR n.{quote(names.role)} = $role)
        AND (NOT $changed OR n.{quote(names.previous_role)} IS NOT NULL)
        AND {_score(names)} IS NOT NULL"""


def count_members(labels: Sequence[str], names: Properties) -> str:
    return f"{_members(labels, names)} RETURN count(n)"


def ranked_members(labels: Sequence[str], names: Properties, outliers: bool) -> str:
    order = f"{_score(names)} {'DESC' if outliers else 'ASC'}, id(n)"
    return f"{_members(labels, names)} RETURN id(n) ORDER BY {order} LIMIT $count"


def sample(labels: Sequence[str], names: Properties, keys: Sequence[Key]) -> str:
    """About `$rates[role]` of each role's nodes, and those that `$typical` names."""
    return f"""{_written(labels, names)}
        AND ({LUCK} < $rates[toIntegerOrNull(n.{quote(names.role)})]
        OR toStringOrNull({_name(keys)}) IN $typical) RETURN id(n) ORDER BY id(n)"""


def named_roles(names: Properties, keys: Sequence[Key]) -> str:
    return f"""{EACH_NODE} RETURN i, {_name(keys)}, labels(n), CASE WHEN n.{quote(names.run)} = $run
        THEN [n.{quote(names.role)}, {_score(names)}] ELSE [null, null] END"""


def vectors(names: Properties) -> str:
    return f"{EACH_NODE} RETURN i, n.{quote(names.embedding)}"


def neighbours(labels: Sequence[str], types: Sequence[str], counted: bool) -> str:
    found = "count(DISTINCT n)" if counted else "DISTINCT id(n) LIMIT $most"
    return f"""MATCH (a)-[{any_of(types)}]-(n) WHERE id(a) = $id AND n <> a AND {selected(labels)}
        RETURN {found}"""


def link_totals(labels: Sequence[str], types: Sequence[str], weight: str | None) -> str:
    """For each node, type and direction: the neighbours, and the weight if there is any."""
    value = f"toFloatOrNull(r.{quote(weight)})" if weight else "toFloat(null)"
    return f"""UNWIND $ids AS i MATCH (a) WHERE id(a) = i
        MATCH (a)-[r{any_of(types)}]-(n) WHERE n <> a AND {selected(labels)}
        WITH i, type(r) AS type, startNode(r) = a AS leaves, count(DISTINCT n) AS neighbours,
            sum({value}) AS weight, count({value}) AS weighted
        RETURN i, type, leaves, neighbours, CASE WHEN weighted > 0 THEN weight END
        ORDER BY type, leaves"""


def some_of_label(label: str | None) -> str:
    """About `$count` of them."""
    scope = any_of([label] if label else [])
    return f"""WITH COUNT {{ ({scope}) }} AS total
        MATCH (n{scope}) WHERE {LUCK} * total < $count RETURN id(n)"""


def links_among(types: Sequence[str]) -> str:
    return f"""{EACH_NODE} MATCH (n)-[r{any_of(types)}]->(m) WHERE id(m) IN $ids AND m <> n
        RETURN DISTINCT i, id(m), type(r)"""


# Loading files. The values of the properties come as the lists $p0, $p1 and so on.

RELATIONSHIP = "MATCH (a)-[r]->(b) WHERE id(r) = $id RETURN id(a), id(b), type(r)"


def id_that_is_not_text(label: str) -> str:
    return f"MATCH (n:{quote(label)}) WHERE NOT n.id IS :: STRING RETURN n.id LIMIT 1"


def constrain_id(label: str) -> str:
    return f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{quote(label)}) REQUIRE n.id IS UNIQUE"


def merge_nodes(labels: Sequence[str], properties: Sequence[str]) -> str:
    """The first label identifies the nodes. An empty cell leaves a stored value as it is."""
    first, *others = map(quote, labels)
    settings = [f"n:{label}" for label in others]
    for place, name in enumerate(map(quote, properties)):
        settings.append(f"n.{name} = coalesce($p{place}[i], n.{name})")
    return f"""UNWIND range(0, size($keys) - 1) AS i MERGE (n:{first} {{id: $keys[i]}})
        {"SET " + ", ".join(settings) if settings else ""} RETURN collect(i), collect(id(n))"""


def stored_relationships(kind: str, properties: Sequence[str]) -> str:
    """One part of those that leave `$ids`: sources, targets, and a list for each property."""
    values = (f", [r IN found | r.{quote(name)}] AS p{at}" for at, name in enumerate(properties))
    return f"""{EACH_NODE} MATCH (n)-[r:{quote(kind)}]->(m) WHERE id(r) % $parts = $part
        WITH collect(i) AS sources, collect(id(m)) AS targets, collect(r) AS found
        RETURN sources, targets{"".join(values)}"""


def create_relationships(kind: str, properties: Sequence[str]) -> str:
    """Returns their number, and the id of the first."""
    values = ", ".join(f"{quote(name)}: $p{place}[i]" for place, name in enumerate(properties))
    return f"""UNWIND range(0, size($sources) - 1) AS i
        MATCH (a) WHERE id(a) = $sources[i] MATCH (b) WHERE id(b) = $targets[i]
        CREATE (a)-[r:{quote(kind)} {{{values}}}]->(b)
        RETURN count(r), max(CASE i WHEN 0 THEN id(r) END)"""
