"""How much of what a node receives it passes on, and how soon."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel
from .measure import Column, Measure, Unit
from .ranked import Ranked, share
from .setting import Setting
from .sides import Side
from .yardsticks import PACE, PERIOD, SLACK, SOON

LEAST_FORWARDED = 0.8 / SLACK
"""An amount is forwarded if one of at least this share of it, and of no more than it, follows."""
TRIED = 16
"""How many of the next outgoing amounts are compared with an incoming one."""
Entries = tuple[Array, Array, Array]
"""The starts, times and amounts of a side."""


def balance_columns(sent: Side, received: Side, setting: Setting) -> Iterator[Column]:
    phrase = f"is the sender of {{}} of its {setting.links}"
    measure = setting.measure("flow", "share of links outgoing", phrase, "share")
    yield measure, share(sent.counts, sent.counts + received.counts)
    if "weights" in setting.has:
        out, into = (side.paid.sums(side.paid.weights) for side in (sent, received))
        phrase = f"passes on {{}} of what it receives{setting.in_payments}"
        measure = setting.measure("flow", "share passed on", phrase, "share", "weights")
        yield measure, share(np.minimum(out, into), into)


def delay_columns(sent: Side, received: Side, setting: Setting) -> Iterator[Column]:
    """Where there are no weights, every relationship has the amount 1."""
    sent, received = sent.timed.paid, received.timed.paid
    measure = partial(setting.measure, "flow")
    out, into = ((side.starts, side.times, side.weights) for side in (sent, received))
    totals = received.sums(received.weights)
    for when, window, carried in ("soon", SOON, 2), ("later", PERIOD, 0):
        passed = np.zeros(received.node_count)
        _passed_on(out, into, window, passed)
        phrase = (
            f"passes on {{}} of what it receives{setting.in_payments} within {setting.time(window)}"
        )
        name = f"share passed on {when}"
        yield (
            measure(name, phrase, "share", "times", "weights", carried=carried),
            share(passed, totals),
        )

    waits, matched = np.full((2, len(received.times)), np.inf)
    _next_outgoing(out, into, waits, matched)
    waits = np.where(waits < np.inf, waits + 0.0, setting.span)  # no negative zero
    phrase = f"waits {{}} before {setting.doing('sending')} on"
    median = Ranked.of(waits, received.owners, received.counts).median(setting.span)
    yield measure("median wait", phrase, "span", "times", "weights"), median
    if "weights" in setting.has:
        yield from _forwarding_columns(received, matched, setting)


def _forwarding_columns(received: Side, waits: Array, setting: Setting) -> Iterator[Column]:
    def measure(name: str, what: str, unit: Unit, window: float, carried: int = 0) -> Measure:
        phrase = f"forwards {what} nearly whole within {setting.time(window)}"
        return setting.measure("flow", name, phrase, unit, "times", "weights", carried=carried)

    payments, totals = setting.payments, received.sums(received.weights)
    soon, later = (received.sums(received.weights * (waits <= each)) for each in (SOON, PACE))
    what = f"{{}} of what it receives{setting.in_payments}"
    yield measure("share forwarded soon", what, "share", SOON), share(soon, totals)
    yield measure("share forwarded", what, "share", PACE, carried=1), share(later, totals)
    yield (
        measure("amount forwarded", f"a total amount of {{}}{setting.in_payments}", "amount", PACE),
        later,
    )
    yield (
        measure("links forwarded", f"{{}} {payments}", "count", PACE),
        received.sums(waits <= PACE),
    )


@kernel
def _passed_on(out: Entries, into: Entries, window: float, passed: Array) -> None:
    """Each outgoing amount is paid from the oldest that came within the window before it."""
    (out_starts, out_times, out_amounts), (in_starts, in_times, in_amounts) = out, into
    for node in range(len(passed)):
        oldest, spent = in_starts[node], 0.0
        for entry in range(out_starts[node], out_starts[node + 1]):
            due = np.float64(out_amounts[entry])
            while due > 0 and oldest < in_starts[node + 1] and in_times[oldest] <= out_times[entry]:
                left = in_amounts[oldest] - spent
                if out_times[entry] - in_times[oldest] > window:
                    left = 0.0
                passed[node] += min(left, due)
                if left > due:
                    spent += due
                else:
                    oldest, spent = oldest + 1, 0.0
                due -= left


@kernel
def _next_outgoing(out: Entries, into: Entries, waits: Array, matched: Array) -> None:
    """For each incoming entry: the wait for the next outgoing one, and for one that forwards it."""
    (out_starts, out_times, out_amounts), (in_starts, in_times, in_amounts) = out, into
    for node in range(len(in_starts) - 1):
        following, end = out_starts[node], out_starts[node + 1]
        for entry in range(in_starts[node], in_starts[node + 1]):
            time, amount = in_times[entry], in_amounts[entry]
            while following < end and out_times[following] < time:
                following += 1
            waits[entry] = out_times[following] - time if following < end else np.inf
            for later in range(following, min(following + TRIED, end)):
                if LEAST_FORWARDED * amount <= out_amounts[later] <= amount:
                    matched[entry] = out_times[later] - time
                    break
