"""`graphroles plugin`: create a plugin, look at its stages, and check it."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import click

import graphroles
from graphroles import track
from graphroles.errors import OptionError, PluginError, suggest

from ..choices import OPTIONS, method_options, parse_settings
from ..source import source_options
from ..terminal import output_options, say, table

KINDS = click.Choice(["features", "walks", "encoder"])
SHOWN_COLUMNS = 8


@click.group("plugin")
def command() -> None:
    """Create, look into or check a plugin."""


@command.command()
@click.argument("name")
@click.option(
    "--kind", type=KINDS, default="features", show_default=True, help="The stage to start from."
)
@output_options
def new(name: str, kind: str) -> dict[str, Any]:
    """Create the folder graphroles-NAME: an installable package with a small working method."""
    folder = graphroles.create_plugin(name, Path(), kind)
    say(f"Created {folder}. Its method is in {folder}/graphroles_{name}/__init__.py. Next:")
    say(f"  pip install -e ./{folder}")
    say(f"  graphroles plugin check {name}")
    say(f"  graphroles embed --method {name}")
    return {"method": name, "folder": str(folder.resolve())}


@command.command()
@click.option("--stage", "kind", type=KINDS, help="Only this one. [default: each in turn]")
@click.option("--rows", type=click.IntRange(1), default=5, show_default=True)
@output_options
@method_options
@source_options
def show(
    plan: graphroles.Plan, source: graphroles.Source, kind: str | None, rows: int
) -> dict[str, Any]:
    """Print the first rows of what a method's stages give on a graph. Nothing is written."""
    graph, shown = source.read(admit=plan.admit, threads=plan.run.threads), {}
    names = {stage.kind: stage.name for stage in plan.recipe.stages}
    for each in [kind] if kind else names:
        output = graphroles.stage_output(graph, each, plan)
        (count, width), first = output.shape, graphroles.dense(output[:rows])
        shown[each] = {"name": names[each], "shape": [count, width], "rows": first.tolist()}
        if each == "walks":
            say(f"walks {names[each]}: from {count:,} states, as the tokens that the encoder sees")
            table(["start", *map(str, range(1, width))], first.tolist())
        else:
            span = f"from {output.min():.4g} to {output.max():.4g}"
            say(f"{each} {names[each]}: {count:,} rows of {width:,} columns, {span}")
            _say_rows(graph.ids[:rows], first)
        say()
    return shown


def _say_rows(ids: graphroles.Array, rows: graphroles.Array) -> None:
    """The first few columns that aren't all zero, under their numbers."""
    columns = sorted(set(rows.nonzero()[1].tolist()))[:SHOWN_COLUMNS]
    headers = [str(column) for column in columns]
    cells = [[f"{value:.4g}" for value in row] for row in rows[:, columns]]
    table(["id", *headers], [[id_, *row] for id_, row in zip(ids, cells, strict=True)], headers)


@command.command()
@click.argument("name")
@OPTIONS["preset"]
@OPTIONS["settings"]
@click.option("--only", multiple=True, metavar="CHECK", help="Run just this check. Repeatable.")
@output_options
def check(
    name: str, preset: str | None, settings: tuple[str, ...], only: tuple[str, ...]
) -> dict[str, Any]:
    """Run the conformance checks on the method or stage NAME. They need no database."""
    _check_bounds_in_kernels()
    from graphroles.testing import checks

    suite = checks(name, preset, **parse_settings(settings))
    failures: dict[str, str] = {}
    known = {each.name for each in suite}
    if unknown := min(set(only) - known, default=None):
        raise OptionError(f"{name} has no check {unknown!r}. {suggest(unknown, known)}")
    suite = [each for each in suite if each.name in (only or known)]
    if (method := suite[0].method) != name:
        say(f"Checking the stage {name} inside the method {method}.")
    for each in suite:
        with track(f"Checking: {each}"):
            failure = each.failure()
        if failure:
            say(f"FAILED  {each}: {'as above' if failure in failures.values() else failure}")
            failures[each.name] = failure
        else:
            say(f"passed  {each}")
    if failures:
        first, why = next(iter(failures.items()))
        count = f"{len(failures)} of {len(suite)}"
        raise PluginError(f"{name} fails {count} checks. The first is {first!r}: {why}")
    say(f"{name} passes the chosen checks." if only else f"{name} passes all {len(suite)} checks.")
    return {"name": name, "method": method, "passed": [each.name for each in suite]}


def _check_bounds_in_kernels() -> None:
    """A bad index then raises, where it would crash. Such code needs a cache of its own."""
    from platformdirs import user_cache_path

    if "numba" not in sys.modules:
        cache = Path(os.environ.get("NUMBA_CACHE_DIR", user_cache_path("graphroles")), "checked")
        os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(cache))
