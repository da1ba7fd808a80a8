"""What a run gives back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from .compute.arrays import Array
from .compute.columns import Coded, Columns
from .compute.run import Run
from .compute.threads import single_threaded_libraries
from .embedding.running import Embedding
from .errors import InputError, OptionError
from .graph.graph import Graph
from .measuring.measure import Measures
from .measuring.table import measure
from .methods.recipe import Recipe
from .models.likeness import levels_of
from .models.model import Model
from .models.probe import probe_vectors
from .roles.assign import assign_roles
from .roles.lineage import Assignment, Lineage, Membership
from .roles.role import Role
from .roles.subject import Subject

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Row `i` of every array belongs to node `nodes[i]` of the graph.

    That is node `i` itself, unless `write_label` kept only some of the nodes.
    """

    source: Graph
    """The graph as it was given."""
    graph: Graph
    """The graph as the method saw it, such as without directions."""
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
    seconds: Mapping[str, float] = field(default_factory=dict)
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
        found = {"roles": self.role_count, "finds": self.recipe.method.finds}
        return chosen | scope | found | {"options": self.recipe.settings}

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
        return list(self.assignment.lineage.roles) if self.assignment else []

    @property
    def role_names(self) -> Array | None:
        names: Array | None = self.columns.values["role_name"][:] if self.assignment else None
        return names

    @property
    def measures(self) -> Measures | None:
        """The feature columns of all the graph's nodes, if their stage names them."""
        return self.embedding.measures

    @property
    def extras(self) -> Mapping[str, Array]:
        """Further numbers that the method gives each node, such as a variance."""
        return self.embedding.extras

    @cached_property
    def columns(self) -> Columns:
        """What is written to a database or a file."""
        values: dict[str, Any] = {}
        if found := self.assignment:
            numbers = range(found.lineage.next_number)
            names = {role.number: role.name for role in found.lineage.roles}
            values = {
                "role": found.roles,
                "role_name": Coded(found.roles, [names.get(number) for number in numbers]),
                "outlier_score": found.outlier_scores,
                "previous_role": Coded(found.previous_roles + 1, [None, *numbers]),
            }
        return Columns(
            self.ids, values | dict(self.extras), self.run, self.embedding.vectors, self.dimensions
        )

    @cached_property
    def model(self) -> Model:
        """The fitted method and these roles, to apply to another graph in the same vector space."""
        require_model(self.recipe)
        found, states = self.assignment, self.embedding.states
        lineage, centres = (found.lineage, found.centres) if found else (Lineage(), ())
        if self.applied:
            settings = self.applied.settings | self.settings
            return replace(self.applied, settings=settings, lineage=lineage, centres=centres)
        types = list(self.graph.type_names) if "types" in self.recipe.uses else []
        levels = levels_of(self.subject.measures, self.nodes)
        settings = self.settings | {"versions": self.recipe.versions, "types": types}
        return Model(settings, states, lineage, centres, self._probe(), levels)

    def _probe(self) -> Array | None:
        """None for a method that says it can't run on the fixed graph. A crash is raised."""
        if self.recipe.needs_attributes:
            return None
        try:
            return probe_vectors(self.recipe, self.settings, self.embedding.states)
        except (InputError, OptionError):
            return None

    @property
    def subject(self) -> Subject:
        """These nodes, with the measures that the method can see."""
        uses = self.recipe.uses - (set() if self.graph.directed else {"direction"})
        # Rules must hold for the measures of the user's graph. The bare shape is that of both.
        measured = self.source if uses else self.graph
        measures = measure(measured, self.run.local, uses)
        communities = self.recipe.method.finds == "communities"
        embedded = self.graph, self.nodes, self.embedding
        return Subject(*embedded, measures, self.measures, uses, communities, self.run)

    def membership_in(self, ids: Array) -> Membership | None:
        """These roles for the nodes with `ids`, such as those of a later version of the graph."""
        import pandas as pd

        if self.assignment is None:
            return None
        rows = pd.Index(self.ids).get_indexer(pd.Index(ids))
        return Membership(
            self.assignment.lineage, np.where(rows < 0, -1, self.assignment.roles[rows])
        )

    def continuing(self, start: Membership | None) -> Result:
        """This result with roles that continue `start`, or else its model's, or else none."""
        if self.role_count is None:
            return self
        count = self.role_count if isinstance(self.role_count, int) else None
        model = self.applied if count is None else None
        start = start or Membership(
            model.lineage if model else Lineage(), np.full(len(self.nodes), -1)
        )
        with single_threaded_libraries():
            found = assign_roles(self.subject, count, model.centres if model else (), start)
        return replace(self, assignment=found)

    def to_frame(self, wide: bool = False) -> pd.DataFrame:
        """One row for each node: `id`, the role columns if there are roles, and `embedding`.

        If `wide`, each number of the vectors has a column of its own: `embedding_0` and so on.
        """
        import pandas as pd

        columns: dict[str, Any] = {"id": self.ids}
        if self.assignment:
            scores = self.outlier_scores
            columns |= {"role": self.roles, "role_name": self.role_names, "outlier_score": scores}
        columns |= self.extras
        if wide:
            return pd.DataFrame(columns).join(pd.DataFrame(self.vectors).add_prefix("embedding_"))
        return pd.DataFrame(columns | {"embedding": list(self.vectors)})

    def _repr_html_(self) -> str:
        """Jupyter shows the roles."""
        import pandas as pd

        rows = [(role.number, role.size, role.name, role.typical[:3]) for role in self.profiles]
        table = pd.DataFrame(rows, columns=["role", "nodes", "name", "typical"])
        return f"<p>{escape(repr(self)[1:-1])}</p>{table.to_html(index=False) if rows else ''}"


def require_result(result: object) -> None:
    if not isinstance(result, Result):
        raise InputError(f"Expected the result of embed, not a {type(result).__name__}.")


def require_model(recipe: Recipe) -> None:
    if not recipe.structural:
        raise OptionError(
            f"These vectors of {recipe.method.name} belong to this graph's nodes, so there is no "
            "model for another graph. `graphroles methods NAME` says which methods have one."
        )
