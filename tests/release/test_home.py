"""The local server's home, as release 0.1.0 laid it out."""

import json
import shutil

import pytest
from platformdirs import user_data_path

from database_helpers import crash
from graphroles.local.server import LocalServer


def test_the_default_home_stays_where_it_was(monkeypatch):
    monkeypatch.delenv("GRAPHROLES_HOME")
    assert LocalServer().folder == user_data_path("graphroles").resolve() / "neo4j"


@pytest.mark.parametrize("version", ["2026.08.1", "5.26.30"])
def test_a_home_opens_with_its_data_and_its_password(servers, version, tmp_path, cli, monkeypatch):
    """The release kept three things: Neo4j's own store, the password, and `server.json`."""
    maker = servers(version)
    with maker.connect() as db:
        db.write("MERGE (:Kept {since: '0.1.0'})")
    maker.stop()
    home = tmp_path / "neo4j"
    shutil.copytree(maker.folder / "data", home / "data")
    shutil.copy(maker.folder / "password", home / "password")
    (home / "server.json").write_text(json.dumps({"version": version, "port": 0, "pid": 2**22 + 1}))

    monkeypatch.setenv("GRAPHROLES_HOME", str(tmp_path))
    try:
        assert version in cli("db", "start", "--heap", "512m", "--page-cache", "256m").stdout
        assert f"NEO4J_PASSWORD={(home / 'password').read_text()}" in cli("db", "env").stdout
        with LocalServer().connect() as db:
            assert db.read("MATCH (n:Kept {since: '0.1.0'}) RETURN count(n)")[0][0] == 1
    finally:
        crash(LocalServer())
