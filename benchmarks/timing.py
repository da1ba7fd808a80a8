"""Measures whole processes, and prints Markdown tables."""

import json
import os
import subprocess
import sys
import time
import venv
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import protocol

HERE = Path(__file__).parent
COMMAND = Path(sys.executable).with_name("graphroles")
PEER_PACKAGES = {
    "ensmallen": ["ensmallen"],
    "graphrole": ["graphrole", "numpy<2"],
    "pecanpy": ["pecanpy", "numpy<2"],
}


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    gigabytes: float
    accuracy: float | None = None
    output: str = ""

    def __str__(self) -> str:
        return f"{self.wall:.2f} s, {self.gigabytes:.2f} GB"


def process(*command: object, **environment: str) -> Cost:
    # The child of a small parent: a process inherits its parent's peak memory at the fork.
    with TemporaryDirectory() as folder:
        timer = [sys.executable, "-S", "-c", TIMER, Path(folder, "cost"), *command]
        words, variables = list(map(str, timer)), os.environ | environment
        output = subprocess.check_output(words, env=variables, text=True)
        return Cost(*json.loads(Path(folder, "cost").read_text()), output=output)


TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[2:], check=True)
wall, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print([wall, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024e-9], file=open(sys.argv[1], "w"))
"""


def contender(name: str, graph: str, scored: bool = False, **options: object) -> Cost:
    """One of our methods through the Python API, or a peer. `scored` is for public graphs."""
    with TemporaryDirectory() as folder:
        if scored:
            known, classes = protocol.load(graph)
            pairs = np.c_[known.sources, known.indices]
            np.save(Path(folder, "edges.npy"), pairs[pairs[:, 0] < pairs[:, 1]])
            if name in (*PEER_PACKAGES, "gensim"):
                options["count"] = known.node_count
        choices = json.dumps(options | {"keep": scored})
        whole = process(peer_python(name), HERE / "contender.py", name, graph, folder, choices)
        cost = replace(whole, **json.loads(Path(folder, "times.json").read_text()))
        if not scored:
            return cost
        vectors, train = np.load(Path(folder, "vectors.npy")), 0.5 if known.attributes else 0.8
        return replace(cost, accuracy=protocol.accuracy(vectors, classes, train, 3))


def usual_cost(method: str, graph: str, **options: object) -> Cost:
    """The median of five runs, or of fewer where they take more than 20 seconds together."""
    costs: list[Cost] = []
    while len(costs) < 5 and sum(cost.wall for cost in costs) < 20:
        costs.append(contender(method, graph, **options))
    return sorted(costs, key=lambda cost: cost.wall)[len(costs) // 2]


def peer_python(name: str) -> Path:
    """Peers live in environments of their own."""
    if name not in PEER_PACKAGES:
        return Path(sys.executable)
    python = HERE / ".peers" / name / "bin" / "python"
    if not python.exists():
        venv.create(python.parents[1], with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEER_PACKAGES[name]], check=True)
    return python


def seconds(work: Callable[..., object], *arguments: object, **keywords: object) -> float:
    start = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - start


def table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows appear as they are measured."""
    print(f"\n### {title}\n\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
