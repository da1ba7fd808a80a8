"""A real Dask scheduler, with workers in processes of their own."""

import os
import sys
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import graphroles
from graphroles import Graph

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def scheduler():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as local:
        yield local.scheduler_address


@pytest.fixture(scope="module")
def graph():
    shape = nx.powerlaw_cluster_graph(10_000, 2, 0.4, seed=0)
    return Graph.from_networkx(shape, np.random.default_rng(0).normal(size=(10_000, 8)))


@pytest.mark.parametrize("method", ["signature", "struc2vec", "rosane"])
def test_results_equal_the_local_ones(scheduler, graph, method):
    options = {"method": method, "dimensions": 16}
    local = graphroles.embed(graph, **options)
    with Client(scheduler) as client:
        client.get_task_stream()
        spread = graphroles.embed(graph, **options, scheduler=scheduler)
        assert (spread.vectors == local.vectors).all() and (spread.roles == local.roles).all()
        assert len({task["worker"] for task in client.get_task_stream()}) == 2


def test_the_clients_memory_does_not_grow_with_the_dimensions(scheduler, tmp_path):
    edges = np.random.default_rng(0).integers(150_000, size=(400_000, 2))
    graph = Graph.from_edges(edges, nodes=np.arange(150_000))
    peaks = {}
    for width in (256, 8, 256):  # the first round only loads the libraries
        tracemalloc.start()
        result = graphroles.embed(graph, dimensions=width, scheduler=scheduler)
        graphroles.write_file(result, f"{tmp_path}/parts-{len(peaks)}/")
        peaks[width] = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peaks[256] - peaks[8] < 0.1 * graph.node_count * 256 * 4
    written = pd.read_parquet(tmp_path / "parts-2", columns=["id", "role"]).set_index("id")
    assert (written["role"].to_numpy() == result.roles[written.index.astype(int)]).all()
    assert len(written) == graph.node_count


def test_a_killed_worker_loses_nothing(scheduler, tmp_path):
    def squares(block, numbers):
        if block.start == 50 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return numbers[block] ** 2

    run = graphroles.embed(Graph.from_edges([(0, 1)]), scheduler=scheduler).run
    assert (run.stack(squares, 100, np.arange(100), size=10) == np.arange(100) ** 2).all()
    assert (tmp_path / "died").exists()


def test_a_worker_that_lacks_a_plugin_is_named(scheduler, graph, tmp_path, monkeypatch):
    source = """
import graphroles
class Cores(graphroles.Features):
    name = "cores"
    def compute(self, graph, state, run):
        return graph.cores[:, None]
"""
    (tmp_path / "only_here.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "only_here", __import__("only_here"))
    stage = sys.modules["only_here"].Cores()
    with pytest.raises(graphroles.PluginError, match=r"worker tcp://127.0.0.1:\d+ lacks only_here"):
        graphroles.embed(graph, features=stage, scheduler=scheduler)


def test_no_scheduler_is_a_clear_error(graph, monkeypatch):
    monkeypatch.setattr("graphroles.compute.workers.WAIT_SECONDS", 1)
    refusal = pytest.raises(graphroles.OptionError, match="No Dask scheduler with workers")
    with LocalCluster(n_workers=0, **LOOPBACK) as idle, refusal:
        graphroles.embed(graph, scheduler=idle.scheduler_address)
