"""Against a real server: the plain driver script, the server's own floor, and every command."""

import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import neo4j
import numpy as np

import graphs
from graphroles import Array
from graphroles.database import Database
from graphroles.local.server import LocalServer
from timing import COMMAND, Cost, process, seconds, table

NODES = 1_000_000


@contextmanager
def own_server(version: str | None = None, **start: Any) -> Iterator[tuple[Database, Path]]:
    """A server in a temporary home, which the commands that we run are pointed at."""
    with TemporaryDirectory() as home:
        server = LocalServer(home)
        server.start(version, **start)
        try:
            with patch.dict(os.environ, server.environment), server.connect() as db:
                yield db, Path(home)
        finally:
            server.stop()


def command(*words: object) -> Cost:
    return process(COMMAND, *words, "--quiet", "--json")


def load(edges: Array, folder: Path, label: str) -> Cost:
    graphs.write_edges(edges, folder / "edges.csv")
    return command("load", "--edges", folder / "edges.csv", "--label", label, "--type", label)


def plain_read(driver: neo4j.Driver) -> list[str]:
    """What a user writes: one record for each relationship. Returns the nodes' element ids."""
    rows: dict[str, int] = {}
    edges = []
    with driver.session() as session:
        for a, b in session.run("MATCH (a)-[]->(b) RETURN elementId(a), elementId(b)"):
            edges.append((rows.setdefault(a, len(rows)), rows.setdefault(b, len(rows))))
    return list(rows)


def plain_write(driver: neo4j.Driver, ids: list[str], vectors: Array) -> None:
    statement = "UNWIND $rows AS row MATCH (n) WHERE elementId(n) = row.id SET n.plain = row.vector"
    for start in range(0, len(ids), 1000):
        batch = zip(ids[start : start + 1000], vectors[start : start + 1000].tolist(), strict=True)
        driver.execute_query(statement, rows=[{"id": id_, "vector": row} for id_, row in batch])


def bare_write(db: Database, count: int) -> None:
    """The same properties with no data to move: every node gets one constant vector."""
    statement = """UNWIND range($first, $first + 2999) AS i MATCH (n) WHERE id(n) = i
        SET n.bare_role = 1, n.bare_role_name = 'satellite of hubs, about 5 links',
            n.bare_outlier_score = 0.5, n.bare_run = 'graphroles-20270101T000000Z-00000000'
        WITH n CALL db.create.setNodeVectorProperty(n, 'bare_embedding', $vector) RETURN count(*)"""
    vector = np.random.default_rng(0).random(128)
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(lambda at: db.write(statement, first=at, vector=vector), range(0, count, 3000))
        )


def main(methods: Sequence[str]) -> None:
    with own_server() as (db, folder):
        loaded = load(graphs.edges_of("power-law", NODES), folder, "N")
        command("embed", "--method", "degree", "--no-write")  # both sides find a warm server
        whole = command("embed", "--method", "struc2vec")
        own = json.loads(whole.output)["seconds"]
        ids: list[str] = []
        read = seconds(lambda: ids.extend(plain_read(db.driver)))
        write = seconds(plain_write, db.driver, ids, np.random.default_rng(0).random((NODES, 128)))
        bare = seconds(bare_write, db, NODES)
        pairs = {
            "read": (own["read"], read),
            "write": (own["write"], write),
            "whole process, struc2vec": (whole.wall, read + write),
        }
        rows = [(work, f"{a:.1f}", f"{b:.1f}", f"{b / a:.1f}") for work, (a, b) in pairs.items()]
        table("Neo4j, a million nodes (s)", ["work", "ours", "plain script", "ratio"], rows)
        print(f"\nPeak memory: {whole.gigabytes:.1f} GB. The bare server write takes {bare:.1f} s:")
        print(
            f"our write is {own['write'] / bare:.1f} times that, the job {whole.wall / bare:.1f}."
        )

        prefix = "--prefix", "struc2vec"
        others = {
            "roles": ["roles", *prefix],
            "similar, no index": ["similar", "7", *prefix],
            "members": ["members", *prefix, "--outliers"],
            "load, again": ["load", "--edges", folder / "edges.csv", "--label", "N", "--type", "N"],
            "report": ["report", *prefix, "--output", folder / "report.html"],
            "embed (signature)": ["embed"],
            "embed (signature), again": ["embed"],
            "drop": ["drop", *prefix],
        }
        costs = ((name, command(*words)) for name, words in others.items())
        table("Commands, a million nodes", ["command", "cost"], [("load", loaded), *costs])

    with own_server() as (db, folder):
        sizes = {"Small": 1000, "Medium": 100_000}
        for label, size in sizes.items():
            load(graphs.edges_of("power-law", size), folder, label)
            db.write(f"MATCH (n:{label}) SET n.kind = id(n) % 4, n.x = rand(), n.y = rand()")

        def costs_of(name: str, *words: object) -> list[object]:
            filled = ([str(word).format(label) for word in words] for label in sizes)
            return [name, *(f"{command(*each).wall:.1f}" for each in filled)]

        def rows_of_commands() -> Iterator[list[object]]:
            for method in methods:
                given = ["--attribute", "x", "--attribute", "y", "--attribute", "kind"]
                given *= method in ("rosane", "mirand", "coane")
                chosen = ["--label", "{}", "--prefix", f"{method}{{}}", "--method", method, *given]
                yield costs_of(f"embed --method {method}", "embed", *chosen)
            yield costs_of("embed --index", "embed", "--label", "{}", "--prefix", "{}", "--index")
            yield costs_of("similar, indexed", "similar", "7", "--prefix", "{}")
            yield costs_of("evaluate", "evaluate", "--label", "{}", "--target", "kind")

        table("Commands against Neo4j (s)", ["command", "1,000", "100,000"], rows_of_commands())
