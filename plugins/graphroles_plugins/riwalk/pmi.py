"""What Skip-Gram would learn from rows of counts, as a map that applies to any row."""

from __future__ import annotations

import graphroles

NATURAL_WIDTH = 32
POWER_STEPS = 3


class Pmi(graphroles.FeatureEncoder):
    """Factorises the pointwise mutual information of nodes and the things that they count."""

    name = "pmi"
    representatives: int = graphroles.option(2048, "Distinct feature rows to fit on.", at_least=1)

    def fit(self, sample: graphroles.Sample, run: graphroles.Run) -> graphroles.State:
        import numpy as np
        from scipy import fft, sparse

        weights = np.sqrt(sample.weights)  # rare kinds of node count too
        popularity = (weights @ _shares(sample.features)) ** 0.75  # Skip-Gram's power
        rarity = np.zeros(len(popularity))
        np.divide(popularity.sum(), popularity, out=rarity, where=popularity > 0)
        rows = sparse.diags_array(np.sqrt(weights)) @ _information(sample.features, rarity)
        columns, width = sparse.csr_array(rows.T, dtype=np.float32), run.dimensions or NATURAL_WIDTH
        axes = graphroles.leading_axes(columns, width, POWER_STEPS, run)[0]
        axes = np.pad(axes, ((0, 0), (0, width - axes.shape[1])))
        # Rotated, so that a classifier which standardises its input can't inflate the weak axes.
        return {"rarity": rarity, "axes": fft.dct(axes, type=4, norm="ortho", axis=1)}

    def transform(self, features: graphroles.Matrix, state: graphroles.State) -> graphroles.Array:
        vectors: graphroles.Array = _information(features, state["rarity"]) @ state["axes"]
        return vectors


def _shares(counts: graphroles.Matrix) -> graphroles.Matrix:
    import numpy as np
    from scipy import sparse

    shares = sparse.csr_array(counts, dtype=float, copy=True)
    if shares.data.min(initial=0) < 0:
        raise graphroles.OptionError(
            "The encoder pmi reads counts, and these features can be negative. "
            "Use the features visits or rings, or the encoder projection."
        )
    shares.eliminate_zeros()
    shares.data /= shares.sum(axis=1).repeat(np.diff(shares.indptr))
    return shares


def _information(counts: graphroles.Matrix, rarity: graphroles.Array) -> graphroles.Matrix:
    """log(1 + a column's share of the row / its usual share), which keeps the matrix sparse."""
    import numpy as np

    rows = _shares(counts)
    rows.data = np.log1p(rows.data * rarity[rows.indices])
    return rows.astype(np.float32)
