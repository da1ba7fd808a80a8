"""Fills the template."""

from __future__ import annotations

import shlex
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..atomic import check_writable, whole_or_absent
from ..compute.progress import track
from ..compute.run import Run, usable_cores
from ..compute.threads import single_threaded_libraries
from ..errors import OptionError
from ..excerpt import Contents, FoundRoles
from ..measuring.measure import Measure
from . import columns, queries, role_tables
from .groups import groups_of
from .terms import TERMS, terms_in

TEMPLATES = Path(__file__).with_name("templates")
LIBRARIES = ("preact", "htm")
SCRIPTS = ("data", "parts", "drawing", "map", "table", "search", "panel", "app")
FLAGS = {"labels": "label", "types": "type", "attributes": "attribute", "parameters": "param"}
"""The readers' keywords that are spelt otherwise on the command line."""


def check_report_path(path: str | Path) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm") or Path(path).is_dir():
        raise OptionError(f"A report is one HTML file, which {path} is not. End the name in .html.")
    check_writable(path)


def write_page(contents: Contents, path: str | Path) -> None:
    with track("Drawing the report"), single_threaded_libraries(), whole_or_absent(path) as draft:
        draft.write_text(_render(contents), "utf-8", "replace")


def _render(contents: Contents) -> str:
    found, (groups, group_of) = contents.found, groups_of(contents)
    parts = _role_parts(contents, found) if isinstance(found, FoundRoles) else {"roles": []}
    drawn = [each.row for each in parts.get("exemplars", {}).values()]
    communities = contents.settings.get("finds") == "communities"
    noun, nouns = ("community", "communities") if communities else ("role", "roles")
    selection = _as_flags(contents.provenance.selection)
    data = {
        "noun": noun,
        "held": len(contents.nodes),
        "total": contents.total,
        "ranked": contents.ranked,
        "hunted": contents.settings.get("positive") is not None,
        "directed": contents.graph.directed,
        "types": contents.graph.type_names,
        "labelSets": contents.graph.label_sets,
        "shown": list(contents.shown),
        "groups": [asdict(group) for group in groups],
        "sizes": [role.size for role in parts["roles"]],
        "terms": TERMS,
        "queries": list(queries.node_queries(contents).items()),
        "explain": _explain_command(contents),
        "explainsInPython": not contents.provenance.stored,
        "widths": {
            "said": columns.UNUSUAL,
            "alike": columns.LOOK_ALIKES,
            "reasons": columns.REASONS,
        },
        "scoreSteps": columns.SCORE_STEPS,
        "columns": columns.node_columns(contents, group_of, drawn, Run(threads=usable_cores())),
    }
    page = _environment().get_template("roles.html" if parts["roles"] else "worklist.html")
    return page.render(
        parts,
        contents=contents,
        settings=contents.settings,
        provenance=contents.provenance,
        selection=selection,
        made=datetime.now(UTC),
        noun=noun,
        nouns=nouns,
        groups=groups,
        queries=queries.example_queries(contents),
        data=data,
        libraries=[_asset(f"vendor/{name}.js") for name in LIBRARIES],
        script=Markup("\n").join(_asset(f"script/{name}.js") for name in SCRIPTS),
        style=_asset("report.css"),
    )


def _role_parts(contents: Contents, found: FoundRoles) -> dict[str, Any]:
    measures, profiles = role_tables.profile_table(contents, found)
    return {
        "roles": found.profiles,
        "exemplars": role_tables.exemplars(contents, found),
        "member_queries": [queries.members_query(contents, x.number) for x in found.profiles],
        "phrases": [text for x in found.profiles for text in (x.name, *map(x.phrase, x.traits))],
        "measures": measures,
        "profiles": profiles,
        "flows": found.flows,
        "flow_list": role_tables.flow_list(found),
        "in_matrix": role_tables.in_matrix(found.flows) if found.flows else [],
    }


def _explain_command(contents: Contents) -> tuple[str, str]:
    """What comes before a node's id, and after it."""
    if contents.provenance.stored:
        return shlex.join(["graphroles", "explain", "--prefix", contents.prefix]) + " ", ""
    name = "result" if isinstance(contents.found, FoundRoles) else "prediction"
    return f"graphroles.explain({name}, ", ")"


def _as_flags(selection: Any) -> str:
    """A reader's keywords, as they are typed in a shell."""
    words = []
    for name, given in selection.items():
        flag = "--" + FLAGS.get(name, name).replace("_", "-")
        if isinstance(given, bool):
            words.append(flag if given else {"directed": "--undirected"}.get(name, f"--no-{name}"))
        elif isinstance(given, dict):
            words += [word for key in given for word in (flag, f"{key}={given[key]}")]
        elif given is not None:
            values = given if isinstance(given, list | tuple) else [given]
            words += [word for value in values for word in (flag, str(value))]
    return shlex.join(words)


def _environment() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"grouped": "{:,}".format, "rounded": Measure("", "").shown}
    templates.globals["terms_in"] = terms_in
    return templates


def _asset(name: str) -> Markup:
    return Markup((TEMPLATES / name).read_text("utf-8"))
