"""How many relationships a node has in one direction, with how many others, and for how much."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel, prefetch
from .measure import Column, Unit
from .ranked import Ranked, share
from .setting import Setting
from .sides import AHEAD, Side


def volume_columns(side: Side, setting: Setting, with_amounts: bool) -> Iterator[Column]:
    words, links = side.words, setting.links
    verb, to, name = words.verb, words.preposition, f"{words.adjective}links"
    distinct, most, largest = counterparties(side, setting)
    # An undirected graph has repeats only where its weights or times tell them apart.
    reads = [] if setting.graph.directed else sorted(setting.has & {"weights", "times"})[-1:]
    measure = partial(setting.measure, "counts")
    yield measure(name, f"{verb} {{}} {links}", "count", *reads, carried=2), side.counts
    if setting.graph.directed:
        yield (
            measure(words.ends, f"{setting.doing(verb)} {to} {{}} node(s)", "count", carried=2),
            distinct,
        )
    phrase = f"{verb} {{}} {links} {to} a single node"
    yield measure(f"{name}, most with one node", phrase, "count", *reads), most
    if with_amounts:
        yield from _amount_columns(side.paid, largest, setting)


def _amount_columns(side: Side, with_one: Array, setting: Setting) -> Iterator[Column]:
    words, amounts = side.words, Ranked.of(side.weights, side.owners, side.counts)
    totals = amounts.totals()
    verb, of = words.verb, setting.in_payments
    of_one = f"{{}} of its amount{of} {words.preposition} one node"
    columns: list[tuple[str, str, Unit, int, Array]] = [
        ("total", f"a total amount of {{}}{of}", "amount", 2, totals),
        ("median", f"a median amount of {{}}{of}", "amount", 2, amounts.median()),
        ("least", f"a smallest amount of {{}}{of}", "amount", 0, amounts.least()),
        ("largest", f"a largest amount of {{}}{of}", "amount", 1, amounts.largest()),
        ("variation", f"amounts{of} that vary by {{}}", "share", 0, amounts.variation()),
        ("share repeated", f"amounts{of} of which {{}} recur", "share", 0, amounts.repeated()),
        ("share with one node", of_one, "share", 0, share(with_one, totals)),
    ]
    for what, phrase, unit, carried, values in columns:
        about = f"{words.adjective}amount, {what}", f"{verb} {phrase}"
        yield setting.measure("amounts", *about, unit, "weights", carried=carried), values


def counterparties(side: Side, setting: Setting) -> Array:
    """Three rows: each node's counterparties, and the most links and largest amount with one."""
    found, sums = np.empty((3, side.node_count)), np.empty((side.counts.max() + 1, 2))
    _counterparties(side.starts, side.others, side.weights, setting.zeros, sums, found)
    return found


@kernel
def _counterparties(
    starts: Array, others: Array, weights: Array, slots: Array, sums: Array, found: Array
) -> None:
    """`slots` has each counterparty's row in `sums`, from 1 on."""
    for node in range(len(starts) - 1):
        distinct, most, largest = 0, 0.0, 0.0
        for entry in range(starts[node], starts[node + 1]):
            prefetch(slots, others[min(entry + 2 * AHEAD, len(others) - 1)])
            other = others[entry]
            if not slots[other]:
                distinct += 1
                slots[other], sums[distinct, 0], sums[distinct, 1] = distinct, 0, 0
            slot = slots[other]
            sums[slot, 0] += 1
            sums[slot, 1] += max(weights[entry], 0) if len(weights) else 0
            most, largest = max(most, sums[slot, 0]), max(largest, sums[slot, 1])
        for entry in range(starts[node], starts[node + 1]):
            slots[others[entry]] = 0
        found[0, node], found[1, node], found[2, node] = distinct, most, largest
