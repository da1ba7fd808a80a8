"""How long stages tell whoever is watching how far they are."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from time import perf_counter

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def track(label: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce a stage. Call the yielded function with each amount of `total` that gets done."""
    display = _display.get()
    return display(label, total) if display and label else nullcontext(lambda amount: None)


@contextmanager
def timed(seconds: dict[str, float], name: str, label: str = "") -> Iterator[None]:
    """Track a stage, and add its time to `seconds[name]`."""
    start = perf_counter()
    with track(label):
        yield
    seconds[name] = seconds.get(name, 0) + perf_counter() - start


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    """Send the stages that this thread tracks to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
