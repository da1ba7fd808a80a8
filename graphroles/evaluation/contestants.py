"""The methods that are compared, each with its options checked before any data is read."""

import re
from collections.abc import Iterable
from typing import Any

from ..errors import OptionError, suggest
from ..methods.method import DEFAULT_METHOD, STAGE_KINDS, Method
from ..methods.recipe import resolve
from ..methods.registry import plugins
from ..plan import Plan

BASELINE, PREDICT = "degree", "predict"


def plan_jobs(
    methods: Iterable[Method | str], run: dict[str, Any], shared: dict[str, Any]
) -> dict[str, Plan]:
    """A shared option or preset goes to each method that has it. The baseline always comes last."""
    shared = {name: value for name, value in shared.items() if value is not None}
    jobs, offered, presets = dict[str, Plan](), {"preset", *STAGE_KINDS}, set[str]()
    for entry in list(methods) or [DEFAULT_METHOD]:
        if entry in (BASELINE, PREDICT):
            continue
        method, own = _parsed(entry)
        given = shared | own
        choices = {kind: given[kind] for kind in STAGE_KINDS if kind in given}
        preset = own.pop(
            "preset", given["preset"] if given.get("preset") in method.presets else None
        )
        options = resolve(method, preset, **choices).option_names | set(STAGE_KINDS)
        choices |= {name: shared[name] for name in options & shared.keys()} | own
        width = {"dimensions": _width(choices.pop("dimensions"))} if "dimensions" in own else {}
        name = entry if isinstance(entry, str) else entry.name
        if name in (*jobs, BASELINE, PREDICT):
            raise OptionError(f"Two of the methods are named {name!r}. Give each its own name.")
        resolve(method, preset, **choices)  # refuses an entry's own seed, roles and the like
        jobs[name] = Plan.of(method, roles=None, preset=preset, **run | width, **choices)
        offered, presets = offered | options, presets | method.presets.keys()
    for name in shared.keys() - offered:
        raise OptionError(
            f"None of the methods has the option {name!r}. {plugins.option_hint(name, offered)}"
        )
    if (preset := shared.get("preset")) and preset not in presets:
        raise OptionError(
            f"None of the methods has the preset {preset!r}. {suggest(preset, presets)}"
        )
    baseline = Plan.of(BASELINE, roles=None, threads=run["threads"])
    return jobs | {BASELINE: baseline}


def _width(text: str) -> Any:
    return int(text) if text.isdecimal() else text


def _parsed(entry: Method | str) -> tuple[Method, dict[str, Any]]:
    """`resd:preset=paper:degree_weight=0` is a method with options of its own."""
    if isinstance(entry, Method):
        return entry, {}
    name, _, settings = str(entry).partition(":")
    parts = [each.partition("=") for each in re.split(r":(?=\w+=)", settings) if each]
    if not all(equals for _, equals, _ in parts):
        raise OptionError(f"A method's own options go as in {name}:name=value, not as {entry!r}.")
    return plugins.find("method", name), {key: value for key, _, value in parts}
