"""Puts a rule into words."""

from collections.abc import Iterator, Mapping

from ..measuring.measure import Measure
from .role import Condition
from .rules import Rule

_LEAF, _TWO_LINKS = Condition("degree", "==", 1), Condition("degree", "==", 2)
_OPEN = Condition("clustering", "<=", 0.1)
SHAPES: dict[str, Rule] = {
    "isolated": (Condition("degree", "==", 0),),
    "half of a pair": (_LEAF, Condition("neighbours' degree", "<=", 1.5)),
    "leaf of a hub": (_LEAF, Condition("neighbours' degree", ">=", 4.5)),
    "leaf": (_LEAF,),
    "hub of leaves": (
        Condition("degree", ">=", 3),
        Condition("share of leaf neighbours", ">=", 0.5),
    ),
    "clique member": (Condition("clustering", ">=", 0.85), Condition("core number", ">=", 3)),
    "triangle corner": (_TWO_LINKS, Condition("clustering", "==", 1)),
    "clique gateway": (
        Condition("core number", ">=", 3),
        Condition("clustering", "<=", 0.84),
        Condition("neighbours' clustering", ">=", 0.75),
    ),
    "bridge": (_OPEN, Condition("neighbours' clustering", ">=", 0.5)),
    "chain link": (_TWO_LINKS, _OPEN),
}
"""Rules that have a name of their own. Where one holds another, it comes first."""


def rule_in_words(rule: Rule, columns: Mapping[str, Measure]) -> str:
    """Such as "leaf of a hub", or "receives at least 12 PAID and sends no PAID"."""
    shape = next((name for name, own in SHAPES.items() if set(own) <= set(rule)), None)
    rest = tuple(each for each in rule if each not in SHAPES.get(shape or "", ()))
    *others, last = list(_clauses(rest, columns)) or [""]
    clauses = f"{', '.join(others)} and {last}" if others else last
    return f"{shape} that {clauses}" if shape and clauses else shape or clauses


def _clauses(rule: Rule, columns: Mapping[str, Measure]) -> Iterator[str]:
    for name in dict.fromkeys(condition.measure for condition in rule):
        measure, own = columns[name], [each for each in rule if each.measure == name]
        low = max((each.value for each in own if each.comparison != "<="), default=None)
        high = min((each.value for each in own if each.comparison != ">="), default=None)
        yield measure.said(_quantity(measure, low, high))


def _quantity(measure: Measure, low: float | None, high: float | None) -> str:
    if high is None:
        return f"at least {measure.shown(low or 0)}"
    if high == low or (high == 0 and low is None and measure.unit != "number"):
        return value_in_words(measure, high)
    if low is None:
        return f"at most {measure.shown(high)}"
    return f"{measure.shown(low)} to {measure.shown(high)}"


def value_in_words(measure: Measure, value: float) -> str:
    return "no" if value == 0 and measure.unit == "count" else measure.shown(value)
