"""Counts and amounts for each type of relationship."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from ..compute.arrays import Array
from .measure import Column, Measure, Measures
from .setting import Setting
from .sides import Side, Words
from .volume import counterparties
from .wording import in_name


def main_type_columns(side: Side, setting: Setting, with_amounts: bool) -> Iterator[Column]:
    graph, words = setting.graph, side.words
    for name in setting.yardsticks.types:
        code = graph.type_names.index(name) if name in graph.type_names else -1
        own, noun = side.where(_codes(side) == code), setting.noun(name)
        yield replace(_count(name, words, setting), topic="types", carried=2), own.counts
        phrase = f"{words.verb} {noun} {words.preposition} {{}} node(s)"
        measure = setting.measure("types", _name(name, words, "nodes"), phrase, "count", "types")
        yield measure, counterparties(own, setting)[0]
        if with_amounts and code >= 0 and setting.weighted[code]:
            about = _name(name, words, "amount"), f"{words.verb} {noun} worth {{}} in all"
            measure = setting.measure("types", *about, "amount", "types", "weights", carried=2)
            yield measure, own.sums(np.abs(own.weights))


def other_type_counts(side: Side, setting: Setting) -> Measures:
    """There may be thousands, so they are sparse."""
    names, main = setting.graph.type_names, setting.yardsticks.types
    rare = np.array([name not in main for name in names], bool)
    if not rare.any():
        return Measures([], [])
    side = side.where(rare[_codes(side)])
    places = (rare.cumsum() - 1)[_codes(side)]
    cells = np.ones(len(places), np.float32), places, side.starts
    counts = sparse.csr_array(cells, (side.node_count, rare.sum()), copy=True)
    counts.sum_duplicates()
    return Measures(
        [_count(name, side.words, setting) for name in names if name not in main], [counts]
    )


def _codes(side: Side) -> Array:
    return side.types if len(side.types) else np.zeros(len(side.others), np.int32)


def _count(name: str, words: Words, setting: Setting) -> Measure:
    phrase = f"{words.verb} {{}} {setting.noun(name)}"
    return setting.measure("rare types", _name(name, words, "count"), phrase, "count", "types")


def _name(type_name: str, words: Words, what: str) -> str:
    return f"{in_name(type_name) or '(no type)'}{words.short}, {what}"
