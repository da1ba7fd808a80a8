"""Compiling hot loops, and random numbers inside them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from .arrays import Array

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


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        parts = context.make_array(array)(context, builder, arguments[0])
        place = context.cast(builder, arguments[1], index, numba.intp)
        offset = builder.mul(place, builder.extract_value(parts.strides, 0))
        address = cgutils.pointer_add(builder, parts.data, offset, cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, in all caches, as data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, *flags])

    return numba.void(array, index), emit


prefetch: Callable[[Array, int], None] = intrinsic(_prefetch)
"""In a kernel: start fetching `array[index]`, which is needed soon. Any index is harmless."""
