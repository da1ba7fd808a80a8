"""Creates the folder of a new plugin from `template/`."""

import re
from importlib.util import find_spec
from pathlib import Path
from string import Template

from ..atomic import whole_or_absent
from ..errors import InputError, OptionError
from ..methods.registry import HOOKS, plugins

TEMPLATE = Path(__file__).with_name("template")


def create_plugin(name: str, parent: Path) -> Path:
    """Write the installable package `graphroles-NAME` under `parent`, and return its folder."""
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) or len(name) > 40:
        raise OptionError(
            f"{name!r} won't do as a name, which also starts a module and Neo4j properties. "
            "Use up to 40 small letters, digits and underscores, as in my_method."
        )
    folder = parent / f"graphroles-{name}"
    if folder.exists():
        raise InputError(f"{folder} exists already. Choose another name, or move it away.")
    plugins.load_all()
    if any(name in plugins.names(kind) for kind in HOOKS) or find_spec(f"graphroles_{name}"):
        raise OptionError(f"The name {name!r} is taken by an installed plugin. Choose another.")
    with whole_or_absent(folder) as draft:
        for source in TEMPLATE.rglob("*.template"):
            target = draft / str(source.relative_to(TEMPLATE).with_suffix("")).replace("NAME", name)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(Template(source.read_text("utf-8")).substitute(name=name), "utf-8")
    return folder
