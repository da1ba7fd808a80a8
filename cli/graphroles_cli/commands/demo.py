"""`graphroles demo`: the whole job on a generated graph, in the local Neo4j."""

from __future__ import annotations

import sys
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

import graphroles

from ..summary import summarise
from ..terminal import output_options, remark, say, table

if TYPE_CHECKING:
    from graphroles.database import Database

# A label and prefixes of its own, so that the demo never meets a user's data or runs.
LABEL = "DemoAccount"
METHODS = ("struc2vec", "signature")
QUESTIONS = {
    "Neither method saw the planted kinds. Where did the money mules end up?": """
MATCH (mule:DemoAccount {kind: 'mule'})
WITH mule.demo_struc2vec_role AS role, count(*) AS mules ORDER BY mules DESC LIMIT 1
MATCH (a:DemoAccount {demo_struc2vec_role: role})
RETURN role, a.kind AS planted, count(*) AS accounts ORDER BY accounts DESC""",
    "signature also follows the money, and says what the rare roles do:": """
MATCH (a:DemoAccount) WITH a.demo_signature_role_name AS role, a.kind AS planted, count(*) AS n
WHERE n < 50 RETURN role, planted, n AS accounts ORDER BY accounts DESC""",
    "One mule is known. Which accounts look like it?": """
MATCH (known:DemoAccount {kind: 'mule'}) WITH known ORDER BY known.id LIMIT 1
MATCH (a:DemoAccount) WHERE a <> known
WITH a, vector.similarity.euclidean(a.demo_signature_embedding, known.demo_signature_embedding) AS s
RETURN a.id AS account, a.kind AS planted, round(s, 2) AS likeness ORDER BY s DESC LIMIT 5""",
}


@click.command("demo")
@output_options
def command() -> dict[str, Any]:
    """Start the local Neo4j, load a generated payments graph, and find its money mules.

    It always uses the local server, whatever NEO4J_URI says.
    """
    from graphroles.local.server import LocalServer

    server = LocalServer()
    server.start()
    with server.connect() as db:
        remark(f"Using the local database at {server.uri}")
        mule = _load_payments(db)
        runs = {method: _embed(db, method) for method in METHODS}
        answers = [_ask(db, question, query) for question, query in QUESTIONS.items()]
    say("The server is still running. Next:")
    program = "graphroles" if which("graphroles") else sys.argv[0]
    for step in (f"similar {mule}", "roles", "report"):
        say(f"  {program} {step} --prefix demo_signature")
    say(f"  {program} db stop")
    say(f"To remove the demo, drop both prefixes and run: MATCH (a:{LABEL}) DETACH DELETE a")
    return {"runs": runs, "answers": answers, "mule": mule}


def _load_payments(db: Database) -> str:
    """Returns the id of a mule."""
    import pandas as pd

    from graphroles.demo.payments import payments

    graph = payments()
    ids, kinds = graph.ids, graph.properties["kind"]
    with TemporaryDirectory() as folder:
        edges, nodes = Path(folder, "edges.parquet"), Path(folder, "nodes.parquet")
        pd.DataFrame({"source": ids[graph.sources], "target": ids[graph.indices]}).to_parquet(edges)
        pd.DataFrame({"id": ids, "kind": kinds}).to_parquet(nodes)
        graphroles.load_files(db, edges, nodes, label=LABEL, type="PAID")
    return str(ids[kinds == "mule"][0])


def _embed(db: Database, method: str) -> dict[str, Any]:
    say(f"$ graphroles embed --label {LABEL} --method {method} --prefix demo_{method}")
    source, plan = graphroles.Source.neo4j(db, labels=[LABEL]), graphroles.Plan.of(method)
    summary = summarise(graphroles.EmbedJob(source, f"demo_{method}", plan=plan).run())
    say()
    return summary


def _ask(db: Database, question: str, query: str) -> dict[str, Any]:
    records = db.read(query)
    say(question)
    for line in query.strip().splitlines():
        say(f"    {line}")
    table(records[0].keys(), [record.values() for record in records])
    say()
    return {"question": question, "query": query.strip(), "rows": [dict(row) for row in records]}
