"""A generated bank, where laundering hides among ordinary payments and innocent look-alikes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..compute.arrays import Array
from ..errors import OptionError
from ..graph.graph import Graph

START, DAYS = pd.Timestamp("2025-01-01"), 90
FEWEST = 500
BUSINESSES = {"shop": 0.025, "employer": 0.01}
LOOK_ALIKES = {"landlord": 0.015, "treasurer": 0.015, "tradesperson": 0.025, "saver": 0.04}
LAUNDERERS = {"mule": 0.02, "smurf": 0.015, "cycler": 0.0125, "collector": 0.0025}
SHARES = BUSINESSES | LOOK_ALIKES | LAUNDERERS
"""Of all accounts. The rest are customers."""


@dataclass(frozen=True, eq=False)
class Bank:
    accounts: pd.DataFrame
    """`id`, `kind`, and `bad`: whether the account launders money."""
    transactions: pd.DataFrame
    """`source`, `target`, `amount` and `at`, in the order of time."""

    def graph(self) -> Graph:
        """The accounts, in their order, and their payments. It holds neither `kind` nor `bad`."""
        paid = self.transactions
        return Graph.from_edges(
            paid[["source", "target"]].to_numpy(object),
            nodes=self.accounts["id"].tolist(),
            weights=paid["amount"].to_numpy(),
            times=paid["at"].to_numpy(),
            directed=True,
        )


def bank(seed: int = 0, accounts: int = 4000) -> Bank:
    """Three months of a bank's payments. One account in twenty launders money.

    Mules pass on what victims pay them. Smurfs carry the pieces of a large sum to a collector.
    Cyclers send money round a ring. All of them also earn, shop and pay rent as others do.
    Landlords, club treasurers, tradespeople and savers gather money or pass it on, innocently.
    """
    if accounts < FEWEST:
        raise OptionError(f"A bank needs at least {FEWEST} accounts, to have some of every kind.")
    ledger = _Ledger(accounts, np.random.default_rng(seed))
    for activity in (_earn, _shop, _rent, _share, _club, _trade, _mule, _smurf, _cycle):
        activity(ledger)
    ids = np.array([f"A{number}" for number in range(10_000, 10_000 + accounts)], object)
    sources, targets, amounts, days = map(np.concatenate, zip(*ledger.rows, strict=True))
    paid = pd.DataFrame(
        {
            "source": ids[sources],
            "target": ids[targets],
            "amount": np.maximum(amounts, 1).round(2),
            "at": START + pd.to_timedelta((days * 86400).astype(np.int64), unit="s"),
        }
    )[(sources != targets) & (days < DAYS)]
    bad = np.isin(ledger.kinds, list(LAUNDERERS))
    return Bank(
        pd.DataFrame({"id": ids, "kind": ledger.kinds, "bad": bad}),
        paid.sort_values("at", kind="stable", ignore_index=True),
    )


class _Ledger:
    """The accounts, and the payments so far. Times are in days."""

    def __init__(self, count: int, random: np.random.Generator) -> None:
        self.random = random
        special = np.repeat(list(SHARES), [round(share * count) for share in SHARES.values()])
        self.kinds = random.permutation(np.r_[special, ["customer"] * (count - len(special))])
        self.people = np.flatnonzero(~np.isin(self.kinds, list(BUSINESSES)))
        self.liveliness = random.lognormal(0, 0.7, count)
        self.rows: list[list[Array]] = []

    def of(self, kind: str) -> Array:
        return np.flatnonzero(self.kinds == kind)

    def pay(self, sources: Array, targets: Array, amounts: Array, days: Array) -> None:
        columns = np.broadcast_arrays(sources, targets, amounts, days)
        self.rows.append([column.ravel() for column in columns])

    def pick(self, accounts: Array, count: int) -> Array:
        """Some of the accounts, with repeats, and the lively ones more often."""
        weights = self.liveliness[accounts]
        return self.random.choice(accounts, count, p=weights / weights.sum())

    def some(self, accounts: Array, share: float) -> Array:
        return accounts[self.random.random(len(accounts)) < share]

    def several(self, accounts: Array, mean: float) -> Array:
        """Each account, repeated about `mean` times, and more if it is lively."""
        return accounts.repeat(self.random.poisson(mean * self.liveliness[accounts]))

    def amounts(self, median: float, spread: float, count: int) -> Array:
        """People round about half of their payments, whatever those are for."""
        exact = self.random.lognormal(np.log(median), spread, count)
        return np.where(self.random.random(count) < 0.5, np.ceil(exact / 10) * 10, exact)

    def days(self, count: int) -> Array:
        return self.random.uniform(0, DAYS, count)

    def later(self, days: Array, median: float) -> Array:
        return days + self.random.lognormal(np.log(median), 1, days.shape)

    def monthly(self, count: int) -> Array:
        """A row for each month, with the same day in each column."""
        return self.random.uniform(0, 28, count) + np.arange(0, DAYS, 30)[:, None]


def _earn(ledger: _Ledger) -> None:
    """Wages. Savers move most of theirs on at once, and shops pay their suppliers."""
    random, savers, shops = ledger.random, ledger.of("saver"), ledger.of("shop")
    earners = np.union1d(ledger.some(ledger.people, 0.8), savers)
    employers = ledger.pick(ledger.of("employer"), len(earners))
    wages = ledger.amounts(2200, 0.45, len(earners))
    days = ledger.monthly(len(ledger.kinds))[:, employers] + random.uniform(0, 0.1, len(earners))
    ledger.pay(employers, earners, wages, days)
    saving = np.isin(earners, savers)
    saved = wages[saving] * random.uniform(0.5, 1, len(savers))
    partners = ledger.pick(ledger.people, len(savers))
    ledger.pay(savers, partners, saved, ledger.later(days[:, saving], 0.4))
    count = len(buyers := ledger.several(shops, 8))
    suppliers = ledger.pick(ledger.of("employer"), count)
    ledger.pay(buyers, suppliers, ledger.amounts(2500, 0.9, count), ledger.days(count))


def _shop(ledger: _Ledger) -> None:
    """Everybody has a few usual shops."""
    usual = ledger.several(ledger.people, 3)
    visits = ledger.random.geometric(0.45, len(usual))
    shops, count = ledger.pick(ledger.of("shop"), len(usual)).repeat(visits), visits.sum()
    ledger.pay(usual.repeat(visits), shops, ledger.amounts(45, 1.1, count), ledger.days(count))


def _rent(ledger: _Ledger) -> None:
    """A landlord gathers the rents, and most of them go on to the mortgage."""
    landlords = ledger.of("landlord")
    tenants = ledger.some(ledger.people, 0.12)
    owners = ledger.random.choice(landlords, len(tenants))
    rents, due = ledger.amounts(800, 0.35, len(tenants)), ledger.monthly(len(ledger.kinds))
    ledger.pay(tenants, owners, rents, ledger.later(due[:, owners], 0.7))
    gathered = np.bincount(owners, rents, len(ledger.kinds))[landlords]
    mortgages = gathered * ledger.random.uniform(0.6, 0.98, len(landlords))
    lenders = ledger.pick(ledger.of("employer"), len(landlords))
    ledger.pay(landlords, lenders, mortgages, ledger.later(due[:, landlords] + 2, 1))


def _share(ledger: _Ledger) -> None:
    """Friends pay each other. Some of it is paid back, or handed on. Strangers buy used goods."""
    people, random = ledger.people, ledger.random

    def friends(accounts: Array) -> Array:
        steps = random.choice([-3, -2, -1, 1, 2, 3], len(accounts))
        near: Array = circle[(places[accounts] + steps) % len(circle)]
        return near

    circle, places = random.permutation(people), np.zeros(len(ledger.kinds), int)
    places[circle] = np.arange(len(circle))
    payers = ledger.several(people, 1.5)
    amounts, days = ledger.amounts(90, 1.3, len(payers)), ledger.days(len(payers))
    while len(payers):
        ledger.pay(payers, payees := friends(payers), amounts, days)
        on = random.random(len(payers)) < 0.25
        payers, amounts, days = payees[on], amounts[on], ledger.later(days[on], 2)
    count = len(buyers := ledger.several(people, 0.6))
    sellers = ledger.pick(people, count)
    ledger.pay(buyers, sellers, ledger.amounts(400, 1.2, count), ledger.days(count))


def _club(ledger: _Ledger) -> None:
    """A treasurer collects equal dues within days, and pays nearly all of it to one shop."""
    random = ledger.random
    for treasurer in ledger.of("treasurer"):
        members = ledger.pick(ledger.people, int(random.integers(4, 16)))
        for day in ledger.days(int(random.integers(1, 4))):
            dues, days = ledger.amounts(120, 0.9, 1), ledger.later(np.full(len(members), day), 0.8)
            ledger.pay(members, treasurer, dues, days)
            total = dues * len(members) * random.uniform(0.85, 1)
            shop = ledger.pick(ledger.of("shop"), 1)
            ledger.pay(treasurer, shop, total, ledger.later(days.max(keepdims=True), 0.5))


def _trade(ledger: _Ledger) -> None:
    """Strangers pay large sums, and much of each soon goes to a supplier or a mate."""
    count = len(hired := ledger.several(ledger.of("tradesperson"), 5))
    bills, days = ledger.amounts(900, 0.9, count), ledger.days(count)
    ledger.pay(ledger.pick(ledger.people, count), hired, bills, days)
    shops, mates = ledger.pick(ledger.of("shop"), count), ledger.pick(ledger.people, count)
    costs = bills * ledger.random.uniform(0.3, 0.95, count)
    paid = np.where(ledger.random.random(count) < 0.6, shops, mates)
    ledger.pay(hired, paid, costs, ledger.later(days, 1))


def _mule(ledger: _Ledger) -> None:
    """For a few weeks victims pay a mule, who passes most of it to a collector, or spends it."""
    random = ledger.random
    for mule in ledger.of("mule"):
        count = int(random.integers(2, 8))
        taken = ledger.amounts(900, 0.9, count)
        days = random.uniform(0, DAYS - 25) + random.uniform(0, 21, count)
        ledger.pay(ledger.pick(ledger.people, count), mule, taken, days)
        exits = np.r_[random.choice(ledger.of("collector"), 2), ledger.pick(ledger.of("shop"), 2)]
        passed = taken * random.uniform(0.8, 0.98, count)
        ledger.pay(mule, random.choice(exits, count), passed, ledger.later(days, 0.4))


def _smurf(ledger: _Ledger) -> None:
    """A large sum is cut into pieces, which go through a crew of smurfs to one collector."""
    random, smurfs = ledger.random, ledger.random.permutation(ledger.of("smurf"))
    for crew in np.array_split(smurfs, max(len(smurfs) // 6, 1)):
        origin = ledger.pick(ledger.of("shop"), 1)
        collector = random.choice(ledger.of("collector"))
        for day in random.uniform(0, DAYS - 7, random.integers(1, 4)):
            pieces = ledger.amounts(1100, 0.5, len(crew))
            days = ledger.later(np.full(len(crew), day), 1)
            ledger.pay(origin, crew, pieces, days)
            passed = pieces * random.uniform(0.88, 0.99, len(crew))
            ledger.pay(crew, collector, passed, ledger.later(days, 0.8))


def _cycle(ledger: _Ledger) -> None:
    """A sum goes round a ring of accounts, losing a little at each."""
    random, cyclers = ledger.random, ledger.random.permutation(ledger.of("cycler"))
    for ring in np.array_split(cyclers, max(len(cyclers) * 2 // 9, 1)):
        for day in random.uniform(0, DAYS - 14, random.integers(1, 4)):
            sums = ledger.amounts(1500, 0.8, 1) * random.uniform(0.92, 1, len(ring)).cumprod()
            days = day + ledger.later(np.zeros(len(ring)), 0.8).cumsum()
            ledger.pay(ring, np.roll(ring, -1), sums, days)
