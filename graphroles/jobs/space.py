"""Keeps a prefix in its vector space: what is stored of a fit, and how the next run takes it up."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from ..database.attachments import Arrays, attached
from ..database.connection import Database
from ..database.findings import stored_centres
from ..database.record import StoredRun
from ..errors import InputError, PluginError
from ..graph.graph import Graph
from ..models.model import Model
from ..models.space import Space, space_id
from ..plan import Plan
from ..result import Result
from ..roles.lineage import Membership

SPACE = "space"


def stored_space(db: Database, record: StoredRun) -> Space | None:
    arrays = attached(db, record, SPACE)
    return None if arrays is None else Space.from_arrays(arrays)


def space_attachment(result: Result) -> Arrays | None:
    """None for a method whose fit can't be applied to another graph."""
    sizes = len(result.nodes), result.run.dimensions
    if result.applied:
        return Space(result.applied, *sizes).to_arrays()
    if result.recipe.structural:
        with suppress(PluginError):  # its states are no plain arrays, which only a model needs
            return Space.fitted(result.model, *sizes).to_arrays()
    return None


def space_of(result: Result) -> str:
    """Identifies the result's vector space. That of other methods is its vectors themselves."""
    embedding = result.embedding
    states = embedding.states or {"encoder": {"vectors": result.vectors}}
    return space_id(result.recipe, result.dimensions, states)


def execute_in_space(
    db: Database,
    record: StoredRun,
    plan: Plan,
    graph: Graph,
    write_label: str | None,
    start: Membership,
) -> tuple[Result, bool]:
    """The result of a run that continues `record`, and whether it stayed in the stored space."""

    def start_in(model: Model) -> Membership:
        own = space_id(plan.recipe, model.settings["dimensions"], model.states)
        return replace(start, last_centres=stored_centres(db, record, own))

    if plan.model:
        return plan.execute(graph, write_label, start_in(plan.model)), False
    if not plan.recipe.structural or (space := stored_space(db, record)) is None:
        return plan.execute(graph, write_label, start), False
    if (why := space.obstacle(plan.recipe, plan.run)) is None:
        staying = replace(plan, states=space.model.states)
        try:
            result = staying.execute(graph, write_label, start_in(space.model))
        except (InputError, PluginError) as error:
            why = f"the stored one doesn't apply to this graph ({str(error).rstrip('.')})"
        else:
            if drift := space.drift(result.subject.measures, result.nodes):
                advice = f"--refit would fit this graph much better than the stored space: {drift}."
                result = replace(result, notes=[*result.notes, advice])
            return result, True
    result = plan.execute(graph, write_label, start)
    if space_of(result) == record.space and plan.run.seed != space.model.settings["seed"]:
        return result, False  # the method draws nothing
    note = f"Fitted a new vector space, as {why}. Its vectors can't be compared with earlier ones."
    return replace(result, notes=[*result.notes, note]), False
