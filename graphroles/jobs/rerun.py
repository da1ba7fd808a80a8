"""A prefix's job, made again from what is stored."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..database.connection import Database
from ..database.record import StoredRun
from ..database.stored import record_to_repeat
from ..errors import OptionError
from ..plan import Plan
from .embed import Embedded, EmbedJob
from .predict import Predicted, PredictJob
from .source import Source
from .space import stored_space

if TYPE_CHECKING:
    from neo4j import Driver


def rerun(
    driver: Driver | Database, prefix: str | None = None, **choices: Any
) -> Embedded | Predicted:
    """Repeat a prefix's `embed` or `predict` on the graph as it is now. See `stored_job`."""
    return stored_job(driver, prefix, **choices).run()


def stored_job(
    driver: Driver | Database,
    prefix: str | None = None,
    *,
    refit: bool = False,
    force: bool = False,
    write: bool = True,
    output: str | Path | None = None,
    top: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
) -> EmbedJob | PredictJob:
    """The job that last wrote a prefix, by default the only one. A span such as `30d` rolls on.

    The keywords are those choices of the jobs that aren't stored.
    """
    db = Database.of(driver)
    record = record_to_repeat(db, prefix)
    source = Source.neo4j(db, **record.selection.to_json(), key=record.given_keys)
    common: dict[str, Any] = {"write": write, "force": force, "output": output}
    if record.command == "predict":
        if scheduler:
            raise OptionError(f"--scheduler is for embed, and {record.prefix!r} is from predict.")
        choices = _predict_choices(record)
        return PredictJob(source, record.prefix, top=top, threads=threads, **common, **choices)
    if top is not None:
        raise OptionError(f"--top is for predict, and {record.prefix!r} is from embed.")
    settings = record.settings
    plan = Plan.of(
        settings["method"],
        roles=settings["roles"],
        seed=settings["seed"],
        threads=threads,
        scheduler=scheduler,
        **_method_choices(db, record, refit),
    )
    label = settings["write_label"]
    return EmbedJob(source, record.prefix, plan=plan, write_label=label, refit=refit, **common)


def _method_choices(db: Database, record: StoredRun, refit: bool) -> dict[str, Any]:
    settings = record.settings
    if record.asked.get("model") and not refit:
        if (space := stored_space(db, record)) is None:
            raise OptionError(
                f"The model of {record.prefix!r} is no longer stored. Give it to embed --model "
                "again, or use --refit."
            )
        return {"model": space.model}
    dimensions = record.asked.get("dimensions", settings["dimensions"])
    return {"dimensions": dimensions, **settings["options"]}


def _predict_choices(record: StoredRun) -> dict[str, Any]:
    settings, method = record.settings, record.settings["method_settings"]
    known = {name: settings[name] for name in ("target", "known_label")}
    known["known"] = settings.get("known_file")
    if not any(known.values()):
        raise OptionError(
            f"The known cases of {record.prefix!r} were given in Python, and aren't stored. Run "
            "that program again, or predict with --known-label, --known or --target."
        )
    return known | {
        "positive": None if settings["positives_only"] else settings["positive"],
        "method": settings["method"],
        "seed": settings["seed"],
        "options": {"dimensions": method["dimensions"], **method["options"]} if method else {},
    }
