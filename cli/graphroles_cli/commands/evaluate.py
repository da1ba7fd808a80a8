"""`graphroles evaluate`"""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

import graphroles
from graphroles import OptionError

from ..choices import OPTIONS, parse_settings
from ..listing import save_rows, sheet_option
from ..source import source_options
from ..terminal import output_options, remark, say, table

if TYPE_CHECKING:
    from graphroles.evaluation.outcome import Evaluation


@click.command("evaluate")
@click.option("--target", help="The node property or column with the known classes.")
@click.option(
    "--method",
    "methods",
    multiple=True,
    help="Repeatable, or a,b,c. NAME:option=value gives one its options. [default: signature]",
)
@click.option(
    "--task",
    "tasks",
    multiple=True,
    help="classification, neighbours, clustering or links. Repeatable. [default: all]",
)
@click.option(
    "--train",
    multiple=True,
    type=float,
    default=[0.8],
    help="The share of the nodes to train on. Repeatable. [default: 0.8]",
)
@click.option("--splits", default=10, show_default=True, help="Splits for each training share.")
@click.option("--rare", help="The class whose neighbours are scored. [default: the smallest]")
@click.option("--neighbours", default=10, show_default=True, help="How many of them.")
@click.option("--holdout", default=0.1, show_default=True, help="The share of links to hold out.")
@OPTIONS["dimensions"]
@click.option(
    "--seed", multiple=True, type=int, help="Repeat it to average over seeds. [default: 0]"
)
@OPTIONS["threads"]
@OPTIONS["preset"]
@OPTIONS["settings"]
@OPTIONS["features"]
@OPTIONS["walks"]
@OPTIONS["encoder"]
@sheet_option
@source_options
@output_options
def command(
    source: graphroles.Source,
    target: str | None,
    settings: tuple[str, ...],
    output: str | None,
    **choices: Any,
) -> dict[str, Any]:
    """Compare methods on a known label, beside the degree baseline."""
    from graphroles.evaluation.comparison import Comparison, refuse_as_attribute

    for listed in ("methods", "tasks"):
        parts = ([each] if ":" in each else each.split(",") for each in choices[listed])
        choices[listed] = [name for names in parts for name in names]
    if output:
        source.refuse_as_output(output)
    if target is None and set(choices["tasks"]) != {"links"}:
        raise OptionError(
            "Name the property that holds the classes with --target, or use --task links."
        )
    if target is not None:
        read = [*source.choices.get("attributes", ()), *source.choices.get("text", ())]
        refuse_as_attribute(target, read)
    options: dict[str, Any] = parse_settings(settings)
    for name in options.keys() & choices.keys():
        raise OptionError(
            f"{name} has a flag of its own. To set a method's, use --method NAME:{name}=..."
        )
    comparison = Comparison.plan(**choices, **options)
    properties = [] if target is None else [target]
    graph = source.read(properties, comparison.admit, choices["threads"])
    remark(f"Read {graph.node_count:,} nodes and {graph.edge_count:,} edges.")
    evaluation = comparison.execute(graph, target)
    _show(evaluation)
    save_rows(evaluation.columns, output)
    return {"nodes": graph.node_count, "edges": graph.edge_count, **asdict(evaluation)}


def _show(evaluation: Evaluation) -> None:
    if sizes := evaluation.classes:
        low, high = min(sizes.values()), max(sizes.values())
        say(f"{sum(sizes.values()):,} nodes in {len(sizes)} classes of {low:,} to {high:,}.")
        say()
    cells = evaluation.to_table()
    table(["measure", *cells.columns], cells.itertuples())
    for note in evaluation.notes:
        remark(note)
