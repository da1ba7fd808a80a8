"""Runs every query of the cookbook, on a graph whose answers are known."""

import re
from pathlib import Path

from database_helpers import stored

PAGE = (Path(__file__).parents[2] / "docs" / "cookbook.md").read_text(encoding="utf-8")
QUERIES = dict(re.findall(r"^## (.*)\n(?s:.*?)```cypher\n((?s:.*?))```", PAGE, re.MULTILINE))
COMMAND = re.search(r"```sh\ngraphroles (.*)\n", PAGE)[1].split()

ADD_COLLECTOR = """MERGE (hub:Account {id: 'acct-' + $number})
    FOREACH (i IN range(1, $payers) | CREATE (:Account {id: hub.id + '-' + i})-[:PAID]->(hub))"""


def test_every_query_gives_the_known_answer(db, cli):
    db.write("CREATE CONSTRAINT FOR (a:Account) REQUIRE a.id IS UNIQUE")
    for number in range(15, 21):
        db.write(ADD_COLLECTOR, number=number, payers=4)
    db.write("MATCH (a:Account {id: 'acct-17'}) SET a.flagged = true")
    cli(*COMMAND, "--roles", 2)
    db.write("MATCH (a:Account {id: 'acct-15-1'})-[r]->() DELETE r SET a.id = 'acct-21'")
    db.write(ADD_COLLECTOR, number=21, payers=4)
    cli(*COMMAND, "--roles", 2)

    assert len(QUERIES) == PAGE.count("```cypher")
    answers = {title: list(map(tuple, db.read(query))) for title, query in QUERIES.items()}
    ((finished, nodes, run, latest),) = answers.pop("Is the last run complete?")
    assert (finished, nodes) == (True, 34)
    assert latest != run == stored(db)["acct-17"]["signature_run"]
    (payer, payers, many), (hub, hubs, few) = answers.pop("Role sizes")
    assert (many, few) == (27, 7)
    for title in ("Look-alikes of a known bad account", "Look-alikes without an index"):
        nearest = {account for account, *_ in answers.pop(title)[:6]}
        assert nearest == {f"acct-{number}" for number in (15, 16, 18, 19, 20, 21)}
    assert answers.pop("Roles where flagged accounts gather") == [(hubs, 7, 1, 14.3)]
    assert answers.pop("Who changed role") == [("acct-21", payer, hub, hubs)]
    scores = sorted(values["signature_outlier_score"] for values in stored(db).values())
    assert [score for *_, score in answers.pop("Outliers")] == scores[::-1][:10] and scores[-1] > 0
    assert answers.pop("Flows between roles") == [(payers, hubs, 27)]
    assert not answers
