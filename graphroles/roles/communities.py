"""Names a community by what its members hold, or by where it lies."""

import numpy as np
from scipy import sparse

from ..compute.arrays import Array
from ..graph.attributes import Attribute
from ..graph.graph import Graph

MOST_HOLDINGS = 3


def community_name(graph: Graph, members: Array, sampled: Array, peers: Array, held: bool) -> str:
    """`sampled` are some of the `members`, and `peers` nodes of all communities."""
    found = [each for one in graph.attributes if held for each in _holdings(one, sampled, peers)]
    if words := list(dict.fromkeys(word for _, word in sorted(found)))[:MOST_HOLDINGS]:
        return f"community with {', '.join(words)}"
    degrees = graph.degrees[members]
    if not degrees.max():
        return "community of nodes without links"
    return f"community around {min(graph.ids[members[degrees == degrees.max()]].tolist(), key=str)}"


def _holdings(attribute: Attribute, members: Array, peers: Array) -> list[tuple[float, str]]:
    """The columns in which the members lie furthest above their peers, each after its rank."""
    matrix = attribute.matrix
    if not (attribute.columns or sparse.issparse(matrix)):
        return []  # the columns of a dense vector mean nothing to a reader
    own, others = (matrix[nodes].astype(float) for nodes in (members, peers))
    if sparse.issparse(matrix):
        own, others = own.sign(), others.sign()
    usual = others.mean(axis=0)
    spread = np.sqrt(np.maximum((others * others).mean(axis=0) - usual**2, 0))
    # The share itself counts too, or a rare word that two members have would lead.
    leads = ((own.mean(axis=0) - usual) / np.sqrt(spread + 1e-9)).round(4)
    high = "" if sparse.issparse(matrix) or np.isin(others, (0, 1)).all() else "high "
    names = attribute.columns or [f"{attribute.name}[{place}]" for place in range(len(leads))]
    best = np.argsort(-leads, kind="stable")[:MOST_HOLDINGS]
    return [(-float(leads[place]), f"{high}{names[place]}") for place in best if leads[place] > 0]
