"""Any sequence of runs under one prefix keeps the promises about what is stored."""

import math
from contextlib import suppress

import numpy as np
import pytest

import graphroles
from database_helpers import stored
from graphroles import DatabaseError, EmbedJob, Plan, Source
from graphroles.database import tuning
from graphroles.database.bookkeeping import Claim, load_record

OURS = {"p_embedding", "p_role", "p_role_name", "p_outlier_score", "p_previous_role", "p_run"}
SIZES = {"pair": 1, "small": 4, "large": 25}


class KilledError(Exception):
    pass


class Nights:
    """Stars of three sizes. A node's `part` says where it is, and so what its role should mean."""

    def __init__(self, db, seed, folder, monkeypatch):
        self.db, self.folder, self.monkeypatch = db, folder, monkeypatch
        self.random, self.stars = np.random.default_rng(seed), 0
        self.theirs, self.models, self.meanings, self.retired = {}, [], {}, set()
        self.names, self.settled_roles, self.spared = {}, {}, 0
        for size in [*SIZES] * 4:
            self.grow(size)

    def grow(self, size=None):
        size, self.stars = size or str(self.random.choice([*SIZES])), self.stars + 1
        self.db.write(
            """CREATE (hub:N {id: 100 * $star, part: $size + ' hub'})
            FOREACH (i IN range(1, $leaves) |
                CREATE (hub)-[:T]->(:N {id: hub.id + i, part: $size + ' leaf'}))""",
            star=self.stars,
            size=size,
            leaves=SIZES[size],
        )

    def shrink(self):
        """One star leaves the selection."""
        star = int(self.random.integers(self.stars)) + 1
        self.db.write("MATCH (n:N) WHERE n.id / 100 = $star REMOVE n:N", star=star)

    def set_their_own(self):
        """The application uses a name that the stored runs don't."""
        record = load_record(self.db, "p")
        used = (
            {column for columns in record.columns.values() for column in columns} if record else {}
        )
        name, node = "p_score" if "role" in used else "p_role", 100 * self.stars
        self.db.write(f"MATCH (n {{id: $id}}) SET n.{name} = 'theirs'", id=node)
        self.theirs[node, name] = "theirs"

    def take_their_own_away(self):
        self.db.write("MATCH (n) WHERE n.p_role = 'theirs' REMOVE n.p_role")
        self.theirs = {key: value for key, value in self.theirs.items() if key[1] != "p_role"}

    def half_done_import(self):
        self.db.write("MATCH (n:N) WHERE n.id > 300 REMOVE n:N SET n:Hidden")
        record = load_record(self.db, "p")
        if record and record.node_count:
            assert self.run(roles="auto") is None
        self.db.write("MATCH (n:Hidden) REMOVE n:Hidden SET n:N")

    def fit_elsewhere(self):
        graph = graphroles.read_neo4j(self.db, labels=["N"], key="id")
        roles = int(self.random.integers(2, 7))
        graphroles.embed(graph, roles=roles).model.save(path := self.folder / f"{len(self.models)}")
        self.models.append(path)

    def night(self):
        choice = self.random.integers(6)
        if choice == 0:
            self.run(roles=None, force=bool(self.random.integers(2)))
        elif choice == 1 and self.models:
            self.run(model=self.models[self.random.integers(len(self.models))])
        else:
            self.run(roles=["auto", 2, 5][choice % 3], seed=int(self.random.integers(3)))

    def rerun(self):
        if load_record(self.db, "p"):
            self.check(graphroles.stored_job(self.db, threads=1, refit=self.random.random() < 0.2))

    def move_a_leaf(self):
        """It gets leaves of its own, and with them another role."""
        self.stars += 1
        self.db.write(
            """MATCH (:N)-[r:T]->(leaf:N {part: 'large leaf'}) WITH r, leaf LIMIT 1
            DELETE r SET leaf.part = 'small hub' FOREACH (i IN range(1, 4) |
                CREATE (leaf)-[:T]->(:N {id: 100 * $star + i, part: 'small leaf'}))
            CREATE (:N {id: 100 * $star, part: 'pair hub'})-[:T]->
                (:N {id: 100 * $star + 9, part: 'pair leaf'})""",
            star=self.stars,
        )

    def quiet_nights(self):
        for step in (self.rerun, self.move_a_leaf, self.rerun, self.move_a_leaf):
            step()
        self.killed(self.rerun)
        self.rerun()

    def rename(self):
        record = load_record(self.db, "p")
        if record and record.finished and record.profiles:
            number = int(self.random.choice([role.number for role in record.profiles]))
            name = f"name {self.random.integers(10**9)}"
            try:
                graphroles.rename(self.db, number, name)
            finally:  # once it is recorded, the next run gives it to the nodes
                if load_record(self.db, "p").role(number).name == name:
                    self.names[number] = name

    def killed_night(self):
        self.killed([self.night, self.rerun, self.rename][self.random.integers(3)])

    def killed(self, step):
        """The process dies before one of the transactions that change nodes or the record."""
        left = iter(range(self.random.integers(12)))

        def mortal(whole):
            def dying(*arguments, **keywords):
                if next(left, None) is None:
                    raise KilledError
                return whole(*arguments, **keywords)

            return dying

        with self.monkeypatch.context() as patch, suppress(KilledError):
            for name in ("write", "_change"):
                patch.setattr(Claim, name, mortal(getattr(Claim, name)))
            step()
        if (record := load_record(self.db, "p")) and record.finished:  # it died while tidying up
            self.settled_roles = self.roles()

    def roles(self):
        ours = {name: x for name, x in stored(self.db).items() if "p_role_name" in x}
        return {name: values["p_role"] for name, values in ours.items()}

    def run(self, force=False, **choices):
        source = Source.neo4j(self.db, labels=["N"], key="id")
        return self.check(EmbedJob(source, "p", force=force, plan=Plan.of(threads=1, **choices)))

    def check(self, job):
        before = stored(self.db)
        try:
            done = job.run()
        except DatabaseError as error:
            assert "--overwrite" in str(error) and stored(self.db) == before
            return None
        self.check_values(done.result, done.written)
        self.check_roles(done.result)
        self.spared += done.written.unchanged
        return done

    def check_values(self, result, written):
        values, record = stored(self.db), graphroles.stored_run(self.db)
        assert record.node_count == len(result.ids) == written.written + written.unchanged
        for row, name in enumerate(result.ids.tolist()):
            own = values[name]
            assert math.dist(own["p_embedding"], result.vectors[row]) <= written.tolerance
            assert own["p_run"] == record.run
            if result.assignment:
                assert own["p_role_name"] == result.role_names[row]
                assert own["p_role_name"] == self.names.get(own["p_role"], own["p_role_name"])
                assert abs(own["p_outlier_score"] - result.outlier_scores[row]) <= 0.01
                if (before := self.settled_roles.get(name)) is not None:
                    assert own.get("p_previous_role") == (
                        None if before == own["p_role"] else before
                    )
        for name in values.keys() - set(result.ids.tolist()):
            assert all((name, left) in self.theirs for left in OURS & values[name].keys())
        self.settled_roles = self.roles()

    def check_roles(self, result):
        values = stored(self.db)
        numbers = {role.number for role in result.profiles}
        table = graphroles.measures(result.source)
        for role in result.profiles:
            members = result.ids[result.roles == role.number].tolist()
            assert {values[name]["p_role"] for name in members} == {role.number}
            assert np.isin(members, table.query(role.rule).index).mean() >= 0.8
            # A number stays with the part that it stood for, though roles may merge and split.
            parts = {values[name]["part"] for name in members}
            assert parts & self.meanings.get(role.number, parts), role.name
            self.meanings[role.number] = parts
        assert not numbers & self.retired
        if not result.applied:  # a model's role may be empty tonight, and back tomorrow
            self.retired |= self.meanings.keys() - numbers

    def check_theirs(self):
        values = stored(self.db)
        assert {(node, name): values[node].get(name) for node, name in self.theirs} == self.theirs


@pytest.mark.parametrize("seed", range(3))
def test_a_sequence_of_nights(newest_db, seed, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "NODES_PER_WRITE", 30)
    monkeypatch.chdir(tmp_path)
    nights = Nights(newest_db, seed, tmp_path, monkeypatch)
    steps = [nights.night] * 3 + [nights.killed_night] * 2 + [nights.grow, nights.shrink]
    steps += [nights.set_their_own, nights.take_their_own_away, nights.half_done_import]
    steps += [nights.fit_elsewhere, nights.quiet_nights, nights.rename]
    for step in nights.random.permutation(steps * 2):
        step()
        nights.check_theirs()
    nights.take_their_own_away()
    assert nights.run(force=True)
    nights.quiet_nights()
    assert nights.spared
    graphroles.drop(newest_db, "p")
    nights.check_theirs()
    left = {(node, name) for node, values in stored(newest_db).items() for name in values}
    assert {key for key in left if key[1].startswith("p_")} == nights.theirs.keys()
