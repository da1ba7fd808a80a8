"""Paths that return to a node, or that fan out from it and gather again.

Two steps are taken forwards from each node and two backwards. Cycles are where these meet.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel, prefetch
from .measure import Column
from .ranked import share
from .setting import Setting
from .sides import AHEAD, Side

MOST_ONWARD = 32
"""A second step is not taken where there are more ways on than this. That bounds the work, and a
path through a hub says little."""


class Steps(NamedTuple):
    """A side, as kernels take it."""

    starts: Array
    others: Array
    times: Array
    sign: float
    """1 forwards in time and -1 backwards. Times that are kept are multiplied by it."""


class Reach(NamedTuple):
    """The nodes that are one or two steps from one node. All but `slots` are indexed by slot."""

    slots: Array
    """For each node of the graph its slot, from 1 on, or 0."""
    nodes: Array
    direct: Array
    """The earliest time of arrival in one step, or infinity."""
    chain: Array
    """The last entry of the side that leads there in one step."""
    ways: Array
    """The number of distinct nodes through which two steps lead there."""
    latest_way: Array
    best_way: Array
    best: Array
    """The earliest time of arrival in two steps, which is through `best_way`."""
    second: Array
    """The earliest through any other node."""

    @classmethod
    def empty(cls, count: int) -> "Reach":
        kinds = np.int32, np.float64, np.int64, np.int32, np.int32, np.int32, np.float64, np.float64
        return cls(np.zeros(count, np.int32), *(np.empty(count + 1, kind) for kind in kinds))


def circuit_columns(sent: Side, received: Side, nodes: slice, setting: Setting) -> Iterator[Column]:
    """The sides are those of the whole graph."""
    count, links, timed = setting.graph.node_count, setting.links, "times" in setting.has
    forwards, backwards = (
        Steps(side.starts, side.others, side.times if timed else side.times[:0], sign)
        for side, sign in ((sent, 1.0), (received, -1.0))
    )
    found = np.zeros((nodes.stop - nodes.start, 6), np.int32)
    busiest = max(side.block(nodes).counts.max() for side in (sent, received))
    scratch = Reach.empty(count), Reach.empty(count), np.empty(busiest, np.int64)
    _search(forwards, backwards, nodes.start, setting.yardsticks.period, *scratch, found)
    targets, mutual, threes, fours, scattered, gathered = found.T
    measure = partial(setting.measure, "flow")
    phrase = f"gets {links} back from {{}} of the nodes that it sends to"
    yield measure("share of targets that send back", phrase, "share"), share(mutual, targets)
    starts = "starts" if timed else "is on"
    for name, phrase, values in (
        ("cycles of 3", f"{starts} {{}} cycle(s) of three {links}", threes),
        ("cycles of 4", f"{starts} {{}} cycle(s) of four {links}", fours),
        ("fan out", f"sends {links} to {{}} node(s) that send on to the same node", scattered),
        ("fan in", f"receives {links} from {{}} node(s) that the same node sends to", gathered),
    ):
        yield measure(name, phrase, "count", "times", carried=1), values


@kernel
def _search(
    forwards: Steps,
    backwards: Steps,
    first: int,
    window: float,
    ahead: Reach,
    behind: Reach,
    earlier: Array,
    found: Array,
) -> None:
    """A cycle is counted by its third node, so several through the same one count once."""
    for row in range(len(found)):
        targets, reached, fan_out = _explore(forwards, first + row, window, ahead, earlier)
        _, sources, fan_in = _explore(backwards, first + row, window, behind, earlier)
        mutual = threes = fours = 0
        for there in range(1, reached + 1):
            back = behind.slots[ahead.nodes[there]]
            ahead.slots[ahead.nodes[there]] = 0
            if not back:
                continue
            mutual += ahead.chain[there] >= 0 and behind.chain[back] >= 0
            threes += ahead.best[there] <= -behind.direct[back]
            if ahead.best_way[there] != behind.best_way[back]:
                fours += ahead.best[there] <= -behind.best[back]
            else:  # there and back through one node is no cycle
                fours += (
                    ahead.best[there] <= -behind.second[back]
                    or ahead.second[there] <= -behind.best[back]
                )
        for back in range(1, sources + 1):
            behind.slots[behind.nodes[back]] = 0
        for column, value in enumerate((targets, mutual, threes, fours, fan_out, fan_in)):
            found[row, column] = value


@kernel
def _explore(
    steps: Steps, node: int, window: float, reach: Reach, earlier: Array
) -> tuple[int, int, int]:
    """Fill `reach`. Returns the slots after one step and after two, and the widest fan."""
    starts, others, times, sign = steps
    slots, nodes, direct, chain, ways, latest_way, best_way, best, second = reach
    timed, filled, widest = len(times) > 0, 0, 0
    for entry in range(starts[node], starts[node + 1]):
        prefetch(starts, others[min(entry + 2 * AHEAD, len(others) - 1)])
        soon = starts[others[min(entry + AHEAD, len(others) - 1)]]
        prefetch(others, soon)
        prefetch(times, soon * timed)
        other, time = others[entry], times[entry] if timed else 0.0
        if not slots[other]:
            filled += 1
            slots[other], nodes[filled], chain[filled], ways[filled] = filled, other, -1, 0
            direct[filled] = best[filled] = second[filled] = np.inf
            latest_way[filled] = best_way[filled] = -1
        slot = slots[other]
        earlier[entry - starts[node]], chain[slot] = chain[slot], entry
        if time < np.inf:
            direct[slot] = min(direct[slot], sign * time)
    adjacent = filled
    for place in range(1, adjacent + 1):
        way, entry = nodes[place], chain[place]
        while entry >= 0:
            low, high = starts[way], starts[way + 1]
            if timed:
                time = times[entry]
                opens, closes = (time, time + window) if sign > 0 else (time - window, time)
                low = _first_after(times, low, high, opens, True)
                high = min(high, low + MOST_ONWARD + 1) if time < np.inf else low
                high = _first_after(times, low, high, closes, False)
            for onward in range(low, high if high - low <= MOST_ONWARD else low):
                other, time = others[onward], sign * times[onward] if timed else 0.0
                if other == node:
                    continue
                if not slots[other]:
                    filled += 1
                    slots[other], nodes[filled], chain[filled], ways[filled] = filled, other, -1, 0
                    direct[filled] = best[filled] = second[filled] = np.inf
                    latest_way[filled] = best_way[filled] = -1
                slot = slots[other]
                ways[slot] += latest_way[slot] != way
                latest_way[slot], widest = way, max(widest, ways[slot])
                if best_way[slot] == way:
                    best[slot] = min(best[slot], time)
                elif time < best[slot]:
                    best_way[slot], best[slot], second[slot] = way, time, best[slot]
                else:
                    second[slot] = min(second[slot], time)
            entry = earlier[entry - starts[node]] if timed else -1
    return adjacent, filled, widest if widest > 1 else 0


@kernel
def _first_after(times: Array, low: int, high: int, time: float, or_at: bool) -> int:
    """The first entry between `low` and `high` that is after the time, or `high`."""
    while low < high:
        middle = (low + high) // 2
        if times[middle] > time or (or_at and times[middle] == time):
            high = middle
        else:
            low = middle + 1
    return low
