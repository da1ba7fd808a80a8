"""Short, distinct names from measured profiles."""

from collections import Counter
from dataclasses import replace

from ..compute.arrays import Array
from .measures import Measured
from .records import Role

MANY = 5
DRIFT = 0.75
"""A profile holds while no measure's contrast has moved by more than this."""


def name_roles(
    roles: list[Role], measured: Measured, communities: bool, known: list[Role]
) -> list[Role]:
    earlier = {role.number: role for role in known}
    names = {
        role.number: earlier[role.number].name
        for role in roles
        if role.number in earlier and _holds(role, earlier[role.number])
    }
    sizes = [role.size for role in roles]
    usual = float(sizes @ measured.values[:, measured.names.index("degree")]) / sum(sizes)
    plain = {}
    for role, row, contrasts in zip(roles, measured.values, measured.contrasts, strict=True):
        values = dict(zip(measured.names, row.tolist(), strict=True))
        label = _label(values, contrasts)
        what = _topic(role) if communities else _flow(values) or _shape(values, usual)
        plain[role.number] = label + what
    namesakes = Counter(plain.values())
    for role in (role for role in roles if role.number not in names):
        name = plain[role.number]
        rivals = [other for other in roles if other is not role and plain[other.number] == name]
        choices = [name] if namesakes[name] == 1 else []
        # Failing a detail of its own, one that sets it apart from the largest namesake will do.
        for others in (rivals, sorted(rivals, key=lambda rival: -rival.size)[:1]):
            choices += [f"{name}, {detail}" for detail in _details(role, others)]
        free = (choice for choice in choices if choice not in names.values())
        names[role.number] = next(free, f"{name} (role {role.number})")
    return [replace(role, name=names[role.number]) for role in roles]


def _holds(role: Role, earlier: Role) -> bool:
    common = role.contrasts.keys() & earlier.contrasts.keys()
    return all(
        abs(role.contrasts[name] - earlier.contrasts[name])
        <= DRIFT * max(1, abs(earlier.contrasts[name]) / 3)
        for name in common
    )


def _label(values: dict[str, float], contrasts: Array) -> str:
    """Named only where it tells this role from others."""
    telling = (name for name, contrast in zip(values, contrasts, strict=True) if contrast > 0)
    labels = [name[1:] for name in telling if name[0] == ":" and values[name] >= 0.9]
    return f"{'/'.join(labels[:2])}: " if labels else ""


def _topic(role: Role) -> str:
    words = [trait[1:] for trait in role.traits if trait[0] == "@"]
    return ", ".join(words[:3]) if words else f"community around {role.typical[0]}"


def _flow(values: dict[str, float]) -> str | None:
    """A name for a role whose main relationship type runs one way."""
    kinds = [name.removeprefix("outgoing") for name in values if name.startswith("outgoing")]
    flows = [
        (values[f"outgoing{kind}"], values[f"incoming{kind}"], kind)
        for kind in kinds
        if not kind.endswith(" weight")
    ]
    if not flows:
        return None
    sent, received, kind = max(flows, key=lambda flow: flow[0] + flow[1])
    if max(sent, received) < max(0.5, 3 * min(sent, received)):
        return None
    if received > sent:
        relay = " and passes on" if sent >= 0.75 else ""
        return f"receives{kind} from {_amount(received)}{relay}"
    # A type such as OWNS or contains is its own verb.
    verb = kind[1:] if kind.lower().endswith("s") else f"sends{kind} to"
    verb = "links to" if verb == "links" else verb
    return f"{verb} {_amount(sent)}"


def _amount(count: float) -> str:
    return "one" if count < 1.5 else "a few" if count < MANY else "many"


def _shape(values: dict[str, float], usual: float) -> str:
    degree, around = values["degree"], values["neighbours' degree"]
    clustering, core = values["clustering"], values["core number"]
    rules = {
        "isolated": degree < 0.5,
        "half of a pair": degree < 1.2 and around < 1.2,
        "leaf of a hub": degree < 1.5 and around >= max(3.5, usual),
        "leaf": degree < 1.5,
        "hub of leaves": degree >= 2.5 and values["share of leaf neighbours"] >= 0.5,
        "clique member": clustering >= 0.85 and core >= 2.5 and around < 4 * degree,
        "hub": degree >= max(MANY, 3 * usual) and degree >= 0.7 * around,
        "satellite of hubs": around >= 4 * degree and around >= 3 * usual,
        "triangle corner": clustering >= 0.85 and degree < 2.5,
        "clique gateway": clustering >= 0.5 and core >= 2.5 and around < degree < 1.5 * core,
        "bridge": clustering <= 0.1 and values["neighbours' clustering"] * min(degree, 3) >= 0.55,
        "chain link": clustering <= 0.1 and degree < 2.5,
        "well connected": degree >= max(MANY, 2 * usual),
        "close-knit": clustering >= 0.3,
    }
    return next((name for name, applies in rules.items() if applies), "connector")


def _details(role: Role, rivals: list[Role]) -> list[str]:
    """What tells a role from its namesakes, the clearest first. Degree is the easiest to read."""

    def gap(name: str) -> float:
        gaps = (abs(role.contrasts[name] - rival.contrasts[name]) for rival in rivals)
        return min(gaps, default=0) * (3 if name == "degree" else 1)

    return [
        phrase(name, role)
        for name in sorted(role.measures, key=gap, reverse=True)
        if all(phrase(name, role) != phrase(name, rival) for rival in rivals)
    ]


def phrase(name: str, role: Role) -> str:
    """One of a role's measures in words."""
    value = role.measures[name]
    # A mean of weights that are mostly zero would be an amount that no member has.
    if name[0] == "@" or name.endswith(" weight"):
        return f"{'high' if role.contrasts[name] > 0 else 'low'} {name.removeprefix('@')}"
    if name[0] == ":":
        return f"{value:.0%} {name[1:]}"
    number = f"{float(f'{value:.2g}'):,.10g}" if value < 1 or value >= 10 else f"{value:.0f}"
    wordings = {
        "degree": f"about {number} link{'s' * (number != '1')}",
        "neighbours' degree": f"neighbours have about {number} link{'s' * (number != '1')}",
        "clustering": f"{value:.0%} of neighbours linked",
        "neighbours' clustering": f"neighbours {value:.0%} clustered",
        "share of leaf neighbours": f"{value:.0%} leaf neighbours",
    }
    counted = name.startswith(("outgoing", "incoming", "links of"))
    things = name.replace("links", "link", 1) if round(value) == 1 else name
    return wordings.get(name, f"{value:.0f} {things}" if counted else f"{name} {number}")
