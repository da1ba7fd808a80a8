"""Creates the folder of a new plugin from `template/`, with a module from `stages/`."""

import re
from importlib.util import find_spec
from pathlib import Path
from string import Template

from ..atomic import whole_or_absent
from ..errors import InputError, OptionError, suggest
from ..methods.registry import HOOKS, plugins

TEMPLATE = Path(__file__).with_name("template")
STAGES = Path(__file__).with_name("stages")
SAMPLES = {
    "features": {"function": "compute", "setting": "hops=3"},
    "walks": {"function": "walker", "setting": "hops=2"},
    "encoder": {"function": "transform", "setting": "levels=8"},
}
"""What the README says of each kind's sample stage."""


def create_plugin(name: str, parent: Path, kind: str = "features") -> Path:
    """Write the installable package `graphroles-NAME` under `parent`, and return its folder.

    `kind` is that of its own stage: "features", "walks" or "encoder".
    """
    if kind not in SAMPLES:
        raise OptionError(f"There is no kind of stage {kind!r}. {suggest(kind, SAMPLES)}")
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) or len(name) > 40:
        raise OptionError(
            f"{name!r} won't do as a name, which also starts a module and Neo4j properties. "
            "Use up to 40 small letters, digits and underscores, as in my_method."
        )
    folder = parent / f"graphroles-{name}"
    if folder.exists():
        raise InputError(f"{folder} exists already. Choose another name, or move it away.")
    plugins.load_all()
    if any(name in plugins.names(each) for each in HOOKS) or find_spec(f"graphroles_{name}"):
        raise OptionError(f"The name {name!r} is taken by an installed plugin. Choose another.")
    sources = {
        str(source.relative_to(TEMPLATE).with_suffix("")).replace("NAME", name): source
        for source in TEMPLATE.rglob("*.template")
    }
    sources[f"graphroles_{name}/__init__.py"] = STAGES / f"{kind}.py.template"
    with whole_or_absent(folder) as draft:
        for path, source in sources.items():
            text = Template(source.read_text("utf-8")).substitute(SAMPLES[kind], name=name)
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_text(text, "utf-8")
    return folder
