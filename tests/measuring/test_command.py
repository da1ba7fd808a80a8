import json

import pandas as pd
import pytest

import graphroles
from graphroles.files import measures as measure_files

PAYMENTS = """source,target,amount,at
ann,bob,9500,2025-01-01 10:00
bob,=cy,9120,2025-01-01 12:00
ann,=cy,12.37,2025-01-09 08:00
"""
OPTIONS = "--weight", "amount", "--time", "at"


@pytest.fixture
def edges(tmp_path):
    (path := tmp_path / "payments.csv").write_text(PAYMENTS)
    return path


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.parquet"])
def test_the_file_holds_what_the_frame_does(cli, edges, name, monkeypatch):
    monkeypatch.setattr(measure_files, "BLOCK_VALUES", 300)  # two rows a block
    path = edges.with_name(name)
    said = json.loads(
        cli("measures", "--edges", edges, *OPTIONS, "--output", path, "--json").stdout
    )
    expected = graphroles.measures(graphroles.read_files(edges, weight="amount", time="at"))
    if name.endswith("parquet"):
        found = pd.read_parquet(path).set_index("id")
    else:
        found = pd.read_csv(path, sep="\t" if name.endswith("tsv") else ",", index_col="id")
        found = found.rename(index={"'=cy": "=cy"}, errors="raise")  # not a formula
    assert list(found) == list(expected) == said["measures"] and said["nodes"] == 3
    assert found.loc[expected.index].to_numpy() == pytest.approx(expected.to_numpy())
    assert found.loc["bob", ["incoming amount, total", "median wait"]].tolist() == [9500, 7200]


@pytest.mark.parametrize(
    ("name", "cause"), [("payments.csv", "is the --edges file"), ("out.npz", "End it in .parquet")]
)
def test_a_bad_output_is_refused(cli, edges, name, cause):
    result = cli("measures", "--edges", edges, "--output", edges.with_name(name), code=2)
    assert cause in result.output and edges.read_text() == PAYMENTS
