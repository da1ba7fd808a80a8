"""A generated payments graph in which every account's part is known."""

import numpy as np

from graphroles import Array, Graph

KINDS = {"customer": 2000, "merchant": 40, "employer": 20, "mule": 36, "collector": 1}


def payments(seed: int = 0) -> Graph:
    """Employers pay customers, who pay merchants and each other.

    Some customers are tricked into paying money mules, who pass the money on to a collector.
    `properties["kind"]` holds each account's planted part; its id gives nothing away.
    """
    random = np.random.default_rng(seed)
    kinds = random.permutation(np.repeat(list(KINDS), list(KINDS.values())))
    customers, merchants, employers, mules, collectors = (
        np.flatnonzero(kinds == kind) for kind in KINDS
    )

    def several(accounts: Array, fewest: int, most: int) -> Array:
        return accounts.repeat(random.integers(fewest, most + 1, len(accounts)))

    shoppers, friends = several(customers, 2, 5), several(customers, 0, 1)
    baited = several(mules, 12, 18)
    flows = [
        (random.choice(employers, len(customers)), customers),
        (shoppers, random.choice(merchants, len(shoppers))),
        (friends, random.choice(customers, len(friends))),
        (random.choice(customers, len(baited), replace=False), baited),
        (mules, collectors.repeat(len(mules))),
    ]
    payers, payees = (np.concatenate(ends) for ends in zip(*flows, strict=True))
    ids = np.array([f"A{number:04}" for number in range(len(kinds))], object)
    return Graph.from_indices(
        ids,
        payers,
        payees,
        type_names=["PAID"],
        directed=True,
        properties={"kind": kinds.astype(object)},
        property_names=("kind",),
    )
