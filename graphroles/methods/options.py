"""A stage's options: declared, documented and checked in one place."""

from dataclasses import Field, field, fields
from numbers import Integral
from types import GenericAlias
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from ..errors import OptionError, PluginError

T = TypeVar("T")


def option(
    default: T,
    help: str,
    *,
    at_least: float | None = None,
    above: float | None = None,
    at_most: float | None = None,
) -> T:
    """Declare an option of a stage. Its annotation is the type that given values must have."""
    bounds = {"ge": at_least, "gt": above, "le": at_most}
    return field(default=default, metadata={"help": help, "bounds": bounds})


def declared(stage: Any) -> dict[str, Field[Any]]:
    return {each.name: each for each in fields(stage)}


def check_options(stage: Any) -> None:
    """Raise for a bad value in a new stage, and convert text to the option's type."""
    for name, option in declared(stage).items():
        if (value := getattr(stage, name)) is not option.default:
            object.__setattr__(stage, name, checked(stage, name, value))


def checked(stage: Any, name: str, value: Any) -> Any:
    """`value`, which may be text from the command line, as the type that the option declares."""
    import pydantic

    try:
        kind = get_type_hints(type(stage))[name]
    except NameError as error:
        raise PluginError(f"In the options of {stage.name}, the {error}. Import it.") from None
    bounds = pydantic.Field(**declared(stage)[name].metadata.get("bounds", {}))
    adapter = pydantic.TypeAdapter[Any](_bounded(kind, bounds), config={"allow_inf_nan": False})
    listed = isinstance(value, str) and get_origin(kind) is tuple
    try:
        return adapter.validate_python(value.split(",") if listed else value)
    except pydantic.ValidationError as error:
        reason = error.errors()[0]["msg"].replace("Input", "it", 1)
        raise OptionError(f"The option {name} can't be {value!r}: {reason}.") from None


def _bounded(kind: Any, bounds: Any) -> Any:
    """The bounds of a tuple are those of its items."""
    if get_origin(kind) is tuple:
        return GenericAlias(tuple, tuple(_bounded(item, bounds) for item in get_args(kind)))
    return kind if kind is ... else Annotated[kind, bounds]


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise OptionError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
    return int(value)
