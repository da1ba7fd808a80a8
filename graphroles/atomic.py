"""Output that appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import InputError


@contextmanager
def whole_or_absent(path: str | Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` only if the block ends well."""
    target = Path(path)
    try:
        with TemporaryDirectory(prefix=".graphroles-", dir=target.parent) as folder:
            yield Path(folder, target.name)
            Path(folder, target.name).replace(target)
    except OSError as error:
        raise InputError(f"Can't write {target}: {error.strerror or error}.") from None


def check_writable(path: str | Path) -> None:
    """Raise now if `whole_or_absent` would later."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"Can't write {target}: it is a folder.")
    if not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
        raise InputError(f"Can't write {target}: {target.parent} is not a writable folder.")
