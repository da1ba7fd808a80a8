import importlib
import sys
from textwrap import dedent

import pytest

from graphroles.methods.registry import Registry, plugins


@pytest.fixture(autouse=True)
def fresh_registry(monkeypatch):
    """What a test registers or installs is forgotten after it."""
    monkeypatch.setattr(plugins, "__dict__", vars(Registry()))


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a module on the path, beside the metadata that pip would have written for it."""
    (site := tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(site)
    modules = []

    def put(distribution, entry_point, source):
        modules.append(module := distribution.replace("-", "_"))
        (site / f"{module}.py").write_text("import graphroles\n" + dedent(source))
        (folder := site / f"{module}-1.0.dist-info").mkdir()
        (folder / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1.0\n"
        )
        (folder / "entry_points.txt").write_text(f"[graphroles]\n{entry_point} = {module}\n")
        importlib.invalidate_caches()

    yield put
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def edges(tmp_path):
    """An edge file: a triangle with a tail, and a star."""
    path = tmp_path / "edges.csv"
    path.write_text("source,target\na,b\nb,c\nc,a\nc,d\nh,x\nh,y\nh,z\nh,w\n")
    return path
