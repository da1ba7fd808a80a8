"""xNetMF: a node's likeness to a few landmarks, judged by the degrees around it."""

from __future__ import annotations

import graphroles
from graphroles import option

BINS_PER_HOP = 128  # the layout of the rings features


class Landmarks(graphroles.FeatureEncoder):
    """Factorises the similarities of all pairs of nodes from those to a few landmarks."""

    name = "landmarks"
    discount: float = option(0.01, "What a ring counts, relative to the one inside it.", at_least=0)
    gamma: float = option(1.0, "How quickly similarity falls with distance.", above=0)

    def fit(self, sample: graphroles.Sample, run: graphroles.Run) -> graphroles.State:
        import numpy as np

        nodes = sample.weights.sum()
        count = min(run.dimensions or int(10 * np.log2(nodes + 1)), len(sample.weights))
        random = np.random.default_rng(run.seed)
        chosen = random.choice(len(sample.weights), count, replace=False, p=sample.weights / nodes)
        landmarks = self._identities(sample.features[chosen])
        similarities = np.exp(-self.gamma * _distances(landmarks, landmarks))
        axes, values, _ = np.linalg.svd(np.linalg.pinv(similarities, 1e-8, hermitian=True))
        return {"landmarks": landmarks, "axes": axes * np.sqrt(values)}

    def transform(self, features: graphroles.Matrix, state: graphroles.State) -> graphroles.Array:
        import numpy as np

        distances = _distances(self._identities(features), state["landmarks"])
        # Rows end up with unit length, so this changes nothing but keeps hubs from underflowing.
        distances -= distances.min(axis=1, keepdims=True)
        vectors: graphroles.Array = np.exp(-self.gamma * distances) @ state["axes"]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _identities(self, rings: graphroles.Matrix) -> graphroles.Array:
        """One histogram of degrees for each node: its rings added up, the far ones discounted."""
        import numpy as np

        hops, rest = divmod(rings.shape[1], BINS_PER_HOP)
        if rest:
            raise graphroles.OptionError("The encoder landmarks reads the features rings alone.")
        fold = np.vstack([np.eye(BINS_PER_HOP) * self.discount**hop for hop in range(hops)])
        identities: graphroles.Array = rings @ fold
        return identities


def _distances(rows: graphroles.Array, landmarks: graphroles.Array) -> graphroles.Array:
    from scipy.spatial.distance import cdist

    used = rows.any(axis=0) | landmarks.any(axis=0)
    distances: graphroles.Array = cdist(rows[:, used], landmarks[:, used])
    return distances


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    return [
        graphroles.Method(
            name="xnetmf",
            summary="Likeness to landmark nodes, by the degrees within two hops",
            citation="Heimann, Shen, Safavi and Koutra. REGAL: Representation Learning-based "
            "Graph Alignment. CIKM 2018.",
            features="rings",
            encoder=Landmarks(),
            options={"hops": 2, "bins_per_doubling": 1},
        )
    ]
