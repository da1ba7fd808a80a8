"""Cypher for the reader to copy."""

from ..excerpt import Contents
from ..properties import Properties, readable


def example_queries(contents: Contents) -> dict[str, str]:
    names = Properties(*map(readable, Properties.of(contents.prefix)))
    label = ":" + "|".join(map(readable, contents.labels)) if contents.labels else ""
    rarest = min(contents.profiles, key=lambda role: role.size).number
    each = f"MATCH (n{label}) WHERE n.{names.role} IS NOT NULL"
    vectors = f"a.{names.embedding}, n.{names.embedding}"
    queries = {
        "The size of each role": [
            each,
            f"RETURN n.{names.role} AS role, n.{names.role_name} AS name, count(*) AS nodes",
            "ORDER BY nodes DESC",
        ],
        f"Members of role {rarest}, the most typical first": [
            f"MATCH (n{label}) WHERE n.{names.role} = {rarest}",
            f"RETURN n ORDER BY n.{names.outlier_score} LIMIT 25",
        ],
        "The nodes that fit their role worst": [
            each,
            f"RETURN n, n.{names.outlier_score} AS score",
            "ORDER BY score DESC LIMIT 25",
        ],
        "Look-alikes of one node (change the first two lines to choose it)": [
            f"MATCH (a{label}) WHERE a.{names.role} = {rarest}",
            "WITH a LIMIT 1",
            f"{each} AND n <> a",
            f"RETURN n, vector.similarity.euclidean({vectors}) AS similarity",
            "ORDER BY similarity DESC LIMIT 10",
        ],
        "Relationships between roles": [
            f"MATCH (a{label})-[r]->(b{label})",
            f"WHERE a.{names.role} IS NOT NULL AND b.{names.role} IS NOT NULL",
            f"RETURN a.{names.role_name} AS source, type(r) AS type,",
            f"       b.{names.role_name} AS target, count(*) AS relationships",
            "ORDER BY relationships DESC",
        ],
        "Who changed role in the latest run": [
            f"MATCH (n{label}) WHERE n.{names.previous_role} IS NOT NULL",
            f"RETURN n, n.{names.previous_role} AS before, n.{names.role} AS now LIMIT 100",
        ],
    }
    return {title: "\n".join(lines) for title, lines in queries.items()}
