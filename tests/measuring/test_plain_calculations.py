"""Every measure, against loops over the rows of small random graphs."""

from collections import Counter, namedtuple
from itertools import pairwise
from statistics import mean, median

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import graphroles
from graphroles import Graph, Run, Yardsticks

Link = namedtuple("Link", "other amount type time")
WORDS = {"out": ("outgoing ", "targets"), "in": ("incoming ", "sources"), "": ("", "neighbours")}


class Plain:
    """A random graph, and its measures worked out one node at a time."""

    def __init__(self, seed, directed, weighted, timed, typed, nodes=9, count=45):
        random = np.random.default_rng(seed)
        pairs = [(a, b) for a, b in random.integers(nodes - 1, size=(count, 2)).tolist() if a != b]
        amounts = random.choice([3, 9.5, 10, 40, 950, 1000.25], len(pairs)).tolist()
        types = random.choice(["A", "B"], len(pairs)).tolist()
        times = np.where(
            random.random(len(pairs)) < 0.1, np.nan, random.integers(60, size=len(pairs))
        )
        times[:3] += 150  # so that the windows hold several events, but not all
        self.graph = Graph.from_edges(
            pairs,
            nodes=range(nodes),
            weights=amounts if weighted else None,
            types=types if typed else None,
            times=times if timed else None,
            directed=directed,
        )
        self.weighted, self.timed, self.typed, self.nodes = weighted, timed, typed, range(nodes)
        self.sides = ("out", "in") if directed else ("",)
        self.links = {(node, side): [] for node in self.nodes for side in self.sides}
        for (a, b), amount, kind, time in zip(pairs, amounts, types, times.tolist(), strict=True):
            rest = amount if weighted else 1, kind, time if timed else 0
            self.links[a, self.sides[0]].append(Link(b, *rest))
            self.links[b, self.sides[-1]].append(Link(a, *rest))
        self.yardsticks = Yardsticks.of(self.graph, Run())
        pace = self.yardsticks.pace
        self.soon, self.period = (pace / 8 + 1e-9, pace * 4 + 1e-9) if timed else (0, 0)
        self.end = float(np.nanmax(times))

    def dated(self, node, side):
        return sorted((x for x in self.links[node, side] if x.time == x.time), key=lambda x: x.time)

    def own(self, node):
        found = {}
        for side in self.sides:
            found |= self.volume(node, side)
            found |= self.gaps(node, side) if self.timed else {}
        found |= self.activity(node) if self.timed else {}
        if self.graph.directed:
            found |= self.balance(node) | self.circuits(node)
            found |= self.delays(node) if self.timed else {}
        return found

    def volume(self, node, side):
        links, (which, ends) = self.links[node, side], WORDS[side]
        repeats, amounts = Counter(x.other for x in links), [x.amount for x in links]
        found = {
            f"{which}links": len(links),
            f"{which}links, most with one node": max(repeats.values(), default=0),
        }
        if side:
            found[ends] = len(repeats)
        if self.weighted:
            with_one = [sum(x.amount for x in links if x.other == other) for other in repeats]
            stats = {
                "total": sum(amounts),
                "median": median(amounts or [0]),
                "least": min(amounts, default=0),
                "largest": max(amounts, default=0),
                "variation": variation(amounts),
                "share repeated": mean([amounts.count(x) > 1 for x in amounts] or [0]),
                "share with one node": ratio(max(with_one, default=0), sum(amounts)),
            }
            found |= {f"{which}amount, {name}": value for name, value in stats.items()}
        for kind in "AB" if self.typed else "":
            own, name = [x for x in links if x.type == kind], f"{kind} {side}".strip()
            found |= {f"{name}, count": len(own), f"{name}, nodes": len({x.other for x in own})}
            if self.weighted:
                found[f"{name}, amount"] = sum(x.amount for x in own)
        return found

    def gaps(self, node, side):
        links, (which, ends), span = self.dated(node, side), WORDS[side], self.yardsticks.span
        gaps = [b.time - a.time for a, b in pairwise(links)]
        bursts = [{y.other for y in links if 0 <= y.time - x.time <= self.soon} for x in links]
        recent = [self.end - x.time <= span / 5 + 1e-9 for x in links]
        return {
            f"{which}links, median gap": median(gaps or [span]),
            f"{which}links, least gap": min(gaps, default=span),
            f"{which}links, variation of gaps": variation(gaps),
            f"{which}links, share recent": mean(recent or [0]),
            f"{ends} in a burst": max(map(len, bursts), default=0),
        }

    def activity(self, node):
        times = [x.time for side in self.sides for x in self.dated(node, side)]
        times = times or [self.end - self.yardsticks.span]
        return {
            "time active": max(times) - min(times),
            "share of late links": mean(2 * time > min(times) + max(times) for time in times),
            "time since first seen": self.end - min(times),
            "time since last seen": self.end - max(times),
        }

    def balance(self, node):
        out, into = self.links[node, "out"], self.links[node, "in"]
        targets = {x.other for x in out}
        found = {
            "share of links outgoing": ratio(len(out), len(out) + len(into)),
            "share of targets that send back": ratio(
                len(targets & {x.other for x in into}), len(targets)
            ),
        }
        if self.weighted:
            sent, received = (sum(x.amount for x in links) for links in (out, into))
            found["share passed on"] = min(ratio(sent, received), 1)
        return found

    def delays(self, node):
        out, into, span = self.dated(node, "out"), self.dated(node, "in"), self.yardsticks.span
        received = sum(x.amount for x in into)
        waits = [
            min((y.time - x.time for y in out if y.time >= x.time), default=span) for x in into
        ]
        found = {
            "share passed on soon": ratio(most_passed(into, out, self.soon), received),
            "share passed on later": ratio(most_passed(into, out, self.period), received),
            "median wait": median(waits or [span]),
        }
        if self.weighted:
            soon, later = (
                [
                    x.amount
                    for x in into
                    if any(
                        0 <= y.time - x.time <= window and 0.8 <= y.amount / x.amount <= 1
                        for y in out
                    )
                ]
                for window in (self.soon, self.period / 4)
            )
            found |= {
                "share forwarded soon": ratio(sum(soon), received),
                "share forwarded": ratio(sum(later), received),
                "amount forwarded": sum(later),
                "links forwarded": len(later),
            }
        return found

    def circuits(self, node):
        def two_steps(side, sign):
            return [
                (x.other, y.other, y.time)
                for x in self.dated(node, side)
                for y in self.dated(x.other, side)
                if 0 <= sign * (y.time - x.time) <= self.period and y.other != node
            ]

        def widest(paths):
            ways = Counter(end for _, end in {path[:2] for path in paths})
            return max((count for count in ways.values() if count > 1), default=0)

        ahead, behind = two_steps("out", 1), two_steps("in", -1)
        threes = {
            end
            for _, end, time in ahead
            for x in self.dated(node, "in")
            if x.other == end and x.time >= time
        }
        fours = {
            end
            for way, end, time in ahead
            for way_back, start, later in behind
            if start == end and way != way_back and later >= time
        }
        return {
            "cycles of 3": len(threes),
            "cycles of 4": len(fours),
            "fan out": widest(ahead),
            "fan in": widest(behind),
        }

    def value(self, column, name, node, own):
        """Of a neighbour's measure too, as `scaled` gives it."""
        for side in self.sides:
            if name.startswith(prefix := f"{WORDS[side][1]}' "):
                links, rest = self.links[node, side], name.removeprefix(prefix)
                total = sum(x.amount * self.value(column, rest, x.other, own) for x in links)
                return ratio(total, sum(x.amount for x in links))
        return float(column.scaled(np.array(float(own[node][name]))))


def ratio(part, whole):
    return part / whole if whole else 0


def variation(values):
    return ratio(sum(abs(x - mean(values)) for x in values), sum(values))


def most_passed(into, out, window):
    """The largest flow from incoming amounts to outgoing ones that follow within the window."""
    pairs = [
        (i, j)
        for i, x in enumerate(into)
        for j, y in enumerate(out)
        if 0 <= y.time - x.time <= window
    ]
    if not pairs:
        return 0
    uses = [[i == at for i, _ in pairs] for at in range(len(into))]
    uses += [[j == at for _, j in pairs] for at in range(len(out))]
    return -linprog(-np.ones(len(pairs)), np.array(uses, float), [x.amount for x in into + out]).fun


@pytest.mark.parametrize(
    ("directed", "weighted", "timed", "typed"),
    [
        (True, True, True, True),
        (True, False, True, False),
        (True, True, False, False),
        (True, False, False, True),
        (False, True, True, True),
        (False, False, True, False),
    ],
)
@settings(max_examples=8)
@given(seed=st.integers(0, 9999))
def test_every_measure_of_relationships(directed, weighted, timed, typed, seed):
    plain = Plain(seed, directed, weighted, timed, typed)
    table = graphroles.measure(plain.graph, Run())
    own = [plain.own(node) for node in plain.nodes]
    columns = [column for column in table.columns if column.topic != "shape"]
    assert {column.name for column in columns if not column.hops} == set(own[0])
    for column in columns:
        found = table.column(column.name)
        if column.hops:
            expected = [plain.value(column, column.name, node, own) for node in plain.nodes]
            found = column.scaled(found)
        else:
            expected = [each[column.name] for each in own]
        assert found == pytest.approx(expected, rel=2e-5, abs=2e-5), column.name


@pytest.mark.parametrize("seed", range(3))
def test_the_shape_agrees_with_networkx(seed):
    known = nx.gnm_random_graph(30, 50, seed)
    found = graphroles.measures(Graph.from_networkx(known))
    clustering, cores = nx.clustering(known), nx.core_number(known)
    for node, others in known.adjacency():
        degrees = [known.degree[other] for other in others] or [0]
        assert found.loc[node].to_dict() == pytest.approx(
            {
                "degree": len(others),
                "clustering": clustering[node],
                "core number": cores[node],
                "neighbours' degree": np.expm1(np.log1p(degrees).mean()),
                "neighbours' clustering": mean([clustering[other] for other in others] or [0]),
                "share of leaf neighbours": mean(degree == 1 for degree in degrees),
            },
            rel=1e-5,
        )
