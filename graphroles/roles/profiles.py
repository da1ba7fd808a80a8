"""Explains each role: its rule, its name, its measures, its typical nodes and whom it links to."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nsmallest
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..measuring.measure import Measures
from ..measuring.traits import kind_flag
from .communities import community_name
from .flows import Flows
from .links import link_shares
from .naming import SHAPES, rule_in_words
from .role import Condition, Role
from .rules import PROMISED_SHARE, Rule, find_rule
from .sample import RoleSample, tidy
from .subject import Subject

TYPICAL_NODES, MOST_PARTNERS = 5, 24


def describe(subject: Subject, roles: Array, scores: Array, known: Sequence[Role]) -> list[Role]:
    """The roles in order of number. One that is `known` keeps its rule while that holds well."""
    graph, sizes = subject.graph, np.bincount(roles)
    numbers = np.flatnonzero(sizes).tolist()
    place_of = np.full(graph.node_count, len(numbers), np.int32)
    place_of[subject.nodes] = (np.cumsum(sizes > 0, dtype=np.int32) - 1)[roles]
    order = np.argsort(place_of[subject.nodes] + scores.astype(float) / 2)  # from the centre out
    rows = np.split(order, sizes[numbers].cumsum()[:-1])
    members = [subject.nodes[own] for own in rows]
    rules = {role.number: tuple(role.conditions) for role in known}
    earlier = [rules.get(number, ()) for number in numbers]
    explained = dict(
        _explained(subject, members, np.flatnonzero(place_of == len(numbers)), earlier)
    )
    namesakes = Counter(fields["name"] for fields in explained.values())
    flows = Flows.of(graph, place_of, len(numbers))
    shares, profiles = link_shares(graph, place_of, len(numbers), subject.run.local), []
    for place, number in enumerate(numbers):
        partners = np.argsort(-shares[place], kind="stable")[: np.count_nonzero(shares[place])]
        role = Role(
            number=number,
            size=len(members[place]),
            typical=_typical(graph.ids, members[place], scores[rows[place]]),
            links={numbers[x]: tidy(shares[place, x]) for x in partners[:MOST_PARTNERS]},
            flows=flows.leaving(place, numbers),
            **explained[place],
        )
        shared = namesakes[role.name] > 1
        profiles.append(replace(role, name=f"{role.name} (role {number})") if shared else role)
    return profiles


def _explained(
    subject: Subject, members: Sequence[Array], context: Array, earlier: Sequence[Rule]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """For each role's place, the fields that say what sets it apart from the nodes of its kind."""
    graph, places_of = subject.graph, defaultdict(list)
    kinds = [np.unique(graph.kinds[own]).tolist() for own in members] if subject.by_kind else []
    by_kind = bool(kinds) and all(len(each) == 1 for each in kinds)  # an older model's roles mix
    for place in range(len(members)):
        places_of[kinds[place][0] if by_kind else None].append(place)
    for code, places in places_of.items():
        others = context if code is None else context[graph.kinds[context] == code]
        sample = RoleSample.of(subject, [*(members[place] for place in places), others])
        kind = None if code is None else graph.kind_names[code]

        def explain(block: slice, sample: RoleSample, places: list[int], kind: str | None) -> Any:
            place = places[block.start]
            return place, _fields(
                subject, sample, block.start, kind, members[place], earlier[place]
            )

        yield from subject.run.local.map(explain, len(places), sample, places, kind, size=1)


def _fields(
    subject: Subject, sample: RoleSample, part: int, kind: str | None, members: Array, earlier: Rule
) -> dict[str, Any]:
    graph, contest = subject.graph, sample.contest(part)
    first = () if kind is None else (Condition(kind_flag(kind).name, "==", 1),)
    shapes = [SHAPES["isolated"]] if graph.directed else SHAPES.values()
    rule = _true_of(find_rule(contest, first, shapes, earlier), subject.measures, members)
    if subject.communities:
        held = "attributes" in subject.uses
        name = community_name(graph, members, sample.nodes[contest.members], sample.nodes, held)
    else:
        words = rule_in_words(rule[len(first) :], {each.name: each for each in contest.columns})
        name = ": ".join(filter(None, [kind, words])) or "no label"
    described = {"name": name, "conditions": list(rule), "precision": tidy(contest.precision(rule))}
    return described | sample.contrasts(part, {condition.measure for condition in rule})


def _true_of(rule: Rule, measures: Measures, members: Array) -> Rule:
    """The rule, less its last conditions if the sample made them look better than they are."""
    held = np.ones(len(members), bool)
    for count, condition in enumerate(rule):
        held &= condition.holds(measures.column(condition.measure)[members])
        if held.mean() < PROMISED_SHARE:
            degrees = measures.column("degree")[members]
            return rule[:count] or (Condition("degree", ">=", float(degrees.min())),)
    return rule


def _typical(ids: Array, nodes: Array, scores: Array) -> list[Any]:
    """The first of nodes that ascend in outlier score. Ties, perhaps millions, go by id as text."""
    chosen: list[Any] = []
    count = min(TYPICAL_NODES, len(nodes))
    for score in np.unique(scores[:count]):
        tied = ids[nodes[scores == score]].tolist()
        chosen += nsmallest(count - len(chosen), tied, key=str)
    return chosen
