"""Generated graphs whose roles are known."""

import networkx as nx
import numpy as np

from graphroles import Graph

# Edges, and each node's role. Node 0 is the one that hangs on the cycle.
SHAPES = {
    "house": ([(0, 1), (0, 2), (1, 2), (1, 3), (2, 4), (3, 4)], "abbcc"),
    "star": ([(0, leaf) for leaf in range(1, 7)], "abbbbbb"),
    "clique": (list(nx.complete_graph(5).edges), "abbbb"),
    "big star": ([(0, leaf) for leaf in range(1, 11)], "a" + "b" * 10),
    "big clique": (list(nx.complete_graph(7).edges), "a" + "b" * 6),
}


def planted(kinds=("house", "star", "clique"), copies=20, gap=2, noise=0.0, seed=0, mixed=True):
    """Shapes hung on every `gap`-th node of a cycle, plus a share `noise` of random edges."""
    random = np.random.default_rng(seed)
    order = list(kinds) * copies
    if mixed:
        random.shuffle(order)
    length = len(order) * gap
    edges = [(node, (node + 1) % length) for node in range(length)]
    roles = ["cycle" if node % gap else f"{order[node // gap]} hook" for node in range(length)]
    for place, kind in enumerate(order):
        inner, letters = SHAPES[kind]
        first = len(roles)
        edges += [(place * gap, first), *((first + u, first + v) for u, v in inner)]
        roles += [f"{kind} {letter}" for letter in letters]
    edges += random.integers(len(roles), size=(round(noise * len(edges)), 2)).tolist()
    return Graph.from_edges(edges, nodes=range(len(roles))), np.array(roles)


def renumbered(graph, seed=0):
    """The same shape under other ids, and where each node went."""
    place = np.random.default_rng(seed).permutation(graph.node_count)
    edges = np.c_[place[graph.sources], place[graph.indices]]
    return Graph.from_edges(edges, nodes=range(graph.node_count), directed=graph.directed), place


def rewired(graph, share, seed=0):
    """The graph with a share of its edges moved to random ends, and which nodes that touched."""
    random, touched = np.random.default_rng(seed), np.zeros(graph.node_count, bool)
    edges = np.c_[graph.sources, graph.indices][graph.sources < graph.indices]
    moved = random.choice(len(edges), round(share * len(edges)), replace=False)
    touched[edges[moved]] = True
    edges[moved] = random.integers(graph.node_count, size=(len(moved), 2))
    touched[edges[moved]] = True
    return Graph.from_edges(edges, nodes=graph.ids), touched
