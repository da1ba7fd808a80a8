"""The words in measures' names and phrases that a newcomer can't guess."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Term(NamedTuple):
    pattern: str
    """Finds it in a text, in Python and in JavaScript alike."""
    name: str
    meaning: str


TERMS = [
    Term("degree", "Degree", "the number of neighbours: the nodes that a node is linked to."),
    Term(
        "clustering|close-knit",
        "Clustering, or close-knit",
        "the share of pairs of a node's neighbours that are linked to each other.",
    ),
    Term(
        "core number|inner link",
        "Core number, or inner links",
        "the largest k for which the node is in a group whose members each have k neighbours "
        "within it.",
    ),
    Term("leaf|leaves", "Leaf", "a node with a single neighbour."),
    Term("clique", "Clique", "a group whose members are all linked to each other."),
    Term(
        "targets|sources",
        "Targets and sources",
        "the nodes that a node's links lead to, and those that they come from.",
    ),
    Term(
        "(neighbours|targets|sources)' ",
        "Neighbours', targets' or sources' values",
        "an average over those nodes, taken so that one very large value doesn't decide it.",
    ),
    Term(
        "variation|vary by",
        "Variation",
        "the mean distance from the mean, as a share of it: 0 if all are equal, and 2 at most.",
    ),
    Term("repeated|recur", "Repeated", "of the same amount as another of the node's links."),
    Term("gap", "Gap", "the time from one link to the next."),
    Term("burst", "Burst", "the node's busiest short stretch of time."),
    Term(
        "soon|later$",
        "Soon and later",
        "an eighth of the usual time between a node's links, and four times that time.",
    ),
    Term("recent", "Recent", "in the last fifth of the time that the data covers."),
    Term("late links", "Late links", "those in the later half of the node's active time."),
    Term("passed on", "Passed on", "the amount sent, as a share of the amount received."),
    Term("median wait", "Wait", "the time from an incoming link to the next outgoing one."),
    Term(
        "forward",
        "Forwarded",
        "an incoming amount that is shortly followed by an outgoing one of 80 to 100% of it.",
    ),
    Term("cycle", "Cycle", "a path of links that leads back to the node."),
    Term(
        "fan (in|out)",
        "Fan out and fan in",
        "the most targets that all send to one other node, and the most sources that all receive "
        "from one.",
    ),
]


def terms_in(texts: Iterable[str]) -> list[Term]:
    texts = list(texts)
    return [term for term in TERMS if any(re.search(term.pattern, text) for text in texts)]
