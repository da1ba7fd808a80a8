"""The page, used by clicking and typing."""

import csv
import io
import re
from dataclasses import replace

import numpy as np
import pytest

import graphroles
from browsers import DESKTOP, DOWN, ENTER, ESCAPE, PHONE, TAB, TABLET
from browsers import page as page
from graphroles import Graph, embed, write_report
from graphroles.demo.bank import bank
from graphroles.explaining.counterparties import counterparties
from graphroles.explaining.explanation import FromLinks
from graphroles.jobs import excerpts

HOSTILE = '</script><a href="x" id="planted">&amp;${x}{{7*7}}<!--'
FORMULA = '=HYPERLINK("x","Zoë")'
both_sizes = pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])


@pytest.fixture(scope="module")
def accounts():
    made = bank(accounts=500)
    names = np.array([f"Holder {number}" for number in range(500)], object)
    names[[7, 8]] = FORMULA, HOSTILE
    return made.accounts, replace(made.graph(), properties={"name": names})


@pytest.fixture(scope="module")
def roles(accounts, tmp_path_factory):
    result, path = embed(accounts[1], roles=24), tmp_path_factory.mktemp("roles") / "r.html"
    write_report(result, path, show="name")
    return result, path


@pytest.fixture(scope="module")
def worklist(accounts, tmp_path_factory):
    table, graph = accounts
    prediction = graphroles.predict(graph, table["id"][table["bad"]][-12:].tolist())
    write_report(prediction, path := tmp_path_factory.mktemp("list") / "r.html", show="name")
    return prediction, path


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def overflowing(page):
    """What reaches beyond the window, or out of its own box."""
    beyond = "e.getBoundingClientRect().right > document.documentElement.clientWidth + 1"
    spills = "e.matches('html, td, th, h2, h3, pre, aside') && e.scrollWidth > e.clientWidth + 1"
    found = f"e.checkVisibility() && ({beyond} || {spills}) && e.outerHTML.slice(0, 90)"
    return list(filter(None, page.each("*", found)))


@both_sizes
def test_a_node_is_found_by_name_and_told_as_explain_tells_it(page, roles, size):
    result, path = roles
    page.open(path, size).look_up("holder 123")
    graph, role = result.source, result.roles[123]
    told = FromLinks.of(graph, 123, np.arange(500), 5)
    assert page.text("#panel h2") == "A10123" and page.text("#panel dd") == "Holder 123"
    assert page.text("#panel .role") == f"{role} {result.role_names[123]}"
    assert page.text(".verdict b") == f"{result.outlier_scores[123]:.3f}"
    cells = page.each(".unusual tbody tr", "[...e.cells].map((cell) => cell.textContent)")
    assert (
        [f"{said} (usual: {usual})" for said, usual, _ in cells]
        == [x.sentence for x in told.unusual]
        != []
    )
    assert [float(row[2]) for row in cells] == [each.percentile for each in told.unusual]
    nearest = np.argsort(np.linalg.norm(result.vectors - result.vectors[123], axis=1))[1:6]
    assert page.texts(".alike b") == result.ids[nearest].tolist()
    links = page.each(
        ".dealings tbody tr",
        "[...e.cells].map((x) => (x.querySelector('b') ?? x).textContent.trim())",
    )
    assert {
        (way, key, int(count), float(amount.replace(",", ""))) for way, key, count, amount in links
    } == {
        ("to" if x.direction == "out" else "from", x.key, x.count, x.amount)
        for x in counterparties(graph, 123, 100)
    }
    assert len(page.texts("#panel .drawing circle")) == graph.degrees[123] + 1
    assert (
        page.each("#map .mark", "e.outerHTML") == page.each(".locator .mark", "e.outerHTML") != []
    )
    assert overflowing(page) == []

    page.click(".alike .node")
    assert page.text("#panel h2") == result.ids[nearest[0]]
    page.click(".close")
    assert page.each("#panel", "e.hidden") == [True]


@both_sizes
def test_a_click_on_any_node_opens_it(page, roles, size):
    result, path = roles
    page.open(path, size).click("#ranked .node")
    assert page.text("#panel h2") == result.ids[result.outlier_scores.argmax()]
    assert page.texts("#panel .reasons li") == page.texts("#ranked tbody tr:first-child li") != []
    page.type(ESCAPE)
    neighbour = page.text("article circle title")
    page.click("article circle")
    assert page.text("#panel h2") == neighbour.partition(" ")[0]
    page.type(ESCAPE)
    page.click("#map input")
    assert page.each(".frame", "e.scrollWidth > 2 * e.clientWidth") == [True]
    page.click("#map [data-point]")
    place = "[e.cx, e.cy].map((x) => x.baseVal.valueInSpecifiedUnits)"
    clicked, marked = (page.each(f"#map {x}", place)[0] for x in ("[data-point]", ".mark"))
    assert np.allclose(clicked, marked, atol=2)


@both_sizes
def test_a_chosen_role_shows_everywhere_with_its_rule_and_members(page, roles, size):
    result, path = roles
    role = result.profiles[3]
    page.open(path, size).click(".legend .role", 3)
    assert page.text("#panel .rule") == role.rule
    assert page.text("#panel .query pre").startswith("MATCH (n) WHERE n.signature_role = 3\n")
    lit = "getComputedStyle(e).opacity === '1' && e.dataset.role"
    for part in "#map g", "article", ".profiles tbody tr", ".matrix.links .row":
        assert list(filter(None, page.each(part, lit))) == ["3"]
    page.click("#panel .save")
    members = rows_of(page.downloaded("role-3.csv"))
    assert sorted(row["id"] for row in members) == sorted(result.ids[result.roles == 3])
    assert members[0]["id"] == role.typical[0]
    page.click(".clear")
    assert all(page.each("article", lit))


def test_the_keyboard_is_enough(page, roles):
    page.open(roles[1]).scroll_to("#flows")
    scrolled = page.value("scrollY")
    page.type("/A1001")
    assert page.value("scrollY") == scrolled > 0
    found = page.texts("[role=option] b")
    assert len(found) == 8 and all(each.startswith("A1001") for each in found)
    page.type(DOWN + ENTER)
    assert page.text("#panel h2") == found[1]
    page.type(TAB + TAB + ENTER)
    assert page.texts("#panel .rule")
    page.type(ESCAPE + "nobody")
    assert page.text(".matches") == "No node matches."


def test_pictures_are_true_to_the_graph(page, roles):
    result, path = roles
    page.open(path)
    measures = graphroles.measures(result.source)
    centres = page.each(
        "article", "[Number(e.dataset.role), e.querySelector('figcaption b').textContent]"
    )
    assert len(centres) == len(result.profiles) > 16
    for place, centre in centres:
        assert centre in measures.query(result.profiles[place].rule).index
    assert len(set(page.each(".legend .badge", "getComputedStyle(e).borderColor"))) == len(centres)
    assert page.texts(".legend .role span:last-child") == [role.name for role in result.profiles]

    links, side = result.source.relationships, len(centres)
    cells = result.roles[links.sources] * side + result.roles[links.targets]
    width = "parseFloat(getComputedStyle(e, '::before').width) || 0"
    for name, weights in ("links", None), ("amounts", links.weights):
        page.click(f"[value={name}]")
        truth = np.bincount(cells, weights, side**2)
        drawn = np.array(page.each(f".matrix.{name} i", width))
        expected = np.where(truth, np.maximum(drawn.max() * np.sqrt(truth / truth.max()), 2), 0)
        assert drawn.max() > 12 and np.allclose(drawn, expected, atol=0.1)
    listed = [int(x.replace(",", "")) for x in page.texts(".flows td:nth-child(3)")]
    assert listed == sorted(filter(None, np.bincount(cells)), reverse=True)


@both_sizes
def test_the_worklist_is_sorted_filtered_and_saved(page, worklist, size):
    prediction, path = worklist
    expected = prediction.worklist(None)
    page.open(path, size)
    assert page.text("main h2") == "Worklist"
    assert page.texts("#ranked .node b") == expected["id"][:15].tolist()
    assert page.texts("#ranked tbody tr:first-child li") == expected["reasons"][0]
    auc = prediction.estimates["roc_auc"]
    assert page.texts("#quality td:last-child")[:3] == [
        f"≥{auc.value:.3f}",
        f"{auc.degree:.3f}",
        "0.500",
    ]
    assert page.texts("#mattered th") == list(prediction.importances)[:10]
    page.click(".save")
    saved = rows_of(page.downloaded("worklist.csv"))
    assert [row["id"] for row in saved] == expected["id"].tolist()
    assert np.allclose([float(row["score"]) for row in saved], expected["score"], atol=1e-6)
    assert [row["reasons"] for row in saved] == expected["reasons"].map("; ".join).tolist()
    assert {HOSTILE, f"'{FORMULA}"} <= {row["node.name"] for row in saved}

    page.click("#ranked th button", 1)
    page.click("#ranked th button", 1)
    page.click(".more")
    assert page.texts("#ranked .node b") == sorted(expected["id"], reverse=True)[:115]
    page.click("#ranked input")
    page.type("zoe")
    assert page.texts("#ranked .node") == [f"A10007 {FORMULA}"]
    page.click(".save")
    assert [row["id"] for row in rows_of(page.downloaded("worklist.csv"))] == ["A10007"]
    page.look_up(prediction.ids[prediction.known][0])
    assert "known as case" in page.text(".verdict")


def test_any_screen_and_paper_show_it_whole(page, roles, worklist):
    for found, path in roles, worklist:
        page.open(path)
        for size in DESKTOP, TABLET, PHONE:
            page.resize(size)
            assert overflowing(page) == []
        paper = "rgb(21, 24, 29)" if page.name == "firefox" else "rgb(255, 255, 255)"
        assert page.each("body", "getComputedStyle(e).backgroundColor") == [paper]
        wanted = page.texts(
            "h1, h2, .legend td, .profiles td, #ranked td:not(:has(li)), #mattered th"
        )
        printed = page.printed()
        assert [text for text in wanted if "".join(text.split()) not in printed] == [], found


def test_text_stays_text_and_crowds_are_counted(page, tmp_path):
    edges = [(f"{HOSTILE}{hub}", f"leaf{hub}-{n}") for hub in range(3) for n in range(1000)]
    graph = Graph.from_edges(edges, types=[HOSTILE] * len(edges), directed=True)
    graph = replace(graph, labels=np.zeros(graph.node_count, int), label_sets=((HOSTILE,),))
    result = embed(graph, "degree", roles=2)
    lineage = result.assignment.lineage
    lineage = replace(lineage, roles=[lineage.roles[0], replace(lineage.roles[1], name=HOSTILE)])
    result = replace(result, assignment=replace(result.assignment, lineage=lineage))
    write_report(result, tmp_path / "r.html", prefix=HOSTILE)
    page.open(tmp_path / "r.html").look_up("leaf2-999")
    assert "can't tell it from 2,999 other nodes" in page.text("#panel")
    page.click(".dealings .node")
    assert page.text("#panel h2") == f"{HOSTILE}2 {HOSTILE}"
    assert page.text("#panel figcaption").endswith("24 of 1,000 neighbours")
    page.click("#panel .role")
    assert page.text("#panel h2") == f"1 {HOSTILE}"
    assert page.text("#ranked") == "There are none."
    assert page.texts("#planted") == []
    assert page.value("performance.getEntriesByType('resource').length") == 0


def test_of_too_many_nodes_those_that_matter_are_held(page, roles, tmp_path, monkeypatch):
    result = roles[0]
    monkeypatch.setattr(excerpts, "MOST_NODES", 400)
    for name in "BEST", "SAMPLED", "PEERS":
        monkeypatch.setattr(f"graphroles.excerpt.{name}", 30)
    monkeypatch.setattr("graphroles.excerpt.TYPICAL", 1)
    write_report(result, tmp_path / "r.html")
    page.open(tmp_path / "r.html")
    held = int(re.search(r"holds (\d+) of the 500 nodes", page.text(".note"))[1])
    assert 50 < held < 130
    assert (
        page.texts("#ranked .node b")
        == result.ids[np.argsort(-result.outlier_scores)[:12]].tolist()
    )
    assert page.texts(".legend td:last-child") == [str(role.size) for role in result.profiles]
    page.look_up("A9")
    assert page.text(".matches pre") == 'graphroles.explain(result, "A9")'
