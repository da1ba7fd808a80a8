"""`graphroles demo`: roles, a worklist and an explanation for a generated bank."""

from __future__ import annotations

import sys
from dataclasses import asdict
from shutil import which
from typing import Any

import click

import graphroles

from ..summary import summarise
from ..terminal import output_options, remark, say
from ..worklist import summarise_prediction

TOP = 100


@click.command("demo")
@output_options
def command() -> dict[str, Any]:
    """Start the local Neo4j, load a generated bank, and rank its accounts from 30 known cases.

    It always uses the local server, whatever NEO4J_URI says.
    """
    from graphroles.demo.loading import ACCOUNT, KNOWN, PAYMENT, load_demo

    server = graphroles.LocalServer()
    server.start()
    flags = f"--label {ACCOUNT} --via {PAYMENT} --weight amount --time at"
    with server.connect() as db:
        remark(f"Using the local database at {server.uri}")
        launderers, runs = load_demo(db), {}
        source = graphroles.Source.neo4j(
            db, labels=[ACCOUNT], via=[PAYMENT], weight="amount", time="at"
        )
        for method in ("struc2vec", "signature"):
            _announce(f"embed {flags} --method {method} --prefix bank_{method}")
            job = graphroles.EmbedJob(source, f"bank_{method}", plan=graphroles.Plan.of(method))
            runs[method] = summarise(job.run())

        _announce(f"predict {flags} --known-label {KNOWN} --top {TOP} --prefix bank_risk")
        predicted = graphroles.PredictJob(source, "bank_risk", known_label=KNOWN).run()
        ranking = summarise_prediction(predicted, TOP, printed=5)
        listed = [node["id"] for node in ranking["worklist"]]
        hits, hidden = len(launderers.intersection(listed)), len(launderers) - ranking["known"]
        say()
        say(f"The bank is generated, so the truth is known: {hits} of these {TOP} launder money,")
        say(f"of {hidden} who were hidden among {ranking['scored']:,} accounts.")

        _announce(f"explain {listed[0]} --prefix bank_risk --prefix bank_signature")
        explanation = graphroles.explain(db, listed[0], prefix=["bank_risk", "bank_signature"])
        for line in explanation.lines():
            say(line)
    say()
    say("The server is still running. Next:")
    program = "graphroles" if which("graphroles") else sys.argv[0]
    for step in (
        f"explain {listed[1]}",
        "report --prefix bank_risk",
        "roles --prefix bank_signature",
        "db stop",
    ):
        say(f"  {program} {step}")
    say("To remove the demo, drop its three prefixes and run:")
    say(f"  MATCH (n:{ACCOUNT}|{PAYMENT}) DETACH DELETE n")
    return {"runs": runs, "prediction": ranking, "hits": hits, "explanation": asdict(explanation)}


def _announce(command: str) -> None:
    say()
    say(f"$ graphroles {command}")
