"""Statements that read a stored run for its report."""

from ...properties import property_name, quote
from .common import EACH_NODE


def scores(prefix: str, column: str) -> str:
    """For the nodes of the run: their ids, their scores in `column`, and their roles or -1."""
    run, score, role = (f"n.{quote(property_name(prefix, x))}" for x in ("run", column, "role"))
    return f"""{EACH_NODE} AND {run} = $run WITH i, n, toFloatOrNull({score}) AS score
        WHERE score IS NOT NULL
        RETURN collect(i), collect(score), collect(coalesce(toIntegerOrNull({role}), -1))"""
