"""All measures of a node's relationships: their number, amounts, types and times."""

from collections.abc import Iterator

from ..compute.run import Run
from ..graph.graph import Graph
from .by_type import main_type_columns, other_type_counts
from .circuits import circuit_columns
from .measure import Column, Measures, tabulate
from .neighbours import neighbour_measures
from .passing import balance_columns, delay_columns
from .setting import Setting
from .sides import sides_of
from .timing import activity_columns, gap_columns
from .volume import volume_columns
from .yardsticks import Yardsticks


def traffic_measures(
    graph: Graph, run: Run, uses: frozenset[str], yardsticks: Yardsticks
) -> Measures:
    setting = Setting.of(graph, yardsticks, run)
    has, wanted = setting.has, setting.has & uses
    if not wanted or "direction" in has - wanted:
        return Measures([], [])
    sides = sides_of(setting, run)

    def columns(nodes: slice) -> Iterator[Column]:
        blocks = [side.block(nodes) for side in sides]
        for side in blocks:
            if has != {"types"}:
                yield from volume_columns(side, setting, "weights" in wanted)
            if "types" in wanted:
                yield from main_type_columns(side, setting, "weights" in wanted)
            if "times" in wanted:
                yield from gap_columns(side, setting)
        if "times" in wanted:
            yield from activity_columns(blocks, setting)
        if graph.directed:
            yield from balance_columns(blocks[0], blocks[1], setting)
            if "times" in wanted:
                yield from delay_columns(blocks[0], blocks[1], setting)
            yield from circuit_columns(sides[0], sides[1], nodes, setting)

    tables = []
    if has != {"types"} or yardsticks.types:
        tables.append(own := tabulate(columns, graph.node_count, run))
        if "weights" not in has - wanted:
            tables.append(neighbour_measures(own, sides, setting, run))
    if "types" in wanted:
        tables += [other_type_counts(side, setting) for side in sides]
    table = Measures.joined(tables)
    return table.only(column.name for column in table.columns if column.needs <= uses)
