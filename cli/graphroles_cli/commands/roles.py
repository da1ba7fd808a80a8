"""`graphroles roles`: what is stored about each role."""

from typing import Any

import click

import graphroles

from ..connection import Server, connection_options
from ..listing import prefix_option
from ..terminal import output_options, say


@click.command("roles")
@prefix_option
@connection_options
@output_options
def command(server: Server, prefix: str | None) -> dict[str, Any]:
    """Describe each role: what sets it apart, its typical nodes, and whom it links to."""
    with server.connect() as db:
        record = graphroles.stored_run(db, prefix)
    roles, method = record.profiles, record.settings["method"]
    groups = f"{len(roles)} {record.settings.get('finds', 'roles')}"
    say(f"{record.prefix}: {groups} of {record.node_count:,} nodes, found by {method}.")
    say(f"Run on {record.began:%Y-%m-%d at %H:%M} UTC. Its selection: {record.flags}")
    for role in roles:
        traits = [f"{role.phrase(name)} ({role.contrasts[name]:+.1f} sd)" for name in role.traits]
        partners = sorted(role.links.items(), key=lambda link: -link[1])[:3]
        links = [f"role {number} ({share:.0%})" for number, share in partners]
        if (
            role.links
            and record.settings["write_label"]
            and (rest := 1 - sum(role.links.values())) > 0.005
        ):
            links.append(f"other labels ({rest:.0%})")
        say()
        say(f"Role {role.number}: {role.name}")
        say(f"  nodes       {role.size:,} ({role.size / sum(each.size for each in roles):.1%})")
        if role.description:
            say(f"  in words    {role.description}")
        if role.precision is not None:
            say(f"  rule        {role.rule} ({role.precision:.0%} of those it picks are members)")
        say(f"  stands out  {'; '.join(traits) or 'in nothing: near the average'}")
        say(f"  typical     {', '.join(map(str, role.typical))}")
        say(f"  links to    {', '.join(links) or 'no role'}")
    stored = {"prefix": record.prefix, "run": record.run, "nodes": record.node_count}
    return stored | {"method": method, "roles": [role.to_json() for role in roles]}
