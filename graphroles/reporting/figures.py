"""The charts, as the plain data that plotly.js draws."""

import html
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..excerpt import Contents, Member, drawn_roles
from ..roles.role import Role
from .projection import flatten

Figure = dict[str, Any]
Colours = Mapping[int, str]

LABEL = 60
MOST_MEASURES = 16
SMALLEST_FLOW = 0.02


def role_map(contents: Contents, colours: Colours) -> Figure:
    """Nodes with one vector are one point, which is larger."""
    distinct, firsts, counts = np.unique(
        contents.vectors, axis=0, return_index=True, return_counts=True
    )
    members = [contents.sample[row] for row in firsts]
    roles = np.array([member.role for member in members])
    points = flatten(distinct, roles).round(4)
    base = 6 if len(points) > 300 else 10
    traces, tags = [], []
    for role in sorted(contents.profiles, key=lambda role: -role.size):  # rare ones on top
        if not len(rows := np.flatnonzero(roles == role.number)):
            continue
        sizes = np.minimum(base + 2 * np.log2(counts[rows]), 26) + 3 * (len(rows) < 10)
        marker = {"color": colours[role.number], "size": sizes.tolist(), "opacity": 0.85}
        traces.append(
            {
                "x": points[rows, 0].tolist(),
                "y": points[rows, 1].tolist(),
                "mode": "markers",
                "name": _title(role, LABEL),
                "legendrank": role.number + 1,
                "marker": marker | {"line": {"width": 0.4, "color": "white"}},
                "hovertext": [_about(members[row], counts[row], role) for row in rows],
                "hoverinfo": "text",
            }
        )
        tags.append(_tag(points[rows], role.number, colours[role.number]))
    hidden = {"visible": False}
    layout = {"xaxis": hidden, "yaxis": hidden, "annotations": tags, "showlegend": True}
    legend = {"itemsizing": "constant", "y": 0.5, "yanchor": "middle"}
    return _figure(traces, 420, layout | {"legend": legend})


def _tag(points: Array, number: int, colour: str) -> dict[str, Any]:
    """The role's number, by its most central point, for those who can't tell the colours apart."""
    x, y = points[np.linalg.norm(points - np.median(points, axis=0), axis=1).argmin()].tolist()
    box = {"bgcolor": "white", "bordercolor": colour, "borderwidth": 2, "borderpad": 2}
    return {"x": x, "y": y, "text": str(number), "showarrow": False, "yshift": 20} | box


def _about(member: Member, count: int, role: Role) -> str:
    alike = f" and {count - 1:,} just like it" if count > 1 else ""
    score = "" if member.score is None else f"<br>outlier score {member.score:.2f}"
    return f"<b>{_text(member.name)}</b>{alike}<br>{_title(role)}{score}"


def profile_map(contents: Contents) -> Figure:
    roles = drawn_roles(contents.profiles)
    strength = {
        name: max((name in role.traits, abs(role.contrasts.get(name, 0))) for role in roles)
        for name in dict.fromkeys(name for role in roles for name in role.contrasts)
    }
    strongest = sorted(strength, key=strength.__getitem__, reverse=True)[:MOST_MEASURES]
    names = [name for name in strength if name in strongest and max(strength[name])] or strongest

    def cells(cell: Any) -> list[list[Any]]:
        return [[cell(r, name) if name in r.measures else None for name in names] for r in roles]

    def about(role: Role, name: str) -> str:
        return f"{_title(role)}<br>{_text(role.phrase(name))} ({role.contrasts[name]:+.1f} sd)"

    trace = {
        "type": "heatmap",
        "z": cells(lambda role, name: role.contrasts[name]),
        "text": cells(lambda role, name: _rounded(role.measures[name])),
        "texttemplate": "%{text}",
        "textfont": {"size": 12},
        "hovertext": cells(about),
        "hoverinfo": "text",
        "zmin": -3,
        "zmax": 3,
        "colorscale": [[0, "#3b76af"], [0.5, "#f6f6f4"], [1, "#c8452d"]],
        "colorbar": {"title": {"text": "sd"}, "thickness": 10, "outlinewidth": 0},
        "xgap": 2,
        "ygap": 2,
    }
    columns = _axis([_heading(name, len(names)) for name in names]) | {"side": "top"}
    rows = _axis([_title(role, LABEL) for role in roles]) | {"autorange": "reversed"}
    return _figure([trace], 130 + 34 * len(roles), {"xaxis": columns, "yaxis": rows})


def flows(contents: Contents, colours: Colours) -> Figure | None:
    roles = drawn_roles(contents.profiles)
    places = {role.number: place for place, role in enumerate(roles)}
    links = [
        (role, roles[places[number]], share)
        for role in roles
        for number, share in role.links.items()
        if number in places and share >= SMALLEST_FLOW
    ]
    if not links:
        return None
    trace = {
        "type": "sankey",
        "node": {
            "label": [_title(role, LABEL) for role in roles] * 2,
            "color": [colours[role.number] for role in roles] * 2,
            "pad": 14,
            "thickness": 14,
            "line": {"width": 0},
            "hoverinfo": "none",
        },
        "link": {
            "source": [places[source.number] for source, _, _ in links],
            "target": [places[target.number] + len(roles) for _, target, _ in links],
            "value": [share for _, _, share in links],
            "color": [f"{colours[source.number]}44" for source, _, _ in links],
            "customdata": [
                f"{share:.0%} of the links of {_title(source)}<br>lead to {_title(target)}"
                for source, target, share in links
            ],
            "hovertemplate": "%{customdata}<extra></extra>",
        },
        "textfont": {"size": 13, "shadow": "none"},
    }
    return _figure([trace], 120 + 44 * len(roles), {})


def _heading(measure: str, columns: int) -> str:
    name = measure.removeprefix("@")
    if columns > 10:
        return _text(name, 28)
    return "<br>".join(map(_text, textwrap.wrap(name, 12, max_lines=3, placeholder="…")))


def _axis(labels: list[str]) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "ticklabelstandoff": 6}
    return ticks | {"automargin": True, "fixedrange": True, "showgrid": False, "zeroline": False}


def _figure(traces: list[Any], height: int, layout: dict[str, Any]) -> Figure:
    font = {"family": "system-ui, sans-serif", "size": 13, "color": "#22272e"}
    frame = {"height": height, "margin": dict.fromkeys("lrtb", 10), "hovermode": "closest"}
    return {"data": traces, "layout": frame | {"font": font} | layout}


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 10 else f"{round(value, 1 + (abs(value) < 1)) + 0:g}"


def _title(role: Role, longest: int = 120) -> str:
    return f"{role.number} · {_text(role.name, longest)}"


def _text(text: str, longest: int = 120) -> str:
    """plotly reads tags in its labels, links among them."""
    return html.escape(text if len(text) <= longest else f"{text[: longest - 1]}…", quote=False)
