"""A method: a named recipe of stages."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from .stages import Encoder, Features, Walks

DEFAULT_METHOD = "signature"
DEFAULT_WALK_WIDTH = 128
STAGE_KINDS = ("features", "walks", "encoder")
NO_STAGE = "none"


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
    """This method's defaults for its stages' options: `window`, or `encoder.window` for one."""
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Named sets of options. The keys "features", "walks" and "encoder" swap a stage, or with
    "none" leave it out."""
    dimensions: int | None = None
    """The default width. None is the encoder's natural width."""
    follows_direction: bool = False
    """Whether to follow a database's directions when the user says nothing."""
