"""Whether nodes that are known to be alike get near vectors, on directed graphs.

Run with the names of parts, or without for all. No label is seen by any method.
"""

from collections.abc import Iterator, Sequence

import click
import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score
from sklearn.neighbors import NearestNeighbors

import graphroles
import protocol
from graphroles import Array
from timing import table

NEAREST, MOST_OF_A_CLASS = 10, 500
CLASSED = ("amlsim", "bitcoin-otc", "mutag")


def nearest(vectors: Array) -> Array:
    """For each row, the places of the ten nearest other rows."""
    return NearestNeighbors(n_neighbors=NEAREST).fit(vectors).kneighbors(return_distance=False)


def twins_found(vectors: Array, nodes: pd.DataFrame) -> tuple[float, float]:
    """How often a neuron's mirror twin is its nearest node, and how often among its ten nearest."""
    twins = nodes["twin"].to_numpy(object)
    paired = (nodes["twin"] != "") & nodes["twin"].duplicated(keep=False)
    hits = (twins[nearest(vectors)] == twins[:, None])[paired]
    return float(hits[:, 0].mean()), float(hits.any(axis=1).mean())


def agreement(vectors: Array, nodes: pd.DataFrame) -> float:
    """The share of a node's ten nearest labelled nodes that have its class, averaged by class."""
    labelled = (nodes["label"] != "").to_numpy()
    classes = nodes["label"].to_numpy(object)[labelled]
    same = classes[nearest(vectors[labelled])] == classes[:, None]
    return float(np.mean([same[classes == each][:MOST_OF_A_CLASS].mean() for each in set(classes)]))


def brain(methods: Sequence[str]) -> None:
    graph, nodes = protocol.load_typed("fly-larva")
    typed = (nodes["label"] != "").to_numpy()

    def rows() -> Iterator[list[str]]:
        for method in methods:
            result = graphroles.embed(graph, method)
            shared = normalized_mutual_info_score(nodes["label"][typed], result.roles[typed])
            yield [method, *(f"{x:.3f}" for x in (*twins_found(result.vectors, nodes), shared))]

    headers = ["method", "twin is nearest", "among the ten nearest", "NMI of roles and cell types"]
    table("Neurons of a fly's larva", headers, rows())


def classes(methods: Sequence[str]) -> None:
    graphs = [protocol.load_typed(name) for name in CLASSED]

    def score(method: str, graph: graphroles.Graph, nodes: pd.DataFrame) -> str:
        return f"{agreement(graphroles.embed(graph, method, roles=None).vectors, nodes):.3f}"

    rows = ([method, *(score(method, *each) for each in graphs)] for method in methods)
    table("The share of the ten nearest that have a node's class", ["method", *CLASSED], rows)


PARTS = {part.__name__: part for part in (brain, classes)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--method", "methods", multiple=True, default=["signature"], show_default=True)
def main(parts: Sequence[str], methods: Sequence[str]) -> None:
    """Print the tables of look-alikes, or those of PARTS."""
    for part in parts or PARTS:
        PARTS[part](methods)


if __name__ == "__main__":
    main()
