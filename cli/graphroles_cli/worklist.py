"""What `predict` says when it is done."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import graphroles

from .summary import remark_unnamed, say_read
from .terminal import remark, say, table
from .writing import say_written

USUAL_TOP = 200


def summarise_prediction(
    predicted: graphroles.Predicted, top: int | None, printed: int = 10
) -> dict[str, Any]:
    """Print the summary with the first of the worklist, and return it for `--json`."""
    found, top = predicted.prediction, top or USUAL_TOP
    for note in found.notes:
        remark(f"Note: {note}")
    remark_unnamed(found.graph, found.nodes)
    read = say_read(found.graph)
    say()
    for line in found.summary(top):
        say(line)
    say()
    worklist = found.worklist(top).to_dict("records")
    classes = [] if found.settings["positive"] is not None else ["class"]
    rows = []
    for node in worklist[:printed]:
        first, *others = node["reasons"] or [""]
        rows.append([node["id"], *(node[name] for name in classes), f"{node['score']:.3f}", first])
        rows += [["", *[""] * len(classes), "", reason] for reason in others]
    table(["node", *classes, "score", "reasons"], rows, right=["score"])
    say()
    kept = say_written(predicted.written, predicted.files, found.seconds)
    hits = found.expected_hits(top)
    return {
        **read,
        **found.settings,
        "scored": len(found.nodes),
        "known": int(found.known.sum()),
        "quality": found.quality,
        "estimates": {name: asdict(each) for name, each in found.estimates.items()},
        "expected_hits": hits and asdict(hits),
        "beats_chance": found.beats_chance,
        "importances": dict(found.importances),
        "worklist": worklist,
        "notes": found.notes,
        **kept,
    }
