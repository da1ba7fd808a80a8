"""A result or a prediction into a file, or into the database that its graph came from."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..atomic import check_writable, whole_or_absent
from ..compute.arrays import Array
from ..compute.columns import Coded, Columns
from ..compute.run import Run
from ..compute.threads import single_threaded_libraries
from ..database.connection import Database
from ..database.findings import KNOWN, findings_of
from ..database.origin import origin_of
from ..database.prefix import Prefix, Target
from ..database.write import Provenance, Written, write_columns
from ..errors import InputError
from ..files import write as files
from ..files.sheets import check_sheet, write_sheet
from ..prediction.outcome import Prediction
from ..properties import DEFAULT_PREDICTION_PREFIX, PREDICTION
from ..result import Result
from ..roles.lineage import Lineage
from ..roles.moves import Moves, moves_of
from .space import SPACE, space_attachment, space_of

if TYPE_CHECKING:
    from neo4j import Driver


@dataclass(frozen=True)
class WrittenResult(Written):
    result: Any = field(repr=False)
    """What was written. Roles continue the prefix's, so their numbers may be other than before."""


def write_neo4j(
    driver: Driver | Database,
    result: Result | Prediction,
    *,
    prefix: str | None = None,
    overwrite: bool = False,
    force: bool = False,
    index: bool = False,
) -> WrittenResult:
    """Store a result or a prediction as `<prefix>_*` properties of its nodes.

    `prefix` defaults to the method, or to `predicted`. If it holds an earlier run, its roles are
    continued: the returned `result` has them as they were written. A write that would wipe or
    scramble that run is refused, unless `force` goes on with its numbers, or `overwrite` starts
    anew. `overwrite` also replaces properties that aren't ours. `index` creates a vector index for
    each label written. If the result is in the prefix's vector space, as when one model placed
    both, only the nodes whose values have changed are written.
    """
    if not isinstance(result, Result):
        _require_prediction(result)
        target = Target(
            DEFAULT_PREDICTION_PREFIX if prefix is None else prefix, index, overwrite, force
        )
        chosen = result.graph, result.nodes, target, prediction_settings(result), PREDICTION
        opened = Prefix.open(origin_of(result.graph, driver)[1], *chosen, comparing=True)
        return WrittenResult(**vars(write_prediction(opened, result)), result=result)
    db = origin_of(result.source, driver)[1]
    target = Target(result.method if prefix is None else prefix, index, overwrite, force)
    opened = Prefix.open(
        db, result.source, result.nodes, target, result.settings, result.columns.names
    )
    if opened.start:
        result = result.continuing(opened.start)
    elif found := result.assignment:  # these nodes had no role under this prefix
        result = replace(result, assignment=replace(found, earlier=np.full(len(found.roles), -1)))
    opened, result = settle(opened, result)
    return WrittenResult(**vars(write_result(opened, result, result_moves(result))), result=result)


def settle(prefix: Prefix, result: Result) -> tuple[Prefix, Result]:
    """The last check before a write: both as they are, or starting anew if `overwrite` says so."""
    if prefix.start is None or prefix.continues_with(result.settings, result.assignment):
        return prefix, result
    return replace(prefix, start=None), result.continuing(None)


def result_moves(result: Result) -> Moves | None:
    if result.assignment is None:
        return None
    with single_threaded_libraries():
        return moves_of(result.subject, result.assignment)


def write_result(
    prefix: Prefix, result: Result, moves: Moves | None, in_stored_space: bool = False
) -> Written:
    found, groups, space = result.assignment, result.embedding.groups, space_of(result)
    ids, earlier = prefix.graph.origin.ids[prefix.nodes], prefix.start and prefix.start.lineage
    provenance = Provenance(
        result.settings,
        found.lineage if found else None,
        space,
        asked={"dimensions": result.run.dimensions, "model": result.applied is not None},
        inputs={} if in_stored_space else {SPACE: space_attachment(result)},
        findings=findings_of(ids, found, moves, earlier or Lineage(), space),
    )
    columns = replace(result.columns, twins=groups.sizes[groups.of_node])
    return write_columns(prefix, columns, provenance)


def write_prediction(prefix: Prefix, prediction: Prediction, **given: Any) -> Written:
    """`given` are further settings to record."""
    import pandas as pd

    codes, classes = pd.factorize(prediction.classes)
    values = prediction.scores, Coded(codes, classes.tolist()), prediction.reasons
    columns = Columns(prediction.ids, dict(zip(PREDICTION, values, strict=True)), Run())
    unneeded = findings_of(prediction.ids, None, None, Lineage(), "") | {SPACE: None}
    nodes, names = known_classes(prediction)
    known = {KNOWN: {"ids": prefix.graph.origin.ids[nodes], "classes": names}}
    provenance = Provenance(prediction_settings(prediction) | given, findings=unneeded | known)
    return write_columns(prefix, columns, provenance)


def known_classes(prediction: Prediction) -> tuple[Array, Array]:
    """The nodes whose class was given, and its name."""
    examples, nodes = prediction.held_out.cases.examples, prediction.nodes[prediction.known]
    codes = np.full(prediction.graph.node_count, -1)
    codes[examples.nodes] = examples.codes
    return nodes, np.array([*examples.names, "a rare class"])[codes[nodes]]


def prediction_settings(prediction: Prediction) -> dict[str, Any]:
    """What is recorded of a prediction: how it was made, and how far to trust it."""
    return {
        "command": "predict",
        **prediction.settings,
        "known_count": int(prediction.known.sum()),
        "estimates": {name: asdict(each) for name, each in prediction.estimates.items()},
        "summary": prediction.summary(),
        "importances": dict(prediction.importances),
    }


def write_file(result: Result | Prediction, path: str | Path, top: int | None = None) -> None:
    """Write ids, roles and vectors as .parquet, .csv, .tsv (either with .gz), .npz or .emb.

    A folder, or a path that ends in `/`, gets Parquet files from the workers themselves, which must
    all see it. Of a prediction, the worklist or its `top` is written, as .csv, .tsv or .parquet.
    The output appears whole or not at all.
    """
    if isinstance(result, Result):
        files.write_columns(result.columns, path)
        return
    _require_prediction(result)
    worklist = result.worklist(top)
    if _is_parquet(path):
        with whole_or_absent(path) as draft:
            mixed = worklist["id"].map(type).nunique() > 1
            worklist.astype({"id": str} if mixed else {}).to_parquet(draft, index=False)
    else:
        worklist = worklist.assign(
            score=worklist["score"].round(6), reasons=worklist["reasons"].map("; ".join)
        )
        write_sheet({str(name): worklist[name].tolist() for name in worklist}, path)


def check_worklist(path: str | Path) -> None:
    """Raise now if a worklist can't be written there later."""
    if _is_parquet(path):
        check_writable(path)
    else:
        check_sheet(path)


def _is_parquet(path: str | Path) -> bool:
    return str(path).lower().endswith(".parquet")


def _require_prediction(result: object) -> None:
    if not isinstance(result, Prediction):
        raise InputError(f"Expected the result of embed or predict, not a {type(result).__name__}.")
