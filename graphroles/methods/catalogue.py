"""What is installed, as plain data."""

import re
from collections.abc import Sequence
from inspect import getdoc
from typing import Any

from ..errors import GraphRolesError
from .method import DEFAULT_WALK_WIDTH, STAGE_KINDS
from .options import declared
from .recipe import resolve
from .registry import plugins
from .stages import Stage


def installed() -> dict[str, list[Any]]:
    """The `methods` and `stages` of all plugins, and the `problems` of any that can't be used."""
    problems = plugins.load_all()
    methods, stages = [], []
    for (kind, name), offers in sorted(plugins.offers.items()):
        in_force = plugins.in_force(kind, name)
        if len(in_force) < len(offers):
            problems.append(
                f"The {kind} {name!r} of {in_force[0].provider} hides the built-in one. "
                "Rename it to use both."
            )
        for offer in in_force:
            if kind == "method":
                about = {"finds": offer.item.finds, "summary": offer.item.summary}
                methods.append({"name": name, **about, "provider": offer.provider})
            else:
                about = {"kind": kind, "summary": _summary(offer.item)}
                stages.append({"name": name, **about, "provider": offer.provider})
    return {"methods": methods, "stages": stages, "problems": problems}


def describe_method(name: str) -> dict[str, Any]:
    """The summary, facts and options of a method, or else of a stage."""
    try:
        recipe = resolve(name)
    except GraphRolesError:
        stages = [plugins.find(kind, name) for kind in STAGE_KINDS if name in plugins.names(kind)]
        if not stages:
            raise
        about = {"summary": _summary(stages[0]), "kind": stages[0].kind}
        return {"name": name, **about, "options": _options(stages)}
    method = recipe.method
    return {
        "name": name,
        "summary": method.summary,
        "finds": method.finds,
        "stages": ", ".join(f"{stage.kind} {stage.name}" for stage in recipe.stages),
        "uses": ", ".join(["links", *sorted(recipe.uses)]),
        "dimensions": method.dimensions or (DEFAULT_WALK_WIDTH if recipe.walks else "natural"),
        "saved models": "yes" if recipe.structural else "no",
        **({"extra columns": ", ".join(recipe.extra_columns)} if recipe.extra_columns else {}),
        "presets": ", ".join(method.presets) or "none",
        "citation": method.citation or "none",
        "options": _options(recipe.stages),
    }


def _options(stages: Sequence[Stage]) -> list[dict[str, Any]]:
    """An option that several stages have is listed for each, under the stage's kind."""
    names = [name for stage in stages for name in declared(stage)]
    return [
        {
            "name": name if names.count(name) == 1 else f"{stage.kind}.{name}",
            "type": _type(field.type),
            "default": _as_typed(getattr(stage, name)),
            "help": field.metadata.get("help", ""),
        }
        for stage in stages
        for name, field in declared(stage).items()
    ]


def _type(annotation: Any) -> str:
    text = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    return re.sub(r"(typing\.)?Literal\[(.*?)\]", r"\2", text).replace("'", "")


def _as_typed(value: Any) -> Any:
    """The value as `--set` takes it."""
    return ",".join(map(str, value)) if isinstance(value, tuple) else value


def _summary(stage: Stage) -> str:
    return (getdoc(stage) or "").partition("\n")[0]
