"""The options that choose and set up a method."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

import graphroles
from graphroles import OptionError

OPTIONS = {
    "method": click.option("--method", help="See `graphroles methods`. [default: signature]"),
    "dimensions": click.option("--dimensions", type=int, help="[default: the method's own]"),
    "roles": click.option(
        "--roles", default="auto", help="auto, a number, or none. [default: auto]"
    ),
    "seed": click.option("--seed", type=int, default=0, show_default=True),
    "threads": click.option("--threads", type=int, help="[default: all cores]"),
    "preset": click.option("--preset", help="`paper` runs the paper's own procedure."),
    "settings": click.option(
        "--set", "settings", multiple=True, metavar="NAME=VALUE", help="An option of the method."
    ),
    "features": click.option("--features", help="Swap in another features stage."),
    "walks": click.option("--walks", help="Swap in another walks stage."),
    "encoder": click.option("--encoder", help="Swap in another encoder."),
    "model": click.option("--model", metavar="FILE", help="Apply a saved model; fit nothing."),
    "scheduler": click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
}


def method_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the method's options, check them, and pass them on as `plan`."""

    @wraps(command)
    def wrapped(**others: Any) -> Any:
        chosen = {name: others.pop(name) for name in OPTIONS}
        settings = parse_settings(chosen.pop("settings"))
        if name := min(settings.keys() & {*chosen, "force"}, default=None):
            raise OptionError(f"{name} has a flag of its own: use --{name}, not --set.")
        if ":" in (chosen["method"] or ""):
            raise OptionError("Only evaluate takes NAME:option=value. Use --set option=value.")
        roles = chosen["roles"].lower()
        chosen["roles"] = int(roles) if roles.isdecimal() else roles
        return command(plan=graphroles.Plan.of(**chosen, **settings), **others)

    for option in reversed(OPTIONS.values()):
        wrapped = option(wrapped)
    return wrapped


def parse_settings(settings: Sequence[str]) -> dict[str, Any]:
    parts = [setting.partition("=") for setting in settings]
    for name, equals, _ in parts:
        if not equals:
            raise OptionError(f"--set takes name=value, not {name!r}.")
    return {name.strip().replace("-", "_"): value for name, _, value in parts}
