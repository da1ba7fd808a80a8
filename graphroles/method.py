"""A method: a named recipe of stages, and how the user's choices change it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from .errors import OptionError, suggest
from .options import checked, declared
from .stages import Encoder, FeatureEncoder, Features, Stage, Walks

DEFAULT_METHOD = "signature"
DEFAULT_WALK_WIDTH = 128
STAGE_KINDS = ("features", "walks", "encoder")


@dataclass(frozen=True, kw_only=True)
class Method:
    """A recipe. Each stage is an instance, or the name of a stage that any plugin provides."""

    name: str
    summary: str = ""
    citation: str = ""
    finds: Literal["roles", "communities"] = "roles"
    features: Features | str | None = None
    walks: Walks | str | None = None
    encoder: Encoder | str
    options: Mapping[str, Any] = field(default_factory=dict)
    """This method's defaults for its stages' options."""
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Named sets of options. The keys "features", "walks" and "encoder" swap a stage."""
    dimensions: int | None = None
    """The default width. None is the encoder's natural width."""
    follows_direction: bool = False
    """Whether to follow a database's directions when the user says nothing."""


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
    def places_rows(self) -> bool:
        """Whether a vector is a function of the node's feature row."""
        return self.walks is None or self.walks.sample_size > 0

    @property
    def structural(self) -> bool:
        """Whether ids play no part, so that a fitted model applies to unseen nodes."""
        return self.places_rows and self.features is not None and self.features.structural

    @property
    def settings(self) -> dict[str, Any]:
        """The stage names and options, from which `resolve` builds this recipe again."""
        names = {stage.kind: stage.name for stage in self.stages}
        return names | {key: getattr(each, key) for each in self.stages for key in declared(each)}


def resolve(method: Method | str, preset: str | None = None, /, **choices: Any) -> Recipe:
    """Apply a preset, then the user's stage swaps and options, and check that it can all work."""
    from .registry import plugins

    if not isinstance(method, Method):
        method = plugins.find("method", method)
    if preset is not None and preset not in method.presets:
        raise OptionError(
            f"{method.name} has no preset {preset!r}. {suggest(preset, method.presets)}"
        )
    defaults = {**method.options, **(method.presets[preset] if preset else {})}
    stages: dict[str, Any] = {}
    for kind in STAGE_KINDS:
        own = getattr(method, kind)
        stage = choices.pop(kind, None) or defaults.get(kind, own)
        if isinstance(stage, str):
            stage = own if stage == getattr(own, "name", None) else plugins.find(kind, stage)
        if stage is not None and not (isinstance(stage, Stage) and stage.kind == kind):
            raise OptionError(f"{kind} must be the name or an instance of such a stage: {stage!r}.")
        stages[kind] = stage and _configured(stage, defaults, choices)
    recipe = Recipe(method, **stages)
    known = recipe.settings.keys() - STAGE_KINDS
    for name in choices.keys() - known:
        raise OptionError(
            f"{method.name} has no option {name!r}. {plugins.option_hint(name, known)}"
        )
    if reason := _mismatch(recipe):
        raise OptionError(f"These stages of {method.name} can't work together: {reason}.")
    return recipe


def _configured(stage: Stage, defaults: Mapping[str, Any], choices: Mapping[str, Any]) -> Stage:
    names = declared(stage)
    values = {name: defaults[name] for name in names if name in defaults}
    values |= {name: checked(stage, name, choices[name]) for name in names if name in choices}
    return replace(stage, **values)


def _mismatch(recipe: Recipe) -> str | None:
    features, walks, encoder = recipe.features, recipe.walks, recipe.encoder
    if isinstance(encoder, FeatureEncoder):
        if walks:
            return f"the encoder {encoder.name} reads features, not the walks {walks.name}"
        return None if features else f"the encoder {encoder.name} needs features"
    if walks is None:
        return f"the encoder {encoder.name} needs walks, and there are none"
    if walks.needs is None:
        return None
    if features is None:
        return f"the walks {walks.name} need features, and there are none"
    if walks.needs not in ("any", features.name):
        return f"the walks {walks.name} read the features {walks.needs}, not {features.name}"
    return None
