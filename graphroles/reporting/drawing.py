"""A neighbourhood laid out in rings, for the template to draw as SVG."""

from cmath import pi, rect
from dataclasses import dataclass
from typing import NamedTuple

from ..excerpt import Member, Neighbourhood

OUTER, INNER = 92, 52
RADII = (9, 6, 4)
"""Of the centre, a neighbour, and a neighbour's neighbour."""


class Dot(NamedTuple):
    at: complex
    radius: int
    member: Member


class Line(NamedTuple):
    start: complex
    end: complex
    type: str
    central: bool


@dataclass(frozen=True)
class Drawing:
    centre: Member
    degree: int
    shown: int
    """How many of the centre's neighbours are drawn."""
    dots: list[Dot]
    lines: list[Line]

    @classmethod
    def of(cls, around: Neighbourhood) -> "Drawing":
        dots = {
            node: Dot(at, RADII[ring], around.members[node])
            for node, (at, ring) in _places(around).items()
            if node in around.members
        }
        # Links across the outer ring would hide those that matter.
        near = {around.centre, *around.rings}
        outward = {frozenset((node, far)) for node, ring in around.rings.items() for far in ring}
        lines = [
            Line(*_between(dots[source], dots[target]), kind, around.centre in (source, target))
            for source, target, kind in around.links
            if source in dots and target in dots
            if {source, target} <= near or frozenset((source, target)) in outward
        ]
        centre = around.members[around.centre]
        return cls(centre, around.degree, len(around.rings), list(dots.values()), lines)


def _places(around: Neighbourhood) -> dict[int, tuple[complex, int]]:
    places = {around.centre: (0j, 0)}
    first = INNER if any(around.rings.values()) else OUTER - 6
    sector = 2 * pi / max(len(around.rings), 1)
    for place, (node, onward) in enumerate(around.rings.items()):
        angle = place * sector - pi / 2
        places[node] = rect(first, angle), 1
        for step, other in enumerate(onward):
            turn = ((step + 0.5) / len(onward) - 0.5) * min(0.85 * sector, 1.8)
            places[other] = rect(OUTER, angle + turn), 2
    return places


def _between(start: Dot, end: Dot) -> tuple[complex, complex]:
    """From rim to rim, so that an arrow's head shows."""
    unit = (end.at - start.at) / abs(end.at - start.at)
    return start.at + unit * start.radius, end.at - unit * (end.radius + 1)
