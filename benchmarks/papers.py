"""Reproduces the papers' experiments and the accuracy tables, as Markdown.

python benchmarks/papers.py               # everything but the slow part `presets`
python benchmarks/papers.py noise bots    # some parts
python benchmarks/papers.py resd          # RESD's comparison: airports, few_labels and bots
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import cache, partial
from itertools import product
from multiprocessing import get_context
from statistics import mean

import numpy as np

import graphroles
import protocol
from graphroles.compute.run import usable_cores
from graphroles.evaluation.links import LinkTest

ROLE_GRAPHS = ["brazil-airports", "europe-airports", "usa-airports", "actor"]
ROLE_METHODS = [
    *("degree", "struc2vec", "resd", "rolx", "signature"),
    *("graphwave", "riwalk", "role2vec", "drne", "struc2gauss"),
]
CITATION_GRAPHS = ["cora", "citeseer", "pubmed"]
PROXIMITY_METHODS = ["node2vec", "rosane", "mirand", "coane"]
RAW_REFEX = {"encoder": "projection", "log": False}
VARIANTS = {
    "raw ReFeX": ("rolx", RAW_REFEX),
    "resd, no degree term": ("resd", {"degree_weight": 0}),
    "struc2gauss, preset": ("struc2gauss", {"preset": "paper"}),
}

Recorded = Mapping[str, Sequence[float | None]]
load = cache(protocol.load)


def roles(pool: Executor) -> None:
    """Accuracy on role labels, training on 80%.

    Graphs under 2,000 nodes: 100 splits for each of three seeds. Larger ones: 10 splits. The rows
    marked "recorded" are other programs' vectors, scored once in the same way and not run here.
    """
    recorded = {
        "struc2vec, authors' code (recorded)": [0.720, 0.557, 0.605, None],
        "RESD, authors' code (recorded)": [0.708, 0.542, 0.643, 0.485],
        "RolX, graphrole (recorded)": [0.673, 0.535, 0.573, 0.407],
        "GraphWave, karateclub (recorded)": [0.779, 0.564, 0.588, None],
        "RiWalk, authors' code (recorded)": [0.700, 0.549, 0.621, 0.453],
        "role2vec, karateclub (recorded)": [0.463, 0.349, 0.595, 0.395],
        "xNetMF, authors' code (recorded)": [0.619, 0.524, 0.595, 0.470],
    }
    table(pool, _protocol, ROLE_METHODS, ROLE_GRAPHS, recorded)


def attributes(pool: Executor) -> None:
    """Accuracy on attributed graphs, training on 50%.

    Splits and recorded rows are as for role labels. cora-text is read from its raw abstracts.
    """
    recorded = {
        "RoSANE, authors' code (recorded)": [0.821, 0.697, 0.841],
        "MIRand, authors' code (recorded)": [0.770, 0.702, None],
        "DeepWalk, best of three libraries (recorded)": [0.807, None, 0.810],
    }
    graphs = [*CITATION_GRAPHS, "blogcatalog", "webkb-wisconsin", "cora-text"]
    table(pool, _protocol, PROXIMITY_METHODS, graphs, recorded)


def airports(pool: Executor) -> None:
    """The airport and actor experiment: accuracy over 20 splits, training on 70%.

    Published: Jiao et al., A Survey on Role-Oriented Network Embedding, 2021, table 5. They tune
    each method, weight the classes, and neither stratify nor standardise. We use the defaults.
    """
    published = {
        "struc2vec (published)": [0.766, 0.577, 0.599, 0.463],
        "RESD (published)": [0.797, 0.557, 0.640, 0.476],
        "RolX (published)": [0.749, 0.556, 0.623, 0.465],
        "GraphWave (published)": [0.762, 0.526, 0.517, 0.251],
        "role2vec (published)": [0.385, 0.362, 0.467, 0.277],
        "DRNE (published)": [0.716, 0.542, 0.601, 0.462],
        "struc2gauss (published)": [0.730, 0.585, 0.641, 0.456],
    }
    table(pool, partial(_as_surveyed, 0.7), [*ROLE_METHODS, "node2vec"], ROLE_GRAPHS, published)


def few_labels(pool: Executor) -> None:
    """The same, training on 10%.

    Published: the experiment log of RESD's authors, in their repository RONE. It gives RESD a
    working name, so that row is our reading of it.
    """
    published = {
        "node2vec (published)": [0.311, 0.377, 0.467, 0.302],
        "struc2vec (published)": [0.648, 0.501, 0.541, 0.438],
        "RESD (published)": [0.684, 0.514, 0.610, 0.461],
        "RolX (published)": [0.623, 0.504, 0.587, 0.438],
        "DRNE (published)": [0.616, 0.534, 0.546, 0.421],
        "struc2gauss (published)": [0.678, 0.501, 0.607, 0.427],
    }
    table(pool, partial(_as_surveyed, 0.1), [*ROLE_METHODS, "node2vec"], ROLE_GRAPHS, published)


def bots(pool: Executor) -> None:
    """Bot detection: the share of bots among each bot's 10 nearest neighbours.

    Published: the supplement of Jiao et al., 2021.
    """
    published = {
        "struc2vec (published)": [0.1875, 0.1714, 0.1355],
        "RESD (published)": [0.1750, 0.1629, 0.0903],
    }
    graphs = ["wiki-talk-ht", "wiki-talk-br", "wiki-talk-cy"]
    table(pool, _bot_precision, [*ROLE_METHODS, "node2vec"], graphs, published, with_mean=True)


def noise(pool: Executor) -> None:
    """RESD's claim: accuracy when random edges are added, as a share of those that there are.

    Each figure is the mean over Europe, USA and actor, with 5 splits each, training on 80%.
    """
    methods = ["degree", "raw ReFeX", "rolx", "resd, no degree term", "resd"]
    table(pool, _with_noise, methods, ["0%", "5%", "10%", "15%", "20%"])


def uncertainty(pool: Executor) -> None:
    """struc2gauss's claim: the mean variance when random edges are added, as a share of all.

    Each figure is the mean over Brazil and Europe, and over three seeds.
    """
    methods = ["struc2gauss", "struc2gauss, preset"]
    table(pool, _variance_with_noise, methods, ["0%", "10%", "25%", "50%", "100%"])


def citations(pool: Executor) -> None:
    """RoSANE's experiment on Cora: 10% of the links held out, training on 70% of the labels.

    Published: the README of OpenANE, by RoSANE's authors. Its classifier is one-against-rest, and
    ours multinomial. We score a link by a logistic regression on the vectors of its two ends.
    """
    published = {
        "RoSANE (published)": [0.8612, 0.8523, 0.9376],
        "DeepWalk (published)": [0.8147, 0.8048, 0.8465],
    }
    table(pool, _on_cora, PROXIMITY_METHODS, ["accuracy", "macro-F1", "link AUC"], published)


def sparse(pool: Executor) -> None:
    """RoSANE's claim: accuracy on Cora when a share of the links is removed, training on 50%."""
    table(pool, _with_fewer_links, PROXIMITY_METHODS, ["0%", "50%", "90%"])


def presets(pool: Executor) -> None:
    """`--preset paper` beside a reference: one seed, and otherwise the usual protocol.

    The reference is the authors' code, scored once in the same way; for GraphWave and role2vec it
    is karateclub; and for DRNE and struc2gauss it is published, and trained on 70%.
    """
    peers = {
        ("struc2vec", "usa-airports"): 0.605,
        ("resd", "usa-airports"): 0.643,
        ("graphwave", "usa-airports"): 0.588,
        ("riwalk", "usa-airports"): 0.621,
        ("role2vec", "usa-airports"): 0.595,
        ("drne", "usa-airports"): 0.601,
        ("struc2gauss", "usa-airports"): 0.641,
        ("rosane", "cora"): 0.821,
        ("mirand", "cora"): 0.770,
    }
    found = {pair: pool.submit(_as_in_paper, *pair) for pair in peers}
    rows = [[*pair, _figure(found[pair].result()), _figure(peers[pair])] for pair in peers]
    _print(["method", "graph", "ours", "reference"], rows)


def _protocol(method: str, name: str) -> float:
    return protocol.score(name, method, threads=1)


def _as_surveyed(train: float, method: str, name: str) -> float:
    return _accuracy(method, *load(name), train, splits=20)


def _bot_precision(method: str, name: str) -> float:
    choices = {"tasks": ["neighbours"], "rare": "bot", "threads": 1}
    return graphroles.evaluate(*load(name), [method], **choices).scores[0].mean


def _with_noise(method: str, share: str) -> float:
    scores = []
    for graph, classes in map(load, ROLE_GRAPHS[1:]):
        scores.append(_accuracy(method, _noisy(graph, share, 0), classes, train=0.8, splits=5))
    return mean(scores)


def _variance_with_noise(name: str, share: str) -> float:
    method, options = VARIANTS.get(name, (name, {}))
    variances = []
    for graph_name, seed in product(ROLE_GRAPHS[:2], range(3)):
        noisy = _noisy(load(graph_name)[0], share, seed)
        result = graphroles.embed(noisy, method, roles=None, threads=1, seed=seed, **options)
        variances.append(result.extras["variance"].mean())
    return mean(variances)


def _noisy(graph: graphroles.Graph, share: str, seed: int) -> graphroles.Graph:
    count = round(_fraction(share) * graph.edge_count)
    added = np.random.default_rng(seed).integers(graph.node_count, size=(count, 2))
    edges = np.r_[np.c_[graph.sources, graph.indices], added]
    return graphroles.Graph.from_edges(edges, nodes=graph.ids)


def _on_cora(method: str, measure: str) -> float:
    graph, classes = load("cora")
    if measure == "link AUC":
        return graphroles.evaluate(graph, None, [method], threads=1).scores[0].mean
    graph = _thinned(graph, 0.1)
    choices = {"tasks": ["classification"], "train": 0.7, "splits": 6, "threads": 1}
    scores = graphroles.evaluate(graph, classes, [method], **choices).scores
    return next(score.mean for score in scores if score.measure.startswith(measure))


def _with_fewer_links(method: str, share: str) -> float:
    graph, classes = load("cora")
    return _accuracy(method, _thinned(graph, _fraction(share)), classes, train=0.5, splits=10)


def _thinned(graph: graphroles.Graph, share: float) -> graphroles.Graph:
    test = LinkTest.of(graph, share, np.random.default_rng(0))
    return test.graph if test else graph


def _as_in_paper(method: str, name: str) -> float:
    graph, classes = load(name)
    train, splits = (0.5, 10) if graph.attributes else (0.8, 100)
    return _accuracy(method, graph, classes, train, splits, preset="paper")


def _accuracy(
    name: str,
    graph: graphroles.Graph,
    classes: graphroles.Array,
    train: float,
    splits: int,
    preset: str | None = None,
) -> float:
    method, options = VARIANTS.get(name, (name, {}))
    result = graphroles.embed(graph, method, roles=None, threads=1, preset=preset, **options)
    return protocol.accuracy(result.vectors, classes, train, splits)


def _fraction(percentage: str) -> float:
    return float(percentage.removesuffix("%")) / 100


def table(
    pool: Executor,
    measure: Callable[[str, str], float],
    methods: Sequence[str],
    columns: Sequence[str],
    others: Recorded | None = None,
    with_mean: bool = False,
) -> None:
    """Measure each method in each column, and print that above the figures of others."""
    cells = {name: [pool.submit(measure, name, each) for each in columns] for name in methods}
    figures = {name: [cell.result() for cell in row] for name, row in cells.items()}
    rows = []
    for name, row in {**figures, **(others or {})}.items():
        padded = [*row, *[None] * (len(columns) - len(row)), *([mean(row)] if with_mean else [])]
        rows.append([name, *map(_figure, padded)])
    _print(["method", *columns, *(["mean"] if with_mean else [])], rows)


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}".removeprefix("0")


def _print(headers: list[str], rows: list[list[str]]) -> None:
    for row in (headers, ["---"] + ["--:"] * (len(headers) - 1), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


USUAL = [roles, attributes, airports, few_labels, bots, noise, uncertainty, citations, sparse]
PARTS = {part.__name__: [part] for part in (*USUAL, presets)}
PARTS["resd"] = [airports, few_labels, bots]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Reproduces the papers' experiments.")
    parser.add_argument("parts", nargs="*", help=f"{', '.join(PARTS)} (default: all but presets)")
    names = parser.parse_args(arguments).parts
    for name in set(names) - set(PARTS):
        parser.error(f"there is no part {name!r}. Choose from: {', '.join(PARTS)}")
    if not protocol.DATA.is_dir():
        parser.error("the public graphs are absent: point GRAPHROLES_DATA at them")
    # Nothing is timed here, so each core works on a cell of its own.
    with ProcessPoolExecutor(usable_cores(), get_context("spawn")) as pool:
        for part in [part for name in names for part in PARTS[name]] or USUAL:
            title, _, remarks = str(part.__doc__).partition("\n\n")
            print(f"### {title.removesuffix('.')}\n", flush=True)
            if remarks:
                print(" ".join(remarks.split()), end="\n\n")
            part(pool)


if __name__ == "__main__":
    main()
