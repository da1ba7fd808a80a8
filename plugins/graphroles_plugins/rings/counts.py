"""The rings as an array, for the encoders that read them."""

from __future__ import annotations

import graphroles

BINS = 128


def ring_counts(features: graphroles.Matrix, reader: str) -> graphroles.Array:
    """Rows by hops by degree bins. Raises for rows that aren't binned rings of a hop or more."""
    hops, rest = divmod(features.shape[1], BINS)
    if not rest and 2 <= hops < BINS:
        counts = graphroles.dense(features).reshape(-1, hops, BINS)
        if (counts[:, 0].sum(axis=1) == 1).all():  # hop 0 is the node itself
            return counts
    raise graphroles.OptionError(
        f"The encoder {reader} reads the features rings alone, with hops and bins_per_doubling "
        "of at least 1."
    )
