"""All that is known of one node, from a database or from what is in memory."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.run import Run
from ..database.around import read_around
from ..database.bookkeeping import load_record, stored_prefixes
from ..database.connection import Database
from ..database.finding import find_node, some_nodes
from ..database.nodes import read_nodes, read_properties
from ..database.record import StoredRun
from ..database.similar import LookAlikes
from ..database.stored import DEFAULT_PREFIXES, stored_run
from ..errors import DatabaseError, InputError, OptionError
from ..explaining.explanation import (
    Explanation,
    FromEmbed,
    FromLinks,
    FromPredict,
    Neighbour,
    rule_of,
)
from ..graph.graph import Graph
from ..measuring.yardsticks import Yardsticks
from ..methods.options import whole_number
from ..prediction.outcome import Prediction
from ..properties import PREDICTION, property_name
from ..result import Result
from ..roles.role import Role
from .asking import labels_of, row_of, similar

if TYPE_CHECKING:
    from neo4j import Driver

STORED_PEERS, PEERS_IN_MEMORY = 500, 20_000


def explain(
    source: Driver | Database | Result | Prediction,
    node: Any,
    *,
    prefix: str | Iterable[str] = (),
    count: int = 5,
    label: str | None = None,
    key: str | Iterable[str] | None = None,
) -> Explanation:
    """A node's role, score, reasons, unusual measures, counterparties and look-alikes.

    From a database it takes one run of `embed` and one of `predict`: those that `prefix` names, or
    else the default or latest ones that have the node. `label` and `key` help to find the node, as
    for `similar`. `count` limits each list.
    """
    whole_number("The number to list", count, 1, 1000)
    if isinstance(source, Result | Prediction):
        return _in_memory(source, node, count)
    db = Database.of(source)
    records, found = _runs_with(db, str(node), prefix, label, key)
    embed, predict = records.get("embed"), records.get("predict")
    main = predict or records["embed"]
    stored = read_nodes(db, np.array([found]), (), main.keys)
    labels, notes = stored.label_sets[stored.labels[0]], []
    with ThreadPoolExecutor(1) as pool:  # the server searches while we measure
        chosen: dict[str, Any] = {"count": count, "label": label, "key": key}
        alike = embed and pool.submit(similar, db, node, prefix=embed.prefix, **chosen)
        links = None if main.selection.query else _links_today(db, main, found, labels, count)
    embedded = predicted = None
    if embed and alike:
        embedded = _embedded(
            alike.result(), embed.settings["method"], embed.profiles, **_source(embed)
        )
    else:
        notes.append("For its role and look-alikes, run: graphroles embed")
    if predict:
        names = [property_name(predict.prefix, column) for column in PREDICTION]
        score, predicted_class, reasons = (
            x[0] for x in read_properties(db, stored, names).values()
        )
        quality = {name: each["value"] for name, each in predict.settings["estimates"].items()}
        predicted = FromPredict(
            score=score,
            predicted_class=predicted_class,
            reasons=reasons or [],
            quality=quality,
            **_source(predict),
        )
    if links is None:
        notes.append("The run read a --query, so one node's relationships can't be read alone.")
    return Explanation(stored.values.tolist()[0], labels, embedded, predicted, links, notes)


def _runs_with(
    db: Database, text: str, prefix: str | Iterable[str], label: str | None, key: Any
) -> tuple[dict[str, StoredRun], int]:
    """For each command, the run to quote, and Neo4j's id of the node."""
    named = [prefix] if isinstance(prefix, str) else list(prefix)
    if not (prefixes := named or stored_prefixes(db)):
        raise DatabaseError("The database holds no results yet. Run: graphroles embed, or predict")
    loaded = [load_record(db, name) or stored_run(db, name) for name in prefixes]
    if named and len({each.command for each in loaded}) < len(loaded):
        raise OptionError("Give --prefix at most once for embed, and once for predict.")
    loaded.sort(
        key=lambda each: (each.prefix == DEFAULT_PREFIXES[each.command], each.began), reverse=True
    )
    records: dict[str, StoredRun] = {}
    nodes, failures = set(), []
    for record in loaded:
        if record.command not in records:
            try:
                record = stored_run(db, record.prefix, record.command)
                nodes.add(find_node(db, record, text, label, key))
                records[record.command] = record
            except (InputError, DatabaseError) as error:
                if named:
                    raise
                failures.append(error)
    if not nodes:
        raise failures[0]
    if len(nodes) > 1:
        raise InputError(
            f"The runs mean different nodes by {text!r}. Choose with --prefix or --label."
        )
    return records, nodes.pop()


def _source(record: StoredRun) -> dict[str, Any]:
    return {"prefix": record.prefix, "run": record.latest, "began": record.began}


def _links_today(
    db: Database, record: StoredRun, node: int, labels: tuple[str, ...], count: int
) -> FromLinks:
    kind = next((each for each in record.labels if each in labels), None)
    graph, places = read_around(db, record, [node], some_nodes(db, record, kind, STORED_PEERS))
    peers = places[graph.kinds[places] == graph.kinds[places[0]]][:STORED_PEERS]
    return FromLinks.of(graph, int(places[0]), peers, count, Yardsticks.around(graph, Run(), peers))


def _embedded(alike: LookAlikes, method: str, roles: list[Role], **source: Any) -> FromEmbed:
    (node,) = alike.nodes
    return FromEmbed(
        method=method,
        role=node.role,
        role_name=node.role_name,
        rule=rule_of(roles, node.role),
        outlier_score=node.outlier_score,
        look_alikes=[Neighbour(each.key, each.distance, each.role) for each in alike.nearest],
        **source,
    )


def _in_memory(found: Result | Prediction, key: Any, count: int) -> Explanation:
    row, embedded, predicted = row_of(found.ids, key), None, None
    graph: Graph = found.source if isinstance(found, Result) else found.graph
    if isinstance(found, Result):
        embedded = _embedded(similar(found, key, count=count), found.method, found.profiles)
    else:
        values = {"score": float(found.scores[row]), "predicted_class": found.classes[row]}
        predicted = FromPredict(**values, reasons=found.reasons[row], quality=found.quality)
    node = int(found.nodes[row])
    peers = np.flatnonzero(graph.kinds == graph.kinds[node])
    links = FromLinks.of(graph, node, peers[:: len(peers) // PEERS_IN_MEMORY + 1], count)
    return Explanation(
        graph.ids[[node]].tolist()[0], labels_of(graph, node), embedded, predicted, links
    )
