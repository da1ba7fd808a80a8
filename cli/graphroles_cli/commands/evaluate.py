"""`graphroles evaluate`"""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import graphroles
from graphroles import OptionError

from ..choices import OPTIONS, parse_settings
from ..listing import save_rows, sheet_option
from ..source import source_options
from ..terminal import output_options, remark, say, table


@click.command("evaluate")
@click.option("--target", help="The node property or column with the known classes.")
@click.option("--known-label", metavar="LABEL", help="Or else a label that marks known cases.")
@click.option("--known", type=Path, metavar="FILE", help="Or else a file with their ids.")
@click.option("--write-label", help="Score this label's nodes only, with the rest as context.")
@click.option(
    "--method",
    "methods",
    multiple=True,
    help="Repeatable, or a,b,c. NAME:option=value gives one its options. [default: signature]",
)
@click.option(
    "--vectors",
    "files",
    multiple=True,
    type=Path,
    metavar="FILE",
    help="Your own contestant: a .csv, .tsv or .parquet of ids and numbers. Repeatable.",
)
@click.option(
    "--columns",
    multiple=True,
    metavar="A,B",
    help="Your own contestant: properties with numbers or lists of them. Repeatable.",
)
@click.option("--predict/--no-predict", default=True, help="Score predict too. [default: yes]")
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
@click.option(
    "--split",
    "given_splits",
    multiple=True,
    metavar="PROPERTY",
    help="Use this split instead: a property with the values train and test. Repeatable.",
)
@click.option("--rare", "--positive", help="The class to hunt. [default: the smallest]")
@click.option("--neighbours", default=10, show_default=True, help="How many neighbours to score.")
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
    known_label: str | None,
    known: Path | None,
    given_splits: tuple[str, ...],
    files: tuple[Path, ...],
    columns: tuple[str, ...],
    settings: tuple[str, ...],
    output: str | None,
    **choices: Any,
) -> dict[str, Any]:
    """Compare methods on a known label, beside predict and the degree baseline."""
    for listed in ("methods", "tasks"):
        parts = ([each] if ":" in each else each.split(",") for each in choices[listed])
        choices[listed] = [name for names in parts for name in names]
    if output:
        source.refuse_as_output(output)
        if Path(output).resolve() in [path.resolve() for path in (known, *files) if path]:
            raise OptionError(f"{output} is one of the inputs. Write to another file.")
    if (target, known_label, known) == (None, None, None) and set(choices["tasks"]) != {"links"}:
        raise OptionError(
            "Name the classes with --target, or the cases with --known-label or --known. "
            "Or use --task links."
        )
    graphroles.Comparison.check_target(
        target, [*source.choices.get("attributes", ()), *source.choices.get("text", ())]
    )
    options: dict[str, Any] = parse_settings(settings)
    if name := min(options.keys() & choices.keys(), default=None):
        raise OptionError(
            f"{name} has a flag of its own. To set a method's, use --method NAME:{name}=..."
        )
    comparison = graphroles.Comparison.plan(**choices, **options)
    own = {each: each.split(",") for each in columns}
    properties = {*given_splits, *(name for names in own.values() for name in names)}
    properties |= set() if target is None else {target}
    graph = source.read(sorted(properties), comparison.admit, choices["threads"])
    remark(f"Read {graph.node_count:,} nodes and {graph.edge_count:,} edges.")
    evaluation = comparison.execute(
        graph,
        target,
        known=graphroles.read_id_list(known, set(map(str, graph.ids))) if known else None,
        known_label=known_label,
        given_splits=given_splits,
        vectors=own | {str(path): path for path in files},
    )
    _show(evaluation)
    save_rows(evaluation.columns, output)
    return {"nodes": graph.node_count, "edges": graph.edge_count, **asdict(evaluation)}


def _show(evaluation: graphroles.Evaluation) -> None:
    if sizes := evaluation.classes:
        low, high = min(sizes.values()), max(sizes.values())
        counted = f"{sum(sizes.values()):,} nodes in {len(sizes)} classes of {low:,} to {high:,}."
        ranked = any(score.measure.startswith("ROC AUC") for score in evaluation.scores)
        say(f"{counted} The hunted class is {evaluation.rare!r}." if ranked else counted)
        say()
    cells = evaluation.to_table()
    table(["measure", *cells.columns], cells.itertuples())
    for note in evaluation.notes:
        remark(note)
