"""Output that appears whole or not at all."""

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
