"""A method with the user's choices applied: the stages that will run."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..errors import OptionError, suggest
from ..properties import PREDICTION, ROLES, VECTORS
from .method import NO_STAGE, STAGE_KINDS, Method
from .options import declared
from .registry import plugins
from .stages import Encoder, FeatureEncoder, Features, GraphEncoder, Stage, WalkEncoder, Walks

TAKEN_COLUMNS = (*VECTORS, *ROLES, *PREDICTION, "id", "name", "run")


@dataclass(frozen=True)
class Recipe:
    """A method with its stages looked up and every option settled."""

    method: Method
    features: Features | None
    walks: Walks | None
    encoder: Encoder

    @property
    def stages(self) -> list[Stage]:
        return [stage for stage in (self.features, self.walks, self.encoder) if stage]

    @property
    def uses(self) -> set[str]:
        return {use for stage in self.stages for use in stage.uses}

    @property
    def needs_attributes(self) -> bool:
        return any("attributes" in each.uses and each.needs_attributes for each in self.stages)

    @property
    def places_rows(self) -> bool:
        """Whether a vector is a function of the node's feature row."""
        return self.walks.places_rows if self.walks else isinstance(self.encoder, FeatureEncoder)

    @property
    def structural(self) -> bool:
        """Whether ids play no part, so that a fitted model applies to unseen nodes."""
        if isinstance(self.encoder, GraphEncoder):
            return self.encoder.structural and (self.features is None or self.features.structural)
        return self.places_rows and self.features is not None and self.features.structural

    @property
    def extra_columns(self) -> tuple[str, ...]:
        """The names of what the encoder says of each node, beside its vector."""
        return () if isinstance(self.encoder, WalkEncoder) else self.encoder.extra_columns

    @property
    def versions(self) -> dict[str, str]:
        """The version of each distribution that the method or a stage came from."""
        return plugins.versions([self.method, *self.stages])

    @property
    def option_names(self) -> set[str]:
        """Every name under which an option can be set."""
        return {key for each in self.stages for name in declared(each) for key in _keys(each, name)}

    @property
    def settings(self) -> dict[str, Any]:
        """The stage names and options, from which `resolve` builds this recipe again."""
        settings: dict[str, Any] = {stage.kind: stage.name for stage in self.stages}
        for kind in STAGE_KINDS:
            if getattr(self.method, kind) is not None:
                settings.setdefault(kind, NO_STAGE)
        for stage in self.stages:
            for name in declared(stage):
                value = getattr(stage, name)
                if settings.setdefault(name, value) != value:
                    settings[f"{stage.kind}.{name}"] = value
        return settings


def resolve(method: Method | str, preset: str | None = None, /, **choices: Any) -> Recipe:
    """The recipe after a preset, then the user's stages and options. Raises if it can't work."""
    if not isinstance(method, Method):
        method = plugins.find("method", method)
    if preset is not None and preset not in method.presets:
        raise OptionError(
            f"{method.name} has no preset {preset!r}. {suggest(preset, method.presets)}"
        )
    presets = method.presets[preset] if preset else {}
    stages: dict[str, Any] = {}
    for kind in STAGE_KINDS:
        own, given = getattr(method, kind), choices.pop(kind, None)
        stage = given or presets.get(kind, method.options.get(kind, own))
        if isinstance(stage, str):
            stage = _named(method, kind, stage)
        if stage is not None and not (isinstance(stage, Stage) and stage.kind == kind):
            raise OptionError(f"{kind} must be the name or an instance of such a stage: {stage!r}.")
        # A stage that the user built has the options that the user wants.
        defaults = [] if isinstance(given, Stage) else [method.options, presets]
        stages[kind] = stage and _configured(stage, *defaults, choices)
    recipe = Recipe(method, **stages)
    if unknown := sorted(choices.keys() - recipe.option_names):
        hint = plugins.option_hint(unknown[0], recipe.settings.keys() - STAGE_KINDS)
        raise OptionError(f"{method.name} has no option {unknown[0]!r}. {hint}")
    if reason := _mismatch(recipe):
        raise OptionError(f"These stages of {method.name} can't work together: {reason}.")
    return recipe


def _named(method: Method, kind: str, name: str) -> Any:
    """The stage that a name means to this method, whose own stages come first."""
    if name == NO_STAGE and kind != "encoder":
        return None
    for stage in (getattr(method, kind), *(preset.get(kind) for preset in method.presets.values())):
        if getattr(stage, "name", None) == name:
            return stage
    return plugins.find(kind, name)


def _keys(stage: Stage, name: str) -> tuple[str, ...]:
    """The names of one option: for all stages that have it, then for this stage alone."""
    return name, f"{stage.kind}.{name}", f"{stage.name}.{name}"


def _configured(stage: Stage, *layers: Mapping[str, Any]) -> Stage:
    """The stage with the options of each layer set in turn."""
    values = {
        name: layer[key]
        for layer in layers
        for name in declared(stage)
        for key in _keys(stage, name)
        if key in layer
    }
    return replace(stage, **values) if values else stage


def _mismatch(recipe: Recipe) -> str | None:
    features, walks, encoder = recipe.features, recipe.walks, recipe.encoder
    for column in recipe.extra_columns:
        # With an underscore, <prefix>_<column> could be a property of another prefix.
        if column in TAKEN_COLUMNS or not re.fullmatch("[a-z][a-z0-9]*", column):
            return f"{column!r} is taken or is not one small word, so it can't be an extra column"
    if isinstance(encoder, WalkEncoder):
        if walks is None:
            return f"the encoder {encoder.name} needs walks, and there are none"
        if walks.needs is None:
            return None
        if features is None:
            return f"the walks {walks.name} need features, and there are none"
        if walks.needs not in ("any", features.name):
            return f"the walks {walks.name} read the features {walks.needs}, not {features.name}"
        return None
    reads, needs = (
        ("the graph", encoder.needs) if isinstance(encoder, GraphEncoder) else ("features", "any")
    )
    if walks:
        return f"the encoder {encoder.name} reads {reads}, not the walks {walks.name}"
    if features is None:
        return None if needs is None else f"the encoder {encoder.name} needs features"
    if needs not in ("any", features.name):
        return f"the encoder {encoder.name} goes with --features {needs or NO_STAGE}"
    return None
