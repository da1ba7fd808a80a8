from concurrent.futures import ThreadPoolExecutor

import pytest

import papers


def test_a_part_prints_our_figures_beside_the_published_ones(data, monkeypatch, capsys):
    monkeypatch.setattr(papers, "ROLE_METHODS", ["degree", "rolx"])
    with ThreadPoolExecutor(1) as pool:
        papers.bots(pool)
    lines = capsys.readouterr().out.strip().splitlines()
    means = {line.split(" | ")[0][2:]: float(line.split("|")[-2]) for line in lines[2:]}
    assert means["struc2vec (published)"] == 0.165
    assert means["rolx"] > means["RESD (published)"] > means["degree"]


def test_an_unknown_part_is_refused(capsys):
    with pytest.raises(SystemExit):
        papers.main(["bot"])
    assert "Choose from: roles" in capsys.readouterr().err
