"""One scale for all columns, whatever their units."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..compute.arrays import Array

FARTHEST = 8


@dataclass(frozen=True, eq=False)
class Scale:
    """Logarithms beyond each column's usual size, then standardised. It reads no classes."""

    sizes: Array
    centres: Array
    spreads: Array

    @classmethod
    def of(cls, rows: Array) -> Scale:
        sizes = np.array([_usual_size(column) for column in rows.T], np.float32)
        logs = _logs(rows, sizes)
        spreads = logs.std(axis=0, dtype=float)
        spreads[spreads < 1e-6] = np.inf  # what varies only by rounding becomes zero
        return cls(sizes, logs.mean(axis=0, dtype=float).astype("f4"), spreads.astype("f4"))

    def __call__(self, rows: Array) -> Array:
        scaled = _logs(rows, self.sizes)
        scaled -= self.centres
        scaled /= self.spreads
        return scaled.clip(-FARTHEST, FARTHEST, out=scaled)


def _usual_size(column: Array) -> float:
    sizes = np.abs(column[column != 0])
    return max(float(np.median(sizes)), 1e-20) if len(sizes) else 1


def _logs(rows: Array, sizes: Array) -> Array:
    logs: Array = np.abs(rows, dtype=np.float32, order="C")
    logs /= sizes
    return np.copysign(np.log1p(logs, out=logs), rows, out=logs)
