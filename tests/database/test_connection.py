import pickle
import socket

import pytest

import graphroles
from database_helpers import add_stars, assert_written, crash, run_once
from graphroles import DatabaseError, OptionError, read_neo4j
from graphroles.database import Database
from graphroles.database.cypher import common
from graphroles.local.launch import NEWEST
from graphroles_cli.connection import USUAL_URI, Server

SECRET = "pa$$ ${word}"


@pytest.fixture
def local(servers, monkeypatch):
    """A running server as the user's local one."""
    server = servers(NEWEST)
    monkeypatch.setenv("GRAPHROLES_HOME", str(server.folder.parent))
    return server


def test_options_come_before_the_file_and_the_file_before_the_environment(tmp_path, monkeypatch):
    path = tmp_path / "credentials.txt"
    path.write_text(f"NEO4J_URI=file\nNEO4J_USERNAME=file\nNEO4J_PASSWORD={SECRET}\n")
    for name in ("URI", "USERNAME", "PASSWORD", "DATABASE"):
        monkeypatch.setenv(f"NEO4J_{name}", "environment")
    assert Server(uri="option", env_file=path).settings() == {
        "NEO4J_URI": "option",
        "NEO4J_USERNAME": "file",
        "NEO4J_PASSWORD": SECRET,
        "NEO4J_DATABASE": "environment",
    }


def test_with_no_address_and_no_local_server_the_usual_one_is_chosen():
    assert Server().settings() == {"NEO4J_URI": USUAL_URI}


def test_the_local_servers_password_goes_to_it_alone(local, monkeypatch):
    assert Server().settings() == Server(uri=local.uri).settings() == local.environment
    assert Server(uri="elsewhere").settings() == {"NEO4J_URI": "elsewhere"}
    monkeypatch.setenv("NEO4J_PASSWORD", "of another server")
    assert Server().settings() == local.environment


def test_auras_file_and_a_routing_address(server, db, cli, tmp_path, monkeypatch):
    add_stars(db)
    uri = server.uri.replace("bolt", "neo4j")
    with Database.connect(uri, "neo4j", db.login.password) as routed:
        assert_written(db, run_once(routed)[0])
    lines = [f"{name}={value}" for name, value in (server.environment | {"NEO4J_URI": uri}).items()]
    path = tmp_path / "Neo4j-credentials.txt"
    path.write_text("\r\n".join(["# Wait 60 seconds", *lines, "AURA_INSTANCENAME=My instance"]))
    monkeypatch.setenv("NEO4J_PASSWORD", "wrong")
    said = cli("drop", "--prefix", "p", "--env-file", path)
    assert f"Using the database neo4j at {uri}" in said.stderr and "22 nodes" in said.stdout


def test_bad_connections_get_one_line_without_the_password(newest_db, cli, monkeypatch):
    def refusal(*options):
        said = cli("drop", "--prefix", "p", *options, fails=True).stderr
        assert said.count("\n") == 1 and SECRET not in said and password not in said
        return said

    password, uri = newest_db.login.password, newest_db.login.uri
    assert "no database 'absent'" in refusal("--database", "absent")
    assert "not a Neo4j address" in refusal("--uri", uri.replace("bolt", "http"))
    assert "not a Neo4j address" in refusal("--uri", uri.removeprefix("bolt://"))
    assert "no password" in refusal("--uri", uri.replace("//", f"//neo4j:{SECRET}@"))
    with socket.socket() as unused:  # ours, and not listening
        unused.bind(("127.0.0.1", 0))
        for scheme in ("bolt", "neo4j"):
            address = f"{scheme}://127.0.0.1:{unused.getsockname()[1]}"
            assert "graphroles db start" in refusal("--uri", address)
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    assert "refused the login" in refusal("--user", "nobody")
    monkeypatch.delenv("NEO4J_PASSWORD")
    assert "Set NEO4J_PASSWORD" in refusal()


def test_python_callers_get_our_errors(newest_db):
    with pytest.raises(OptionError, match=r"Expected a neo4j\.Driver"):
        read_neo4j(newest_db.login.uri)
    with pytest.raises(DatabaseError, match="no database 'absent'"):
        read_neo4j(newest_db.driver, database="absent")


def test_a_database_travels_but_shows_no_password(newest_db):
    assert newest_db.login.password not in repr(newest_db)
    with pickle.loads(pickle.dumps(newest_db)) as copy:
        assert copy.driver is not newest_db.driver and copy.read("RETURN 7")[0][0] == 7


def test_an_alias_is_not_replaced_by_the_name_of_its_target(server, db, monkeypatch):
    """Community has no aliases, so the server is made to answer as it would for a remote one."""
    monkeypatch.setattr(common, "STORE", "CALL db.info() YIELD id RETURN id, 'system' AS name")
    db.write("CREATE (:N {id: 1})-[:T]->(:N {id: 2})")
    for name in ("neo4j", None):
        with Database.connect(server.uri, "neo4j", db.login.password, name) as aliased:
            result = graphroles.embed(graphroles.read_neo4j(aliased), "degree")
            written = graphroles.write_neo4j(aliased, result, prefix=f"as_{name}")
            assert aliased.name == name and written.written == 2


@pytest.mark.parametrize("uri", ["neo4j://127.0.0.1:1?password=hush", "http://127.0.0.1:1?pw=hush"])
def test_a_password_in_the_address_is_not_echoed(cli, uri):
    assert "hush" not in cli("roles", "--uri", uri, fails=True).output


def test_a_local_server_that_died_is_not_replaced_by_another(servers, cli, monkeypatch):
    server = servers("5.26.30")
    monkeypatch.setenv("GRAPHROLES_HOME", str(server.folder.parent))
    crash(server)
    with pytest.raises(graphroles.DatabaseError, match="local Neo4j has died"):
        Server().settings()
    assert "has died" in cli("db", "status").stdout
    assert Server(uri="bolt://127.0.0.1:1").settings()["NEO4J_URI"] == "bolt://127.0.0.1:1"
    cli("db", "stop")
    assert Server().settings()["NEO4J_URI"] == USUAL_URI
