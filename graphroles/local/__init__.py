"""A real Neo4j Community server on loopback, which needs nothing but pip."""
