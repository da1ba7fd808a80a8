"""The examples in the manual of release 0.1.0 keep working. `manual/` never changes."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import graphroles
from graphroles.methods.registry import Registry, plugins
from graphroles.testing import check_method

MANUAL = Path(__file__).parent / "manual"


def blocks(page, language):
    text = (MANUAL / f"{page}.txt").read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(page):
    text = "\n".join(blocks(page, "sh")).replace("\\\n", "")
    lines = re.findall(r"^graphroles ([^'\n]*)$", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Three shops and the accounts that pay them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plugins, "__dict__", vars(Registry()))
    edges = [f"acct-{n},acct-{n % 3},{10 + n}" for n in range(3, 30)]
    Path("edges.csv").write_text("\n".join(["source,target,amount", *edges]))
    nodes = [f"acct-{n},{n < 3},{n == 17}" for n in range(30)]
    Path("nodes.csv").write_text("\n".join(["id,label,flagged", *nodes]))


@pytest.fixture
def accounts(newest_db, cli):
    cli(*commands("files")[1])
    return newest_db


@pytest.mark.parametrize("page", ["readme", "database", "roles"])
def test_commands_on_a_database(cli, accounts, page):
    for words in commands(page):
        cli(*words)
    sizes = accounts.read(blocks("readme", "cypher")[0])
    assert sum(count for role, count in sizes if role) == 30 and sizes[-1]["nodes"] <= 3


def test_the_cookbook(cli, accounts):
    cli(*commands("cookbook")[0])
    finished, sizes, indexed, exact, flagged, moved, outliers, flows = (
        accounts.read(query) for query in blocks("cookbook", "cypher")
    )
    assert tuple(finished[0])[:2] == (True, 30) and sum(row["accounts"] for row in sizes) == 30
    assert [row["score"] for row in indexed] == pytest.approx([row["score"] for row in exact])
    assert len(exact) == len(outliers) == 10 and flagged[0]["flagged"] == 1 and not moved
    assert sum(row["payments"] for row in flows) == 27


def test_python_with_a_database(accounts, capsys):
    exec("\n".join(blocks("python", "python")), {})
    assert "30 nodes written" in capsys.readouterr().out
    assert "hub of leaves" in Path("roles.html").read_text()
    login = {"uri": accounts.login.uri, "password": accounts.login.password}
    exec(blocks("database", "python")[0], names := login)
    assert names["result"].graph.edge_count == 27


def test_files_reports_and_evaluation(cli):
    cli(*commands("files")[0])
    cli(*commands("report")[2])
    assert "hub of leaves" in Path("graphroles-struc2vec.html").read_text()
    names = {"graphroles": graphroles}
    exec(blocks("files", "python")[0], names)
    assert pd.read_parquet("roles.parquet")["id"].tolist() == [f"acct-{n}" for n in range(30)]
    exec(blocks("evaluate", "python")[0], names)
    scores = names["evaluation"].to_frame().set_index(["method", "measure"])["mean"]
    assert scores["rolx", "accuracy at 80%"] == 1


def test_the_tutorials_method():
    exec("\n".join(blocks("plugins", "python xnetmf")), names := {"__name__": __name__})
    (method,) = names["graphroles_methods"]()
    check_method(method)
    result = graphroles.embed(graphroles.read_files("edges.csv", "nodes.csv"), method, gamma=0.5)
    assert result.roles.tolist() == [1] * 3 + [0] * 27


def test_the_tutorials_kernel():
    exec(blocks("plugins", "python kernel")[0], names := {"__name__": __name__})
    star, stage = graphroles.Graph.from_edges([(0, 1), (0, 2)]), names["Larger"]()
    rows = stage.compute(star, stage.fit(star, run := graphroles.Run()), run)
    assert np.expm1(rows).round().tolist() == [[2, 0, 0], [1, 1, 1], [1, 1, 1]]
    check_method(stage)


def test_the_tutorials_notebook():
    exec(blocks("plugins", "python notebook")[0], names := {"__name__": __name__})
    vectors = dict(zip(names["result"].ids, names["result"].vectors, strict=True))
    assert np.array_equal(vectors["a"], vectors["b"])
    assert not np.allclose(vectors["a"], vectors["hub"])
