"""What a scheduler sees of a command that needs no database."""

import json
import re
import socket

import pytest

from graphroles_cli.terminal import print_json


@pytest.mark.parametrize(
    ("text", "words", "kind", "code"),
    [
        ("a,b\nb,c\n", ["--method", "rolex"], "options", 2),
        ("a,b\nb,c\n", ["--no-such-flag"], "options", 2),
        ("source,target,w\na,b,many\n", ["--weight", "w"], "data", 3),
    ],
)
def test_a_failure_has_its_kind(cli, tmp_path, text, words, kind, code):
    (edges := tmp_path / "edges.csv").write_text(text)
    said = cli("embed", "--edges", edges, "--json", *words, code=code)
    error = json.loads(said.stdout)["error"]
    assert (error["kind"], error["exit_code"]) == (kind, code)
    assert f"Error: {error['message']}" in said.stderr
    assert not cli("embed", "--edges", edges, *words, code=code).stdout


def test_a_server_that_is_away_is_an_outage(cli):
    with socket.socket() as unused:  # ours, and not listening
        unused.bind(("127.0.0.1", 0))
        address = f"bolt://127.0.0.1:{unused.getsockname()[1]}"
        said = cli("roles", "--uri", address, "--json", code=5)
    assert json.loads(said.stdout)["error"]["kind"] == "outage"


def test_a_log_has_plain_lines_with_the_time(cli, tmp_path):
    (edges := tmp_path / "edges.csv").write_text("source,target,w\na,b,1\nb,c,2\n")
    lines = cli("embed", "--edges", edges, "--weight", "w", "--method", "degree").stderr
    assert "degree ignores weights" in lines
    assert re.fullmatch(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ [ -~]+\n)+", lines)


def test_json_holds_no_bare_nan(capsys):
    print_json({"values": [float("nan"), float("-inf"), 0.5, "NaN"]})
    assert capsys.readouterr().out == '{"values": [null, null, 0.5, "NaN"]}\n'
