"""Starts, finds and stops the local server of one home folder."""

from __future__ import annotations

import json
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock
from platformdirs import user_data_path

from ..atomic import whole_or_absent
from ..compute.progress import track
from ..database import Database
from ..errors import DatabaseError, OptionError, suggest
from . import launch

USER = DATABASE = "neo4j"
START_SECONDS, STOP_SECONDS = 300, 300


class LocalServer:
    """`home` defaults to `GRAPHROLES_HOME`, or else to the user's data folder."""

    def __init__(self, home: str | Path | None = None) -> None:
        home = home or os.environ.get("GRAPHROLES_HOME") or user_data_path("graphroles")
        self.folder = Path(home).expanduser().resolve() / "neo4j"
        self.log = self.folder / "console.log"

    @property
    def running(self) -> bool:
        return self.process is not None

    @property
    def process(self) -> psutil.Process | None:
        """Known by its arguments too, since another program may have been given its number."""
        if pid := self._state.get("pid"):
            with suppress(psutil.Error):
                if f"--home-dir={self.folder}" in (process := psutil.Process(pid)).cmdline():
                    return process
        return None

    @property
    def died(self) -> bool:
        """Whether it was started, and has ended without being stopped."""
        if self.running or "pid" not in self._state:
            return False
        # Format 1 of the state doesn't record a stop, but the log does.
        logged = self.log.exists() and "Stopped." in self.log.read_text(errors="replace")
        return "format" in self._state or not logged

    @property
    def version(self) -> str | None:
        """The version that this home's store belongs to, once it has one."""
        return self._state.get("version")

    @property
    def uri(self) -> str:
        if "port" not in self._state:
            raise DatabaseError("There is no local Neo4j yet. Run: graphroles db start")
        return f"bolt://127.0.0.1:{self._state['port']}"

    @property
    def environment(self) -> dict[str, str]:
        return {
            "NEO4J_URI": self.uri,
            "NEO4J_USERNAME": USER,
            "NEO4J_PASSWORD": (self.folder / "password").read_text(),
            "NEO4J_DATABASE": DATABASE,
        }

    def connect(self) -> Database:
        """Close the database after use, or use it in a `with` block."""
        return Database.connect(self.uri, USER, self.environment["NEO4J_PASSWORD"], DATABASE)

    def start(
        self,
        version: str | None = None,
        *,
        heap: str | None = None,
        page_cache: str | None = None,
        settings: Mapping[str, str] | None = None,
    ) -> None:
        """Return when the server answers. It outlives this process. `settings` are Neo4j's."""
        heap = launch.memory_size(heap)
        settings = {
            "server.memory.pagecache.size": launch.memory_size(page_cache),
            **(settings or {}),
        }
        with self._locked():
            version = self._choose(version)
            if not self.running:
                self._launch(version, heap, settings)
            with track(f"Starting Neo4j {version}"):
                self._await_answer()

    def stop(self) -> None:
        if process := self.process:
            with track("Stopping Neo4j"), suppress(psutil.NoSuchProcess):
                process.terminate()
                deadline = time.monotonic() + STOP_SECONDS
                while not _has_ended(process):
                    if time.monotonic() > deadline:
                        raise DatabaseError(f"Neo4j is still shutting down. See {self.log}.")
        if "pid" in self._state:
            self._save(version=self.version, port=self._state.get("port", 0))

    def _save(self, **state: object) -> None:
        with whole_or_absent(self.folder / "server.json") as path:
            path.write_text(json.dumps({"format": 2, **state}))

    @property
    def _state(self) -> dict[str, Any]:
        path = self.folder / "server.json"
        try:
            state = json.loads(path.read_text()) if path.exists() else {}
        except (OSError, ValueError) as error:
            raise DatabaseError(f"Can't read {path}: {error}. Mend or remove it.") from None
        if not isinstance(state, dict):
            raise DatabaseError(f"{path} holds no JSON object. Mend or remove it.")
        return state

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.folder / "start.lock"):
                yield
        except OSError as error:
            raise DatabaseError(
                f"Can't run Neo4j in {self.folder}: {error}. Point GRAPHROLES_HOME elsewhere."
            ) from None

    def _choose(self, version: str | None) -> str:
        version = version or self.version or launch.NEWEST
        if version not in launch.RELEASES:
            raise OptionError(f"Can't run Neo4j {version}. {suggest(version, launch.RELEASES)}")
        if self.version not in (None, version):
            raise OptionError(
                f"The store in {self.folder} belongs to Neo4j {self.version}. "
                f"Point GRAPHROLES_HOME at another folder for {version}."
            )
        return version

    def _launch(self, version: str, heap: str, settings: Mapping[str, str]) -> None:
        java = launch.java_command(version, f"-Xmx{heap}")
        port = _free_port(self._state.get("port", 0))
        launch.write_configuration(self.folder, version, port, settings)
        self.log.write_text("")
        if not (self.folder / "password").exists():
            self._set_password(java)
        folders = [f"--home-dir={self.folder}", f"--config-dir={self.folder / 'conf'}"]
        main = launch.RELEASES[version].main_class
        pid = self._spawn([*java, main, *folders, "--console-mode"]).pid
        self._save(version=version, port=port, pid=pid)

    def _set_password(self, java: list[str]) -> None:
        """Java takes these arguments from a file, which keeps them out of the process list."""
        password = secrets.token_hex(16)
        path = self.folder / "password.pending"
        path.touch(mode=0o600)
        path.write_text(f"{launch.ADMIN_CLASS} dbms set-initial-password {password}")
        with track("Setting a password"):
            if self._spawn([*java, f"@{path.name}"]).wait():
                raise self._failure()
        path.write_text(password)
        path.replace(self.folder / "password")

    def _spawn(self, command: list[str]) -> psutil.Popen:
        # NEO4J_* variables would point it at another installation.
        inherited = {name: text for name, text in os.environ.items() if "NEO4J" not in name}
        with self.log.open("a") as log:
            return psutil.Popen(
                command,
                cwd=self.folder,
                env=inherited | {"NEO4J_HOME": str(self.folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def _await_answer(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while "Started." not in self.log.read_text(errors="replace"):
            time.sleep(0.1)
            if not self.running or time.monotonic() > deadline:
                self.stop()
                raise self._failure()
        self.connect().close()

    def _failure(self) -> DatabaseError:
        lines = self.log.read_text(errors="replace").splitlines()
        causes = [line for line in lines if "ERROR" in line or line.startswith("Caused by")]
        cause = (causes or lines or ["it gave no reason"])[-1].strip().rstrip(".")
        return DatabaseError(f"The local Neo4j did not start: {cause}. See {self.log}.")


def _has_ended(process: psutil.Process) -> bool:
    try:
        process.wait(0.1)
    except psutil.TimeoutExpired:  # in a container, no one may be there to collect an orphan
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    return True


def _free_port(preferred: int) -> int:
    """The last start's port if it is free, so that saved settings stay valid."""
    try:
        listener = socket.create_server(("127.0.0.1", preferred))
    except OSError:
        listener = socket.create_server(("127.0.0.1", 0))
    with listener:
        return int(listener.getsockname()[1])
