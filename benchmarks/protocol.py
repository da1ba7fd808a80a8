"""The public graphs and the scoring protocol that benchmarks and accuracy tests share."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import graphroles
from graphroles import Array, Graph, Run
from graphroles.evaluation.scores import classification
from graphroles.graph.attributes import encode_attributes

DATA = Path(os.environ.get("GRAPHROLES_DATA", Path(__file__).parents[2] / "shared" / "data"))
UNDIRECTED = ("tolokers", "reddit-banned")


def table(name: str, stem: str) -> pd.DataFrame:
    """One file of a public graph, as text."""
    return pd.read_csv(DATA / name / f"{stem}.csv.gz", dtype=str, keep_default_na=False)


def load(name: str, seed: int = 0, directed: bool = False) -> tuple[Graph, Array]:
    """The graph with its nodes shuffled and renumbered, and their classes ("" where unknown)."""
    nodes = table(name, "nodes").sample(frac=1, random_state=seed)
    place = pd.Index(nodes["id"]).get_indexer
    edges = table(name, "edges")
    attributes = None
    if (DATA / name / "features.csv.gz").exists():
        cells = table(name, "features")
        where = place(cells["id"]), cells["feature"].astype(int)
        shape = len(nodes), where[1].max() + 1
        attributes = sparse.csr_array((cells["value"].astype(float), where), shape=shape)
    graph = Graph.from_edges(
        np.c_[place(edges["source"]), place(edges["target"])],
        nodes=np.arange(len(nodes)),
        attributes=attributes,
        directed=directed,
    )
    if (DATA / name / "text.csv.gz").exists():
        text = table(name, "text").set_index("id")["text"].reindex(nodes["id"]).to_numpy(object)
        graph = replace(graph, attributes=encode_attributes(graph.ids, {}, {"text": text}))
    return graph, nodes["label"].to_numpy(object)


def load_typed(
    name: str, seed: int = 0, attributes: bool = False, bare: bool = False
) -> tuple[Graph, pd.DataFrame]:
    """The graph with its direction, types, weights, times and kinds, and its table of nodes.

    Nodes are shuffled and renumbered: node `i` is row `i` of the table, which has `label` ("" where
    unknown) and any published splits. `bare` drops weights, types and repeated pairs.
    """
    nodes = table(name, "nodes")
    if (DATA / name / "splits.csv.gz").exists():
        nodes = nodes.merge(table(name, "splits"), how="left", on="id").fillna("")
    nodes = nodes.sample(frac=1, random_state=seed, ignore_index=True)
    edges = table(name, "edges")
    if bare:
        edges = edges.drop(columns=["weight", "type"], errors="ignore")
        edges = edges.drop_duplicates(["source", "target"])
    place = pd.Index(nodes["id"]).get_indexer
    graph = Graph.from_edges(
        np.c_[place(edges["source"]), place(edges["target"])],
        nodes=np.arange(len(nodes)),
        weights=edges["weight"].astype(float) if "weight" in edges else None,
        types=edges.get("type"),
        times=edges["time"].astype(float) if "time" in edges else None,
        directed=name not in UNDIRECTED,
    )
    if ":LABEL" in nodes:
        codes, names = pd.factorize(nodes[":LABEL"], sort=True)
        graph = replace(graph, labels=codes, label_sets=tuple((each,) for each in names))
    if attributes:
        numbers = nodes.filter(regex=r"^f\d+$").astype(float)
        values = {column: numbers[column].to_numpy() for column in numbers}
        graph = replace(graph, attributes=encode_attributes(graph.ids, values, {}))
    return graph, nodes


def accuracy(vectors: Array, classes: Array, train: float, splits: int) -> float:
    """The mean accuracy of a standardised logistic regression over stratified splits."""
    vectors, classes = vectors[classes != ""], classes[classes != ""].astype(str)
    return float(classification(vectors, classes, train, splits, Run(threads=1))[0].mean())


def score(name: str, method: str, splits: int | None = None, **options: object) -> float:
    """The protocol of docs/benchmarks.md. `splits` shortens it for a quick look."""
    small = load(name)[0].node_count < 2000
    scores = []
    for seed in range(3 if small else 1):
        graph, classes = load(name, seed)
        vectors = graphroles.embed(graph, method, roles=None, seed=seed, **options).vectors
        train = 0.5 if graph.attributes else 0.8
        scores.append(accuracy(vectors, classes, train, splits or (100 if small else 10)))
    return float(np.mean(scores))
