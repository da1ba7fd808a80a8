"""What the outlier score finds on graphs with labels, and how well rules pick their roles."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import graphroles
import protocol
from graphroles import Array, Graph
from graphroles.demo.bank import bank

TOP = 100
HUNTED = {
    "amlsim": "launderer",
    "bitcoin-otc": "fraud",
    "tolokers": None,
    "reddit-banned": None,
    "wiki-talk-cy": "bot",
}
"""None is the rarer class."""


def cases_of(name: str) -> tuple[Graph, Array]:
    """The graph, and whether each node is a case. A node without a label counts as none."""
    if name == "generated bank":
        generated = bank()
        return generated.graph(), generated.accounts["bad"].to_numpy()
    if name.startswith("wiki-talk"):
        graph, classes = protocol.load(name)
    else:
        graph, nodes = protocol.load_typed(name)
        classes = nodes["label"].to_numpy()
    return graph, classes == (HUNTED[name] or pd.Series(classes).value_counts().index[-1])


def main() -> None:
    print(
        f"| Graph | ROC AUC | Cases in the top {TOP} | By chance | Hubs in it | Roles | Precision |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in [*HUNTED, "generated bank"]:
        graph, cases = cases_of(name)
        result = graphroles.embed(graph)
        top = np.argsort(-result.outlier_scores)[:TOP]
        hubs = graph.degrees[top] >= np.quantile(graph.degrees, 0.98)
        cells = [
            f"{roc_auc_score(cases, result.outlier_scores):.2f}",
            cases[top].sum(),
            f"{TOP * cases.mean():.0f}",
            hubs.sum(),
            len(result.profiles),
            f"{np.median([role.precision for role in result.profiles]):.2f}",
        ]
        print("|", " | ".join(map(str, [name, *cells])), "|")


if __name__ == "__main__":
    main()
