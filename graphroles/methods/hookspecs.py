"""The hooks through which plugins hand over methods and stages."""

from collections.abc import Iterable

import pluggy

from .method import Method
from .stages import Encoder, Features, Walks

hookspec = pluggy.HookspecMarker("graphroles")
hookimpl = pluggy.HookimplMarker("graphroles")


@hookspec
def graphroles_methods() -> Iterable[Method]:
    """Methods for `--method`. The stages that they hold are offered under their own names too."""
    return ()


@hookspec
def graphroles_features() -> Iterable[Features]:
    """Stages for `--features`."""
    return ()


@hookspec
def graphroles_walks() -> Iterable[Walks]:
    """Stages for `--walks`."""
    return ()


@hookspec
def graphroles_encoders() -> Iterable[Encoder]:
    """Stages for `--encoder`."""
    return ()
