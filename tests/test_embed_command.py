import json
import subprocess
import sys

import numpy as np
import pytest

import graphroles

HOSTILE = "[red]\x1b[2Jhub"


@pytest.fixture
def edges(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{HOSTILE},leaf {number},2" for number in range(6)] + ["a,a,1", "a,b,1"]
    (tmp_path / "edges.csv").write_text("\n".join(["source,target,amount", *rows]))
    return ["embed", "--edges", "edges.csv"]


def test_the_summary_says_what_happened(cli, edges):
    result = cli(*edges, "--method", "struc2vec", "--weight", "amount", "--output", "out.npz")
    for line in ["Read 9 nodes and 7 undirected edges.", "self-loops 1", "Wrote out.npz.", "read "]:
        assert line in result.stdout
    assert "1  hub of leaves   [red]\\x1b[2Jhub" in result.stdout
    assert "struc2vec ignores weights" in result.stderr
    expected = graphroles.embed(graphroles.read_files("edges.csv"), "struc2vec")
    with np.load("out.npz") as stored:
        assert (stored["vectors"] == expected.vectors).all()
        assert (stored["roles"] == expected.roles).all()


def test_json_is_one_object_and_quiet_is_silent(cli, edges):
    summary = json.loads(cli(*edges, "--json", "--roles", "2", "--set", "width=3").stdout)
    assert (summary["nodes"], summary["dimensions"], len(summary["roles"])) == (9, 3, 2)
    assert cli(*edges, "--quiet").output == ""


def test_a_dry_run_counts_and_writes_nothing(cli, edges, tmp_path):
    summary = json.loads(cli(*edges, "--dry-run", "--json", "--output", "out.csv").stdout)
    assert (summary["nodes"], summary["relationships"], summary["properties"]) == (9, 8, [])
    assert not (tmp_path / "out.csv").exists()


def test_amounts_and_times_raise_the_estimate_of_a_method_that_measures_them(tmp_path):
    rows = "".join(f"{n},{n % 7},{n + 1},{n}\n" for n in range(1000))
    (path := tmp_path / "paid.csv").write_text("source,target,amount,day\n" + rows)

    def rise(method):
        plain, timed = (
            graphroles.EmbedJob(source, plan=graphroles.Plan.of(method)).estimate()
            for source in (
                graphroles.Source.files(path),
                graphroles.Source.files(path, weight="amount", time="day"),
            )
        )
        return timed.memory - plain.memory

    columns = graphroles.measures(graphroles.read_files(path, weight="amount", time="day"))
    assert rise("signature") > columns.to_numpy().nbytes and rise("struc2vec") == 0


def test_a_saved_model_is_applied(cli, edges):
    cli(*edges, "--method", "struc2vec", "--save-model", "model", "--output", "first.npz")
    cli(*edges, "--model", "model", "--seed", "5", "--output", "second.npz")
    assert (np.load("first.npz")["vectors"] == np.load("second.npz")["vectors"]).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "signatur"], "Did you mean 'signature'?"),
        (["--set", "widht=3"], "Did you mean 'width'?"),
        (["--set", "width=wide"], "width can't be 'wide'"),
        (["--set", "width"], "name=value"),
        (["--set", "seed=1"], "use --seed"),
        (["--roles", "0"], "from 1 to 1000"),
        (["--encoder", "ppmi"], "needs walks"),
        (["--method", "rosane"], "needs node attributes"),
        (["--method", "node2vec", "--save-model", "m"], "no model for another graph"),
        (["--save-model", "absent/m"], "not a writable folder"),
        (["--output", "edges.csv"], "is the --edges file"),
        (["--query", "RETURN 1"], "--query is for a database"),
        (["--uri", "bolt://127.0.0.1:1"], "works without a database"),
        (["--index"], "--index is for a database"),
    ],
)
def test_bad_choices_get_one_line_and_write_nothing(cli, edges, arguments, message, tmp_path):
    result = cli(*edges, *arguments, fails=True)
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["edges.csv"]


def test_methods_shows_options_with_their_defaults(cli):
    listed = json.loads(cli("methods", "--json").stdout)
    assert {"signature", "struc2vec", "coane"} <= {method["name"] for method in listed["methods"]}
    assert listed["problems"] == []
    shown = json.loads(cli("methods", "struc2vec", "--json").stdout)
    stay = next(option for option in shown["options"] if option["name"] == "stay")
    assert (stay["type"], stay["default"]) == ("float", 0.3) and "KDD 2017" in shown["citation"]
    assert "bins_per_doubling" in cli("methods", "rings").stdout


@pytest.mark.parametrize("arguments", [["--help"], ["methods"], ["embed", "--help"], ["--version"]])
def test_starting_imports_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "graphroles_cli", *arguments]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "torch", "numba", "gensim", "sklearn", "neo4j", "pandas"}


def test_the_shell_completes_commands(cli):
    words = {"_MAIN_COMPLETE": "bash_complete", "COMP_WORDS": "main em", "COMP_CWORD": "1"}
    assert cli(env=words).stdout == "plain,embed\n"


@pytest.mark.parametrize(
    ("line", "code"), [("methods", 0), ("embed --edges absent.csv", 3), ("nonsense", 2)]
)
def test_the_process_ends_with_its_code_its_output_and_its_exit_handlers(line, code):
    program = """
import atexit, sys
from graphroles_cli import __main__, main
main.Commands.parse_args = lambda *given, parse=main.Commands.parse_args: (
    atexit.register(sys.stdout.write, "handled") and parse(*given)
)
__main__.run()"""
    done = subprocess.run(
        [sys.executable, "-c", program, *line.split()], capture_output=True, text=True
    )
    assert done.returncode == code and done.stdout.endswith("handled")
