"""A fitted method that a prefix keeps from night to night, so that its vectors can be compared.

Unlike a user's model it refuses nothing. Where it no longer applies, the method is fitted anew.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np

from ..compute.arrays import Array, State
from ..compute.run import Run
from ..errors import GraphRolesError
from ..measuring.measure import Measures
from ..methods.recipe import Recipe
from ..roles.lineage import Lineage
from .likeness import levels_of, unlikeness
from .model import Model
from .probe import still_agrees

GROWTH = 4
"""A graph with this many times the nodes has much to teach that the first one didn't."""
NOTABLE = 0.05
"""The share of nodes from which a measure that the space lacks is missed."""


@dataclass(frozen=True, eq=False)
class Space:
    model: Model
    node_count: int
    """How many nodes it was first given."""
    asked_width: int | None
    """None if the method chose the width."""

    @classmethod
    def fitted(cls, model: Model, node_count: int, asked_width: int | None) -> Space:
        """Without the model's roles, which change from night to night."""
        return cls(replace(model, lineage=Lineage(), centres=()), node_count, asked_width)

    def to_arrays(self) -> dict[str, Array]:
        return self.model.to_arrays() | {"fit": np.array([self.node_count, self.asked_width or 0])}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Array]) -> Space:
        node_count, asked_width = stored["fit"].tolist()
        return cls(Model.from_arrays(stored), node_count, asked_width or None)

    def obstacle(self, recipe: Recipe, run: Run) -> str | None:
        """Why a run with these choices can't stay in this space, or None."""
        model, settings = self.model, self.model.settings
        if run.dimensions not in (self.asked_width, settings["dimensions"]):
            return "the number of dimensions has changed"
        if run.seed != settings["seed"]:
            return "the seed has changed"
        options, before = json.loads(json.dumps(recipe.settings, default=str)), settings["options"]
        if changed := [name for name in options | before if options.get(name) != before.get(name)]:
            return f"the option {changed[0]} has changed"
        try:
            same = still_agrees(model, recipe)
        except GraphRolesError:
            same = False
        return None if same else f"the code of {recipe.method.name} has changed"

    def drift(self, measures: Measures, nodes: Array) -> str | None:
        """What these nodes have that a new fit would do much more justice to, or None."""
        if len(nodes) >= GROWTH * self.node_count:
            return f"it has grown from {self.node_count:,} to {len(nodes):,} nodes"
        fitted = self.model.levels
        for name, (share, _) in levels_of(measures, nodes).items():
            if fitted and name not in fitted and share >= NOTABLE:
                return f"{share:.0%} of its nodes have {name!r}, which none had"
        return unlikeness(fitted, measures, nodes, None)


def space_id(recipe: Recipe, width: int, states: Mapping[str, State]) -> str:
    """The same for two runs just if they give like surroundings the same vector."""
    digest = blake2b(json.dumps([recipe.settings, width], default=str).encode(), digest_size=8)
    for stage, state in sorted(states.items()):
        for name in sorted(state):
            digest.update(f"{stage}.{name}".encode() + np.asarray(state[name]).tobytes())
    return digest.hexdigest()
