"""What a node is called by a walk that began elsewhere, as a number."""

from graphroles import kernel

BINS = 16


def token_count(variant: str, hops: int) -> int:
    return (hops + 1) * (BINS**3 if variant == "wl" else BINS)


@kernel
def binned(count: int) -> int:
    """floor(log2(count + 1)), with all from 32,767 up in one bin."""
    bin_ = 0
    while bin_ < BINS - 1 and count + 1 >> bin_ + 1:
        bin_ += 1
    return bin_


@kernel
def by_degree(hop: int, degree: int) -> int:
    """The token of the variant SP."""
    return hop * BINS + binned(degree)


@kernel
def by_neighbours(hop: int, nearer: int, level: int, farther: int) -> int:
    """The token of the variant WL, from the node's neighbours at each distance from the start."""
    return (by_degree(hop, nearer) * BINS + binned(level)) * BINS + binned(farther)
