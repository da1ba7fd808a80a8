import json

import numpy as np
import pandas as pd
import pytest

from database_helpers import add_stars, run_once
from graphroles import InputError, similar


@pytest.mark.parametrize("index", [False, True])
def test_the_nearest_vectors_come_first(db, cli, index):
    add_stars(db, (2, 3, 4, 5, 7, 9))
    db.write("CREATE (:N {id: -1})")
    result, _ = run_once(db, key="id", index=index)
    vectors = dict(zip(result.ids.tolist(), result.vectors, strict=True))
    found = json.loads(cli("similar", 300, "--top", 4, "--json").stdout)
    assert found["used_index"] == index and found["nodes"][0]["key"] == 300
    by_distance = sorted(vectors, key=lambda name: np.linalg.norm(vectors[name] - vectors[300]))
    assert [each["key"] for each in found["nearest"]] == by_distance[1:5]
    for each in found["nearest"]:
        expected = np.linalg.norm(vectors[each["key"]] - vectors[300])
        assert each["distance"] == pytest.approx(expected, abs=1e-5)
    assert len(similar(db, -1, count=500).nearest) == 36
    assert cli("similar", 300, "-k", 1).stdout.splitlines()[3].split()[:2] == ["200", "N"]


def test_crowds_of_equal_vectors_hide_no_look_alike(db):
    add_stars(db, range(40, 70, 3))
    run_once(db, key="id", index=True)
    for hub in range(0, 1000, 100):
        assert {each.key % 100 for each in similar(db, hub, count=9).nearest} == {0}
    twins = similar(db, 1)
    assert twins.used_index and [each.distance for each in twins.nearest] == [0] * 10


def test_keys_are_found_whatever_their_type(db):
    keys = "[7, '007', 2.5, date('2024-05-01'), true, 'a:b', 9223372036854775807]"
    db.write("CREATE CONSTRAINT FOR (n:N) REQUIRE n.id IS UNIQUE")
    db.write(f"UNWIND {keys} AS id CREATE (:N {{id: id}})-[:T]->(:Bare {{name: toString(id)}})")
    assert run_once(db)[1].written == 14
    for text in ("7", "007", "2.5", "2024-05-01", "true", "a:b", "9223372036854775807"):
        assert str(similar(db, text).nodes[0].key).lower() == text
    assert similar(db, "007", key="name").nodes[0].labels == ("Bare",)
    (bare,) = db.read("MATCH (n:Bare) RETURN elementId(n) LIMIT 1")[0]
    assert similar(db, bare).nodes[0].key == bare
    with pytest.raises(InputError, match=r"No node has '99999999999999999999' as its N\.id"):
        similar(db, "9" * 20)


def test_a_key_that_two_labels_share_needs_its_label(newest_db):
    add_stars(newest_db, label="A")
    add_stars(newest_db, label="B")
    run_once(newest_db, key=["A.id", "B.id"], index=True)
    with pytest.raises(InputError, match=r"Several nodes \(A, B\).*--label"):
        similar(newest_db, "0")
    across = similar(newest_db, "B:0", count=1)
    assert [(each.labels, each.key) for each in across.nearest] == [(("A",), 0)]
    assert {each.labels for each in similar(newest_db, "0", label="B").nearest} == {("B",)}


@pytest.mark.parametrize("index", [False, True])
def test_vectors_that_the_run_did_not_write_are_never_listed(newest_db, index):
    add_stars(newest_db)
    run_once(newest_db, key="id", index=index)
    newest_db.write("MATCH (n {id: 0}) CREATE (:N {id: -1, p_embedding: n.p_embedding})")
    assert -1 not in [each.key for each in similar(newest_db, 0, count=5).nearest]
    with pytest.raises(InputError, match="no p_embedding of the last run"):
        similar(newest_db, -1)


@pytest.mark.parametrize("index", [False, True])
def test_several_known_nodes_share_one_list(newest_db, cli, index):
    add_stars(newest_db, (4, 5, 7, 20, 22))
    newest_db.write("MATCH (n {id: 100}) SET n.role = 'chair'")
    run_once(newest_db, key="id", index=index)
    found = similar(newest_db, 0, 400, "0", count=3, properties="role")
    assert [each.key for each in found.nodes] == [0, 400]
    assert [(each.key, each.like) for each in found.nearest] == [(300, 400), (100, 0), (200, 0)]
    assert [each.properties["role"] for each in found.nearest] == [None, "chair", None]
    assert [each.key for each in similar(newest_db, 0, 100, count=1).nearest] == [200]
    _, header, *_, second = cli("similar", 0, 400, "-k", 2, "--show", "role").stdout.splitlines()
    assert " ".join(header.split()) == "node labels distance like T out role role name .role"
    assert second.split()[0] == "100" and second.endswith("chair")
    for option in ("--show", "--key"):
        assert "Did you mean 'role'?" in cli("similar", 0, option, "rolle", fails=True).stderr


def test_links_say_why_nodes_are_alike_and_the_list_is_saved(db, cli, tmp_path):
    add_stars(db, (4, 5, 20))
    db.write("MATCH ()-[r:T]->() SET r.amount = 2.5")
    db.write("MATCH (a {id: 0}), (b {id: 1}) CREATE (a)-[:T {amount: 1}]->(b), (b)-[:U]->(a)")
    db.write("MATCH (a {id: 0}) CREATE (a)-[:T {amount: 100}]->(:Other)")
    result, _ = run_once(db, key="id", labels=["N"], weight="amount")
    found = similar(db, 0, count=1)
    assert found.nodes[0].links == {"T out": 4, "T out amount": 11, "U in": 1}
    distances = np.linalg.norm(result.vectors - result.vectors[result.ids == 0], axis=1)
    assert found.usual_distance == pytest.approx(np.median(distances[result.ids != 0]))
    cli("similar", 0, "-k", 1, "--output", tmp_path / "list.csv")
    saved = pd.read_csv(tmp_path / "list.csv")
    assert saved[["node", "T out", "T out amount"]].values.tolist() == [[0, 4, 11], [100, 5, 12.5]]
    assert saved["distance"][1] == found.nearest[0].distance
