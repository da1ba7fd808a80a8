"""What `embed` says when it is done."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .terminal import remark, say, table

if TYPE_CHECKING:
    from graphroles import Result
    from graphroles.database.write import Written


def summarise(result: Result, written: Written | None, files: list[str]) -> dict[str, Any]:
    """Print the summary, and return it for `--json`."""
    graph = result.graph
    missing = {each.name: each.missing for each in graph.attributes if each.missing}
    moved = int((result.assignment.previous_roles >= 0).sum()) if result.assignment else 0
    for note in result.notes:
        remark(f"Note: {note}")
    unnamed = graph.origin is not None and graph.origin.key_of[result.nodes].min() < 0
    if unnamed:
        remark("Note: nodes without a key go by element id. --key Label.property names them.")
    kind = "directed" if graph.directed else "undirected"
    say(f"Read {graph.node_count:,} nodes and {graph.edge_count:,} {kind} edges.")
    _say_counts("Dropped or filled in", graph.dropped)
    _say_counts("Nodes without a value", missing)
    found = f", {len(result.profiles)} roles" if result.assignment else ""
    changed = f"; {moved:,} nodes changed role" if moved else ""
    say(f"{result.method}: {result.dimensions} dimensions{found}{changed}.")
    if result.assignment:
        say()
        rows = (
            (
                role.number,
                f"{role.size:,}",
                role.name,
                ", ".join(map(str, role.typical[: 1 if unnamed else 3])),
            )
            for role in result.profiles
        )
        table(["role", "nodes", "name", "typical"], rows, right=["role", "nodes"])
        say()
    if written:
        say(f"Wrote {written.prefix}_* to {written.written:,} nodes.")
        skipped = {
            "vanished since the read": written.vanished,
            "left the selection": written.cleared,
        }
        _say_counts("Nodes without values", skipped)
        if written.indexes:
            say(f"Vector indexes: {', '.join(written.indexes)}.")
    if files:
        say(f"Wrote {' and '.join(files)}.")
    elif not written:
        say("Wrote nothing. --output keeps the result in a file.")
    say("Seconds: " + ", ".join(f"{stage} {time:.1f}" for stage, time in result.seconds.items()))
    if written:
        say()
        say(f"Try: {_example(result, written.prefix)}")
    return {
        "nodes": graph.node_count,
        "edges": graph.edge_count,
        "dropped": dict(graph.dropped),
        "missing": missing,
        **result.settings,
        "roles": [role.to_json() for role in result.profiles],
        "moved": moved,
        "files": files,
        "seconds": result.seconds,
        "notes": result.notes,
    }


def _say_counts(heading: str, counts: Any) -> None:
    if parts := [f"{what} {count:,}" for what, count in counts.items() if count]:
        say(f"{heading}: {', '.join(parts)}.")


def _example(result: Result, prefix: str) -> str:
    from graphroles.properties import Properties, readable

    names = Properties(*map(readable, Properties.of(prefix)))
    match = f"MATCH (n) WHERE n.{names.run} IS NOT NULL"
    if result.assignment is None:
        return f"{match} RETURN n.{names.embedding} LIMIT 5"
    return f"{match} RETURN n.{names.role_name} AS role, count(*) AS nodes ORDER BY nodes DESC"
