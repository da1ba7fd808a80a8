"""Fills the template."""

from __future__ import annotations

from itertools import cycle
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from ..atomic import check_writable, whole_or_absent
from ..compute.progress import track
from ..errors import OptionError
from ..excerpt import Contents
from . import figures
from .drawing import Drawing
from .queries import example_queries

PALETTE = [
    *["#4269d0", "#efb118", "#e8553f", "#3ca951", "#a463f2", "#1fb5c4", "#ff8ab7", "#9c6b4e"],
    *["#1c2f73", "#a5c234", "#a31545", "#97bbf5", "#f57c18", "#14665c", "#d633c1", "#7a7a1f"],
]


def check_report_path(path: str | Path) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm") or Path(path).is_dir():
        raise OptionError(f"A report is one HTML file, which {path} is not. End the name in .html.")
    check_writable(path)


def write_page(contents: Contents, path: str | Path) -> None:
    with track("Drawing the report"), whole_or_absent(path) as draft:
        draft.write_text(_render(contents), "utf-8", "replace")


def _render(contents: Contents) -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["grouped"] = "{:,}".format
    roles = {role.number: role for role in contents.profiles}
    colours = dict(zip(roles, cycle(PALETTE)))
    charts = {
        "map": figures.role_map(contents, colours),
        "profiles": figures.profile_map(contents),
        "flows": figures.flows(contents, colours),
    }
    return templates.get_template("report.html").render(
        contents=contents,
        roles=roles,
        total=sum(role.size for role in contents.profiles),
        colours=colours,
        charts={name: chart for name, chart in charts.items() if chart},
        drawings={number: Drawing.of(each) for number, each in contents.neighbourhoods.items()},
        queries=example_queries(contents),
        plotly=get_plotlyjs(),
    )
