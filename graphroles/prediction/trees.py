"""scikit-learn's trees as flat arrays, to score a million rows and say which columns counted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel

NODE = np.dtype([("children", np.uint32, 2), ("column", np.uint32), ("threshold", np.float32)])
ABREAST = 128
"""Rows that go down a tree together, so that the processor needn't wait for each."""


@dataclass(frozen=True, eq=False)
class Trees:
    roots: Array
    depths: Array
    nodes: Array
    """Of all trees. A leaf is its own child."""
    values: Array
    """A row of outputs for each node."""

    @classmethod
    def of(cls, trees: Sequence[Any], values: Sequence[Array]) -> Trees:
        """From each estimator's `tree_`, and the outputs at its nodes."""
        starts = np.cumsum([0, *(tree.node_count for tree in trees)])
        nodes = np.empty(starts[-1], NODE)
        for start, tree in zip(starts, trees, strict=False):
            own = nodes[start : start + tree.node_count]
            pairs = np.column_stack([tree.children_left, tree.children_right])
            own["children"] = start + np.where(pairs < 0, np.arange(len(own))[:, None], pairs)
            own["column"], own["threshold"] = tree.feature.clip(0), tree.threshold
        depths = np.array([tree.max_depth for tree in trees])
        return cls(starts[:-1], depths, nodes, np.concatenate(values, dtype=np.float32))

    def sums(self, rows: Array) -> Array:
        """For each row, the sum of its leaves' outputs."""
        return _sums(rows, self.roots, self.depths, self.nodes, self.values)

    def credits(self, rows: Array, typical: Array, outputs: Array) -> Array:
        """For each row and column: what its output gains where the typical row turns otherwise."""
        usual = typical[self.nodes["column"]] > self.nodes["threshold"]
        turns = usual.astype(np.uint8)
        return _credits(rows, outputs, turns, self.roots, self.depths, self.nodes, self.values)


@kernel
def _sums(rows: Array, roots: Array, depths: Array, nodes: Array, values: Array) -> Array:
    sums, places = np.zeros((len(rows), values.shape[1])), np.empty(ABREAST, np.uint32)
    for start in range(0, len(rows), ABREAST):
        group, totals = rows[start : start + ABREAST], sums[start : start + ABREAST]
        for tree in range(len(roots)):
            places[:] = roots[tree]
            for _ in range(depths[tree]):
                for row in range(len(group)):
                    node = nodes[places[row]]
                    places[row] = node.children[np.uint8(group[row, node.column] > node.threshold)]
            for output in range(values.shape[1]):
                for row in range(len(group)):
                    totals[row, output] += values[places[row], output]
    return sums


@kernel
def _credits(
    rows: Array,
    outputs: Array,
    usual: Array,
    roots: Array,
    depths: Array,
    nodes: Array,
    values: Array,
) -> Array:
    credits, places = np.zeros(rows.shape, np.float32), np.empty(ABREAST, np.uint32)
    for start in range(0, len(rows), ABREAST):
        group, gains = rows[start : start + ABREAST], credits[start : start + ABREAST]
        own = outputs[start : start + ABREAST].astype(np.uint32)
        for tree in range(len(roots)):
            places[:] = roots[tree]
            for _ in range(depths[tree]):
                for row in range(len(group)):
                    node = nodes[places[row]]
                    taken = node.children[np.uint8(group[row, node.column] > node.threshold)]
                    other = node.children[usual[places[row]]]
                    gains[row, node.column] += values[taken, own[row]] - values[other, own[row]]
                    places[row] = taken
    return credits
