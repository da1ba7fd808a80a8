"""Which database a command uses, and how it logs in."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

import graphroles
from graphroles import Database, InputError
from graphroles.database.connection import Login
from graphroles.database.failures import LoginError

from .terminal import remark

USUAL_URI = "bolt://localhost:7687"


@dataclass(frozen=True)
class Server:
    """The connection options as they were given."""

    uri: str | None = None
    user: str | None = None
    database: str | None = None
    env_file: Path | None = None

    def settings(self) -> dict[str, str]:
        """The `NEO4J_*` values: options first, then the file, then the environment."""
        chosen = {
            "NEO4J_URI": self.uri,
            "NEO4J_USERNAME": self.user,
            "NEO4J_DATABASE": self.database,
        }
        environment, file = _given(dict(os.environ)), _given(self._file())
        if "NEO4J_PASSWORD" in file:  # the file's server is not to get another's token
            environment.pop("NEO4J_BEARER_TOKEN", None)
        found = environment | file | _given(chosen)
        if "NEO4J_URI" in found and found.keys() & {"NEO4J_PASSWORD", "NEO4J_BEARER_TOKEN"}:
            return found
        # The local server's password goes to it alone, and no other server's goes to it.
        if (local := graphroles.LocalServer()).running and found.get(
            "NEO4J_URI", local.uri
        ) == local.uri:
            return local.environment | _given(chosen)
        if "NEO4J_URI" not in found and local.died:
            raise graphroles.OutageError(
                f"The local Neo4j has died: see {local.log}. Run graphroles db start, or name "
                "another server with --uri."
            )
        return {"NEO4J_URI": USUAL_URI} | found

    @contextmanager
    def connect(self) -> Iterator[Database]:
        logging.getLogger("neo4j").addHandler(logging.NullHandler())  # our errors say it all
        settings = self.settings()
        uri, user = settings["NEO4J_URI"], settings.get("NEO4J_USERNAME", "neo4j")
        password, name = settings.get("NEO4J_PASSWORD"), settings.get("NEO4J_DATABASE")
        token = settings.get("NEO4J_BEARER_TOKEN")
        try:
            db = Database.connect(uri, user, password, name, token=token)
        except LoginError:
            if password or token:
                raise
            db = Database.connect(
                uri, user, _ask_password(Login(uri, user, None).address, user), name
            )
        with db:
            remark(f"Using the database {db.title} at {Login(uri, user, None).address}")
            yield db

    def _file(self) -> dict[str, str | None]:
        from dotenv import dotenv_values

        if self.env_file is None:
            return {}
        try:
            values = dotenv_values(self.env_file, interpolate=False, encoding="utf-8-sig")
        except (OSError, UnicodeError):
            raise InputError(f"Can't read {self.env_file}. It must be UTF-8 text.") from None
        if not _given(values):
            raise InputError(f"{self.env_file} has no line such as NEO4J_URI=... Check the file.")
        return values


def connection_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that name a database, and pass them on as `server`."""

    @click.option("--uri", help="The server. [default: NEO4J_URI, else the local server]")
    @click.option("--user", help="[default: NEO4J_USERNAME, else neo4j]")
    @click.option("--database", help="[default: NEO4J_DATABASE, else the user's home database]")
    @click.option(
        "--env-file",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="A file of NEO4J_*=value lines, such as Aura's credentials file.",
    )
    @wraps(command)
    def wrapped(**options: Any) -> Any:
        given = {name: options.pop(name) for name in ("uri", "user", "database", "env_file")}
        return command(server=Server(**given), **options)

    return wrapped


def _given(values: dict[str, Any]) -> dict[str, str]:
    return {name: value for name, value in values.items() if name.startswith("NEO4J_") and value}


def _ask_password(uri: str, user: str) -> str:
    if not sys.stdin.isatty():
        raise LoginError(f"Neo4j at {uri} wants a password. Set NEO4J_PASSWORD or give --env-file.")
    return str(click.prompt(f"Password of {user} at {uri}", hide_input=True, err=True))
