"""Real servers, each in a home of its own."""

import pytest

from database_helpers import crash
from graphroles.local.launch import NEWEST, RELEASES
from graphroles.local.server import LocalServer
from graphroles.properties import quote

SMALL = {"heap": "512m", "page_cache": "256m"}


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Gives the running server of a version, which starts when it is first asked for."""
    homes = {}

    def running(version):
        if version not in homes:
            homes[version] = LocalServer(tmp_path_factory.mktemp("server"))
        if not homes[version].running:
            homes[version].start(version, **SMALL)
        return homes[version]

    with pytest.MonkeyPatch.context() as patch:
        # Short-lived servers spend most of their time in Java's optimising compiler.
        patch.setenv("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")
        yield running
    for server in homes.values():
        crash(server)


def emptied(server, monkeypatch):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    with server.connect() as db:
        for (name,) in db.read("SHOW CONSTRAINTS YIELD name"):
            db.write(f"DROP CONSTRAINT {quote(name)}")
        for (name,) in db.read("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name"):
            db.write(f"DROP INDEX {quote(name)}")
        with db.session(write=True) as session:
            for pattern in ("()-[x]->()", "(x)"):
                session.run(f"MATCH {pattern} CALL (x) {{ DELETE x }} IN TRANSACTIONS").consume()
        yield db


@pytest.fixture(params=list(RELEASES))
def server(request, servers):
    return servers(request.param)


@pytest.fixture
def db(server, monkeypatch):
    """An empty database, once for each version. `cli` uses it too."""
    yield from emptied(server, monkeypatch)


@pytest.fixture
def newest_db(servers, monkeypatch):
    yield from emptied(servers(NEWEST), monkeypatch)
