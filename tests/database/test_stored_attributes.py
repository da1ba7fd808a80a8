"""Attributed methods on properties as a database holds them."""

import numpy as np
import pandas as pd

import protocol


def stored_vectors(db, prefix):
    values = f"n.{prefix}_embedding, coalesce(n.subject, '')"
    rows = db.read(f"MATCH (n:Paper) RETURN {values} ORDER BY n.id")
    return np.array([row[0] for row in rows]), np.array([str(row[1]) for row in rows], object)


def test_each_kind_of_property_carries_unlinked_nodes(newest_db, cli):
    newest_db.write(
        """
        UNWIND range(0, 119) AS i WITH i, i % 2 AS half
        CREATE (:Paper {
            id: i, subject: half, year: CASE WHEN i > 0 THEN 1000 * half + i END, open: half = 0,
            venue: ['KDD', 'ECAI'][half],
            tags: ['tag' + half, 'topic' + half, 'tag' + (2 + i % 3)],
            vector: [x IN range(0, 19) | 3.0 * ((x + half) % 2) + sin(i * x)],
            abstract: ['graphs and roles', 'proteins fold'][half] + ' number' + i
        })
        """
    )
    names = ["year", "open", "venue", "tags", "vector"]
    for choice in [*(("--attribute", name) for name in names), ("--text", "abstract")]:
        cli("embed", "--method", "rosane", "--key", "id", "--roles", "none", "--overwrite", *choice)
        assert protocol.accuracy(*stored_vectors(newest_db, "rosane"), 0.5, 3) > 0.95, choice


def test_raw_abstracts_improve_on_citations_alone(data, newest_db, cli):
    nodes, edges, texts = (
        pd.read_csv(data / "cora-text" / f"{name}.csv.gz", dtype=str, keep_default_na=False)
        for name in ("nodes", "edges", "text")
    )
    papers = nodes.merge(texts).rename(columns={"label": "subject"}).to_dict("records")
    newest_db.write("CREATE CONSTRAINT IF NOT EXISTS FOR (n:Paper) REQUIRE n.id IS UNIQUE")
    newest_db.write("UNWIND $rows AS row CREATE (n:Paper) SET n = row", rows=papers)
    newest_db.write(
        "UNWIND $rows AS row MATCH (a:Paper {id: row[0]}), (b:Paper {id: row[1]}) "
        "CREATE (a)-[:CITES]->(b)",
        rows=edges.to_numpy().tolist(),
    )
    scores = {}
    for method in ("node2vec", "rosane", "mirand", "coane"):
        cli("embed", "--method", method, "--roles", "none", "--text", "text")
        scores[method] = protocol.accuracy(*stored_vectors(newest_db, method), 0.5, 10)
    links_alone = scores.pop("node2vec")
    assert min(scores.values()) > links_alone + 0.01
