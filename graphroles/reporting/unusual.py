"""What is unusual about each held node, by the rules of `explain`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..compute.arrays import Array
from ..compute.run import Run
from ..excerpt import Contents
from ..explaining.peers import Peers
from ..measuring.measure import Measures

MOST_PEERS, FEWEST_PEERS = 5000, 30


@dataclass(frozen=True, eq=False)
class Oddities:
    """Each table has a row for each node, and a column for each of its unusual measures."""

    measures: Measures
    places: Array
    """Among the measures, or -1."""
    values: Array
    usual: Array
    percentiles: Array

    @classmethod
    def of(
        cls,
        contents: Contents,
        measures: Measures,
        nodes: Array,
        sorts: Array,
        count: int,
        run: Run,
    ) -> Oddities:
        """Each node beside its peers: those with the same value in `sorts`."""
        shape = len(nodes), count
        found = cls(measures, np.full(shape, -1), *np.zeros((3, *shape)))
        measured = np.ones(len(sorts), bool) if contents.complete is None else contents.complete
        for sort in np.unique(sorts[nodes[measured[nodes]]]):
            alike = measured & (sorts == sort)
            peers = np.sort(contents.peers[alike[contents.peers]])
            if len(peers) < FEWEST_PEERS:
                peers = contents.nodes[alike[contents.nodes]]
            rows = np.flatnonzero(alike[nodes])
            some = peers[:: len(peers) // MOST_PEERS + 1]
            found._fill(Peers.of(measures, some), nodes[rows], rows, run)
        return found

    def _fill(self, peers: Peers, nodes: Array, rows: Array, run: Run) -> None:
        def fill(block: slice) -> None:
            table, own = self.measures.rows(nodes[block]), rows[block]
            places = peers.most_unusual(table, self.places.shape[1])
            values, percentiles = np.take_along_axis(table, places, 1), np.zeros(places.shape)
            for place in np.unique(places[places >= 0]):
                one, here = replace(peers, ordered=peers.ordered[[place]]), places == place
                percentiles[here] = one.percentiles(values[here, None])[:, 0]
            self.places[own], self.values[own] = places, values
            self.usual[own], self.percentiles[own] = peers.usual[places], percentiles

        list(run.map(fill, len(rows)))

    def in_words(self) -> tuple[list[str], list[str]]:
        """For each cell, row by row: what the node's value says, and the usual one. Else ""."""

        @cache
        def shown(place: int, value: float) -> str:
            return self.measures.columns[place].shown(value) if place >= 0 else ""

        @cache
        def said(place: int, value: float) -> str:
            if place < 0:
                return ""
            column = self.measures.columns[place]
            absent = column.unit == "flag" and not value
            return "not: " * absent + column.said(shown(place, value))

        places = self.places.ravel().tolist()
        values, usual = (table.ravel().tolist() for table in (self.values, self.usual))
        return list(map(said, places, values)), list(map(shown, places, usual))
