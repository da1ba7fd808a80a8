"""Reading graphs from Neo4j, and writing results back."""

from .connection import Database

__all__ = ["Database"]
