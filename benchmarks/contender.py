"""One contender in a process of its own, which may be that of a peer's environment.

Usage: contender.py NAME GRAPH FOLDER OPTIONS_AS_JSON. A peer reads FOLDER/edges.npy. Each contender
first runs on a small graph, so that compiled code is warm and imports aren't timed.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Work = Callable[[], Any]
THREADS = len(os.sched_getaffinity(0))


def ours(method: str, name: str, attribute_width: int = 128, **options: Any) -> Work:
    import graphroles
    import graphs

    width = attribute_width if method in ("rosane", "mirand", "coane") else 0
    graphroles.embed(graphs.build("power-law:300", min(width, 16)), method, **options)
    graph = graphs.build(name, width)
    return lambda: graphroles.embed(graph, method, **options).vectors


def gensim(edges: Any, count: int, folder: Path, walks: str = "plain") -> Work:
    """One pass over walks that are given for free: plain ones, or those of RiWalk's paper."""
    from gensim.models import Word2Vec

    import graphroles
    from graphroles_plugins.riwalk import Relabelled

    graph = graphroles.Graph.from_indices(np.arange(count), *edges.T)
    if walks == "riwalk":
        walker, each, length = Relabelled().walker(graph, None, graphroles.Run()), 80, 10
    else:
        walker, each, length = graphroles.Walker.over(graph.adjacency), 10, 80
    starts = np.random.default_rng(0).permutation(np.tile(np.arange(count), each))
    words = np.arange(walker.token_count).astype(str).astype(object)
    corpus = [words[walk[walk >= 0]].tolist() for walk in walker.sentences(starts, length, 0)]
    settings = {"sg": 1, "negative": 5, "window": 10, "vector_size": 128, "min_count": 0}
    return lambda: Word2Vec(corpus, epochs=1, workers=THREADS, **settings).wv[list(words[:count])]


def ensmallen(edges: Any, count: int, folder: Path) -> Work:
    from ensmallen import Graph, models

    np.savetxt(folder / "edges.csv", edges, "%d", ",")
    graph = Graph.from_csv(
        edge_path=str(folder / "edges.csv"),
        edge_list_separator=",",
        edge_list_header=False,
        sources_column_number=0,
        destinations_column_number=1,
        edge_list_numeric_node_ids=True,
        number_of_nodes=count,
        directed=False,
        verbose=False,
    )
    walks = {"iterations": 10, "walk_length": 80}
    model = models.SkipGram(embedding_size=128, epochs=1, window_size=5, verbose=False, **walks)
    return lambda: model.fit_transform(graph)[0]


def pecanpy(edges: Any, count: int, folder: Path) -> Work:
    from pecanpy.pecanpy import FirstOrderUnweighted

    def read(pairs: Any) -> Any:
        np.savetxt(folder / "edges.edg", pairs, "%d", "\t")
        graph = FirstOrderUnweighted(p=1, q=1, workers=THREADS)
        graph.read_edg(str(folder / "edges.edg"), weighted=False, directed=False)
        return graph

    read(edges[:20]).embed()
    graph = read(edges)
    return lambda: graph.embed(epochs=1)[np.argsort(np.array(graph.nodes, int))]


def graphrole(edges: Any, count: int, folder: Path) -> Work:
    import networkx as nx
    from graphrole import RecursiveFeatureExtractor, RoleExtractor

    graph = nx.empty_graph(count)
    graph.add_edges_from(edges.tolist())

    def work() -> Any:
        roles = RoleExtractor(n_roles=None)
        roles.extract_role_factors(RecursiveFeatureExtractor(graph).extract_features())
        return roles.node_role_factor.sort_index().to_numpy()

    return work


def karateclub(edges: Any, count: int, folder: Path, method: str) -> Work:
    import networkx as nx
    import pygsp
    from karateclub import GraphWave, Role2Vec

    heat = pygsp.filters.Heat  # PyGSP 0.6 renamed the argument
    pygsp.filters.Heat = lambda graph, tau: heat(graph, scale=tau)
    graph = nx.empty_graph(count)
    graph.add_edges_from(edges.tolist())

    def work() -> Any:
        model = GraphWave() if method == "graphwave" else Role2Vec(workers=THREADS)
        model.fit(graph)
        return model.get_embedding()

    return work


PEERS = {peer.__name__: peer for peer in (gensim, ensmallen, pecanpy, graphrole, karateclub)}


def main(name: str, graph: str, place: str, options: str) -> None:
    folder, choices = Path(place), json.loads(options)
    keep = choices.pop("keep", False)
    if name in PEERS:
        edges = np.load(folder / "edges.npy")
        work = PEERS[name](edges, choices.pop("count"), folder, **choices)
    else:
        work = ours(name, graph, **choices)
    wall, cpu = time.perf_counter(), time.process_time()
    vectors = work()
    times = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
    (folder / "times.json").write_text(json.dumps(times))
    if keep:
        np.save(folder / "vectors.npy", vectors)


if __name__ == "__main__":
    main(*sys.argv[1:])
