"""Whole jobs beside the open edition of Neo4j Graph Data Science, in the same server."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import jgo
import numpy as np

import graphroles
import graphs
import protocol
from against_neo4j import load, own_server
from graphroles.compute.run import usable_cores
from graphroles.database import Database
from graphroles.local import launch
from graphroles.local.jars import jar_folder
from timing import HERE, seconds, table

SERVER, GDS = "5.26.30", "2.13.9"
PARTS = ("proc", "proc-sysinfo", "opengds-extension", "open-model-catalog", "open-write-services")
ROLES = 8
FAST_RP = "gds.fastRP.mutate('g', {{embeddingDimension: 128, randomSeed: 0, {} {}}})"
INTO, CORES = "mutateProperty: 'gds_embedding'", f"concurrency: {min(usable_cores(), 4)}"
JOBS = {
    "GDS node2vec": [f"gds.node2vec.mutate('g', {{{INTO}, {CORES}}})"],
    "GDS FastRP": [FAST_RP.format(f"{CORES},", INTO)],
    "GDS FastRP, degree and triangles": [
        f"gds.degree.mutate('g', {{mutateProperty: 'degree', {CORES}}})",
        f"gds.triangleCount.mutate('g', {{mutateProperty: 'triangles', {CORES}}})",
        "gds.scaleProperties.mutate('g', {nodeProperties: ['degree', 'triangles'], "
        f"scaler: {{type: 'log', offset: 1}}, mutateProperty: 'scaled', {CORES}}})",
        FAST_RP.format(
            f"featureProperties: ['scaled'], propertyRatio: 1.0, nodeSelfInfluence: 1.0, {CORES},",
            INTO,
        ),
    ],
}


def jars_with_gds() -> Path:
    """The server's jars and those of GDS. Where both have a library, the server's is kept."""
    folder = HERE / ".peers" / "gds"
    if not folder.exists():
        server = list(jar_folder(SERVER).iterdir())
        taken = {path.name.rpartition("-")[0] for path in server}
        parts = jgo.resolve("+".join(f"org.neo4j.gds:{part}:{GDS}" for part in PARTS))
        new = [p for p in parts if p.groupId == "org.neo4j.gds" or p.artifactId not in taken]
        with ThreadPoolExecutor(8) as pool:
            fetched = list(pool.map(lambda part: part.resolve(), new))
        (folder / "plugins").mkdir(parents=True)
        for number, path in enumerate(server + fetched):
            (folder / f"{number}-{path.name}").symlink_to(path)
        for part, path in zip(new, fetched, strict=True):
            if part.groupId == "org.neo4j.gds":  # Neo4j looks for procedures here alone
                (folder / "plugins" / path.name).symlink_to(path)
    return folder


@contextmanager
def gds_server() -> Iterator[tuple[Database, Path]]:
    settings = {
        "dbms.security.procedures.unrestricted": "gds.*",
        "server.directories.plugins": str(jars_with_gds().resolve() / "plugins"),
    }
    with (
        patch.object(launch, "jar_folder", lambda version: jars_with_gds()),
        own_server(SERVER, settings=settings) as started,
    ):
        yield started


def call_all(db: Database, calls: Sequence[str]) -> None:
    with db.session(write=True) as session:
        for call in calls:
            session.run(f"CALL {call}").consume()


def classification_job(db: Database, forest: str, with_degrees: bool) -> None:
    """Learns `class` from the :Known accounts, and writes `gds_chances` to all of them."""
    pipeline = "gds.beta.pipeline.nodeClassification"
    paid = "{{type: 'PAID', orientation: '{}', properties: 'amount'}}"
    ways = {"PAID": "UNDIRECTED"} | ({"OUT": "NATURAL", "IN": "REVERSE"} if with_degrees else {})
    types = ", ".join(f"{name}: {paid.format(way)}" for name, way in ways.items())
    calls = [
        "gds.graph.project('g', {Account: {}, Known: {properties: 'class'}}, {" + types + "})",
        FAST_RP.format(f"relationshipTypes: ['PAID'], {CORES},", INTO),
    ]
    features = ["gds_embedding"]
    for way in list(ways)[1:]:
        for name, weight in (("count", "null"), ("sum", "'amount'")):
            features.append(way + name)
            calls.append(
                f"gds.degree.mutate('g', {{relationshipTypes: ['{way}'], {CORES}, "
                f"relationshipWeightProperty: {weight}, mutateProperty: '{features[-1]}'}})"
            )
    calls += [
        f"{pipeline}.create('p')",
        f"{pipeline}.selectFeatures('p', {features})",
        f"{pipeline}.addRandomForest('p', {{{forest}}})",
        f"{pipeline}.train('g', {{pipeline: 'p', modelName: 'm', targetNodeLabels: ['Known'], "
        f"targetProperty: 'class', metrics: ['F1(class=1)'], randomSeed: 0, {CORES}}})",
        f"{pipeline}.predict.write('g', {{modelName: 'm', targetNodeLabels: ['Account'], "
        f"writeProperty: 'gds_class', predictedProbabilityProperty: 'gds_chances', {CORES}}})",
        "gds.model.drop('m')",
        "gds.pipeline.drop('p')",
        "gds.graph.drop('g')",
    ]
    call_all(db, calls)


def gds_job(db: Database, label: str, steps: list[str]) -> None:
    calls = [
        f"gds.graph.project('g', '{label}', {{{label}: {{orientation: 'UNDIRECTED'}}}})",
        *steps,
        f"gds.kmeans.mutate('g', {{nodeProperty: 'gds_embedding', k: {ROLES}, "
        f"mutateProperty: 'gds_role', {CORES}}})",
        f"gds.graph.nodeProperties.write('g', ['gds_embedding', 'gds_role'], ['*'], {{{CORES}}})",
        "gds.graph.drop('g')",
    ]
    call_all(db, calls)


def our_job(db: Database, label: str, method: str) -> None:
    graph = graphroles.read_neo4j(db, labels=[label], directed=False)
    result = graphroles.embed(graph, method, roles=ROLES)
    graphroles.write_neo4j(db, result, prefix=f"{method}{label}")


def main(methods: Sequence[str]) -> None:
    names = ["brazil-airports", "usa-airports", "actor", "pubmed", "power-law:200000"]

    def rows(db: Database, folder: Path) -> Iterator[list[str]]:
        for number, name in enumerate(names):
            graph, label = graphs.build(name), f"G{number}"
            load(np.c_[graph.sources, graph.indices][graph.sources < graph.indices], folder, label)
            cells = [name]
            for job in ("node2vec", "GDS node2vec", "signature", *list(JOBS)[1:]):
                if job.endswith("node2vec") and ":" in name:  # GDS would take a quarter of an hour
                    cells.append("")
                    continue
                if job in JOBS:
                    took, prefix = seconds(gds_job, db, label, JOBS[job]), "gds"
                else:
                    took, prefix = seconds(our_job, db, label, job), job + label
                cells.append(f"{took:.1f} s" + _accuracy(db, name, label, prefix))
            if number:  # the first graph only warms both sides up
                yield cells

    with gds_server() as (db, folder):
        headers = ["graph", "node2vec", "GDS node2vec", "signature", *list(JOBS)[1:]]
        table("Whole jobs beside GDS (time, accuracy)", headers, rows(db, folder))


def _accuracy(db: Database, name: str, label: str, prefix: str) -> str:
    if ":" in name:
        return ""
    graph, classes = protocol.load(name)
    stored = db.read(
        f"MATCH (n:{label}) RETURN toInteger(n.id) AS id, n.{prefix}_embedding ORDER BY id"
    )
    ids, vectors = map(np.array, zip(*stored, strict=True))
    return f", {protocol.accuracy(vectors, classes[ids], 0.5 if graph.attributes else 0.8, 10):.3f}"
