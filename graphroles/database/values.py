"""Property values as the driver hands them over."""

from typing import Any

from ..errors import InputError


def require_readable(kinds: set[Any], name: str) -> None:
    """Raise if the types of some values show one that the driver could not make sense of."""
    if any(kind.__name__ == "BrokenHydrationObject" for kind in kinds):
        raise InputError(
            f"{name} has a value that Neo4j's driver can't read, such as a date after the year "
            "9999 or an unknown time zone. Correct it, or store it as text."
        )
