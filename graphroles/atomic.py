"""Output that appears whole or not at all."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import InputError


@contextmanager
def whole_or_absent(path: str | Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block ends well.

    A link is followed, what is replaced keeps its permissions, and a pipe is written to.
    """
    with _explained(path):
        old, target = _status(path), Path(os.path.realpath(path))
        beside = None if _is_stream(old) else target.parent
        with TemporaryDirectory(prefix=".graphroles-", dir=beside) as folder:
            yield (draft := Path(folder, target.name))
            if _is_stream(old):
                with draft.open("rb") as written, Path(path).open("wb") as stream:
                    shutil.copyfileobj(written, stream)
                return
            if old:
                _keep_access(draft, old)
            draft.replace(target)


def check_writable(path: str | Path, as_folder: bool = False) -> None:
    """Raise now if `whole_or_absent` would later."""
    with _explained(path):
        old, parent = _status(path), Path(os.path.realpath(path)).parent
    if old and stat.S_ISDIR(old.st_mode) and not as_folder:
        raise InputError(f"Can't write {path}: it is a folder.")
    if not (_is_stream(old) or (parent.is_dir() and os.access(parent, os.W_OK))):
        raise InputError(f"Can't write {path}: {parent} is not a writable folder.")


def _status(path: str | Path) -> os.stat_result | None:
    """That of what the path leads to, or None if nothing is there."""
    if "\0" in str(path):
        raise InputError(f"Can't write {str(path)!r}: a name can't hold a null character.")
    try:
        return Path(path).stat()
    except FileNotFoundError:
        return None


def _is_stream(status: os.stat_result | None) -> bool:
    return status is not None and not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode))


def _keep_access(draft: Path, old: os.stat_result) -> None:
    """Only root may give a file away, and only a member may give it to a group."""
    for owner in (-1, old.st_uid) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(draft, owner, old.st_gid)
    draft.chmod(stat.S_IMODE(old.st_mode))


@contextmanager
def _explained(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror or error}.") from None
