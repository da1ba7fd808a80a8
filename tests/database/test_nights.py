"""Nights that belong together: rerun, the kept space, names, moves, and writing what changed."""

import json
import math

import numpy as np
import pandas as pd
import pytest

import graphroles
from database_helpers import add_stars, assert_written, stored
from graphroles import EmbedJob, OptionError, Plan, Source, members, rename, rerun, stored_run
from graphroles.database import findings, tuning
from release.test_prefix import released  # noqa: F401

EMBED = "embed", "--label", "N", "--key", "id", "--prefix", "p"
PROMOTE = """MATCH (n:N {id: $id})<-[r]-() DELETE r
    FOREACH (i IN range(1, $leaves) | CREATE (n)-[:T]->(:N {id: -100 * n.id - i}))"""


def ask(cli, *words):
    return json.loads(cli(*words, "--json").stdout)


def link(db, ends):
    db.write(
        "UNWIND $ends AS e MATCH (a:N {id: e[0]}), (b:N {id: e[1]}) CREATE (a)-[:T]->(b)",
        ends=ends.tolist(),
    )


@pytest.fixture
def stars(newest_db, cli):
    add_stars(newest_db, (2, 9, 40) * 4)
    cli(*EMBED)
    return newest_db


def test_a_rerun_of_an_unchanged_graph_writes_no_node(db, cli):
    add_stars(db, (2, 9, 40) * 2)
    first = ask(cli, *EMBED, "--dimensions", 6, "--roles", 3, "--seed", 5, "--index")
    before, record = stored(db), stored_run(db)
    again = ask(cli, "rerun")
    assert (again["written"]["written"], again["written"]["unchanged"]) == (0, 108)
    assert again["kept_space"] and again["roles"] == first["roles"] and stored(db) == before
    assert (again["dimensions"], again["seed"]) == (6, 5)
    assert again["written"]["indexes"] == ["p_embedding_N"]
    assert stored_run(db).run == record.run == before[0]["p_run"]
    assert stored_run(db).latest != record.latest
    assert db.read("MATCH (n) WHERE NOT n:N RETURN count(n)") == [(1,)]


def test_small_moves_do_not_add_up(newest_db):
    random, count = np.random.default_rng(0), 3000
    newest_db.write("CREATE CONSTRAINT FOR (n:N) REQUIRE n.id IS UNIQUE")
    newest_db.write("UNWIND range(0, $last) AS i CREATE (:N {id: i})", last=count - 1)
    link(newest_db, (count * random.random((12_000, 2)) ** 2).astype(int))
    first = EmbedJob(Source.neo4j(newest_db, labels=["N"]), "p").run().result
    written = []
    for _ in range(8):
        link(newest_db, (count * random.random((6, 2)) ** 2).astype(int))
        done = rerun(newest_db)
        written.append(done.written.written)
    assert 0 < np.median(written) < count / 10
    full = graphroles.embed(graphroles.read_neo4j(newest_db, labels=["N"]), model=first.model)
    assert np.array_equal(full.vectors, done.result.vectors)
    assert_written(newest_db, done.result, within=done.written.tolerance)
    drifted = np.linalg.norm(full.vectors - first.vectors, axis=1) > done.written.tolerance
    assert drifted.sum() > max(written)  # so no one night could have written them all


@pytest.mark.parametrize(
    "damage",
    [
        "SET n.p_embedding = [x IN n.p_embedding | x + 1]",
        "SET n.p_embedding = 'text'",
        "REMOVE n.p_embedding",
        "SET n.p_role_name = 'edited'",
        "SET n.p_outlier_score = 'text'",
        "SET n.p_previous_role = 0",
        "SET n = {id: n.id}",
    ],
)
def test_the_comparison_is_with_what_the_nodes_hold(stars, damage):
    before = stored(stars)
    stars.write(f"MATCH (n:N {{id: 101}}) {damage}")
    assert rerun(stars).written.written == 1 and stored(stars) == before


def test_the_summary_and_members_say_who_is_new_gone_and_moved(stars, cli):
    before = stored(stars)
    stars.write(PROMOTE, id=201, leaves=9)
    stars.write(PROMOTE, id=202, leaves=40)
    stars.write("MATCH (n:N {id: 203}) REMOVE n:N")
    stars.write("MATCH (n:N {id: 204}) DETACH DELETE n")
    said = cli("rerun").stdout
    assert "New since the last run: 49 nodes (-" in said
    assert "Gone since the last run: 2 nodes (203, ...)" in said
    assert "the furthest first: 2 nodes (202, 201)" in said and stored(stars)[203] == {"id": 203}

    furthest, other = members(stars, changed=True).nodes
    assert (furthest.key, other.key) == (202, 201) and furthest.move > other.move > 0
    assert furthest.previous_role_name == before[202]["p_role_name"]
    assert "40" in furthest.reasons and "its old role" in furthest.reasons
    title, _, row, _ = cli("members", "--changed").stdout.splitlines()
    assert "largest move first" in title and row.endswith(furthest.reasons)
    assert [node.key for node in members(stars, other.role, changed=True).nodes][-1] == 201

    assert rerun(stars).written.unchanged and not members(stars, changed=True).nodes
    assert not any("p_previous_role" in values for values in stored(stars).values())


def test_the_space_stays_until_a_refit(stars, cli):
    before = stored(stars)
    add_stars(stars, (5, 17, 70) * 10, first=10_000)
    grown = ask(cli, "rerun")
    assert stored(stars)[200]["p_embedding"] == before[200]["p_embedding"]
    assert "--refit would fit" in grown["notes"][0] and "216 to 1,166" in grown["notes"][0]
    refitted = ask(cli, "rerun", "--refit")
    assert not refitted["kept_space"] and refitted["written"]["unchanged"] == 0
    after = stored(stars)[200]
    assert after["p_embedding"] != before[200]["p_embedding"]
    assert after["p_run"] != before[200]["p_run"] and after["p_role"] == before[200]["p_role"]
    assert not ask(cli, "rerun")["notes"]


def test_a_new_type_of_relationship_suggests_a_refit(stars):
    stars.write("MATCH (hub:N)-[:T]->(n) WHERE n.id % 3 = 0 CREATE (n)-[:U]->(hub)")
    done = rerun(stars, force=True)
    assert done.kept_space and "which none had" in done.result.notes[0]


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["--dimensions", 3], "number of dimensions"),
        (["--set", "standardise=true"], "option standardise"),
    ],
)
def test_other_choices_fit_a_new_space_and_keep_the_roles(stars, cli, words, why):
    hub = stored(stars)[200]
    summary = ask(cli, *EMBED, *words)
    assert why in summary["notes"][0] and stored(stars)[200]["p_run"] != hub["p_run"]
    assert max(role["number"] for role in summary["roles"]) >= hub["p_role"]
    assert ask(cli, "rerun")["written"]["written"] == summary["moved"]


def test_another_seed_matters_only_to_a_method_that_draws(stars, cli):
    assert not ask(cli, *EMBED, "--seed", 1)["notes"]
    words = *EMBED[:-1], "q", "--method", "struc2vec", "--dimensions", 8
    cli(*words)
    assert ask(cli, *words)["written"]["written"] == 0
    assert "the seed has changed" in ask(cli, *words, "--seed", 1)["notes"][-1]


def test_a_plugin_that_has_changed_fits_a_new_space(newest_db):
    class Power(graphroles.Features):
        name = "power"

        def compute(self, graph, state, run):
            return graph.degrees[:, None] ** exponent

    add_stars(newest_db, (2, 9, 40))
    job = EmbedJob(Source.neo4j(newest_db), "p", plan=Plan.of("degree", features=Power(), roles=2))
    exponent = 1.0
    assert [job.run().kept_space for _ in range(2)] == [False, True]
    exponent = 0.5
    done = job.run()
    assert "the code of degree has changed" in done.result.notes[0]
    assert_written(newest_db, done.result)
    assert job.run().kept_space


def test_a_model_is_stored_with_its_run(newest_db, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "PAGE_CHARACTERS", 2000)
    add_stars(newest_db, (2, 9, 40) * 2)
    cli(*EMBED, "--no-write", "--roles", 3, "--save-model", model := tmp_path / "model")
    cli(*EMBED, "--model", model)
    model.unlink()
    done = rerun(newest_db)
    assert done.result.applied and len(done.result.profiles) == 3 and done.written.written == 0
    assert not rerun(newest_db, refit=True).result.applied
    pages = newest_db.read("MATCH (r:__GraphRolesRun) RETURN keys(r)")[0][0]
    assert {key for key in pages if key.startswith("page_")} == stored_run(newest_db).pages


def test_a_method_without_a_space_is_written_whole_or_not_at_all(newest_db, cli):
    add_stars(newest_db, (2, 9, 12))
    cli(*EMBED, "--method", "node2vec", "--dimensions", 4, "--roles", 2)
    assert rerun(newest_db).written.written == 0
    add_stars(newest_db, (3,), first=1000)
    assert rerun(newest_db, force=True).written.written == 30


def test_a_window_rolls_on(newest_db, cli):
    add_stars(newest_db, (9, 9, 9))
    newest_db.write("MATCH ()-[r]->() SET r.at = datetime() - duration({days: 1})")
    cli(*EMBED, "--time", "at", "--since", "30d")
    newest_db.write("MATCH ()-[r]->({id: 1}) SET r.at = datetime() - duration({days: 31})")
    assert ask(cli, "rerun")["edges"] == 26 and "--since 30d" in stored_run(newest_db).flags


def test_a_given_name_stays(stars, cli):
    number, words = (stored(stars)[200][name] for name in ("p_role", "p_role_name"))
    name = "Collectors `$x` 'é'"
    done = ask(cli, "rename", number, name)
    assert (done["former_name"], done["nodes"]) == (words, stored_run(stars).role(number).size)
    assert stored(stars)[200]["p_role_name"] == name != stored(stars)[201]["p_role_name"]
    assert f"Role {number}: {name}" in (said := cli("roles").stdout) and words in said
    assert rerun(stars).written.written == 0
    add_stars(stars, (40,), first=5000)
    cli("rerun", "--refit")
    assert stored(stars)[5000]["p_role_name"] == name
    with pytest.raises(OptionError, match="has the name"):
        rename(stars, stored(stars)[201]["p_role"], name)
    assert "no role 99" in cli("rename", 99, "x", code=2).stderr
    described = stored_run(stars).role(number).description
    assert rename(stars, number, "").name == described == stored(stars)[200]["p_role_name"]


def test_a_prediction_is_repeated_with_tonights_cases(newest_db, cli, tmp_path):
    add_stars(newest_db, (2, 3, 9) * 12)
    known = tmp_path / "known.txt"
    known.write_text("".join(f"{hub}\n" for hub in range(200, 3000, 300)))
    cli("predict", "--label", "N", "--key", "id", "--known", known, "--seed", 3)
    before = stored(newest_db)
    newest_db.write("MATCH (n:N {id: 3500}) SET n.predicted_reasons = ['edited']")
    assert ask(cli, "rerun")["written"]["written"] == 1 and stored(newest_db) == before
    known.write_text(known.read_text() + "3200\n")
    summary = ask(cli, "rerun", "--top", 1, "--output", tmp_path / "list.csv")
    assert (summary["known"], summary["seed"]) == (11, 3)
    assert pd.read_csv(tmp_path / "list.csv")["id"].tolist() == [3500]


def test_a_prefix_of_the_release_is_renamed_and_repeated(released, cli):  # noqa: F811
    hub = stored(released)["shop-0"]
    cli("rename", hub["signature_role"], "Shops")
    leaver = next(name for name in stored(released) if not name.startswith("shop"))
    released.write("MATCH (n:Account {id: $id}) REMOVE n:Account", id=leaver)
    first = ask(cli, "rerun")
    assert first["written"]["cleared"] == 1 and first["written"]["unchanged"] == 0
    assert first["written"]["indexes"] == ["signature_embedding_Account"]
    assert stored(released)["shop-0"]["signature_role_name"] == "Shops"
    assert ask(cli, "rerun")["kept_space"] and not ask(cli, "rerun", "--prefix", "bare")["roles"]


def test_what_cannot_be_repeated_says_so(newest_db, cli):
    assert "no run to repeat" in cli("rerun", code=1).stderr
    add_stars(newest_db, (2, 3, 9) * 12)
    graph = graphroles.read_neo4j(newest_db, key="id")
    graphroles.write_neo4j(newest_db, graphroles.predict(graph, list(range(200, 3000, 300))))
    assert "given in Python" in cli("rerun", code=2).stderr


def test_the_members_of_many_nodes_come_from_the_ends_of_their_roles(newest_db, monkeypatch):
    add_stars(newest_db, range(2, 40))
    job = EmbedJob(Source.neo4j(newest_db, key="id"), "p", plan=Plan.of(roles=2))
    job.run()
    asked = [{"role": role, "outliers": worst} for role in (None, 0, 1) for worst in (False, True)]
    exact = [members(newest_db, count=3, **each) for each in asked]
    monkeypatch.setattr(findings, "FEW_NODES", 100)
    monkeypatch.setattr(findings, "AT_EACH_END", 20)
    job.run()
    assert len(findings.stored_extremes(newest_db, stored_run(newest_db))) <= 80
    for each, expected in zip(asked, exact, strict=True):
        found = members(newest_db, count=3, **each)
        assert found.total == expected.total
        assert [x.outlier_score for x in found.nodes] == [x.outlier_score for x in expected.nodes]


def test_lists_come_as_frames(stars):
    stars.write("MATCH (n:N) SET n.note = '<b>'")
    alike = graphroles.similar(stars, 200, count=4, properties="note")
    frame = alike.to_frame()
    assert frame["id"].tolist()[:3] == [500, 800, 1100] and frame["T out"].tolist()[0] == 40
    assert math.isclose(frame["distance"][3], alike.nearest[3].distance)
    assert "&lt;b&gt;" in alike._repr_html_()
    listed = members(stars, count=7).to_frame()
    assert len(listed) == 7 and str(listed["role"].dtype) == "Int64"
    assert members(stars, changed=True).to_frame().empty
