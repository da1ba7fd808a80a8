"""Mistakes in what a method declares, which would otherwise be ignored in silence."""

from inspect import signature

from ..errors import PluginError, suggest
from ..jobs.in_memory import embed
from ..methods.method import STAGE_KINDS
from ..methods.options import checked, declared
from ..methods.recipe import Recipe, resolve
from ..methods.registry import plugins
from ..methods.stages import USES, Stage


def check_declarations(recipe: Recipe) -> None:
    method = recipe.method
    for variant in (recipe, *(resolve(method, preset) for preset in method.presets)):
        for stage in variant.stages:
            _check_stage(stage)
    # A default may be meant for a stage that the user swaps in.
    plugins.load_all()
    offered = [offer.item for offers in plugins.offers.values() for offer in offers]
    own = [getattr(method, kind) for kind in STAGE_KINDS]
    own += [preset.get(kind) for preset in method.presets.values() for kind in STAGE_KINDS]
    known = {key for each in (*offered, *own) if isinstance(each, Stage) for key in declared(each)}
    names = {key.rpartition(".")[2] for key in set(method.options).union(*method.presets.values())}
    for name in sorted(names):
        if name not in known and name not in STAGE_KINDS:
            raise PluginError(f"It sets {name!r}, which no stage declares. {suggest(name, known)}")


def _check_stage(stage: Stage) -> None:
    if isinstance(stage.uses, str):
        raise PluginError(f"The uses of {stage.name} must be a tuple, as in ({stage.uses!r},).")
    for use in stage.uses:
        if use not in USES:
            raise PluginError(f"{stage.name} can't use {use!r}. {suggest(use, USES)}")
    for name, field in declared(stage).items():
        if name in (*signature(embed).parameters, *STAGE_KINDS):
            raise PluginError(f"The option {name} of {stage.name} is one of embed's. Rename it.")
        if hasattr(Stage, name) or name == "name":
            raise PluginError(f"The annotation makes {name} an option of {stage.name}. Remove it.")
        if not field.metadata.get("help"):
            raise PluginError(f"The option {name} of {stage.name} has no help. Use option().")
        checked(stage, name, getattr(stage, name))
