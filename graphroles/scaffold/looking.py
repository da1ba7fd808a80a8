"""One stage's output, for whoever is writing that stage."""

from dataclasses import replace
from typing import Any

from ..compute.arrays import Matrix
from ..compute.threads import single_threaded_libraries
from ..embedding.running import compute_features, first_walks
from ..errors import OptionError, suggest
from ..graph.graph import Graph, require_graph
from ..methods.method import Method
from ..plan import Plan


def stage_output(
    graph: Graph, kind: str, method: Method | str | Plan | None = None, **choices: Any
) -> Matrix:
    """What one of a method's stages gives on a graph. The stages after it don't run.

    "features" and "encoder" give a row for each node. "walks" gives a walk from each of the
    walker's states, as the encoder sees it. `choices` are those of `embed`.
    """
    require_graph(graph)
    plan = method if isinstance(method, Plan) else Plan.of(method, **choices)
    recipe, run, seen = plan.recipe, plan.run, plan.as_seen(graph)
    if kind not in (kinds := [stage.kind for stage in recipe.stages]):
        raise OptionError(f"{recipe.method.name} has no {kind!r} stage. {suggest(kind, kinds)}")
    if kind == "encoder":
        return replace(plan, roles=None).execute(graph).vectors
    plan.admit(seen.node_count, seen.edge_count)
    with single_threaded_libraries():
        states = dict(plan.model.states) if plan.model else {}
        features = compute_features(seen, recipe, run, states)
        return features if kind == "features" else first_walks(seen, features, recipe, run)
