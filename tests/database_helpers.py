"""Small graphs for the tests that need Neo4j, and ways to look at what was written."""

import numpy as np

from graphroles import embed, read_neo4j, write_neo4j
from graphroles.database.names import quote


def add_stars(db, sizes=(3, 8, 8), label="N", first=0):
    """Stars with these numbers of leaves. Hubs have the ids `first + 0, 100, ...`."""
    db.write(
        f"""UNWIND range(0, size($sizes) - 1) AS star
        CREATE (hub:{quote(label)} {{id: $first + 100 * star}})
        FOREACH (leaf IN range(1, $sizes[star]) |
            CREATE (hub)-[:T]->(:{quote(label)} {{id: hub.id + leaf}}))""",
        sizes=list(sizes),
        first=first,
    )


def compute(db, roles=2, dimensions=None, **selection):
    return embed(read_neo4j(db, **selection), "degree", roles=roles, dimensions=dimensions)


def run_once(db, roles=2, prefix="p", index=False, **choices):
    result = compute(db, roles, **choices)
    return result, write_neo4j(db, result, prefix=prefix, index=index)


def stored(db, key="id"):
    """Every property of the nodes that have `key`, by its value."""
    rows = db.read(f"MATCH (n) WHERE n.{key} IS NOT NULL RETURN n.{key}, properties(n)")
    return dict(map(tuple, rows))


def assert_written(db, result, prefix="p", but=()):
    """Each node holds its own row of the result, whether a key or an element id names it."""
    rows = db.read("MATCH (n) RETURN elementId(n), n.id, properties(n)")
    nodes = {name: values for *names, values in rows for name in names}
    for row, name in enumerate(result.ids.tolist()):
        if name not in but:
            assert np.array_equal(nodes[name][f"{prefix}_embedding"], result.vectors[row])
            assert nodes[name][f"{prefix}_role"] == result.roles[row]
