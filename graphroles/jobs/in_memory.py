"""The jobs on a graph that has been read."""

from pathlib import Path
from typing import Any

from ..database.leases import in_use
from ..graph.graph import Graph, require_graph
from ..methods.method import Method
from ..models.model import Model
from ..plan import Plan, labelled
from ..result import Result, require_result


def embed(
    graph: Graph,
    method: Method | str | None = None,
    *,
    dimensions: int | None = None,
    roles: int | str | None = "auto",
    seed: int = 0,
    threads: int | None = None,
    preset: str | None = None,
    model: Model | str | Path | None = None,
    write_label: str | None = None,
    previous: Result | None = None,
    scheduler: str | None = None,
    force: bool = False,
    **options: Any,
) -> Result:
    """Embed every node, cluster the vectors into roles, and explain each role.

    `method` defaults to signature, or to the method of `model`. `roles` is "auto", a number, or
    None to skip clustering. Further keywords are the method's options, and `features`, `walks` or
    `encoder` to swap a stage. `write_label` keeps only that label's nodes, with the whole graph as
    their context. `previous` is an earlier result, whose role numbers and names are kept.
    `force` applies `model` even to a graph that is unlike its own.
    """
    plan = Plan.of(
        method,
        dimensions=dimensions,
        roles=roles,
        seed=seed,
        threads=threads,
        preset=preset,
        model=model,
        scheduler=scheduler,
        force=force,
        **options,
    )
    require_graph(graph)
    start = None
    if previous is not None:
        require_result(previous)
        start = previous.membership_in(graph.ids[labelled(graph, write_label)])
    with in_use(getattr(graph.origin, "lease", None)):
        return plan.execute(graph, write_label, start)
