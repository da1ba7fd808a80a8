"""How fast payments are measured and embedded. Run with the names of parts, or without for all.

Payments are power-law edges with an amount and a time. Each contender runs in a process of its
own, on a graph or frame that is in memory, with compiled code warm.
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd

import graphroles
import graphs
import timing
from graphroles import Graph
from timing import Cost, process, seconds, table

DAYS, DAY = 90, 86400
MILLION = 1_000_000
timing.PEER_PACKAGES["snapml"] = ["snapml"]
SNAPML = """
import os, sys, time
import numpy as np
from snapml import GraphFeaturePreprocessor

payments, week, preprocessor = np.load(sys.argv[1]), 7 * 86400, GraphFeaturePreprocessor()
patterns = "fan", "scatter-gather", "temp-cycle", "vertex_stats"
preprocessor.set_params(
    dict.fromkeys(patterns, True)
    | {f"{pattern}_tw": week for pattern in patterns}
    | {"degree": False, "lc-cycle": False, "vertex_stats_cols": [3, 4], "time_window": week}
    | {"num_threads": os.cpu_count()}
)
start = time.perf_counter()
preprocessor.transform(payments)
print(time.perf_counter() - start)
"""


def payments(accounts: int) -> pd.DataFrame:
    """Five for each account, in order of time."""
    random = np.random.default_rng(0)
    edges = random.permutation(graphs.edges_of("power-law", accounts))
    times = np.sort(random.integers(DAYS * DAY, size=len(edges))).astype(float)
    amounts = random.lognormal(4, 1.2, len(edges)).round(2) + 0.01
    columns = {"source": edges[:, 0], "target": edges[:, 1], "time": times, "amount": amounts}
    return pd.DataFrame(columns)


def graph_of(accounts: int, has: Sequence[str]) -> Graph:
    rows = payments(accounts)
    return Graph.from_indices(
        np.arange(accounts),
        rows["source"].to_numpy(),
        rows["target"].to_numpy(),
        rows["amount"].to_numpy() if "weights" in has else None,
        directed="direction" in has,
        times=rows["time"].to_numpy() if "times" in has else None,
    )


def time_signature(accounts: int, has: Sequence[str], roles: str | None) -> float:
    graphroles.embed(graph_of(10_000, has), roles=roles)
    return seconds(graphroles.embed, graph_of(accounts, has), roles=roles)


def time_pandas(accounts: int) -> float:
    def aggregate(rows: pd.DataFrame) -> None:
        amounts = ["count", "sum", "mean", "min", "max", "std", "median"]
        for end, other in ("source", "target"), ("target", "source"):
            rows.groupby(end).agg({other: "nunique", "amount": amounts, "time": ["min", "max"]})

    return seconds(aggregate, payments(accounts))


def apart(work: Callable[..., float], *arguments: object) -> Cost:
    """The seconds that `work` returns, and the peak memory of its process."""
    call = f"import json, sys, payments; print(payments.{work.__name__}(*json.loads(sys.argv[1])))"
    program = f"import sys; sys.path.insert(0, {str(timing.HERE)!r}); {call}"
    cost = process(sys.executable, "-c", program, json.dumps(arguments))
    return replace(cost, wall=float(cost.output))


def beside(title: str, name: str, theirs: Cost, accounts: int) -> None:
    def rows() -> Iterator[Sequence[object]]:
        yield name, theirs, ""
        for work, roles in ("Measures and vectors", None), ("The same, and roles", "auto"):
            ours = apart(time_signature, accounts, ["direction", "weights", "times"], roles)
            yield work, ours, f"{theirs.wall / ours.wall:.2f}"

    table(title, ["work", "cost", "times as fast"], rows())


def snapml() -> None:
    accounts = 130_000 // graphs.EDGES_PER_NODE
    with TemporaryDirectory() as folder:
        np.save(path := Path(folder, "rows.npy"), payments(accounts).reset_index().to_numpy(float))
        cost = process(timing.peer_python("snapml"), "-c", SNAPML, path)
    theirs = replace(cost, wall=float(cost.output))
    beside("130,000 payments", "IBM's Graph Feature Preprocessor", theirs, accounts)


def pandas() -> None:
    theirs = apart(time_pandas, MILLION)
    beside("A million accounts and five million payments", "pandas groupby", theirs, MILLION)


def untimed() -> None:
    rows = (
        [" and ".join(has) or "neither", apart(time_signature, MILLION, has, "auto")]
        for has in ([], ["direction"], ["weights"], ["direction", "weights"])
    )
    table("signature with roles, on a million nodes without times", ["with", "cost"], rows)


PARTS = {part.__name__: part for part in (snapml, pandas, untimed)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: Sequence[str]) -> None:
    """Print the tables of speed on payments, or those of PARTS. Run nothing else meanwhile."""
    for part in parts or PARTS:
        PARTS[part]()


if __name__ == "__main__":
    main()
