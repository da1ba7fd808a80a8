"""Users' names as they go into the text of a query. Values always travel as parameters."""

from ..errors import OptionError

RUN_LABEL = "__GraphRolesRun"


def quote(name: str) -> str:
    """A label, relationship type, property or index name, whatever characters it holds."""
    if not isinstance(name, str) or not name or "\0" in name:
        raise OptionError(f"{name!r} can't be a name in Neo4j. Give text without NUL characters.")
    # Cypher expands \uXXXX even between backticks, so a backslash must be written that way.
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"
