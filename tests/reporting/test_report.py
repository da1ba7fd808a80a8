import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphroles
from graphroles import Graph, OptionError, embed, write_report
from graphroles.compute.groups import Groups
from graphroles.compute.run import Run
from graphroles.demo.bank import bank
from graphroles.excerpt import BEST, Choice, Provenance, sample_rows
from graphroles.explaining.dealings import Dealings
from graphroles.jobs.excerpts import prediction_contents, result_contents
from graphroles.reporting import columns, lookalikes
from graphroles.reporting.groups import colour, groups_of
from graphroles.reporting.packing import size_of
from graphroles.reporting.projection import flatten
from graphroles.reporting.role_tables import MOST_IN_MATRIX, exemplars, in_matrix
from graphroles.roles.flows import Flows
from graphroles.roles.role import Condition, Role

edge_lists = st.lists(
    st.tuples(*[st.integers(0, 5)] * 2, st.integers(1, 99), st.sampled_from("AB")),
    min_size=1,
    unique_by=lambda edge: edge[2],  # or two could be one edge, listed both ways
)


def stars(hub="hub", count=3, leaves=30):
    edges = [(f"{hub}{star}", f"leaf{star}-{n}") for star in range(count) for n in range(leaves)]
    return Graph.from_edges(edges, directed=True)


def graph_of(edges, directed):
    pairs, weights, types = zip(*((each[:2], *each[2:]) for each in edges), strict=True)
    return Graph.from_edges(pairs, nodes=range(6), weights=weights, types=types, directed=directed)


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
    assert f"1 role among {count} node" in page and "No links join" in page


def test_the_page_names_its_source_and_what_its_cypher_needs(cli, tmp_path):
    (tmp_path / "e.csv").write_text("source,target,amount\na,b,1\na,c,2\n")
    (tmp_path / "n.csv").write_text("id,name\na,Ann\nb,Bob\nc,Cy\n")
    files = ["--edges", tmp_path / "e.csv", "--nodes", tmp_path / "n.csv"]
    command = ["report", *files, "--output", tmp_path / "r.html", "--weight", "amount"]
    cli(*command, "--show", "name")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<dd>e.csv, n.csv</dd>" in page and str(tmp_path) not in page
    assert "<code>--weight amount</code>" in page and '"shown": ["name"]' in page
    assert "<code>--undirected</code>" in page and "can be other ones" in page
    assert "name" in cli(*command, "--show", "nme", fails=True).stderr


def test_a_property_that_was_not_read_is_refused(tmp_path):
    with pytest.raises(OptionError, match=r"properties=\['name'\]"):
        write_report(embed(stars(), "degree"), tmp_path / "r.html", show="name")


def test_communities_are_called_so(tmp_path):
    write_report(embed(stars(leaves=8), "node2vec", roles=3), tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "3 communities among 27 nodes" in page and "<h2>Roles" not in page


def test_only_one_labels_nodes_have_roles(tmp_path):
    graph = stars()
    kinds = np.array([name.startswith("leaf") for name in graph.ids], int)
    graph = replace(graph, labels=kinds, label_sets=(("Hub",), ("Leaf",)))
    result = embed(graph, "degree", write_label="Leaf")
    contents = result_contents(result, None, Provenance(), ())
    assert sorted(contents.nodes) == np.flatnonzero(kinds).tolist()
    assert (groups_of(contents)[1] >= 0).tolist() == (kinds == 1).tolist()
    assert write_report(result, tmp_path / "r.html").nodes == 90


def test_the_member_that_is_drawn_obeys_the_rule():
    graph = Graph.from_edges([(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)])
    contents = result_contents(embed(graph, "degree", roles=1), None, Provenance(), ())
    for degree, obeys in (1, True), (2, True), (3, False):
        role = replace(contents.found.profiles[0], conditions=[Condition("degree", "==", degree)])
        drawn = exemplars(contents, replace(contents.found, profiles=[role]))[0]
        assert drawn.obeys == (graph.degrees[contents.nodes[drawn.row]] == degree) == obeys


def test_known_classes_colour_a_prediction(tmp_path):
    made = bank(accounts=500)
    table = made.accounts
    for column, names in ("bad", ["known case", "known to be no case"]), ("kind", None):
        common = table[column].map(table[column].value_counts()) >= 10
        known = table[common & (table.index % 3 > 0)].set_index("id")[column]
        prediction = graphroles.predict(made.graph(), known.to_dict())
        groups, places = groups_of(prediction_contents(prediction, None, Provenance(), ()))
        expected = [names[not bad] for bad in known] if names else known.tolist()
        assert [groups[place].name for place in places[prediction.known]] == expected
    assert write_report(prediction, tmp_path / "r.html").roles == 0
    assert "Accuracy" in (tmp_path / "r.html").read_text("utf-8")


def test_counterparties_give_way_to_the_size_limit(monkeypatch):
    contents = result_contents(embed(bank(accounts=500).graph(), "degree"), None, Provenance(), ())
    groups = groups_of(contents)[1]
    full = columns.node_columns(contents, groups, [], Run())
    monkeypatch.setattr(columns, "BUDGET", size_of(full.values()) - 20_000)
    fitted = columns.node_columns(contents, groups, [], Run())
    assert size_of(fitted.values()) <= columns.BUDGET and fitted["id"] == full["id"]


@given(edge_lists, st.booleans())
def test_dealings_add_up_each_nodes_relationships(edges, directed):
    graph, expected = graph_of(edges, directed), {}
    for source, target, weight, kind in edges:
        for key in {(source, target, kind, directed), (target, source, kind, False)}:
            if source != target:
                expected.setdefault(key, []).append(weight)
    found = Dealings.of(graph, np.arange(6))
    keys = zip(
        found.nodes,
        found.others,
        np.array(graph.type_names)[found.types],
        found.leaves,
        strict=True,
    )
    sums = dict(zip(keys, zip(found.counts, found.amounts, strict=True), strict=True))
    assert sums == {key: (len(own), sum(own)) for key, own in expected.items()}
    assert set(found.nodes[found.ranks() == 0]) == set(found.nodes)


def test_an_undirected_edge_that_is_listed_both_ways_counts_once():
    graph = Graph.from_edges([(0, 1), (1, 0)])
    assert Dealings.of(graph, np.arange(2)).counts.tolist() == [1, 1]
    assert Flows.of(graph, np.arange(2), 2).counts.tolist() == [[0, 1], [1, 0]]


@given(st.sets(st.tuples(st.integers(0, 3), st.integers(4, 7)), min_size=1), st.randoms())
def test_a_bare_graph_has_the_flows_of_one_with_weights(edges, random):
    bare, weighted = (
        Graph.from_edges(sorted(edges), weights=weights) for weights in (None, [2] * len(edges))
    )
    places = np.array([random.randrange(3) for _ in bare.ids])
    assert (Flows.of(bare, places, 2).counts == Flows.of(weighted, places, 2).counts).all()


def test_a_small_payment_out_ranks_beside_many_large_ones_in():
    graph = Graph.from_edges(
        [(0, 1), *((n, 0) for n in range(2, 40))], weights=range(1, 40), directed=True
    )
    found = Dealings.of(graph, np.array([0]))
    assert set(found.others[found.ranks() < 3]) == {1, 39, 38}


@given(edge_lists, st.booleans())
def test_flows_count_every_relationship_and_outlast_storing(edges, directed):
    places, counts, amounts = np.array([0, 0, 1, 1, 1, 2]), np.zeros((3, 3)), np.zeros((3, 3))
    for source, target, weight, _ in edges:
        ends = places[source], places[target]
        for cell in {ends, ends if directed else ends[::-1]} if source != target else ():
            counts[cell] += 1
            amounts[cell] += weight
    flows = Flows.of(graph_of(edges, directed), places, 2)
    roles = [
        Role(n, "", 1, {}, {}, [], [], {}, flows=flows.leaving(at, [4, 7]))
        for at, n in enumerate([4, 7])
    ]
    stored = [Role.from_json(json.loads(json.dumps(role.to_json()))) for role in roles]
    for each in flows, Flows.recorded(stored, directed) or flows:
        assert (each.counts == counts[:2, :2]).all() and (each.amounts == amounts[:2, :2]).all()
    assert stored == roles


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_look_alikes_are_the_nearest_others(rows):
    vectors = np.array(rows, np.float32)
    found = lookalikes.look_alikes(vectors, Groups.of(vectors, Run()), 5, Run())
    for row, others in enumerate(found):
        others, distances = others[others >= 0], np.linalg.norm(vectors - vectors[row], axis=1)
        assert row not in others and len(set(others)) == len(others)
        assert distances[others].tolist() == sorted(np.delete(distances, row))[:5]


def test_among_very_many_nearly_all_look_alikes_are_right(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(8000, 6)).astype(np.float32)
    exact = lookalikes.nearest(vectors, vectors, 5, Run())
    monkeypatch.setattr(lookalikes, "MOST_EXACT", 1000)
    assert (lookalikes.nearest(vectors, vectors, 5, Run()) == exact).mean() > 0.95


def test_a_choice_keeps_the_best_the_typical_and_the_rare():
    roles = np.r_[np.zeros(200_000, int), np.ones(3, int)]
    order = np.random.default_rng(0).permutation(len(roles))
    choice = Choice.of(order, len(order), roles, whole=False)
    assert choice.rows[: choice.ranked].tolist() == order[:BEST].tolist()
    assert choice.rows[-1] == order[-1] and roles[choice.rows].sum() == 3
    assert set(choice.fair) < set(choice.rows) and len(choice.rows) < 4000


def test_no_colour_comes_twice():
    assert len({colour(place) for place in range(200)}) == 200


@given(st.lists(st.integers(1, 5000), min_size=1, max_size=12))
def test_a_sample_is_bounded_and_has_every_role(sizes):
    roles = np.repeat(np.arange(len(sizes)), sizes)
    rows = sample_rows(roles, 200)
    assert len(set(rows)) == len(rows) and 0.8 * min(sum(sizes), 200) <= len(rows) <= 200
    assert np.bincount(roles[rows], minlength=len(sizes)).all()


def test_ten_hubs_are_kept_among_a_million_leaves():
    roles = np.r_[np.zeros(10**6, int), np.ones(10, int)]
    assert roles[sample_rows(roles, 2000)].sum() == 10


def test_of_many_roles_the_busiest_are_in_the_matrix():
    places = in_matrix(Flows(np.diag(np.arange(100)), None, directed=True))
    assert places == list(range(100 - MOST_IN_MATRIX, 100))


def test_a_lone_node_that_is_far_from_all_stands_apart_on_the_map():
    vectors = np.random.default_rng(0).normal(size=(300, 8))
    vectors[0] = 20
    points = flatten(vectors, np.r_[1, np.zeros(299, int)])
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    nearest = np.sort(distances)[:, 1]
    assert nearest[0] > 2 * nearest[1:].max()
