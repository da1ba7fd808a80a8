"""`graphroles plugin`: create a plugin, and check one."""

import os
import sys
from pathlib import Path
from typing import Any

import click

import graphroles
from graphroles import track
from graphroles.errors import OptionError, PluginError, suggest

from ..choices import OPTIONS, parse_settings
from ..terminal import output_options, say


@click.group("plugin")
def command() -> None:
    """Create or check a plugin."""


@command.command()
@click.argument("name")
@output_options
def new(name: str) -> dict[str, Any]:
    """Create the folder graphroles-NAME: an installable package with a small working method."""
    folder = graphroles.create_plugin(name, Path())
    say(f"Created {folder}. Its method is in {folder}/graphroles_{name}/__init__.py. Next:")
    say(f"  pip install -e ./{folder}")
    say(f"  graphroles plugin check {name}")
    say(f"  graphroles embed --method {name}")
    return {"method": name, "folder": str(folder.resolve())}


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
