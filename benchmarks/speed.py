"""Measures speed and memory, side by side with the peers: python benchmarks/speed.py [PART ...]"""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pyarrow as pa
from pyarrow import parquet

import against_gds
import against_neo4j
import graphs
import protocol
from timing import COMMAND, HERE, Cost, contender, process, table, usual_cost

STRUCTURAL = ("degree", "signature", "struc2vec", "rolx", "resd")
ATTRIBUTED = ("rosane", "mirand", "coane")
METHODS = (*STRUCTURAL, "node2vec", *ATTRIBUTED)
SIZES = (1000, 100_000, 1_000_000)
Rows = Iterator[Sequence[object]]


def peers(methods: Sequence[str]) -> None:
    races = [
        ("struc2vec", "actor", "gensim"),
        *((method, "pubmed", "gensim") for method in ATTRIBUTED),
        ("node2vec", "pubmed", "ensmallen"),
        ("node2vec", "pubmed", "pecanpy"),
        ("rolx", "actor", "graphrole"),
        ("resd", "actor", "--preset paper"),
    ]
    scored = cache(lambda name, graph, **options: contender(name, graph, True, **options))

    def cell(cost: Cost) -> str:
        return f"{cost.wall:.2f} / {cost.cpu:.2f} / {cost.gigabytes:.2f} / {cost.accuracy:.3f}"

    def rows() -> Rows:
        for method, graph, peer in (race for race in races if race[0] in methods):
            own = scored(method, graph)
            other = scored(method, graph, preset="paper") if "-" in peer else scored(peer, graph)
            yield method, graph, cell(own), peer, cell(other), f"{other.wall / own.wall:.1f}"

    headers = ["method", "graph", "ours", "beside", "theirs", "ratio"]
    table("Peers (wall s / CPU s / peak GB / accuracy)", headers, rows())


def scale(methods: Sequence[str]) -> None:
    """Through the Python API, with the plot."""
    from matplotlib.figure import Figure

    axes = Figure(figsize=(7, 4.2), layout="constrained").subplots()

    def rows() -> Rows:
        for method in methods:
            costs = [usual_cost(method, f"power-law:{size}") for size in SIZES]
            axes.loglog(SIZES, [cost.wall for cost in costs], "o-", label=method)
            yield method, *costs, f"{costs[2].wall / costs[1].wall:.1f}"

    table("Python API", ["method", *(f"{size:,}" for size in SIZES), "growth"], rows())
    axes.set(xlabel="nodes, with five edges each", ylabel="seconds, roles included")
    axes.legend(ncols=2)
    if set(methods) == set(METHODS):
        axes.figure.savefig(HERE.parent / "docs" / "scale.png", dpi=110)


def edge_file(folder: Path, size: int) -> Path:
    if not (path := folder / f"edges-{size}.csv").exists():
        graphs.write_edges(graphs.edges_of("power-law", size), path)
    return path


def files(methods: Sequence[str]) -> None:
    """Whole processes from CSV to Parquet, beside the memory that --dry-run predicts."""

    def measure(method: str, size: int, folder: Path) -> str:
        edges, nodes = edge_file(folder, size), folder / f"nodes-{size}.parquet"
        command = [COMMAND, "embed", "--edges", edges, "--method", method, "--quiet", "--json"]
        if method in ATTRIBUTED:
            if not nodes.exists():
                lists = pa.FixedSizeListArray.from_arrays(graphs.embeddings(size, 128).ravel(), 128)
                parquet.write_table(pa.table({"id": np.arange(size), "vector": lists}), nodes)
            command += ["--nodes", nodes, "--attribute", "vector"]
        estimate = json.loads(process(*command, "--dry-run").output)["memory"]
        return f"{process(*command, '--output', folder / 'out.parquet')} ({estimate / 1e9:.2f})"

    with TemporaryDirectory() as folder:
        rows = ([each, *(measure(each, size, Path(folder)) for size in SIZES)] for each in methods)
        table("Command line, files (estimated GB)", ["method", *map("{:,}".format, SIZES)], rows)


def shapes(methods: Sequence[str]) -> None:
    names = ["epinions", "blogcatalog", "complete:2000", "star:1000001"]
    names += [f"{shape}:250000" for shape in ("grid", "bipartite", "components")]
    plain = [method for method in methods if method not in ATTRIBUTED]
    rows = ([name, *(f"{contender(each, name).wall:.2f}" for each in plain)] for name in names)
    table("Other shapes (s)", ["graph", *plain], rows)
    rows = (
        [each, contender(each, "blogcatalog"), contender(each, "grid:50000", attribute_width=768)]
        for each in methods
        if each in ATTRIBUTED
    )
    table("Other attributes", ["method", "blogcatalog", "50,000 nodes x 768"], rows)


def threads(methods: Sequence[str]) -> None:
    def rows() -> Rows:
        for method in methods:
            one, two = (usual_cost(method, "power-law:1000000", threads=n).wall for n in (1, 2))
            yield method, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}"

    table("Threads, a million nodes (s)", ["method", "one", "two", "ratio"], rows())


def huge(methods: Sequence[str]) -> None:
    chosen = (method for method in methods if method in ("signature", "struc2vec"))
    rows = ([method, contender(method, "power-law:10000000")] for method in chosen)
    table("Ten million nodes", ["method", "cost"], rows)


def dask(methods: Sequence[str]) -> None:
    """A million nodes from CSV to a Parquet folder. What the client computes is serial."""
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}

    def rows(folder: Path, address: str) -> Rows:
        for method in (method for method in methods if method in ("signature", "struc2vec")):
            command = [
                COMMAND,
                "embed",
                "--quiet",
                "--method",
                method,
                "--output",
                f"{folder}/out/",
            ]
            process(*command, "--edges", edge_file(folder, 1000), "--scheduler", address)
            command += ["--edges", edge_file(folder, SIZES[-1])]
            local, spread = process(*command), process(*command, "--scheduler", address)
            yield method, local, spread, f"{spread.cpu:.1f} of {local.cpu:.1f}"

    with (
        TemporaryDirectory() as folder,
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
    ):
        headers = ["method", "two threads", "two workers (client's memory)", "client's CPU s"]
        table("Dask", headers, rows(Path(folder), cluster.scheduler_address))


def startup(methods: Sequence[str]) -> None:
    embed = ["embed", "--quiet", "--edges", protocol.DATA / "usa-airports" / "edges.csv.gz"]

    def rows() -> Rows:
        for word in ("--help", "methods"):
            yield word, f"{min(process(COMMAND, word).wall for _ in range(3)):.2f}", ""
        for method in (method for method in methods if method in ("signature", "struc2vec")):
            with TemporaryDirectory() as empty:
                command = COMMAND, *embed, "--method", method
                first, second = (process(*command, NUMBA_CACHE_DIR=empty).wall for _ in range(2))
            yield f"embed --method {method}", f"{second:.2f}", f"{first:.1f}"

    table("Start-up (s)", ["command", "warm", "first run ever"], rows())


PARTS = {part.__name__: part for part in (peers, scale, files, shapes, threads, huge, startup)}
PARTS |= {"dask": dask, "neo4j": against_neo4j.main, "gds": against_gds.main}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--method", "methods", multiple=True, type=click.Choice(METHODS))
def main(parts: Sequence[str], methods: Sequence[str]) -> None:
    """Print the tables of docs/benchmarks.md, or those of PARTS. Run nothing else meanwhile."""
    for part in parts or PARTS:
        PARTS[part](methods or METHODS)


if __name__ == "__main__":
    main()
