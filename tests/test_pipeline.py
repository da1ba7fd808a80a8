import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import graphroles
from graphroles import Graph, InputError, LimitError, Model, OptionError, Run
from graphroles.compute.groups import Groups
from graphroles.embedding import memory
from graphroles.embedding.strata import strata
from graphroles.plan import Plan

STRUCTURAL = ["signature", "struc2vec", "rolx", "resd", "degree"]


@pytest.fixture(scope="module")
def shape():
    return nx.powerlaw_cluster_graph(300, 2, 0.4, seed=0)


@pytest.fixture(scope="module")
def graph(shape):
    return Graph.from_networkx(shape)


def test_blocks_come_back_in_order_on_any_number_of_threads():
    for threads in (1, 3):
        rows = Run(threads=threads).stack(lambda block: np.arange(100)[block] ** 2, 100, size=7)
        assert rows.tolist() == [number**2 for number in range(100)]


def test_a_sample_covers_rare_kinds_and_stands_for_every_node():
    shape = nx.disjoint_union(nx.gnm_random_graph(20_000, 60_000, seed=0), nx.complete_graph(30))
    graph = Graph.from_networkx(shape)
    groups = Groups.of(np.arange(graph.node_count, dtype=np.float32)[:, None], Run())
    chosen, weights, _ = groups.cover(groups.largest(strata(graph, False, Run())), 100)
    assert 80 <= len(chosen) <= 100
    assert weights.sum() == pytest.approx(graph.node_count)
    assert weights[groups.leaders[chosen] >= 20_000].sum() == pytest.approx(30)


def test_the_frame_holds_the_result(graph):
    result = graphroles.embed(graph)
    row = result.to_frame().iloc[7]
    assert (row["id"], row["role"], row["role_name"]) == (7, result.roles[7], result.role_names[7])
    assert (row["embedding"] == result.vectors[7]).all() and result.method == "signature"


def test_write_label_keeps_its_nodes_with_the_whole_graph_as_context(graph):
    labelled = replace(graph, labels=np.arange(300) % 3 // 2, label_sets=(("A",), ("A", "B")))
    result = graphroles.embed(labelled, "degree", write_label="B")
    assert result.ids.tolist() == list(range(2, 300, 3))
    assert np.corrcoef(result.vectors[:, 0], np.log1p(graph.degrees[2::3]))[0, 1] > 0.9999
    assert sum(role.size for role in result.profiles) == 100
    with pytest.raises(InputError, match="Did you mean 'B'"):
        graphroles.embed(labelled, write_label="b")


def test_a_recorded_direction_is_followed_by_signature_alone():
    asked = Graph.from_edges([(0, 1), (1, 2)], weights=[1, 2], directed=True)
    recorded = replace(asked, direction_optional=True)
    assert graphroles.embed(recorded, "signature").graph.directed
    assert not graphroles.embed(recorded, "node2vec").graph.directed
    assert graphroles.embed(asked, "node2vec").graph.directed
    assert graphroles.embed(recorded, "struc2vec").notes == ["struc2vec ignores weights."]
    assert "struc2vec ignores direction." in graphroles.embed(asked, "struc2vec").notes


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"dimensions": 0}, "dimensions must be a whole number from 1 to 4096"),
        ({"roles": "many"}, "unless auto or none"),
        ({"roles": 2.5}, "not 2.5"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
        ({"method": "struct2vec"}, "Did you mean 'struc2vec'"),
    ],
)
def test_bad_choices_are_refused(graph, choices, message):
    with pytest.raises(OptionError, match=message):
        graphroles.embed(graph, **choices)


@pytest.mark.parametrize("method", STRUCTURAL)
def test_a_saved_model_puts_another_graph_in_the_same_space(shape, graph, method, tmp_path):
    first = graphroles.embed(graph, method)
    first.model.save(tmp_path / "model")
    grown = Graph.from_networkx(nx.disjoint_union(nx.star_graph(99), shape))
    second = graphroles.embed(grown, model=tmp_path / "model")
    assert second.vectors[100:] == pytest.approx(first.vectors, abs=1e-4)
    assert (second.roles[100:] == first.roles).all()
    with zipfile.ZipFile(tmp_path / "model") as archive:
        assert all(name.endswith(".npy") for name in archive.namelist())


def test_a_model_fixes_its_options_and_its_direction(graph):
    model = graphroles.embed(Graph.from_edges([(0, 1), (1, 2)], directed=True)).model
    with pytest.raises(OptionError, match="The model is signature"):
        graphroles.embed(graph, "struc2vec", model=model)
    with pytest.raises(InputError, match="fitted on a directed graph"):
        graphroles.embed(graph, model=model)
    with pytest.raises(OptionError, match="no model for another graph"):
        graphroles.embed(graph, "node2vec").model.save("unused")


def test_damaged_and_newer_models_are_refused(graph, tmp_path):
    path = tmp_path / "model"
    graphroles.embed(graph).model.save(path)
    whole = path.read_bytes()
    middle = len(whole) // 2
    for damaged in (
        b"",
        b"text",
        whole[:middle],
        whole[:middle] + bytes(64) + whole[middle + 64 :],
    ):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged or not a model"):
            Model.load(path)
    np.savez(tmp_path / "newer.npz", header=json.dumps({"format": 3}))
    with pytest.raises(InputError, match=r"format 3.*Upgrade"):
        Model.load(tmp_path / "newer.npz")
    with pytest.raises(InputError, match="No such file"):
        Model.load(tmp_path / "absent")


def test_a_sample_is_not_charged_for_as_if_it_were_the_graph():
    job = Plan.of("struc2vec")
    vectors = 10_000_000 * 128 * 4
    assert vectors < memory.needed_memory(job.recipe, job.run, 10_000_000, 50_000_000) < 3 * vectors


def test_a_containers_limit_counts(graph, tmp_path, monkeypatch):
    (tmp_path / "limit").write_text("1010000\n")
    (tmp_path / "stat").write_text("anon 1000000\nfile 5\n")
    monkeypatch.setattr(memory, "CGROUP_FILES", [(tmp_path / "limit", tmp_path / "stat", "anon")])
    assert memory.available_memory() == 10_000
    with pytest.raises(LimitError, match=r"300 nodes and \d+ edges need about"):
        graphroles.embed(graph)


SCRIPT = """
import sys, networkx, numpy, graphroles
shape = networkx.relabel_nodes(networkx.powerlaw_cluster_graph(9000, 2, 0.4, seed=0), str)
graph = graphroles.Graph.from_edges(list({*shape.edges}))  # a set's order follows the hash seed
results = [graphroles.embed(graph, name, threads=int(sys.argv[2])) for name in sys.argv[3:]]
numpy.save(sys.argv[1], numpy.hstack([numpy.c_[each.vectors, each.roles] for each in results]))
"""


def test_results_repeat_across_processes_hash_seeds_and_threads(tmp_path):
    for run in ("1", "3"):
        command = [sys.executable, "-c", SCRIPT, tmp_path / run, run, *STRUCTURAL, "node2vec"]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": run})
    assert np.abs(np.load(tmp_path / "1.npy") - np.load(tmp_path / "3.npy")).max() < 1e-4


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    # Files where the folders would be stop even root.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    source = (
        "import graphroles\n@graphroles.kernel\ndef twice(x):\n    return 2 * x\nprint(twice(21))"
    )
    Path(tmp_path, "locked.py").write_text(source)
    blocked = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "home"))
    command = [sys.executable, tmp_path / "locked.py"]
    assert subprocess.check_output(command, env=os.environ | blocked, text=True) == "42\n"
