"""The scaffold, the xNetMF example and the tutorial. tests/database installs the first two."""

import re
import runpy
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import graphroles
import protocol
from graphroles.testing import check_method

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "plugins" / "graphroles-xnetmf" / "graphroles_xnetmf" / "__init__.py"
TUTORIAL = ROOT / "docs" / "plugins.md"


@pytest.fixture
def xnetmf():
    (method,) = runpy.run_path(str(EXAMPLE))["graphroles_methods"]()
    return method


@pytest.mark.parametrize("name", ["Bad", "a-b", "../up", "9lives", "", "rolx", "ppmi", "plugins"])
def test_a_bad_or_taken_name_creates_nothing(cli, tmp_path, monkeypatch, name):
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
    assert repr(name) in cli("plugin", "new", name, fails=True).stderr
    assert list(tmp_path.rglob("*")) == [folder]


def test_an_existing_folder_is_left_alone(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("plugin", "new", "my_roles")
    (source := tmp_path / "graphroles-my_roles" / "graphroles_my_roles.py").write_text("mine")
    assert "exists already" in cli("plugin", "new", "my_roles", fails=True).stderr
    assert source.read_text() == "mine"


@pytest.mark.parametrize("kind", ["features", "walks", "encoder"])
def test_each_kind_of_new_plugin_passes_its_own_tests(cli, tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tmp_path)
    cli("plugin", "new", "mine", "--kind", kind)
    folder = tmp_path / "graphroles-mine"
    (method,) = runpy.run_path(folder / "graphroles_mine" / "__init__.py")["graphroles_methods"]()
    graphroles.register(method)
    assert getattr(method, kind).name == "mine"
    name, value = re.search(r"--set (\w+)=(\w+)", (folder / "README.md").read_text()).groups()
    check_method("mine", **{name: value})
    tests = runpy.run_path(folder / "tests" / "test_mine.py")
    tests["test_a_leaf_of_a_hub_differs_from_the_end_of_a_path"]()


def test_xnetmf_passes_the_checks_in_under_100_lines(xnetmf):
    check_method(xnetmf)
    assert len(EXAMPLE.read_text().splitlines()) < 100


def test_with_every_node_a_landmark_xnetmf_reproduces_the_similarities(xnetmf):
    network = nx.gnm_random_graph(20, 40, seed=1)
    identities = np.zeros((20, 8))
    for node, distances in nx.all_pairs_shortest_path_length(network, cutoff=2):
        for other, hops in distances.items():
            identities[node, int(network.degree[other]).bit_length()] += 0.01**hops
    expected = np.exp(-np.linalg.norm(identities[:, None] - identities, axis=2))
    vectors = graphroles.embed(graphroles.Graph.from_networkx(network), xnetmf, roles=None).vectors
    np.testing.assert_allclose(vectors @ vectors.T, expected, atol=1e-4)


def test_xnetmf_refuses_other_features(xnetmf):
    with pytest.raises(graphroles.OptionError, match="rings"):
        graphroles.embed(graphroles.Graph.from_edges([(0, 1)]), xnetmf, features="refex")


@pytest.mark.parametrize(("name", "authors"), [("usa-airports", 0.595), ("actor", 0.470)])
def test_xnetmf_is_as_accurate_as_its_authors_code(data, xnetmf, name, authors):
    assert protocol.score(name, xnetmf, splits=5) >= authors


def test_the_tutorial_quotes_the_example_and_its_notebook_code_runs():
    pattern = r"^```python (\w+)\n(.*?)^```"
    blocks = re.findall(pattern, TUTORIAL.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    quoted = [code for kind, code in blocks if kind == "xnetmf"]
    assert "".join(quoted).split() == EXAMPLE.read_text().split()
    (notebook,) = (code for kind, code in blocks if kind == "notebook")
    exec(notebook, names := {"__name__": __name__})
    vectors = dict(zip(names["result"].ids, names["result"].vectors, strict=True))
    assert np.array_equal(vectors["a"], vectors["b"]) and not np.allclose(
        vectors["a"], vectors["hub"]
    )


def test_the_tutorials_kernel_passes_the_checks():
    (code,) = re.findall(r"```python kernel\n(.*?)```", TUTORIAL.read_text("utf-8"), re.DOTALL)
    exec(code, names := {"__name__": __name__})
    star, stage = graphroles.Graph.from_edges([(0, 1), (0, 2)]), names["Larger"]()
    rows = stage.compute(star, stage.fit(star, run := graphroles.Run()), run)
    assert np.expm1(rows).round().tolist() == [[2, 0, 0], [1, 1, 1], [1, 1, 1]]
    check_method(stage)
