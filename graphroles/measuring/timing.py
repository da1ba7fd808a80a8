"""When a node's relationships happen: gaps, bursts, and recent against earlier."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel, prefetch
from .measure import Column
from .ranked import Ranked, share
from .setting import Setting
from .sides import AHEAD, Side
from .yardsticks import SLACK, SOON

RECENT = 0.2
"""The share of the data's span that counts as recent."""


def gap_columns(side: Side, setting: Setting) -> Iterator[Column]:
    """A node with fewer than two events has gaps as long as the data."""
    side, words, sends = side.timed, side.words, setting.doing(side.words.verb)
    span = setting.span
    measure, name = partial(setting.measure, "timing"), f"{words.adjective}links"
    follows = side.owners[1:] == side.owners[:-1]
    lengths = np.diff(side.times)[follows] + 0.0  # no negative zero
    gaps = Ranked.of(lengths, side.owners[1:][follows], np.maximum(side.counts - 1, 0))
    phrase = f"{sends} with a median gap of {{}}"
    yield measure(f"{name}, median gap", phrase, "span", "times", carried=1), gaps.median(span)
    phrase = f"{sends} with a shortest gap of {{}}"
    yield measure(f"{name}, least gap", phrase, "span", "times"), gaps.least(span)
    phrase = f"{sends} at intervals that vary by {{}}"
    yield measure(f"{name}, variation of gaps", phrase, "share", "times"), gaps.variation()
    most, tally = np.zeros(side.node_count, np.int32), setting.zeros
    _most_within(side.starts, side.others, side.times, SOON, tally, most)
    phrase = f"{sends} {words.preposition} {{}} node(s) within {setting.time(SOON)}"
    yield measure(f"{words.ends} in a burst", phrase, "count", "times", carried=1), most


def activity_columns(sides: Sequence[Side], setting: Setting) -> Iterator[Column]:
    """Measures that count back from the end of the data have the topic "recency"."""
    sides, links, span = [side.timed for side in sides], setting.links, setting.span
    first, last = np.full(sides[0].node_count, np.inf), np.full(sides[0].node_count, -np.inf)
    for side in sides:
        active = np.flatnonzero(side.counts)
        first[active] = np.minimum(first[active], side.times[side.starts[active]])
        last[active] = np.maximum(last[active], side.times[side.starts[active + 1] - 1])
    silent = first == np.inf
    first[silent] = last[silent] = -span
    measure = partial(setting.measure, "timing")
    yield measure("time active", "is active for {}", "span", "times"), last - first
    middle = first + (last - first) * 0.5 * SLACK  # an event at the middle is early in any unit
    late = np.sum([side.sums(side.times > middle[side.owners]) for side in sides], axis=0)
    phrase = f"has {{}} of its {links} in the later half of its active time"
    events = np.sum([side.counts for side in sides], axis=0)
    yield measure("share of late links", phrase, "share", "times"), share(late, events)

    measure = partial(setting.measure, "recency")
    phrase = "was first seen {} before the data ends"
    yield measure("time since first seen", phrase, "span", "times"), 0 - first
    phrase = "was last seen {} before the data ends"
    yield measure("time since last seen", phrase, "span", "times"), 0 - last
    window = RECENT * span * SLACK
    for side in sides:
        words, recent = side.words, side.sums(side.times >= -window)
        phrase = f"{words.verb} {{}} of its {links} within {setting.time(window)} of the data's end"
        name = f"{words.adjective}links, share recent"
        yield measure(name, phrase, "share", "times"), share(recent, side.counts)


@kernel
def _most_within(
    starts: Array, others: Array, times: Array, window: float, tally: Array, most: Array
) -> None:
    """The most distinct counterparties in any window."""
    for node in range(len(most)):
        oldest, distinct = starts[node], 0
        for entry in range(starts[node], starts[node + 1]):
            prefetch(tally, others[min(entry + 2 * AHEAD, len(others) - 1)])
            distinct += tally[others[entry]] == 0
            tally[others[entry]] += 1
            while times[entry] - times[oldest] > window:
                tally[others[oldest]] -= 1
                distinct -= tally[others[oldest]] == 0
                oldest += 1
            most[node] = max(most[node], distinct)
        for entry in range(oldest, starts[node + 1]):
            tally[others[entry]] = 0
