"""A user's Cypher query: checked without being run, and read so that one run gives all rows."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import ceil, nan
from typing import TYPE_CHECKING, Any

from ..errors import DatabaseError, InputError, OptionError, suggest
from . import tuning
from .chunks import Chunk
from .connection import NO_TIME_LIMIT, Database, TooLargeError
from .cypher import querying
from .cypher.querying import Query

if TYPE_CHECKING:
    from neo4j import Transaction

COLUMNS = ("source", "target", "weight", "type", "time")
QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`"""
COMMENT = r"//[^\n]*|/\*.*?\*/"
OPTIONS = r"(?:\s*CYPHER(?:\s+\d+\b)?(?:\s+\w+\s*=\s*\w+)*)*"


def checked_query(db: Database, text: str, parameters: Mapping[str, Any]) -> Query:
    """Plan the query without running it, and refuse one that won't do."""

    options, body = _split(text)

    def plan(tx: Transaction) -> tuple[list[str], str | None]:
        result = tx.run(f"EXPLAIN {options} {body}", dict(parameters))
        return list(result.keys()), result.consume().query_type

    _check_parameters(body, parameters)
    returned, kind = db.transact(plan)
    if kind != "r":
        raise InputError("The query would change the database. Give one that only reads.")
    # Where two differ only in case, the one that is spelt our way counts.
    spellings = {name.lower(): name for name in sorted(returned)}
    columns = {name: spellings[name] for name in COLUMNS if name in spellings}
    unused = tuple(name for name in returned if name not in columns.values())
    query = Query(options, body, columns, unused, parameters)
    if not ({"source", "target"} <= columns.keys() and _returns_nodes(db, query)):
        raise InputError(
            "The query must return nodes as `source` and `target`, as in: "
            "MATCH (a)-->(b) RETURN a AS source, b AS target"
        )
    return query


def _split(text: str) -> tuple[str, str]:
    """Any options such as `CYPHER 25`, and the rest without comments and the last semicolon."""
    plain = re.sub(f"({QUOTED})|{COMMENT}", lambda found: found[1] or " ", text, flags=re.DOTALL)
    options, body = re.findall(f"({OPTIONS})(.+)", plain, re.IGNORECASE | re.DOTALL)[0]
    return options.strip(), body.rstrip("; \t\r\n")


def _check_parameters(body: str, parameters: Mapping[str, Any]) -> None:
    found = re.findall(rf"\$(\w+)|\$`([^`]*)`|{QUOTED}", body, re.DOTALL)
    needed = {plain or quoted for plain, quoted in found} - {""}
    if unknown := sorted(parameters.keys() - needed):
        raise OptionError(
            f"The query has no parameter ${unknown[0]}. {suggest(unknown[0], needed)}"
        )
    if lacking := sorted(needed - parameters.keys()):
        raise OptionError(f"The query needs ${lacking[0]}. Give --param {lacking[0]}=VALUE.")


def _returns_nodes(db: Database, query: Query) -> bool:
    try:
        db.read(f"EXPLAIN {querying.rows(query)}", **query.parameters)
    except DatabaseError as error:
        if "must be aliased" in str(error):
            name = next((name for name in query.unused if not name.isidentifier()), "")
            raise InputError(
                f"The query's column {name!r} has no name. Leave it out, or name it with AS "
                "weight, AS time or AS type."
            ) from None
        if "expected Node" not in str(error):
            raise
        return False
    return True


def count_rows(db: Database, query: Query, with_nodes: bool) -> tuple[int, int]:
    """The number of rows, and of their distinct nodes if that is asked for."""
    rows, nodes = db.scan(querying.counts(query, with_nodes), **query.parameters)[0]
    return rows, nodes


def read_query(db: Database, query: Query, count: int) -> list[Chunk]:
    """The query's `count` rows. An end that it left null is -1."""
    parts = ceil(count / tuning.EDGES_PER_READ) | 1  # odd, as ids often advance in even steps
    if parts <= tuning.MOST_QUERY_PASSES:
        with suppress(TooLargeError):
            if (chunks := _in_parts(db, query, parts)) is not None:
                return chunks

    def stream(tx: Transaction) -> list[Chunk]:
        result = tx.run(querying.rows(query), dict(query.parameters))
        batches = iter(lambda: result.fetch(tuning.NODES_PER_READ), [])
        return [chunk for rows in batches for chunk in _gathered(rows)]

    return db.transact(stream, seconds=NO_TIME_LIMIT)


def _in_parts(db: Database, query: Query, parts: int) -> list[Chunk] | None:
    """Each part runs the query anew. None if two runs differ, as they do under `rand()`."""
    chunks, digests = [], set()
    for part in range(parts):
        records = db.scan(querying.part(query), **query.parameters, **querying.which(part, parts))
        digests.add(frozenset((record["type"], record["digest"]) for record in records))
        if len(digests) > 1:
            return None
        chunks += [Chunk.of(*record.values()[:-1]) for record in records]
    return chunks


def _gathered(rows: Iterable[Sequence[Any]]) -> Iterator[Chunk]:
    by_type = defaultdict(list)
    for name, *row in rows:
        by_type[name].append(row)
    for name, edges in by_type.items():
        sources, targets, weights, times, temporal = map(list, zip(*edges, strict=True))
        weighted = len(weights) - weights.count(None)
        weights, times = ([nan if x is None else x for x in each] for each in (weights, times))
        yield Chunk.of(name, sources, targets, weights, weighted, times, sum(temporal))
