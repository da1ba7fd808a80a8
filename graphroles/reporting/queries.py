"""Cypher for the reader to copy."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import lru_cache

from ..compute.arrays import Array
from ..excerpt import Contents, FoundRoles
from ..properties import property_name, readable


def node_matches(contents: Contents, nodes: Array) -> tuple[list[str], list[str]]:
    """For each node, a clause that finds it as `n`, less the value that ends it, and that value.

    A clause ends in an opening quotation mark if the value is text.
    """
    graph, keys = contents.graph, contents.provenance.keys
    codes = graph.labels
    sets = [() if codes is None else graph.label_sets[codes[node]] for node in nodes]
    values = (keys.values if keys else graph.ids)[nodes].tolist()
    texts = list(map(str, values))
    if keys is None:
        spaces = (text.partition(":")[0] for text in texts)
        return [
            _loaded(own, space if space in own else None)
            for own, space in zip(sets, spaces, strict=True)
        ], texts
    chosen = [None if which < 0 else keys.properties[which] for which in keys.of_node[nodes]]
    return list(map(_stored, sets, chosen, map(type, values))), texts


@lru_cache
def _stored(labels: tuple[str, ...], key: tuple[str | None, str] | None, kind: type) -> str:
    if key is None:
        return 'MATCH (n) WHERE elementId(n) = "'
    match, value = (
        f"MATCH (n{_any_of([key[0]] if key[0] else labels[:1])})",
        f"n.{readable(key[1])}",
    )
    if kind is int:
        return f"{match} WHERE {value} = "
    return f'{match} WHERE {value if kind is str else f"toStringOrNull({value})"} = "'


@lru_cache
def _loaded(labels: tuple[str, ...], space: str | None) -> str:
    """`load` keeps ids as text in `id`, less any `Label:` that the reader put in front."""
    front = json.dumps(f"{space}:")
    value = f'{front} + replace(n.id, {front}, "")' if space else "n.id"
    return f'MATCH (n{_any_of([space] if space else labels[:1])}) WHERE {value} = "'


def node_queries(contents: Contents) -> dict[str, str]:
    """What may follow a clause of `node_matches`, by its title."""
    via = contents.provenance.selection.get("via")
    path = f"(n)--({_any_of(via)})--()" if via else "(n)--()"
    queries = {"This node and its links": f"OPTIONAL MATCH path = {path}\nRETURN n, path LIMIT 300"}
    if isinstance(contents.found, FoundRoles):
        vector = _property(contents, "embedding")
        similarity = f"vector.similarity.euclidean(n.{vector}, other.{vector})"
        queries["Its ten nearest look-alikes"] = "\n".join(
            [
                f"MATCH (other{_scope(contents)}) WHERE other.{vector} IS NOT NULL AND other <> n",
                f"RETURN other, {similarity} AS similarity",
                "ORDER BY similarity DESC LIMIT 10",
            ]
        )
    return queries


def members_query(contents: Contents, number: int) -> str:
    role, score = _property(contents, "role"), _property(contents, "outlier_score")
    return f"MATCH (n{_scope(contents)}) WHERE n.{role} = {number}\nRETURN n ORDER BY n.{score}"


def example_queries(contents: Contents) -> dict[str, str]:
    make = _role_queries if isinstance(contents.found, FoundRoles) else _prediction_queries
    return {title: "\n".join(lines) for title, lines in make(contents).items()}


def _role_queries(contents: Contents) -> dict[str, list[str]]:
    role, name, score, before = (
        _property(contents, column)
        for column in ("role", "role_name", "outlier_score", "previous_role")
    )
    label, via = _scope(contents), contents.provenance.selection.get("via")
    each = f"MATCH (n{label}) WHERE n.{role} IS NOT NULL"
    link, kind = (f"-->(r{_any_of(via)})-->", "labels(r)[0]") if via else ("-[r]->", "type(r)")
    return {
        "The size of each role": [
            each,
            f"RETURN n.{role} AS role, n.{name} AS name, count(*) AS nodes",
            "ORDER BY nodes DESC",
        ],
        "The 100 nodes that fit their role worst": [
            each,
            f"RETURN n, n.{score} AS score",
            "ORDER BY score DESC LIMIT 100",
        ],
        "Relationships between roles": [
            f"MATCH (a{label}){link}(b{label})",
            f"WHERE a.{role} IS NOT NULL AND b.{role} IS NOT NULL",
            f"RETURN a.{name} AS source, {kind} AS type,",
            f"       b.{name} AS target, count(*) AS relationships",
            "ORDER BY relationships DESC",
        ],
        "Who changed role in the latest run": [
            f"MATCH (n{label}) WHERE n.{before} IS NOT NULL",
            f"RETURN n, n.{before} AS before, n.{role} AS now",
        ],
    }


def _prediction_queries(contents: Contents) -> dict[str, list[str]]:
    score, found, reasons = (_property(contents, each) for each in ("score", "class", "reasons"))
    each, unknown = f"MATCH (n{_scope(contents)}) WHERE n.{score} IS NOT NULL", ""
    if label := contents.settings["known_label"]:
        unknown = f" AND NOT n{_any_of([label])}"
    elif target := contents.settings["target"]:
        unknown = f" AND n.{readable(target)} IS NULL"
    return {
        "The top 200 of the worklist" if unknown else "The 200 best scores, known cases included": [
            each + unknown,
            f"RETURN n, n.{score} AS score, n.{reasons} AS reasons",
            "ORDER BY score DESC LIMIT 200",
        ],
        "The size of each predicted class": [
            each,
            f"RETURN n.{found} AS class, count(*) AS nodes ORDER BY nodes DESC",
        ],
    }


def _property(contents: Contents, column: str) -> str:
    return readable(property_name(contents.prefix, column))


def _scope(contents: Contents) -> str:
    return _any_of(contents.provenance.labels)


def _any_of(labels: Sequence[str]) -> str:
    return ":" + "|".join(map(readable, labels)) if labels else ""
