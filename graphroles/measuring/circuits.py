"""Paths that return to a node, or that fan out from it and gather again.

Two steps are taken forwards from each node and two backwards. Cycles are where these meet.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel, prefetch
from .measure import Column
from .ranked import share
from .setting import Setting
from .sides import AHEAD, Side
from .yardsticks import PERIOD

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


REACHED = np.dtype(
    [
        ("node", np.int32),
        ("ways", np.int32),  # through how many distinct nodes two steps lead here
        ("latest_way", np.int32),
        ("best_way", np.int32),
        ("best", np.float64),  # the earliest arrival in two steps, which is through `best_way`
        ("second", np.float64),  # the earliest through any other node
        ("direct", np.float64),  # the earliest in one step
        ("entry", np.int64),  # the last entry that leads here in one step, or -1
    ]
)
"""What is known of a node that is one or two steps from the one being searched from."""


def circuit_columns(sent: Side, received: Side, nodes: slice, setting: Setting) -> Iterator[Column]:
    """The sides are those of the whole graph."""
    links, timed = setting.links, "times" in setting.has
    forwards, backwards = (
        Steps(side.starts, side.others, side.times, sign)
        for side, sign in ((sent, 1.0), (received, -1.0))
    )
    found = np.zeros((nodes.stop - nodes.start, 6), np.int32)
    busiest = max(side.block(nodes).counts.max() for side in (sent, received))
    most = min(busiest * (MOST_ONWARD + 1), setting.graph.node_count)
    room, reached = np.empty((2, _cells(most)), np.int32), np.empty((2, most + 1), REACHED)
    _search(forwards, backwards, nodes.start, room, reached, np.empty(busiest, np.int64), found)
    targets, mutual, threes, fours, scattered, gathered = found.T
    measure = partial(setting.measure, "flow")
    phrase = f"gets {links} back from {{}} of those it sends to"
    yield (
        measure("share of targets that send back", phrase, "share", carried=1),
        share(mutual, targets),
    )
    sends, receives = setting.doing("sends"), setting.doing("receives")
    starts = "starts" if timed else "is on"
    for name, phrase, values in (
        ("cycles of 3", f"{starts} {{}} cycle(s) of three {links}", threes),
        ("cycles of 4", f"{starts} {{}} cycle(s) of four {links}", fours),
        ("fan out", f"{sends} to {{}} node(s) that all send to one node", scattered),
        ("fan in", f"{receives} from {{}} node(s) that all receive from one node", gathered),
    ):
        yield measure(name, phrase, "count", "times", carried=1), values


@kernel
def _search(
    forwards: Steps,
    backwards: Steps,
    first: int,
    room: Array,
    reached: Array,
    earlier: Array,
    found: Array,
) -> None:
    """A cycle is counted by its third node, so several through the same one count once."""
    ahead, behind = reached[0], reached[1]
    for row in range(len(found)):
        targets, filled, fan_out, _ = _explore(forwards, first + row, room[0], ahead, earlier)
        _, _, fan_in, table = _explore(backwards, first + row, room[1], behind, earlier)
        mutual = threes = fours = 0
        for slot in range(1, filled + 1):
            there = ahead[slot]
            met = table[_cell(table, behind, there.node)]
            if not met:
                continue
            back = behind[met]
            mutual += there.entry >= 0 and back.entry >= 0
            threes += there.best <= -back.direct
            if there.best_way != back.best_way:
                fours += there.best <= -back.best
            else:  # there and back through one node is no cycle
                fours += there.best <= -back.second or there.second <= -back.best
        for column, value in enumerate((targets, mutual, threes, fours, fan_out, fan_in)):
            found[row, column] = value


@kernel
def _explore(
    steps: Steps, node: int, room: Array, reached: Array, earlier: Array
) -> tuple[int, int, int, Array]:
    """Fill `reached` from slot 1 on.

    Returns the slots filled after one step and after two, the widest fan, and a hash table of the
    slots, which lies in `room` and is small enough to stay in the cache. `earlier` chains the
    entries that lead to the same node, so that each way is dealt with in one go.
    """
    starts, others, times, sign = steps
    timed, filled, widest = len(times) > 0, 0, 0
    most = min((starts[node + 1] - starts[node]) * (MOST_ONWARD + 1), len(reached) - 1)
    slots = room[: _cells(most)]
    slots[:] = 0
    for entry in range(starts[node], starts[node + 1]):
        prefetch(starts, others[min(entry + 2 * AHEAD, len(others) - 1)])
        soon = others[min(entry + AHEAD, len(others) - 1)]
        prefetch(others, starts[soon])
        prefetch(times, starts[soon] * timed)
        other, time = others[entry], times[entry] if timed else 0.0
        cell = _cell(slots, reached, other)
        if not slots[cell]:
            filled += 1
            slots[cell] = filled
            _clear(reached[filled], other)
        there = reached[slots[cell]]
        earlier[entry - starts[node]], there.entry = there.entry, entry
        if time < np.inf:
            there.direct = min(there.direct, sign * time)
    adjacent = filled
    for slot in range(1, adjacent + 1):
        way, entry = reached[slot].node, reached[slot].entry
        while entry >= 0:
            low, high = starts[way], starts[way + 1]
            if timed:
                time = times[entry]
                opens, closes = (time, time + PERIOD) if sign > 0 else (time - PERIOD, time)
                low = _first_after(times, low, high, opens, True)
                high = min(high, low + MOST_ONWARD + 1) if time < np.inf else low
                high = _first_after(times, low, high, closes, False)
            for onward in range(low, high if high - low <= MOST_ONWARD else low):
                other, time = others[onward], sign * times[onward] if timed else 0.0
                if other == node:
                    continue
                cell = _cell(slots, reached, other)
                if not slots[cell]:
                    filled += 1
                    slots[cell] = filled
                    _clear(reached[filled], other)
                widest = max(widest, _arrive(reached[slots[cell]], way, time))
            entry = earlier[entry - starts[node]] if timed else -1
    return adjacent, filled, widest if widest > 1 else 0, slots


@kernel
def _cells(most: int) -> int:
    """The size of a hash table for so many nodes: a power of two."""
    size = 1
    while size <= 1.5 * most:
        size *= 2
    return size


@kernel
def _cell(slots: Array, reached: Array, node: int) -> int:
    """Where the hash table has the node's slot, or else the empty cell for it."""
    cell = np.int64(node) * 0x9E3779B1 >> 16 & len(slots) - 1
    while slots[cell] and reached[slots[cell]].node != node:
        cell = cell + 1 & len(slots) - 1
    return int(cell)


@kernel
def _clear(there: Any, node: int) -> None:
    there.node, there.ways = node, 0
    there.entry = there.latest_way = there.best_way = -1
    there.best = there.second = there.direct = np.inf


@kernel
def _arrive(there: Any, way: int, time: float) -> int:
    """Record an arrival in two steps, and return the number of ways so far."""
    there.ways += there.latest_way != way
    there.latest_way = way
    if there.best_way == way:
        there.best = min(there.best, time)
    elif time < there.best:
        there.best_way, there.best, there.second = way, time, there.best
    else:
        there.second = min(there.second, time)
    return int(there.ways)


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
