"""How much memory a job will need, and how much there is."""

from collections.abc import Collection
from pathlib import Path

import psutil

from ..compute.run import Run
from ..errors import LimitError
from ..methods.recipe import Recipe

LIBRARIES = 330e6
NATURAL_WIDTH = 32
# Limit and usage files of control groups, versions 2 and 1. Containers set their limits there.
CGROUP_FILES = (
    ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.stat", "anon"),
    (
        "/sys/fs/cgroup/memory/memory.limit_in_bytes",
        "/sys/fs/cgroup/memory/memory.stat",
        "total_rss",
    ),
)


def available_memory() -> float:
    """Bytes that this process could still take. Page cache counts as free, as it gives way."""
    available = float(psutil.virtual_memory().available)
    for limit, statistics, used in CGROUP_FILES:
        if Path(limit).exists() and (text := Path(limit).read_text().strip()).isdigit():
            usage = dict(line.split() for line in Path(statistics).read_text().splitlines())
            available = min(available, int(text) - int(usage[used]))
    return available


def working_memory(recipe: Recipe, run: Run, nodes: int, edges: int) -> float:
    """The bytes that embedding takes beyond the graph itself."""
    width = run.dimensions or NATURAL_WIDTH
    held_here = not (run.cluster and recipe.places_rows)
    # Walks that choose their own states know how many those are, and count them themselves.
    walked = min(nodes, recipe.walks.sample_size) if recipe.walks and recipe.places_rows else nodes
    stages = sum(
        stage.memory(walked if stage is recipe.encoder else nodes, edges, width)
        for stage in recipe.stages
    )
    return stages + nodes * (120 + 4 * width * held_here)


def needed_memory(
    recipe: Recipe, run: Run, nodes: int, edges: int, carried: Collection[str] = ()
) -> float:
    """The bytes that reading, embedding and writing take, beyond the `LIBRARIES`.

    Each of direction, weights and times that is `carried` and used brings measures of its own.
    """
    measures = len(recipe.uses.intersection(carried)) * (nodes * 250 + edges * 40)
    return nodes * 100 + edges * 50 + measures + working_memory(recipe, run, nodes, edges)


def require_memory(needed: float, nodes: int, edges: int) -> None:
    if needed > (available := available_memory()):
        raise LimitError(
            f"{nodes:,} nodes and {edges:,} edges need about {gigabytes(needed)} of memory, and "
            f"{gigabytes(available)} is available. Select fewer with --label or --type, lower "
            "--dimensions, or use --scheduler or a larger machine."
        )


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"
