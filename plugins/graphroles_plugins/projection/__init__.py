"""The plain encoder: scale the feature columns and keep their principal directions."""

from __future__ import annotations

import graphroles
from graphroles import option


class Projection(graphroles.FeatureEncoder):
    """Standardises the features and projects them on their principal components."""

    name = "projection"
    standardise: bool = option(True, "Give every column the same spread first.")
    width: int = option(64, "The most dimensions to keep, unless a number is given.", at_least=1)

    def fit(self, sample: graphroles.Sample, run: graphroles.Run) -> graphroles.State:
        import numpy as np

        rows = _dense(sample.features).astype(float)
        shares = np.sqrt(sample.weights) / np.sqrt(sample.weights).sum()
        centre = shares @ rows
        spread = np.sqrt(shares @ (rows - centre) ** 2)
        varies = np.ptp(rows, axis=0) > 0
        scale = varies / np.where(varies & self.standardise, spread, 1)
        scaled = (rows - centre) * scale * np.sqrt(shares)[:, None]
        width = run.dimensions or self.width
        if width >= rows.shape[1]:
            axes = np.diag(scale)
        else:
            axes = scale[:, None] * np.linalg.svd(scaled, full_matrices=False)[2][:width].T
        return {"centre": centre.astype(np.float32), "axes": axes.astype(np.float32)}

    def transform(self, features: graphroles.Matrix, state: graphroles.State) -> graphroles.Array:
        vectors: graphroles.Array = (_dense(features) - state["centre"]) @ state["axes"]
        return vectors


def _dense(features: graphroles.Matrix) -> graphroles.Array:
    rows: graphroles.Array = features.toarray() if hasattr(features, "toarray") else features
    return rows


@graphroles.hookimpl
def graphroles_encoders() -> list[graphroles.FeatureEncoder]:
    return [Projection()]
