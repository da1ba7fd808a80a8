"""What a run gives back."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .compute.arrays import Array
from .compute.run import Run
from .compute.threads import single_threaded_libraries
from .embedding.running import Embedding
from .errors import GraphRolesError, OptionError
from .graph.graph import Graph
from .methods.recipe import Recipe
from .models.model import Model
from .models.probe import probe_vectors
from .roles.records import Assignment, Previous, Role

if TYPE_CHECKING:
    import pandas as pd


@dataclass(eq=False, repr=False)
class Result:
    """Row `i` of every array belongs to node `nodes[i]` of the graph.

    That is node `i` itself, unless `write_label` kept only some of the nodes.
    """

    graph: Graph
    nodes: Array
    embedding: Embedding
    recipe: Recipe
    run: Run
    role_count: int | str | None
    """What was asked for: "auto", a number or None."""
    write_label: str | None = None
    applied: Model | None = None
    """The saved model that placed these nodes, if one did."""
    assignment: Assignment | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What the user should know, such as input that the method ignored."""

    def __repr__(self) -> str:
        shape = f"{len(self.nodes):,} nodes, {self.dimensions} dimensions"
        return f"<Result of {self.method}: {shape}, {len(self.profiles)} roles>"

    @property
    def method(self) -> str:
        return self.recipe.method.name

    @property
    def dimensions(self) -> int:
        return self.embedding.width

    @property
    def settings(self) -> dict[str, Any]:
        """Everything that was chosen, in a form that JSON can hold."""
        chosen = {"method": self.method, "dimensions": self.dimensions, "seed": self.run.seed}
        scope = {"directed": self.graph.directed, "write_label": self.write_label}
        return chosen | scope | {"roles": self.role_count, "options": self.recipe.settings}

    @cached_property
    def ids(self) -> Array:
        ids: Array = self.graph.ids[self.nodes]
        return ids

    @cached_property
    def vectors(self) -> Array:
        """float32. After a run on a cluster, reading this computes every vector here."""
        with single_threaded_libraries():
            return self.embedding.gather(self.run)

    @property
    def roles(self) -> Array | None:
        return self.assignment.roles if self.assignment else None

    @property
    def outlier_scores(self) -> Array | None:
        return self.assignment.outlier_scores if self.assignment else None

    @property
    def profiles(self) -> list[Role]:
        return self.assignment.profiles if self.assignment else []

    @property
    def role_names(self) -> Array | None:
        if self.assignment is None:
            return None
        names = np.empty(self.assignment.next_number, object)
        for role in self.profiles:
            names[role.number] = role.name
        named: Array = names[self.assignment.roles]
        return named

    @property
    def model(self) -> Model:
        """The fitted method, to apply to another graph in the same vector space."""
        require_model(self.recipe)
        if self.applied:
            return self.applied
        found = self.assignment
        centres, radii = (found.centres, found.radii) if found else (np.empty(0), np.empty(0))
        probe = None
        if "attributes" not in self.recipe.uses:
            with suppress(GraphRolesError):  # the method may need labels or types that it lacks
                probe = probe_vectors(self.recipe, self.settings, self.embedding.states)
        return Model(self.settings, self.embedding.states, self.profiles, centres, radii, probe)

    def carried_to(self, graph: Graph) -> Previous | None:
        """These roles, by node id, for a run on a later version of the graph to start from."""
        import pandas as pd

        if self.assignment is None:
            return None
        rows = pd.Index(self.ids).get_indexer(pd.Index(graph.ids))
        roles = np.where(rows < 0, -1, self.assignment.roles[rows])
        return Previous(roles, self.profiles, self.assignment.next_number)

    def follow(self, previous: Previous) -> None:
        """Find the roles again, starting from an earlier run's."""
        from .roles.assign import assign_roles

        if self.role_count is not None:
            with single_threaded_libraries():
                self.assignment = assign_roles(self, previous)

    def to_frame(self) -> pd.DataFrame:
        """One row for each node: `id`, the role columns if there are roles, and `embedding`."""
        import pandas as pd

        columns: dict[str, Any] = {"id": self.ids}
        if self.assignment:
            scores = self.outlier_scores
            columns |= {"role": self.roles, "role_name": self.role_names, "outlier_score": scores}
        return pd.DataFrame(columns | {"embedding": list(self.vectors)})


def require_model(recipe: Recipe) -> None:
    if not recipe.structural:
        raise OptionError(
            f"These vectors of {recipe.method.name} belong to this graph's nodes, so there is no "
            "model for another graph. `graphroles methods NAME` says which methods have one."
        )
