"""Compiling hot loops, and random numbers inside them."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile with numba on first call: cached on disk, and free of the GIL for `Run.map`."""
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # no folder is writable, or the function has no source file
        compiled.enable_caching()
    return cast(Function, compiled)


@kernel
def scramble(value: np.uint64) -> np.uint64:
    """SplitMix64's bijection: neighbouring inputs give unrelated outputs."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def uniform(seed: int, draw: int) -> float:
    """Draw number `draw` of the stream `seed`, in [0, 1). It keeps no state, so threads agree."""
    stream = scramble(np.uint64(seed))
    bits = scramble(stream + np.uint64(draw + 1) * np.uint64(0x9E3779B97F4A7C15))
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53
