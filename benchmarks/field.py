"""Times GraphWave, RiWalk, role2vec, DRNE and struc2gauss: python benchmarks/field.py [PART ...]"""

import json
import subprocess
import venv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import protocol
from timing import HERE, Cost, contender, process, table

RACES = {
    "graphwave": ("usa-airports", "karateclub"),
    "riwalk": ("actor", "a gensim pass over its walks"),
    "role2vec": ("actor", "karateclub"),
    "drne": ("actor", "--preset paper"),
    "struc2gauss": ("usa-airports", "--preset paper"),
}
KARATECLUB_NEEDS = (
    "decorator gensim Levenshtein networkx pandas pygsp python-louvain scikit-learn six tqdm"
)


def peers(methods: Sequence[str]) -> None:
    def rows() -> Iterator[Sequence[object]]:
        for method in methods:
            graph, peer = RACES[method]
            own = contender(method, graph)
            if peer == "karateclub":
                other = _karateclub(method, graph)
            elif peer == "--preset paper":
                other = contender(method, graph, preset="paper")
            else:
                other = contender("gensim", graph, scored=True, walks="riwalk")
            yield method, graph, own, peer, other, f"{other.wall / own.wall:.0f}"

    table("Beside the peers", ["method", "graph", "ours", "beside", "theirs", "ratio"], rows())


def million(methods: Sequence[str]) -> None:
    rows = ((method, contender(method, "power-law:1000000")) for method in methods)
    table("A million nodes and five million edges, roles included", ["method", "cost"], rows)


def _karateclub(method: str, name: str) -> Cost:
    graph = protocol.load(name)[0]
    pairs = np.c_[graph.sources, graph.indices]
    choices = json.dumps({"count": graph.node_count, "method": method})
    with TemporaryDirectory() as folder:
        np.save(Path(folder, "edges.npy"), pairs[pairs[:, 0] < pairs[:, 1]])
        whole = process(_environment(), HERE / "contender.py", "karateclub", name, folder, choices)
        return replace(whole, **json.loads(Path(folder, "times.json").read_text()))


def _environment() -> Path:
    """karateclub pins libraries that no longer install, and works with today's."""
    python = HERE / ".peers" / "karateclub" / "bin" / "python"
    if not python.exists():
        venv.create(python.parents[1], with_pip=True)
        for packages in (KARATECLUB_NEEDS.split(), ["--no-deps", "karateclub==1.3.3"]):
            subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
    return python


PARTS = {part.__name__: part for part in (peers, million)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--method", "methods", multiple=True, type=click.Choice(list(RACES)))
def main(parts: Sequence[str], methods: Sequence[str]) -> None:
    """Print the tables of PARTS, or all. Run nothing else meanwhile."""
    for part in parts or PARTS:
        PARTS[part](methods or list(RACES))


if __name__ == "__main__":
    main()
