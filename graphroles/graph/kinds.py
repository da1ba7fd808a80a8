"""Which of a node's labels says what it is, as `Account` does and `Flagged` doesn't."""

from collections import Counter
from collections.abc import Sequence


def kinds_of(
    label_sets: Sequence[tuple[str, ...]], sizes: Sequence[int], named: Sequence[str]
) -> list[str]:
    """The kind of the nodes with each set of labels. `sizes` counts those nodes.

    It is the labels that the user `named`, or else the one that most often stands alone. A label
    that all nodes have beside some other, such as `Entity`, says nothing.
    """
    present = [set(labels) for labels, size in zip(label_sets, sizes, strict=True) if size]
    common = set.intersection(*present)
    silent = common if all(labels - common for labels in present) else set()
    candidates = [sorted(set(labels) - silent) for labels in label_sets]
    alone, carried = Counter[str](), Counter[str]()
    for labels, size in zip(candidates, sizes, strict=True):
        carried.update(dict.fromkeys(labels, size))
        if len(labels) == 1:
            alone[labels[0]] += size
    return [
        ":".join(sorted(set(labels) & set(named)))
        or max(choices, key=lambda label: (alone[label], carried[label]), default="")
        for labels, choices in zip(label_sets, candidates, strict=True)
    ]
