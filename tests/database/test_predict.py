"""From a label on a few accounts to a worklist, and from there to one account's story."""

import json

import pandas as pd
import pytest

import graphroles
from database_helpers import stored
from stored_bank import BAD, BANK, PAID, fill

SELECTION = "--label", "Account", "--via", "Tx", "--weight", "amount", "--time", "at"
PREDICT = "predict", *SELECTION, "--known-label", "Fraud"


def in_memory():
    nodes = BANK.accounts[["id"]]
    return graphroles.read_frames(PAID.assign(type="Tx"), nodes, weight="amount", time="at")


def test_one_command_gives_a_spreadsheet_and_properties_that_agree(db, cli, tmp_path):
    fill(db)
    said = cli(*PREDICT, "--top", 20, "--output", tmp_path / "worklist.csv").stdout
    worklist, nodes = pd.read_csv(tmp_path / "worklist.csv"), stored(db)
    assert "ROC AUC" in said and len(worklist) == 20 and worklist["score"].is_monotonic_decreasing
    assert not worklist["id"].isin(BAD[::2]).any() and worklist["id"].isin(BAD).sum() >= 4
    for name, _, score, reasons in worklist.itertuples(index=False):
        assert nodes[name]["predicted_score"] == pytest.approx(score, abs=1e-6)
        assert "; ".join(nodes[name]["predicted_reasons"]) == reasons
    expected = graphroles.predict(in_memory(), BAD[::2]).to_frame().set_index("id")["score"]
    assert {name: x["predicted_score"] for name, x in nodes.items()} == pytest.approx(
        expected.to_dict()
    )
    assert not db.read("MATCH (t:Tx) WHERE size(keys(t)) > 2 RETURN t")

    cli("embed", *SELECTION)
    best = worklist["id"][0]
    found, nodes = json.loads(cli("explain", best, "--json").stdout), stored(db)
    assert found["predicted"]["reasons"] == nodes[best]["predicted_reasons"]
    assert found["embedded"]["role_name"] == nodes[best]["signature_role_name"]
    assert found["embedded"]["run"] == graphroles.stored_run(db).latest
    assert len(found["embedded"]["look_alikes"]) == 5
    own = graphroles.explain(graphroles.embed(in_memory()), best).links.counterparties
    assert found["links"]["counterparties"] == [vars(each) for each in own]
    table = graphroles.measures(in_memory())
    for each in found["links"]["unusual"]:
        if "amount," in each["measure"] or each["measure"].endswith("links"):
            assert each["value"] == pytest.approx(table[each["measure"]][best], rel=1e-5)

    db.write(
        """MATCH (a {id: $id}), (b {id: 'A10000'})
        CREATE (a)-[:SENT]->(:Tx {amount: 1e7})-[:TO]->(b)""",
        id=best,
    )
    then, today = cli("explain", best).stdout.split("as they are today")
    assert "as stored under predicted" in then and nodes[best]["predicted_reasons"][0] in then
    assert "to A10000, 10,00" in today and "percentile 99.9" in today


def test_a_prediction_keeps_the_promises_of_a_write(newest_db, cli, tmp_path):
    db = newest_db
    fill(db)
    db.write("MATCH (a {id: 'A10001'}) SET a.predicted_score = 'mine', a.predicted_role = 'mine'")
    assert "'predicted_score' that graphroles didn't write" in cli(*PREDICT, fails=True).stderr
    db.write("MATCH (a {id: 'A10001'}) REMOVE a.predicted_score")
    (known := tmp_path / "known.csv").write_text("Account\n" + "\n".join(BAD[::2]))
    summary = json.loads(cli("predict", *SELECTION, "--known", known, "--json").stdout)
    assert (summary["known"], summary["scored"], summary["written"]["written"]) == (16, 600, 600)
    assert "graphroles embed" in cli("explain", BAD[1]).stdout
    assert (
        "from another selection"
        in cli("embed", *SELECTION, "--prefix", "predicted", fails=True).stderr
    )
    assert "holds no roles yet" in cli("roles", fails=True).stderr
    assert "'nobody'" in cli("explain", "nobody", fails=True).stderr

    before = stored(db)
    db.write("MATCH (t:Tx) WHERE t.at > datetime('2025-01-05') DETACH DELETE t")
    assert "--force" in cli(*PREDICT, fails=True).stderr and stored(db) == before
    cli("drop", "--prefix", "predicted")
    left = {name: values for name, values in stored(db).items() if len(values) > 1}
    assert left == {"A10001": {"id": "A10001", "predicted_role": "mine"}}


def test_classes_keep_their_type_and_only_their_kind_is_scored(newest_db):
    db = newest_db
    db.write(
        """UNWIND range(0, 59) AS i CREATE (a:A {id: i, busy: CASE WHEN i < 40 THEN i % 2 = 0 END})
        FOREACH (j IN range(1, CASE i % 2 WHEN 0 THEN 9 ELSE 2 END) | CREATE (a)-[:T]->(:B))"""
    )
    graph = graphroles.read_neo4j(db.driver, properties=["busy"])
    assert graphroles.write_neo4j(db.driver, graphroles.predict(graph, "busy")).written == 60
    assert {name: x["predicted_class"] for name, x in stored(db).items()} == {
        name: name % 2 == 0 for name in range(60)
    }


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "one of --known-label"),
        (["--known-label", "A", "--target", "b"], "one of --known-label"),
        (["--known", "known.csv", "--output", "known.csv"], "is the --known file"),
        (["--known", "known.csv", "--output", "list.xlsx"], "Can't tell the format"),
        (["--known", "known.csv", "--top", "0"], "top must be"),
    ],
)
def test_bad_choices_are_refused_before_reading(cli, words, message):
    assert message in cli("predict", "--edges", "absent.csv", *words, fails=True).stderr
