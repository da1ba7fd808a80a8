"""How well and how fast `predict` learns. Run with the names of parts, or without for all."""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import click
import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GroupShuffleSplit, StratifiedShuffleSplit

import against_gds
import graphroles
import payments
import protocol
from graphroles import Array, Graph
from graphroles.demo.bank import bank
from graphroles.explaining.explanation import QUALITIES
from graphroles.prediction import Prediction, predict
from timing import process, seconds, table

Rows = Iterator[Sequence[object]]
DRAWS, CASES = 5, 30
LIGHT = "numberOfDecisionTrees: 30, maxDepth: 10, numberOfSamplesRatio: 0.2"
PIPELINES = {  # the default forest takes too long to wait for all of its trees
    "FastRP; 10 of the default forest's 100 trees": ("numberOfDecisionTrees: 10", False),
    "FastRP, counts and sums; 30 shallow trees on a fifth of the rows": (LIGHT, True),
}


@dataclass(frozen=True)
class Task:
    name: str
    measure: str
    goal: float
    positive: str | None = None
    attributes: bool = False
    bare: bool = False
    share: float = 0.5

    @property
    def title(self) -> str:
        return self.name + ", with attributes" * self.attributes + ", bare" * self.bare

    def load(self) -> tuple[Graph, Array, list[tuple[Array, Array]]]:
        """The graph, each node's class, and the splits: the nodes to learn from and to test on."""
        graph, nodes = protocol.load_typed(self.name, attributes=self.attributes, bare=self.bare)
        classes = nodes["label"].to_numpy(object)
        splits = [
            (np.flatnonzero(column == "train"), np.flatnonzero(column == "test"))
            for _, column in nodes.filter(regex=r"^split\d+$").items()
        ]
        if not splits:
            known = np.flatnonzero(classes != "")
            groups = None
            if "twin" in nodes:
                groups = nodes["twin"].mask(nodes["twin"] == "", "alone " + nodes["id"])[known]
            kind = StratifiedShuffleSplit if groups is None else GroupShuffleSplit
            splitter = kind(3, train_size=self.share, test_size=1 - self.share, random_state=0)
            splits = [
                (known[a], known[b]) for a, b in splitter.split(known, classes[known], groups)
            ]
        return graph, classes, splits

    def truth(self, prediction: Prediction, classes: Array, tested: Array) -> float:
        """The task's measure on the tested nodes."""
        rows = np.searchsorted(prediction.nodes, tested)
        assert np.array_equal(prediction.nodes[rows], tested)
        if self.measure == "accuracy":
            return float(np.mean(prediction.classes[rows] == classes[tested]))
        score = roc_auc_score if self.measure == "roc_auc" else average_precision_score
        return float(score(classes[tested] == self.positive, prediction.scores[rows]))


TASKS = [
    Task("fly-larva", "accuracy", 0.80),
    Task("aifb", "accuracy", 0.97),
    Task("mutag", "accuracy", 0.82),
    Task("tolokers", "roc_auc", 0.86, "banned", attributes=True),
    Task("reddit-banned", "roc_auc", 0.70, "banned", attributes=True, share=0.4),
    Task("bitcoin-otc", "roc_auc", 0.965, "fraud", bare=True),
    Task("amlsim", "average_precision", 0.90, "launderer"),
    Task("amlsim", "average_precision", 0.745, "launderer", bare=True),
]
AMLSIM = TASKS[-2]


def classes() -> None:
    """The mean over each graph's splits. "Within" counts the splits whose range held the truth."""

    def rows() -> Rows:
        for task in TASKS:
            graph, labels, splits = task.load()
            found = []
            for learnt, tested in splits:
                known = dict(zip(learnt.tolist(), labels[learnt], strict=True))
                prediction = predict(graph, known, positive=task.positive)
                said, truth = (
                    prediction.estimates[task.measure],
                    task.truth(prediction, labels, tested),
                )
                found.append(
                    (truth, said.value, said.low, said.high, said.low <= truth <= said.high)
                )
            truth, value, low, high, within = np.mean(found, axis=0)
            reported = f"{value:.3f} ({low:.3f} to {high:.3f})"
            count = f"{within * len(splits):.0f} of {len(splits)}"
            yield task.title, QUALITIES[task.measure], f"{truth:.3f}", task.goal, reported, count

    table("From known classes", ["graph", "measure", "test", "goal", "reported", "within"], rows())


def cases() -> None:
    def rows() -> Rows:
        public, labels, _ = AMLSIM.load()
        made = bank()
        for name, graph, bad, goal in (
            ("amlsim", public, labels == AMLSIM.positive, 0.8),
            ("the demo's bank", made.graph(), made.accounts["bad"].to_numpy(), ""),
        ):
            found = []
            for seed in range(DRAWS):
                known = np.random.default_rng(seed).choice(graph.ids[bad], CASES, replace=False)
                prediction = predict(graph, known)
                rest, top = ~prediction.known, prediction.ranked(200)
                precision = average_precision_score(bad[rest], prediction.scores[rest])
                found.append((precision, bad[top].sum(), prediction.expected_hits(200).value))
            precision, hits, promised = np.mean(found, axis=0)
            yield name, f"{precision:.3f}", goal, f"{hits:.0f}", f"at least {promised:.0f}"

    headers = ["graph", "average precision", "goal", "hits in the top 200", "reported"]
    table(f"From {CASES} known cases and no known innocents", headers, rows())


def shuffled() -> None:
    def rows() -> Rows:
        for task in TASKS:
            graph, labels, [(learnt, _), *_] = task.load()
            mixed = np.random.default_rng(0).permutation(labels[learnt])
            known = dict(zip(learnt.tolist(), mixed, strict=True))
            prediction = predict(graph, known, positive=task.positive)
            said = prediction.estimates[task.measure].line(QUALITIES[task.measure])
            yield task.title, said, "yes" if prediction.beats_chance else "no"

    table("Shuffled classes", ["graph", "reported", "claims to beat chance"], rows())


def speed() -> None:
    """Random cases are the slowest, as nothing lets a tree stop early."""
    process(sys.executable, __file__, "--accounts", 20_000)  # compiles
    cost = process(sys.executable, __file__, "--accounts", 1_000_000)
    took = json.loads(cost.output)
    row = [*(f"{each:.1f} s" for each in took.values()), f"{cost.gigabytes:.2f} GB", "20 s, 4 GB"]
    table("A million accounts, five million payments", [*took, "peak", "goal"], [row])


def _time_one_job(accounts: int) -> None:
    graph = payments.graph_of(accounts, ["direction", "weights", "times"])
    known = np.random.default_rng(0).choice(graph.ids, 1000, replace=False)
    start = time.perf_counter()
    prediction = predict(graph, known)
    prediction.summary()
    took = {**prediction.seconds, "reasons": seconds(prediction.to_frame)}
    print(json.dumps(took | {"all": time.perf_counter() - start}))


def gds() -> None:
    """Both sides read from the server, learn from the same half, and write to every account."""
    graph, labels, [(learnt, tested), *_] = AMLSIM.load()
    bad, paid = labels == AMLSIM.positive, graph.relationships
    columns = paid.sources, paid.targets, paid.weights, paid.times
    with against_gds.gds_server() as (db, _):
        db.write("CREATE CONSTRAINT FOR (n:Account) REQUIRE n.id IS UNIQUE")
        db.write("UNWIND range(0, $last) AS id CREATE (:Account {id: id})", last=len(bad) - 1)
        db.write(
            "UNWIND $rows AS row MATCH (n:Account {id: row[0]}) SET n:Known, n.class = row[1]",
            rows=np.c_[learnt, bad[learnt]].tolist(),
        )
        db.write(
            "UNWIND $rows AS row MATCH (a:Account {id: row[0]}), (b:Account {id: row[1]}) "
            "CREATE (a)-[:PAID {amount: row[2], day: row[3]}]->(b)",
            rows=[list(row) for row in zip(*(each.tolist() for each in columns), strict=True)],
        )

        def ours(prefix: str) -> None:
            reading = {"weight": "amount", "time": "day", "properties": ["class"]}
            accounts = graphroles.read_neo4j(db, labels=["Account"], **reading)
            graphroles.write_neo4j(db, predict(accounts, "class"), prefix=prefix)

        def row(name: str, took: float, score: str) -> list[str]:
            stored = db.read(f"MATCH (n:Account) RETURN n.{score} ORDER BY n.id")
            scores = np.array([each[0] for each in stored])[tested]
            return [name, f"{took:.1f} s", f"{average_precision_score(bad[tested], scores):.3f}"]

        def rows() -> Rows:
            ours("warm")
            against_gds.classification_job(db, LIGHT, with_degrees=False)  # both sides are warm
            yield row("predict", seconds(ours, "timed"), "timed_score")
            for name, choices in PIPELINES.items():
                took = seconds(against_gds.classification_job, db, *choices)
                yield row(f"GDS: {name}", took, "gds_chances[1]")

        table("amlsim through Neo4j", ["job", "time", "average precision"], rows())


PARTS = {part.__name__: part for part in (classes, cases, shuffled, speed, gds)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--accounts", type=int, hidden=True)
def main(parts: Sequence[str], accounts: int | None) -> None:
    """Print the tables on `predict`, or those of PARTS. Only speed and gds need a quiet machine."""
    if accounts:
        _time_one_job(accounts)
        return
    for part in parts or PARTS:
        PARTS[part]()


if __name__ == "__main__":
    main()
