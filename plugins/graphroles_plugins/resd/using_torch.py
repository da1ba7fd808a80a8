"""What the encoders that train with torch share. Importing this doesn't import torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

import graphroles

TORCH_BYTES = 500e6


def require_torch(user: str, device: str) -> None:
    if find_spec("torch") is None:
        raise graphroles.OptionError(f"{user} needs torch. Install it with: pip install torch")
    if device == "cuda":
        import torch

        if not torch.cuda.is_available():
            raise graphroles.OptionError("torch finds no CUDA device. Set device=cpu.")


@contextmanager
def torch_training() -> Iterator[None]:
    """Gradients on, and one thread: small batches gain nothing from more, and sums would differ."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(threads)
