"""Roles, printed."""

from graphroles.roles.naming import phrase
from graphroles.roles.records import Role

from .terminal import say, table


def list_roles(roles: list[Role]) -> None:
    rows = (
        (role.number, f"{role.size:,}", role.name, ", ".join(map(str, role.typical[:3])))
        for role in roles
    )
    table(["role", "nodes", "name", "typical"], rows, right=["role", "nodes"])


def explain_roles(roles: list[Role]) -> None:
    total = sum(role.size for role in roles)
    for role in roles:
        traits = [f"{phrase(name, role)} ({role.contrasts[name]:+.1f} sd)" for name in role.traits]
        partners = sorted(role.links.items(), key=lambda link: -link[1])[:3]
        links = [f"role {number} ({share:.0%})" for number, share in partners]
        say(f"Role {role.number}: {role.name}")
        say(f"  nodes       {role.size:,} ({role.size / total:.1%})")
        say(f"  stands out  {'; '.join(traits) or 'in nothing: near the average'}")
        say(f"  typical     {', '.join(map(str, role.typical))}")
        say(f"  links to    {', '.join(links) or 'no role'}")
        say()
