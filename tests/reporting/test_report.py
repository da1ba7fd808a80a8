import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphroles import Graph, OptionError, embed, write_report
from graphroles.excerpt import DRAWN_ROLES, drawn_roles, sample_rows
from graphroles.reporting.in_memory import contents_of
from graphroles.reporting.projection import flatten

HOSTILE = '</script><a href="x" id="planted">&amp;%{x}{{7*7}}<!--'
CHROMIUM_FLAGS = [
    *["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
    *["--disable-background-networking", "--disable-component-update", "--window-size=1280,900"],
    *["--enable-logging=stderr", "--virtual-time-budget=5000", "--dump-dom"],
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]
PROBE = """<script>setTimeout(() => {
  const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
  const map = document.getElementById("map");
  Plotly.Fx.hover(map, [{curveNumber: map.data.length - 1, pointNumber: 0}]);
  document.querySelector(".query button").click();
  document.body.textContent = "FOUND" + JSON.stringify({
    points: texts("#map .scatterlayer .point").length,
    legend: texts("#map .legendtext"),
    hover: texts("#map .hovertext").join(),
    rows: texts("#profiles .ytick text"),
    flows: texts("#flows .sankey-link").length,
    ends: texts("#flows .node-label"),
    centres: texts("figcaption b"),
    outliers: texts("#outliers td b"),
    planted: texts("#planted, svg a").length,
    selected: getSelection().toString(),
    fetched: performance.getEntriesByType("resource").length,
    wide: document.documentElement.scrollWidth > innerWidth,
  });
}, 2000)</script>"""


def stars(hub="hub", count=3, leaves=30):
    edges = [(f"{hub}{star}", f"leaf{star}-{n}") for star in range(count) for n in range(leaves)]
    return Graph.from_edges(edges, directed=True)


@pytest.fixture
def browse(tmp_path):
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")

    def open_page(path):
        path.write_text(path.read_text("utf-8") + PROBE, "utf-8")
        command = [browser, *CHROMIUM_FLAGS, f"--user-data-dir={tmp_path / 'profile'}"]
        done = subprocess.run(
            [*command, path.as_uri()], capture_output=True, text=True, timeout=120
        )
        assert [line for line in done.stderr.splitlines() if ":CONSOLE" in line] == []
        return json.loads(html.unescape(re.search(r">FOUND(.*)</body>", done.stdout)[1]))

    return open_page


def test_the_page_draws_offline_and_text_stays_text(tmp_path, browse):
    result = embed(stars(HOSTILE), "degree", roles=2)
    leaves, hubs = result.profiles
    result.assignment.lineage.roles[1] = replace(hubs, name=HOSTILE)
    write_report(result, tmp_path / "report.html", prefix=HOSTILE)
    page = browse(tmp_path / "report.html")
    titles = [f"0 · {leaves.name}", f"1 · {HOSTILE}"]
    assert page["legend"] == titles and page["rows"] == titles and set(titles) <= set(page["ends"])
    assert (page["points"], page["flows"]) == (2, 2)
    assert f"{HOSTILE}0 and 2 just like it" in page["hover"]
    assert page["centres"] == [f"{HOSTILE}0", "leaf0-0"]
    assert f"{HOSTILE}0" in page["outliers"]
    assert page["selected"].startswith(f"MATCH (n) WHERE n.`{HOSTILE}_role` IS NOT NULL")
    assert (page["planted"], page["fetched"], page["wide"]) == (0, 0, False)


def test_the_command_embeds_a_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "e.txt").write_text("".join(f"0 {leaf}\n" for leaf in range(1, 9)))
    found = json.loads(cli("report", "--edges", "e.txt", "--method", "degree", "--json").stdout)
    assert found == {
        "output": "graphroles-degree.html",
        "prefix": "degree",
        "nodes": 9,
        "roles": 2,
        "notes": [],
    }
    assert "2 roles among 9 nodes" in (tmp_path / found["output"]).read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--edges", "e.txt", "--output", "e.txt"], "End the name in .html"),
        (["--edges", "e.txt", "--roles", "none"], "this run has none"),
        (["--label", "Account"], "--label goes with --edges"),
    ],
)
def test_the_command_refuses_before_reading(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in cli("report", *arguments, fails=True).stderr
    assert not list(tmp_path.iterdir())


def test_a_result_without_roles(tmp_path):
    with pytest.raises(OptionError, match="--roles auto"):
        write_report(embed(stars(), "degree", roles=None), tmp_path / "report.html")


@pytest.mark.parametrize("count", [1, 5])
def test_a_graph_without_edges(tmp_path, count):
    graph = Graph.from_scipy(np.zeros((count, count)))
    write_report(embed(graph, "degree"), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"1 role among {count} node" in page and "Few or no links" in page


def test_neighbourhoods_are_the_graphs_own():
    graph = stars()
    leaf, hub = contents_of(embed(graph, "degree", roles=2)).neighbourhoods.values()
    assert (hub.degree, len(hub.rings)) == (30, 20)
    assert {(link.source, link.target) for link in hub.links} == {(0, end) for end in hub.rings}
    assert (graph.ids[leaf.centre], leaf.degree, list(leaf.rings)) == ("leaf0-0", 1, [0])
    assert {graph.ids[node][:6] for node in leaf.rings[0]} == {"leaf0-"}


def test_only_one_labels_nodes_have_roles():
    graph = stars()
    kinds = np.array([name.startswith("leaf") for name in graph.ids], int)
    graph = replace(graph, labels=kinds, label_sets=(("Hub",), ("Leaf",)))
    contents = contents_of(embed(graph, "degree", write_label="Leaf"))
    assert {member.labels for member in contents.sample + contents.outliers} == {("Leaf",)}
    assert contents.neighbourhoods[0].members[0] == ("hub0", ("Hub",), None, None)


@given(st.lists(st.integers(1, 5000), min_size=1, max_size=12))
def test_a_sample_is_bounded_and_has_every_role(sizes):
    roles = np.repeat(np.arange(len(sizes)), sizes)
    rows = sample_rows(roles, 200)
    assert len(set(rows)) == len(rows) and 0.8 * min(sum(sizes), 200) <= len(rows) <= 200
    assert np.bincount(roles[rows], minlength=len(sizes)).all()


def test_ten_hubs_are_kept_among_a_million_leaves():
    roles = np.r_[np.zeros(10**6, int), np.ones(10, int)]
    assert roles[sample_rows(roles, 2000)].sum() == 10


def test_of_many_roles_the_largest_and_the_rarest_are_drawn():
    role = embed(stars(), "degree").profiles[0]
    drawn = drawn_roles([replace(role, number=n, size=100 - n) for n in range(100)])
    assert len(drawn) == DRAWN_ROLES and (drawn[0].size, drawn[-1].size) == (100, 1)


def test_a_lone_node_that_is_far_from_all_stands_apart_on_the_map():
    vectors = np.random.default_rng(0).normal(size=(300, 8))
    vectors[0] = 20
    points = flatten(vectors, np.r_[1, np.zeros(299, int)])
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    nearest = np.sort(distances)[:, 1]
    assert nearest[0] > 2 * nearest[1:].max()
