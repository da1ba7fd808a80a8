"""A new plugin and the example, installed with pip and run against Neo4j as a user would."""

import os
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "plugins" / "graphroles-xnetmf"


def test_a_new_plugin_and_the_example_install_and_write_roles(newest_db, tmp_path):
    site, created = tmp_path / "site", tmp_path / "graphroles-nearby"

    def python(*words):
        environment = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, "-m", *words]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    python("graphroles_cli", "plugin", "new", "nearby")
    python("pip", "install", "--target", site, created, EXAMPLE)
    assert " passed" in python("pytest", "-q", created)
    assert "graphroles-xnetmf" in python("graphroles_cli", "methods")

    newest_db.write(
        "UNWIND range(1, 4) AS star CREATE (hub:Node {kind: 'hub'}) "
        "WITH hub UNWIND range(1, 6) AS leaf CREATE (hub)-[:LINK]->(:Node {kind: 'leaf'})"
    )
    for method in ("nearby", "xnetmf"):
        python("graphroles_cli", "embed", "--method", method, "--roles", "2")
        roles = newest_db.read(
            f"MATCH (n:Node) WHERE n.{method}_embedding IS NOT NULL "
            f"RETURN n.{method}_role AS role, collect(DISTINCT n.kind), count(*) AS size "
            "ORDER BY size"
        )
        assert [(kinds, size) for _, kinds, size in roles] == [(["hub"], 4), (["leaf"], 24)]
