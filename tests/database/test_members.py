import json

import numpy as np
import pytest

from database_helpers import add_stars, run_once
from graphroles import GraphRolesError, members


def test_a_role_is_listed_from_typical_to_outlying(db, cli):
    add_stars(db, (9, 10, 12, 13, 30))
    result, _ = run_once(db, key="id")
    hubs = np.flatnonzero(result.ids % 100 == 0)
    (role,) = set(result.roles[hubs].tolist())
    ranked = result.ids[hubs[np.argsort(result.outlier_scores[hubs])]].tolist()
    found = members(db, role, count=4, properties=["id"])
    assert found.total == 5 and [node.key for node in found.nodes] == ranked[:4]
    assert [node.properties for node in found.nodes] == [{"id": key} for key in ranked[:4]]
    worst = json.loads(cli("members", "--outliers", "-k", 1, "--json").stdout)
    assert worst["total"] == 79 and [node["key"] for node in worst["nodes"]] == [400]
    title, header, first, *_ = cli("members", role).stdout.splitlines()
    assert title == f"5 of 5 nodes of role {role} in p, the most typical first:"
    assert "was" not in header and first.split()[0] == str(ranked[0])


def test_those_that_changed_role_are_listed_with_the_old_one(newest_db, cli):
    add_stars(newest_db, (9, 10, 12))
    first, _ = run_once(newest_db, key="id")
    assert cli("members", "--changed").stdout == "p has no nodes that changed role.\n"
    grow = "MATCH (n {id: 1}) UNWIND range(1, 10) AS i CREATE (n)-[:T]->(:N {id: -i})"
    newest_db.write(grow)
    run_once(newest_db, key="id")
    (moved,) = members(newest_db, changed=True).nodes
    role_of = dict(zip(first.ids.tolist(), first.roles.tolist(), strict=True))
    assert (moved.key, moved.previous_role, moved.role) == (1, role_of[1], role_of[0])


@pytest.mark.parametrize(
    ("roles", "choices", "message"),
    [
        (2, {"role": 7}, "no role 7. Choose from: 0, 1"),
        (2, {"count": 0}, "from 1 to 10000"),
        (None, {}, "has no roles"),
    ],
)
def test_what_cannot_be_listed_is_refused(newest_db, roles, choices, message):
    add_stars(newest_db)
    run_once(newest_db, roles)
    with pytest.raises(GraphRolesError, match=message):
        members(newest_db, **choices)
