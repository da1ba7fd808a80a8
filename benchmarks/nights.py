"""Night after night against a real server: reruns, lookups, and a few nodes among many.

python benchmarks/nights.py rerun lookups --nodes 1000000
python benchmarks/nights.py among --others 10000000
python benchmarks/nights.py drift --nodes 100000 --nights 30
"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

import numpy as np

import graphroles
import graphs
from against_neo4j import command, own_server
from graphroles import Array, Database
from graphroles.database.batches import in_batches
from timing import table

BATCH = 50_000
GROWTH = 0.001


def add_nodes(db: Database, label: str, count: int, keyed: bool = True) -> Array:
    """Returns Neo4j's ids. With `keyed`, the nodes have the unique `id`s 0, 1 and so on."""
    statement = f"""UNWIND range($first, $last) AS i CREATE (n:{label} {"{id: i}" * keyed})
        RETURN collect(id(n))"""

    def add(rows: Array) -> Array:
        return np.array(db.write(statement, first=rows[0], last=rows[-1])[0][0])

    ids = np.concatenate(list(in_batches(add, np.arange(count), BATCH)))
    if keyed:
        db.write(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.id IS UNIQUE")
    return ids


def add_edges(db: Database, ends: Array) -> None:
    statement = """UNWIND range(0, size($sources) - 1) AS i
        MATCH (a) WHERE id(a) = $sources[i] MATCH (b) WHERE id(b) = $targets[i]
        CREATE (a)-[:T]->(b)"""
    ends = ends[np.argsort(ends[:, 0], kind="stable")]
    for part in np.array_split(ends, len(ends) // BATCH + 1):
        db.write(statement, sources=part[:, 0], targets=part[:, 1])


class Growing:
    """A power-law graph in the database, which gains a thousandth of its edges a night."""

    def __init__(self, db: Database, nodes: int, label: str = "N") -> None:
        self.db, self.random = db, np.random.default_rng(0)
        self.ends = add_nodes(db, label, nodes)[graphs.edges_of("power-law", nodes)]
        add_edges(db, self.ends)

    def grow(self) -> None:
        """New edges prefer the busy nodes, as the old ones did."""
        count = max(round(GROWTH * len(self.ends)), 1)
        add_edges(self.db, self.random.choice(self.ends, (2, count))[[0, 1], :, [0, 1]].T)


def rerun(db: Database, graph: Growing, sizes: Namespace) -> None:
    command("embed", "--label", "N", "--no-write")  # both sides find a warm server
    costs = {"first run": command("embed", "--label", "N")}
    for night in (1, 2):
        graph.grow()
        costs[f"rerun, night {night}"] = command("rerun")
    rows = []
    for name, cost in costs.items():
        said, share = json.loads(cost.output), cost.wall / costs["first run"].wall
        stages = ", ".join(f"{stage} {time:.1f}" for stage, time in said["seconds"].items())
        written = said["written"]["written"] / sizes.nodes
        rows.append([name, cost, f"{share:.2f}", f"{written:.1%}", stages])
    headers = ["run", "cost", "of the first", "nodes written", "stages (s)"]
    table(f"{sizes.nodes:,} nodes, with {GROWTH:.1%} more relationships a night", headers, rows)


def lookups(db: Database, graph: Growing, sizes: Namespace) -> None:
    if not db.read("MATCH (run:__GraphRolesRun) RETURN run.prefix"):
        command("embed", "--label", "N")
    asked = [["roles"], ["members", "0"], ["members", "--outliers"], ["members", "--changed"]]
    asked += [["similar", "7"], ["explain", "7"]]
    rows = [[" ".join(words), best_of_two(*words)] for words in asked]
    if sizes.index:
        command("embed", "--label", "N", "--index")
        rows.append(["similar 7, indexed", best_of_two("similar", "7")])
    table(f"Lookups on {sizes.nodes:,} nodes (s)", ["command", "time"], rows)


def drift(db: Database, graph: Growing, sizes: Namespace) -> None:
    job = graphroles.EmbedJob(graphroles.Source.neo4j(db, labels=["N"]), "drift")
    model, shares = job.run().result.model, []
    for _ in range(sizes.nights):
        graph.grow()
        written = graphroles.rerun(db, "drift").written
        shares.append(written.written / sizes.nodes)
    full = graphroles.embed(graphroles.read_neo4j(db, labels=["N"]), model=model, roles=None)
    stored = dict(db.read("MATCH (n:N) RETURN n.id, n.drift_embedding"))
    errors = np.linalg.norm([stored[name] for name in full.ids.tolist()] - full.vectors, axis=1)
    row = [
        f"{np.median(shares):.1%}",
        f"{max(shares):.1%}",
        f"{errors.max() / written.tolerance:.3f}",
    ]
    headers = ["written, median", "written, most", "largest error / tolerance"]
    table(f"{sizes.nodes:,} nodes after {sizes.nights} nights", headers, [row])


def among(sizes: Namespace) -> None:
    """The same thousand nodes, before and after the others join them."""
    with own_server() as (db, _):
        graph = Growing(db, 1000)

        def night() -> list[float]:
            command("embed", "--label", "N")
            graph.grow()
            return [command(*words).wall for words in steps.values()]

        steps = {
            "rerun": ["rerun"],
            "similar": ["similar", "7"],
            "drop": ["drop", "--prefix", "signature"],
        }
        night()  # warms the server
        alone = night()
        add_nodes(db, "Other", sizes.others, keyed=False)
        times = zip(steps, alone, night(), strict=True)
    rows = [[name, f"{a:.2f}", f"{b:.2f}", f"{b / a:.2f}"] for name, a, b in times]
    headers = ["command", "alone", f"among {sizes.others:,}", "ratio"]
    table("1,000 selected nodes (s)", headers, rows)


def best_of_two(*words: str) -> str:
    return f"{min(command(*words).wall for _ in range(2)):.2f}"


ON_ONE_GRAPH: dict[str, Callable[..., Any]] = {"rerun": rerun, "lookups": lookups, "drift": drift}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=[*ON_ONE_GRAPH, "among"])
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--others", type=int, default=10_000_000)
    parser.add_argument("--nights", type=int, default=30)
    parser.add_argument("--index", action="store_true", help="also build an index, and ask it")
    sizes = parser.parse_args()
    if parts := [part for name, part in ON_ONE_GRAPH.items() if name in sizes.parts]:
        with own_server() as (db, _):
            graph = Growing(db, sizes.nodes)
            for part in parts:
                part(db, graph, sizes)
    if "among" in sizes.parts:
        among(sizes)


if __name__ == "__main__":
    main()
