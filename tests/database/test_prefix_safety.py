"""What a run may do to the values that are there: the user's own, and the last run's."""

import gzip
import json
import re
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import graphroles
from database_helpers import add_stars, compute, run_once, stored
from graphroles import RefusedWriteError, embed, read_neo4j, stored_run, write_neo4j

EMBED = "embed", "--label", "N", "--key", "id", "--prefix", "p"


def roles(db):
    return {name: values.get("p_role") for name, values in stored(db).items()}


@pytest.fixture
def nightly(newest_db, cli):
    """Thirty stars of three sizes, whose roles are stored."""
    add_stars(newest_db, (2, 9, 40) * 10)
    cli(*EMBED)
    return newest_db


def test_a_property_that_no_run_wrote_is_the_applications(db, cli):
    add_stars(db)
    cli(*EMBED, "--roles", "none")
    db.write("MATCH (n:N) SET n.p_role = 'admin', n.p_score = 3")
    db.write("MATCH (n {id: 1}) REMOVE n:N")
    cli(*EMBED, "--roles", "none")
    assert set(roles(db).values()) == {"admin"}
    assert stored(db)[1] == {"id": 1, "p_role": "admin", "p_score": 3}
    assert "'p_role' that graphroles didn't write" in cli(*EMBED, fails=True).stderr
    cli("drop", "--prefix", "p")
    assert all(each == {"id": n, "p_role": "admin", "p_score": 3} for n, each in stored(db).items())


def test_drop_spares_the_applications_property_without_a_record_too(newest_db, cli):
    add_stars(newest_db)
    cli(*EMBED, "--roles", "none")
    newest_db.write("MATCH (n:N) SET n.p_role = 'admin'")
    newest_db.write("MATCH (run:__GraphRolesRun) DELETE run")
    assert graphroles.drop(newest_db, "p").nodes == 22
    assert all(each == {"id": n, "p_role": "admin"} for n, each in stored(newest_db).items())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("MATCH (n:N) WHERE n.id > 102 REMOVE n:N", "6 nodes where the last run had 540"),
        ("MATCH ()-[r]->() DELETE r", "0 edges where the last run had 510"),
        ("MATCH ()-[r]->(n) WHERE n.id % 5 > 0 DELETE r", "90 edges where the last run had 510"),
        (
            "MATCH (n:N) WHERE n.id >= 500 REMOVE n:N WITH count(*) AS gone "
            "UNWIND range(1, 470) AS i MATCH (hub:N {id: 0}) CREATE (hub)-[:T]->(:N {id: -i})",
            "473 of the last run's 540 nodes have left",
        ),
    ],
)
def test_a_half_done_import_is_not_written(nightly, cli, damage, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nightly.write(damage)
    before, record = stored(nightly), stored_run(nightly)
    said = cli(*EMBED, "--output", "roles.csv", fails=True).stderr
    assert message in said and "--force" in said and not list(tmp_path.iterdir())
    assert stored(nightly) == before and stored_run(nightly) == record
    cli(*EMBED, "--force")
    after = stored_run(nightly)
    assert after.latest != record.latest and after.next_number >= record.next_number


def test_a_graph_whose_links_are_shuffled_is_not_written(newest_db, cli):
    def link(seed):
        random = np.random.default_rng(seed)
        ends = random.permutation(400)[(400 * random.random((1200, 2)) ** 3).astype(int)]
        newest_db.write("MATCH ()-[r]->() DELETE r")
        newest_db.write(
            "UNWIND $ends AS e MATCH (a:N {id: e[0]}), (b:N {id: e[1]}) CREATE (a)-[:T]->(b)",
            ends=ends.tolist(),
        )

    newest_db.write("CREATE CONSTRAINT FOR (n:N) REQUIRE n.id IS UNIQUE")
    newest_db.write("UNWIND range(0, 399) AS i CREATE (:N {id: i})")
    link(0)
    cli(*EMBED)
    before = stored(newest_db)
    link(1)
    assert "would move to unrelated roles" in cli(*EMBED, fails=True).stderr
    assert stored(newest_db) == before
    summary = json.loads(cli(*EMBED, "--overwrite", "--json").stdout)
    assert summary["moved"] == 0 and summary["roles"][0]["number"] == 0


def test_ordinary_nights_and_a_full_reimport_pass(nightly, cli):
    for night in range(1, 4):
        nightly.write("MATCH (n:N) WHERE n.id % 100 = $night + 30 DETACH DELETE n", night=night)
        add_stars(nightly, (9, 9), first=10_000 * night)
        assert json.loads(cli(*EMBED, "--json").stdout)["moved"] < 20
    nightly.write("MATCH (n:N) DETACH DELETE n")
    add_stars(nightly, (2, 9, 40) * 10)
    assert json.loads(cli(*EMBED, "--json").stdout)["written"]["written"] == 540


def test_keys_that_all_change_before_the_write_stop_it(db):
    add_stars(db)
    run_once(db, key="id")
    result = compute(db, key="id")
    db.write("MATCH (n:N) SET n.id = n.id + 1000")
    before = stored(db)
    with pytest.raises(RefusedWriteError, match=r"changed their key.*--force"):
        write_neo4j(db, result, prefix="p")
    assert stored(db) == before and stored_run(db).node_count == 22


def test_keys_that_all_change_while_a_job_computes_stop_it(newest_db):
    class Meddling(graphroles.Features):
        name = "meddling"

        def compute(self, graph, state, run):
            newest_db.write("MATCH (n:N) SET n.id = n.id + 1000")
            return graph.degrees[:, None]

    add_stars(newest_db)
    _, done = run_once(newest_db, key="id")
    plan = graphroles.Plan.of("degree", features=Meddling())
    with pytest.raises(RefusedWriteError, match=r"100% of the nodes have vanished.*--force"):
        graphroles.EmbedJob(graphroles.Source.neo4j(newest_db, key="id"), "p", plan=plan).run()
    assert stored_run(newest_db).run == done.run


def test_a_model_of_another_fit_continues_the_numbers(nightly, cli, tmp_path):
    before, model = roles(nightly), tmp_path / "other.model"
    nightly.write("MATCH (n:N) SET n:M")
    add_stars(nightly, (2,) * 500, label="M", first=10_000)  # the smallest stars now lead
    cli("embed", "--label", "M", "--no-write", "--save-model", model)
    own = embed(read_neo4j(nightly, labels=["N"], key="id"), model=model, force=True)
    assert np.mean(own.roles == [before[name] for name in own.ids.tolist()]) < 0.2
    for _ in range(2):
        cli(*EMBED, "--model", model, "--force")  # the model had another mix of roles
        assert (
            np.mean(
                [roles_now == before[n] for n, roles_now in roles(nightly).items() if n in before]
            )
            > 0.9
        )


def test_a_run_without_roles_does_not_wipe_them_or_reuse_their_numbers(nightly, cli):
    before = roles(nightly)
    assert "finds no roles" in cli(*EMBED, "--roles", "none", fails=True).stderr
    assert roles(nightly) == before
    cli(*EMBED, "--roles", "none", "--force")
    assert set(roles(nightly).values()) == {None}
    cli(*EMBED)
    assert min(roles(nightly).values()) > max(before.values())


def test_values_whose_record_is_gone_are_not_wiped(nightly, cli):
    add_stars(nightly, label="Other", first=10_000)
    nightly.write("MATCH (run:__GraphRolesRun) DELETE run")
    before, other = stored(nightly), ("embed", "--label", "Other", "--prefix", "p")
    assert "540 nodes have values" in cli(*other, fails=True).stderr
    assert stored(nightly) == before
    cli(*other, "--overwrite")
    assert stored(nightly)[0] == {"id": 0}


def test_a_result_stays_as_it_is_and_the_write_returns_what_it_wrote(newest_db):
    add_stars(newest_db, (9, 9))
    run_once(newest_db, key="id")
    newest_db.write("MATCH (n:N) SET n.p_role = 1 - n.p_role")
    result = compute(newest_db, key="id")
    fresh = result.roles.copy()
    written = write_neo4j(newest_db, result, prefix="p").result
    assert (result.roles == fresh).all() and (written.roles == 1 - fresh).all()
    assert roles(newest_db) == dict(zip(written.ids.tolist(), written.roles.tolist(), strict=True))
    with pytest.raises(AttributeError):
        result.assignment = None


def test_marking_some_nodes_with_a_label_moves_nobody(nightly, cli):
    before = stored(nightly)
    nightly.write("MATCH (n:N) WHERE n.id IN [200, 500, 800] SET n:Flagged")
    cli(*EMBED)
    for name, values in stored(nightly).items():
        assert values["p_role"] == before[name]["p_role"]
        assert values["p_embedding"] == pytest.approx(before[name]["p_embedding"], abs=1e-5)


def whole_text(report):
    """The page, and the columns that are packed into it."""
    page = report.read_text()
    return page + repr([gzip.decompress(b64decode(x)) for x in re.findall(r"H4sI[\w+/=]+", page)])


@pytest.mark.parametrize("second_label", ["N", "Login"])
def test_one_of_several_unique_properties_is_no_key(newest_db, cli, tmp_path, second_label):
    newest_db.write("CREATE CONSTRAINT FOR (n:N) REQUIRE n.username IS UNIQUE")
    newest_db.write(f"CREATE CONSTRAINT FOR (n:{second_label}) REQUIRE n.api_token IS UNIQUE")
    add_stars(newest_db)
    newest_db.write(
        "MATCH (n:N) SET n:Login, n.username = 'u' + n.id, n.api_token = 'SECRET' + n.id"
    )
    said = cli("embed", "--save-model", tmp_path / "m").output
    assert "N.username" in said and "--key" in said
    cli("report", "--output", tmp_path / "r.html")
    seen = [said, cli("members").output, cli("roles").output, whole_text(tmp_path / "r.html")]
    seen += [repr(stored_run(newest_db)), repr(graphroles.Model.load(tmp_path / "m").lineage)]
    assert not any("SECRET" in text for text in seen)
    assert "named by N.username." in cli("embed", "--key", "N.username").stdout
    cli("report", "--output", tmp_path / "r.html")
    assert '"u103"' in whole_text(tmp_path / "r.html")


def test_the_job_in_python(newest_db, tmp_path):
    add_stars(newest_db)
    source = graphroles.Source.neo4j(newest_db.driver, labels=["N"], key="id")
    job = graphroles.EmbedJob(source, "p", plan=graphroles.Plan.of("degree", roles=2))
    estimate = job.estimate()
    assert (estimate.nodes, estimate.relationships, len(estimate.properties)) == (22, 19, 6)
    assert stored(newest_db)[0] == {"id": 0}
    with ThreadPoolExecutor() as pool:
        done = pool.submit(job.run).result()
    assert (
        done.written.written == 22 and stored_run(newest_db.driver).profiles == done.result.profiles
    )
    assert graphroles.write_report(newest_db.driver, tmp_path / "r.html").roles == 2
    assert graphroles.drop(newest_db.driver, "p").nodes == 22
