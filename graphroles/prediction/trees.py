"""scikit-learn's trees as flat arrays, to score a million rows and say which columns counted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel

ABREAST = 16
"""Rows that go down a tree together, so that the processor needn't wait for each."""


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of all trees. A leaf is its own child."""

    roots: Array
    columns: Array
    thresholds: Array
    children: Array
    values: Array

    @classmethod
    def of(cls, trees: Sequence[Any], values: Sequence[Array]) -> Trees:
        """From each estimator's `tree_`, and a row of outputs for each of its nodes."""
        roots = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]
        children = []
        for root, tree in zip(roots, trees, strict=True):
            pairs = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(pairs < 0, np.arange(len(pairs))[:, None], pairs))
        return cls(
            roots.astype(np.uint32),
            np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.uint32),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate(children).astype(np.uint32),
            np.concatenate(values),
        )

    def sums(self, rows: Array) -> Array:
        """For each row, the sum of its leaves' outputs."""
        return _sums(rows, self.roots, self.columns, self.thresholds, self.children, self.values)

    def credits(self, rows: Array, typical: Array, outputs: Array) -> Array:
        """For each row and column: what its output gains where the typical row turns otherwise."""
        usual = typical[self.columns] > self.thresholds
        nodes = self.columns, self.thresholds, self.children, self.values
        return _credits(rows, outputs, usual, self.roots, *nodes)


@kernel
def _sums(
    rows: Array, roots: Array, columns: Array, thresholds: Array, children: Array, values: Array
) -> Array:
    sums = np.zeros((len(rows), values.shape[1]))
    places = np.empty(ABREAST, np.uint32)
    for root in roots:
        for start in range(0, len(rows), ABREAST):
            group = rows[start : start + ABREAST]
            places[:] = root
            moved = True
            while moved:
                moved = False
                for row in range(len(group)):
                    node = places[row]
                    right = np.uint32(group[row, columns[node]] > thresholds[node])
                    places[row] = children[node, right]
                    moved |= places[row] != node
            for row in range(len(group)):
                for output in range(values.shape[1]):
                    sums[start + row, output] += values[places[row], output]
    return sums


@kernel
def _credits(
    rows: Array,
    outputs: Array,
    usual: Array,
    roots: Array,
    columns: Array,
    thresholds: Array,
    children: Array,
    values: Array,
) -> Array:
    credits = np.zeros(rows.shape, np.float32)
    for root in roots:
        for row in range(len(rows)):
            node, output = root, outputs[row]
            while children[node, 0] != node:
                right = rows[row, columns[node]] > thresholds[node]
                taken, other = (
                    children[node, np.uint32(right)],
                    children[node, np.uint32(usual[node])],
                )
                credits[row, columns[node]] += values[taken, output] - values[other, output]
                node = taken
    return credits
