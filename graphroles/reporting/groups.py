"""What gives a node its colour: its role, or its standing in a prediction."""

from __future__ import annotations

from colorsys import hls_to_rgb
from dataclasses import dataclass

import numpy as np

from ..compute.arrays import Array
from ..excerpt import Contents, FoundClasses, FoundRoles
from ..prediction.classes import class_name

PALETTE = [
    *["#4269d0", "#efb118", "#e8553f", "#3ca951", "#a463f2", "#1fb5c4", "#ff8ab7", "#9c6b4e"],
    *["#a5c234", "#b3174d", "#97bbf5", "#f57c18", "#14766a", "#d633c1", "#7a7a1f", "#6a3d9a"],
    *["#7fe0b0", "#f3c9a0", "#3d6f8e", "#e4e04a", "#d5b3f0", "#b06a8c", "#37e03a", "#8a8fa3"],
]
"""Each shows on white and on black, and differs plainly from all the others."""
TOP = 200


@dataclass(frozen=True)
class Group:
    badge: str
    """A role's number, which tells it apart where a colour doesn't."""
    name: str
    colour: str


def groups_of(contents: Contents) -> tuple[list[Group], Array]:
    """The groups, and for each node of the graph its place among them, or -1."""
    found = contents.found
    if isinstance(found, FoundRoles):
        roles = found.profiles
        places = np.searchsorted([role.number for role in roles], found.numbers)
        groups = [Group(str(x.number), x.name, colour(place)) for place, x in enumerate(roles)]
        return groups, np.where(found.numbers < 0, -1, places)
    groups, held = _standings(contents, found)
    places = np.full(contents.graph.node_count, -1)
    places[contents.nodes] = held
    return groups, places


def _standings(contents: Contents, found: FoundClasses) -> tuple[list[Group], Array]:
    known = np.array([each is not None for each in found.known])
    if (hunted := contents.settings["positive"]) is None:
        classes = list(map(class_name, np.where(known, found.known, found.classes)))
        names, places = np.unique(classes, return_inverse=True)
        return [Group("", str(name), colour(at)) for at, name in enumerate(names)], places
    top = min(TOP, contents.ranked)
    groups = [
        Group("", f"the top {top:,} of the worklist", "#efb118"),
        Group("", "a lower score", "#97bbf5"),
        Group("", "known case", "#d6283f"),
        Group("", "known to be no case", "#3ca951"),
    ]
    is_case = np.array([class_name(each) == hunted for each in found.known])
    is_case |= contents.settings["positives_only"]
    places = np.where(known, np.where(is_case, 2, 3), np.arange(len(known)) >= top)
    return groups[: places.max() + 1], places


def colour(place: int) -> str:
    """Beyond the palette, hues step by the golden ratio, so none comes twice."""
    if place < len(PALETTE):
        return PALETTE[place]
    parts = hls_to_rgb(place * 0.618034 % 1, (0.4, 0.55, 0.7)[place % 3], 0.65)
    return "#" + bytes(round(255 * part) for part in parts).hex()
