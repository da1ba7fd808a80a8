"""How many relationships a node has in one direction, with how many others, and for how much."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel
from .measure import Column
from .ranked import Ranked, share
from .setting import Setting
from .sides import Side


def count_columns(side: Side, setting: Setting) -> Iterator[Column]:
    words, links = side.words, setting.links
    verb, to, named = words.verb, words.preposition, words.adjective
    # An undirected graph has repeats only where its weights or times tell them apart.
    reads = [] if setting.graph.directed else sorted(setting.has & {"weights", "times"})[-1:]
    measure = partial(setting.measure, "counts")
    distinct, most = counterparties(side, np.ones(len(side.others), np.float32), setting)
    phrase = f"{verb} {{}} {links}"
    yield measure(f"{named}links", phrase, "count", *reads, carried=2), side.counts
    if setting.graph.directed:
        yield measure(words.ends, f"{verb} {links} {to} {{}} node(s)", "count", carried=2), distinct
    phrase = f"{verb} {{}} {links} {to} a single node"
    yield measure(f"{named}links, most with one node", phrase, "count", *reads), most


def amount_columns(side: Side, setting: Setting) -> Iterator[Column]:
    side, words = side.paid, side.words
    sends, name = f"{words.verb} {setting.payments}", f"{words.adjective}amount"
    amounts = Ranked.of(side.weights, side.owners, side.counts)
    totals = amounts.totals()
    for suffix, phrase, values, carried in (
        ("total", "worth {} in all", totals, 2),
        ("median", "with a median amount of {}", amounts.median(), 2),
        ("least", "with a smallest amount of {}", amounts.least(), 0),
        ("largest", "with a largest amount of {}", amounts.largest(), 1),
    ):
        about = f"{name}, {suffix}", f"{sends} {phrase}"
        yield setting.measure("amounts", *about, "amount", "weights", carried=carried), values
    largest = counterparties(side, side.weights, setting)[1]
    for suffix, phrase, values in (
        ("variation", "with amounts that vary by {}", amounts.variation()),
        ("share repeated", "of which {} have the same amount as another", amounts.repeated()),
        (
            "share with one node",
            f"with {{}} of the amount {words.preposition} a single node",
            share(largest, totals),
        ),
    ):
        about = f"{name}, {suffix}", f"{sends} {phrase}"
        yield setting.measure("amounts", *about, "share", "weights"), values


def counterparties(side: Side, values: Array, setting: Setting) -> tuple[Array, Array]:
    """Each node's number of counterparties, and the largest sum of `values` with one of them."""
    distinct, largest = np.zeros(side.node_count, np.int32), np.zeros(side.node_count)
    slots, sums = setting.zeros, np.empty(side.counts.max() + 1)
    _counterparties(side.starts, side.others, values, slots, sums, distinct, largest)
    return distinct, largest


@kernel
def _counterparties(
    starts: Array,
    others: Array,
    values: Array,
    slots: Array,
    sums: Array,
    distinct: Array,
    largest: Array,
) -> None:
    """`slots` has each counterparty's place in `sums`, from 1 on."""
    for node in range(len(distinct)):
        for entry in range(starts[node], starts[node + 1]):
            other = others[entry]
            if not slots[other]:
                distinct[node] += 1
                slots[other], sums[distinct[node]] = distinct[node], 0
            sums[slots[other]] += values[entry]
            largest[node] = max(largest[node], sums[slots[other]])
        for entry in range(starts[node], starts[node + 1]):
            slots[others[entry]] = 0
