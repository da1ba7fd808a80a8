"""The manual's examples, run as they are written."""

import re
import shlex
from pathlib import Path

import pytest

from stored_bank import BAD, fill

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture
def accounts(newest_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"acct-{number},acct-{number % 3}" for number in range(3, 30)]
    Path("edges.csv").write_text("\n".join(["source,target", *rows]))
    return newest_db


def test_the_python_page(cli, accounts, capsys):
    cli("load", "--edges", "edges.csv", "--label", "Account", "--type", "PAID")
    exec("\n".join(blocks("docs/python.md", "python")), {})
    assert "30 nodes written" in capsys.readouterr().out
    assert "hub of leaves" in Path("roles.html").read_text()


def run_commands(cli, page):
    lines = re.findall(r"^graphroles ([^'\n]*)$", "\n".join(blocks(page, "sh")), re.MULTILINE)
    for line in lines:
        cli(*shlex.split(line, comments=True))


@pytest.mark.parametrize("page", ["README.md", "docs/predict.md"])
def test_the_way_to_a_worklist(cli, newest_db, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fill(newest_db)
    run_commands(cli, page)
    (query,) = blocks(page, "cypher")
    best = newest_db.read(query)[0][0]
    assert best in BAD[1::2] and best in Path("worklist.csv").read_text().splitlines()[1]


@pytest.mark.parametrize("page", ["docs/database.md", "docs/roles.md"])
def test_the_commands_of_a_page(cli, accounts, page):
    cli("load", "--edges", "edges.csv", "--label", "Account", "--type", "PAID")
    run_commands(cli, page)
    named = "MATCH (n:Account {id: 'acct-0'}) RETURN n.signature_role_name"
    assert accounts.read(named)[0][0] == "sends no PAID and receives 9 PAID"


def test_the_recipe_from_an_edge_list_to_a_table(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("edges.csv").write_text(
        "source,target\n" + "".join(f"{n},{n % 9}\n" for n in range(9, 90))
    )
    Path("nodes.csv").write_text("id,label\n" + "".join(f"{n},{n < 9}\n" for n in range(90)))
    (recipe,) = (block for block in blocks("docs/evaluate.md", "sh") if "scores.csv" in block)
    for line in recipe.replace("\\\n", "").splitlines():
        cli(*shlex.split(line)[1:])
    assert '"rolx","classification","accuracy at 80%",1,0,' in Path("scores.csv").read_text()
    assert Path("vectors.emb").read_text().startswith("90 128\n")
