import json


def test_evaluate_hides_a_label_that_mirrors_the_target_and_writes_nothing(newest_db, cli):
    # On a cycle, only the label could tell the classes apart.
    newest_db.write(
        "UNWIND range(0, 199) AS i CREATE (n:Account {id: i, fraud: i % 4 = 0}) "
        "WITH n WHERE n.fraud SET n:Fraud"
    )
    newest_db.write(
        "MATCH (a:Account), (b:Account) WHERE b.id = (a.id + 1) % 200 CREATE (a)-[:PAID]->(b)"
    )
    summary = json.loads(cli("evaluate", "--target", "fraud", "--no-predict", "--json").stdout)
    accuracy = {s["method"]: s["mean"] for s in summary["scores"] if "accuracy" in s["measure"]}
    assert summary["classes"] == {"false": 150, "true": 50}
    assert accuracy == {"signature": 0.75, "degree": 0.75}
    assert any("mirror the target" in note and "Fraud" in note for note in summary["notes"])
    ((nodes, keys),) = newest_db.read("MATCH (n) RETURN count(n), max(size(keys(n)))")
    assert (nodes, keys) == (200, 2)
    assert "Did you mean 'fraud'" in cli("evaluate", "--target", "fruad", fails=True).stderr


def test_evaluate_takes_a_label_of_known_cases_and_stored_vectors(newest_db, cli):
    newest_db.write(
        "UNWIND range(0, 199) AS i CREATE (n:Account {id: i, mine: [toFloat(i % 3), i / 20.0]}) "
        "WITH n WHERE n.id < 20 SET n:Fraud"
    )
    newest_db.write(
        "MATCH (a:Account), (b:Account) WHERE b.id = (a.id + 7) % 200 CREATE (a)-[:PAID]->(b)"
    )
    arguments = "--known-label", "Fraud", "--columns", "mine", "--task", "classification"
    summary = json.loads(cli("evaluate", *arguments, "--json").stdout)
    found = {s["method"]: s["mean"] for s in summary["scores"] if "ROC AUC" in s["measure"]}
    assert summary["classes"] == {"other": 180, "Fraud": 20}
    assert found["mine"] > 0.99 and found["signature"] == found["degree"] == 0.5
