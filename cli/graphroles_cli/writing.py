"""The options that say where results go, and what is said of a write."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import click

from .terminal import say, say_counts

NAMED = 5

force_option = click.option(
    "--force", is_flag=True, help="Go on although the graph has changed a lot."
)
no_write_option = click.option(
    "--no-write", "write", flag_value=False, default=True, help="Leave the database as it is."
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Only count, and estimate the memory."
)
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace what is in the way, and start anew."
)
refit_option = click.option(
    "--refit", is_flag=True, help="Fit a new vector space, in place of the prefix's."
)


def writing_options(command: Callable[..., Any]) -> Callable[..., Any]:
    return overwrite_option(force_option(no_write_option(dry_run_option(command))))


def say_estimate(estimate: Any) -> dict[str, Any]:
    """Print what a dry run found, and return it for `--json`."""
    needed, available = (f"{size / 1e9:,.1f} GB" for size in (estimate.memory, estimate.available))
    say(f"Would read {estimate.nodes:,} nodes and {estimate.relationships:,} relationships.")
    say(f"Would need about {needed} of memory; {available} is available.")
    say(f"Would write {', '.join(estimate.properties) or 'no properties'}.")
    return asdict(estimate)


def say_who(heading: str, count: int, names: Sequence[object]) -> None:
    """A line with a number of nodes and the first few of them, if there are any."""
    if count:
        shown = [*map(str, names[:NAMED]), *["..."] * (count > len(names[:NAMED]))]
        who = f" ({', '.join(shown)})" if names else ""
        say(f"{heading}: {count:,} {'node' if count == 1 else 'nodes'}{who}.")


def say_written(written: Any, files: list[str], seconds: Mapping[str, float]) -> dict[str, Any]:
    """Print where the results went, and return that for `--json`."""
    if written:
        say_who("New since the last run", written.new, written.new_nodes)
        say_who("Gone since the last run", written.gone, written.gone_nodes)
        rest = f"; {written.unchanged:,} were up to date" if written.unchanged else ""
        say(f"Wrote {written.prefix}_* to {written.written:,} nodes{rest}.")
        skipped = {
            "vanished since the read": written.vanished,
            "left the selection": written.cleared,
        }
        say_counts("Nodes without values", skipped)
        if written.indexes:
            say(f"Vector indexes: {', '.join(written.indexes)}.")
    if files:
        say(f"Wrote {' and '.join(files)}.")
    elif not written:
        say("Wrote nothing. --output keeps the result in a file.")
    say("Seconds: " + ", ".join(f"{stage} {time:.1f}" for stage, time in seconds.items()))
    return {"written": written, "files": files, "seconds": dict(seconds)}
