"""`graphroles methods`"""

import re
from collections.abc import Sequence
from inspect import getdoc
from typing import Any

import click

from graphroles.errors import GraphRolesError
from graphroles.methods.method import DEFAULT_WALK_WIDTH, STAGE_KINDS
from graphroles.methods.options import declared
from graphroles.methods.recipe import resolve
from graphroles.methods.registry import plugins
from graphroles.methods.stages import Stage

from ..terminal import output_options, remark, say, table


@click.command("methods")
@click.argument("name", required=False)
@output_options
def command(name: str | None) -> dict[str, Any]:
    """List the methods and stages, or show the options and citation of NAME."""
    if name is None:
        return _list_all()
    try:
        return _show_method(name)
    except GraphRolesError:
        stages = [plugins.find(kind, name) for kind in STAGE_KINDS if name in plugins.names(kind)]
        if not stages:
            raise
    say(f"{name} ({stages[0].kind}): {_summary(stages[0])}")
    return {"name": name, "options": _show_options(stages)}


def _list_all() -> dict[str, Any]:
    problems = plugins.load_all()
    methods, stages = [], []
    for (kind, name), offers in sorted(plugins.offers.items()):
        for offer in offers:
            item, provider = offer.item, offer.provider
            if kind == "method":
                methods.append((name, item.finds, item.summary, provider))
            else:
                stages.append((name, kind, _summary(item), provider))
    table(["method", "finds", "summary", "from"], methods)
    say()
    table(["stage", "kind", "summary", "from"], stages)
    for problem in problems:
        remark(problem)
    return {
        "methods": _records(["name", "finds", "summary", "provider"], methods),
        "stages": _records(["name", "kind", "summary", "provider"], stages),
        "problems": problems,
    }


def _show_method(name: str) -> dict[str, Any]:
    recipe = resolve(name)
    method = recipe.method
    facts = {
        "finds": method.finds,
        "stages": ", ".join(f"{stage.kind} {stage.name}" for stage in recipe.stages),
        "uses": ", ".join(["links", *sorted(recipe.uses)]),
        "dimensions": method.dimensions or (DEFAULT_WALK_WIDTH if recipe.walks else "natural"),
        "saved models": "yes" if recipe.structural else "no",
        "presets": ", ".join(method.presets) or "none",
        "citation": method.citation or "none",
    }
    say(f"{name}: {method.summary}")
    for fact, value in facts.items():
        say(f"  {fact}: {value}")
    return {"name": name, **facts, "options": _show_options(recipe.stages)}


def _show_options(stages: Sequence[Stage]) -> list[dict[str, Any]]:
    options = {
        name: (
            name,
            _type(field.type),
            _default(getattr(stage, name)),
            field.metadata.get("help", ""),
        )
        for stage in stages
        for name, field in declared(stage).items()
    }
    if options:
        say()
        table(["--set", "type", "default", "meaning"], options.values())
    return _records(["name", "type", "default", "help"], list(options.values()))


def _type(annotation: Any) -> str:
    text = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    return re.sub(r"(typing\.)?Literal\[(.*?)\]", r"\2", text).replace("'", "")


def _default(value: Any) -> Any:
    """As `--set` takes it."""
    return ",".join(map(str, value)) if isinstance(value, tuple) else value


def _summary(stage: Stage) -> str:
    return (getdoc(stage) or "").partition("\n")[0]


def _records(keys: list[str], rows: Sequence[Sequence[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(keys, row, strict=True)) for row in rows]
