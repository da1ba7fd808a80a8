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


def gensim(edges: Any, count: int, folder: Path) -> Work:
    """One pass over walks that are given for free."""
    from gensim.models import Word2Vec
    from scipy import sparse

    import graphroles

    adjacency = sparse.csr_array((np.ones(len(edges)), edges.T), (count, count))
    starts = np.random.default_rng(0).permutation(np.tile(np.arange(count), 10))
    words = np.arange(count).astype(str).astype(object)
    steps = graphroles.Walker.over(adjacency + adjacency.T).sentences(starts, 80, 0)
    walks = [words[walk[walk >= 0]].tolist() for walk in steps]
    settings = {"sg": 1, "negative": 5, "window": 10, "vector_size": 128, "min_count": 0}
    return lambda: Word2Vec(walks, epochs=1, workers=THREADS, **settings).wv[words.tolist()]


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


PEERS = {peer.__name__: peer for peer in (gensim, ensmallen, pecanpy, graphrole)}


def main(name: str, graph: str, place: str, options: str) -> None:
    folder, choices = Path(place), json.loads(options)
    keep = choices.pop("keep", False)
    if name in PEERS:
        edges = np.load(folder / "edges.npy")
        work = PEERS[name](edges, choices["count"], folder)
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
