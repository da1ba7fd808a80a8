import json
import socket
import zipfile

import psutil
import pytest

from graphroles import DatabaseError, OptionError
from graphroles.local import jars
from graphroles.local.server import LocalServer


def test_the_server_is_private(server, db):
    password = server.folder / "password"
    assert password.stat().st_mode & 0o777 == 0o600 and server.folder.stat().st_mode & 0o77 == 0
    assert password.read_text() not in " ".join(server.process.cmdline()) + server.log.read_text()
    sockets = {(each.type, each.laddr) for each in server.process.net_connections()}
    ends = {(kind, f"bolt://{ip.removeprefix('::ffff:')}:{port}") for kind, (ip, port) in sockets}
    assert ends == {(socket.SOCK_STREAM, server.uri)}
    settings = dict(map(tuple, db.read("SHOW SETTINGS YIELD name, value")))
    assert settings["dbms.security.auth_enabled"] == "true"
    assert settings["dbms.usage_report.enabled"] == "false"
    for name in ("dbms.fleet_manager.enabled", "server.fleet_discovery.enabled"):
        assert settings.get(name, "false") == "false"
    assert settings.get("db.query.default_language", "CYPHER_25") == "CYPHER_25"


def test_the_commands_stop_and_start_a_store_with_its_own_version(servers, cli, monkeypatch):
    server = servers("5.26.30")
    monkeypatch.setenv("GRAPHROLES_HOME", str(server.folder.parent))
    with server.connect() as db:
        db.write("CREATE (:Kept)")
    lines = cli("db", "env").stdout.splitlines()
    assert dict(line.split("=", 1) for line in lines) == server.environment
    pid = json.loads(cli("db", "start", "--json").stdout)["pid"]
    assert pid == server.process.pid

    cli("db", "stop")
    assert not psutil.pid_exists(pid) and "stopped" in cli("db", "status").stdout
    assert "db start" in cli("db", "env", fails=True).stderr
    assert (
        "belongs to Neo4j 5.26.30"
        in cli("db", "start", "--version", "2026.08.1", fails=True).stderr
    )
    assert "5.26.30" in cli("db", "start", "--heap", "512m", "--page-cache", "256m").stdout
    assert cli("db", "env").stdout.splitlines() == lines
    with server.connect() as db:
        assert db.read("MATCH (n:Kept) RETURN count(n)")[0][0] == 1


def test_another_process_with_the_servers_number_is_not_the_server(tmp_path):
    server = LocalServer(tmp_path)
    server.folder.mkdir()
    (server.folder / "server.json").write_text(json.dumps({"pid": psutil.Process().pid}))
    assert not server.running


def test_a_failed_start_gives_the_reason(tmp_path):
    server = LocalServer(tmp_path)
    with pytest.raises(OptionError, match="not a memory size"):
        server.start(heap="lots")
    with pytest.raises(DatabaseError, match=r"did not start: .*(?i:heap).*console\.log"):
        server.start(heap="1m")
    assert not server.running


def test_a_damaged_download_leaves_nothing_in_the_cache(tmp_path, monkeypatch):
    def cut_short(version, scratch):
        with zipfile.ZipFile(path := scratch / "part.jar", "w") as jar:
            jar.writestr("Main.class", "x" * 1000)
        path.write_bytes(path.read_bytes()[:500])
        jars._check(path)

    monkeypatch.setattr(jars, "user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr(jars, "_download", cut_short)
    with pytest.raises(DatabaseError, match=r"Can't fetch Neo4j 5\.26\.30"):
        jars.jar_folder("5.26.30")
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]
