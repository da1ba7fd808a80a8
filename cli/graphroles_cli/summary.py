"""What `embed` says when it is done."""

from __future__ import annotations

from typing import Any

import graphroles

from .terminal import remark, say, say_counts, table
from .writing import say_who, say_written

MOVERS_NAMED = 10


def say_read(graph: graphroles.Graph) -> dict[str, Any]:
    """Print what was read and how, and return that for `--json`."""
    missing = {each.name: each.missing for each in graph.attributes if each.missing}
    kind, keys = "directed" if graph.directed else "undirected", getattr(graph.origin, "keys", [])
    for note in graph.notes:
        say(note)
    say(f"Read {graph.node_count:,} nodes and {graph.edge_count:,} {kind} edges.")
    if keys:
        say(f"Nodes are named by {', '.join(map(str, keys))}.")
    say_counts("Dropped or filled in", graph.dropped)
    say_counts("Nodes without a value", missing)
    counts = {"nodes": graph.node_count, "edges": graph.edge_count, "keys": list(map(str, keys))}
    return counts | {"dropped": dict(graph.dropped), "missing": missing, "read_as": graph.notes}


def remark_unnamed(graph: graphroles.Graph, nodes: graphroles.Array) -> bool:
    """Whether some of the nodes go by their element ids, which the user is then told."""
    if graph.origin is None or graph.origin.key_of[nodes].min() >= 0:
        return False
    rivals = ", ".join(map(str, graph.origin.passed_over))
    which = f" Several properties are unique: {rivals}." if rivals else ""
    remark(f"Note: nodes without a key go by element id.{which} --key Label.property names them.")
    return True


def summarise(embedded: graphroles.Embedded) -> dict[str, Any]:
    """Print the summary, and return it for `--json`."""
    result, written = embedded.result, embedded.written
    movers = result.ids[embedded.moves.rows] if embedded.moves else result.ids[:0]
    moved, largest = len(movers), movers[:MOVERS_NAMED].tolist()
    for note in result.notes:
        remark(f"Note: {note}")
    shown = 1 if remark_unnamed(result.graph, result.nodes) else 3
    read = say_read(result.graph)
    groups = f", {len(result.profiles)} {result.settings['finds']}" if result.assignment else ""
    changed = f"; {moved:,} nodes changed role" if moved else ""
    space = " in the stored space" if embedded.kept_space else ""
    say(f"{result.method}: {result.dimensions} dimensions{space}{groups}{changed}.")
    if result.assignment:
        say()
        rows = (
            (role.number, f"{role.size:,}", role.name, ", ".join(map(str, role.typical[:shown])))
            for role in result.profiles
        )
        table(["role", "nodes", "name", "typical"], rows, right=["role", "nodes"])
        say()
    say_who("Moved to another role, the furthest first", moved, largest)
    kept = say_written(written, embedded.files, result.seconds)
    if written:
        say()
        say(f"Try: {embedded.example_query}")
    roles = [role.to_json() for role in result.profiles]
    night = {"moved": moved, "moved_nodes": largest, "kept_space": embedded.kept_space}
    return read | result.settings | kept | night | {"roles": roles, "notes": result.notes}
