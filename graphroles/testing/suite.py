"""Which checks apply to a method, going by what its stages declare."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..errors import GraphRolesError, OptionError, PluginError
from ..methods.method import NO_STAGE, STAGE_KINDS, Method
from ..methods.recipe import Recipe, resolve
from ..methods.registry import RESERVED, plugins
from ..methods.stages import USES, FeatureEncoder, GraphEncoder, Stage
from . import behaviour, graphs
from .declarations import check_declarations


@dataclass(frozen=True)
class Check:
    """Calling it raises `PluginError` if the method breaks this part of the contract."""

    name: str
    method: str
    test: Callable[[], None]

    def __str__(self) -> str:
        return self.name

    def __call__(self) -> None:
        try:
            self.test()
        except GraphRolesError as error:
            raise PluginError(f"{self.method} fails {self.name!r}: {error}") from error

    def failure(self) -> str | None:
        """Run the check, and say what is wrong instead of raising."""
        try:
            self.test()
        except GraphRolesError as error:
            return str(error)
        return None


def checks(item: Method | Stage | str, /, preset: str | None = None, **options: Any) -> list[Check]:
    """The checks for a method, or for a stage inside the simplest method that can take it.

    `preset` and `options` are as for `embed`.
    """
    recipe = _recipe(item, preset, options)
    for stage in recipe.stages:
        stage.check()
    subject = behaviour.Subject(recipe)
    tests: dict[str, Callable[[], None]] = {
        "declarations": partial(check_declarations, recipe),
        "finite vectors": subject.gives_finite_vectors,
        "dimensions": subject.honours_dimensions,
        "untouched input": subject.leaves_input_alone,
        "global random state": subject.leaves_random_state_alone,
        "same seed": subject.repeats,
        "row order": subject.ignores_row_order,
    }
    if isinstance(recipe.encoder, FeatureEncoder) or recipe.encoder.repeats(behaviour.THREADS):
        tests["thread count"] = subject.ignores_thread_count
    if isinstance(recipe.encoder, FeatureEncoder):
        tests["dense and sparse features"] = subject.takes_dense_and_sparse_rows
    if all(plugins.installed(stage) for stage in recipe.stages):
        tests["new process"] = subject.repeats_in_a_new_process
    for use in USES:
        if use in recipe.uses:
            tests[f"uses {use}"] = partial(subject.reads_as_declared, use)
        elif use not in ("types", "labels"):  # which a stage may read without saying so
            tests[f"ignores {use}"] = partial(subject.reads_as_declared, use)
    if recipe.structural:
        tests["equivalent nodes"] = subject.treats_twins_alike
        tests["node ids"] = subject.ignores_ids
        tests["saved model"] = subject.applies_its_model
    for name, build in graphs.AWKWARD.items():
        tests[name] = partial(subject.copes_with, build)
    return [Check(name, recipe.method.name, test) for name, test in tests.items()]


def check_method(item: Method | Stage | str, /, preset: str | None = None, **options: Any) -> None:
    """Run all of `checks`, and raise one `PluginError` that lists the failures."""
    results = [(check, check.failure()) for check in checks(item, preset, **options)]
    if failures := [f"{check}: {failure}" for check, failure in results if failure]:
        raise PluginError("\n".join([f"{results[0][0].method} fails these checks:", *failures]))


def _recipe(item: Method | Stage | str, preset: str | None, options: dict[str, Any]) -> Recipe:
    if isinstance(item, str):
        plugins.load_all()  # so that a clash of names shows
        kinds = [kind for kind in ("method", *STAGE_KINDS) if item in plugins.names(kind)]
        item = plugins.find((kinds or ["method"])[0], item)
    if isinstance(item, Stage):
        stages: dict[str, Any] = {item.kind: item}
        if isinstance(item, GraphEncoder) and item.needs is None:
            stages["features"] = NO_STAGE
        return resolve(_host(item, stages), preset, **stages | options)
    return resolve(item, preset, **options)


def _host(stage: Stage, stages: dict[str, Any]) -> Method:
    """The method to check a lone stage in. `stages` is all that must be swapped for it."""
    plugins.load_all()
    recipes = []
    for name in plugins.names("method"):
        try:
            recipes.append(resolve(name, **stages))
        except GraphRolesError:
            continue
    if not recipes:
        raise OptionError(f"No method can take the stage {stage.name}. Check it in one of yours.")

    def rank(recipe: Recipe) -> tuple[bool, bool, int]:
        """Its own method comes first, and a new release doesn't change which is the simplest."""
        foreign = type(getattr(recipe.method, stage.kind)) is not type(stage)
        return foreign, recipe.method.name not in RESERVED["method"].split(), len(recipe.settings)

    return min(recipes, key=rank).method
