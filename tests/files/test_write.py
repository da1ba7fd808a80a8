import csv
import gzip
import os
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest

from graphroles import Graph, GraphRolesError, InputError, embed, read_files, write_file
from graphroles.files import write
from graphroles.files.sheets import write_sheet

IDS = ["007", "NA", 'a,"b"', "Zoë", "-5", "@ann", "=1+1", "'=x", "@SUM(A1)", "+1 555"]


@pytest.fixture(scope="module")
def result():
    edges = [(IDS[0], each) for each in IDS[1:]] + [(IDS[1], IDS[2]), (IDS[1], IDS[3])]
    return embed(Graph.from_edges(edges, nodes=IDS), "degree", dimensions=3, roles=2)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(write, "BLOCK_VALUES", 12)


def test_npz_needs_no_pickle(result, tmp_path):
    write_file(result, tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz", allow_pickle=False) as saved:
        assert saved["ids"].tolist() == IDS
        assert np.array_equal(saved["vectors"], result.vectors)
        assert np.array_equal(saved["roles"], result.roles)
        assert saved["role_names"].tolist() == result.role_names.tolist()


@pytest.mark.parametrize("name", ["out.parquet", "out/"])
def test_parquet(result, tmp_path, name):
    write_file(result, f"{tmp_path}/{name}")
    saved = pq.read_table(tmp_path / name).to_pydict()
    assert saved["id"] == IDS and saved["role"] == result.roles.tolist()
    assert saved["embedding"] == result.vectors.tolist()
    assert [path.name for path in tmp_path.iterdir()] == [name.rstrip("/")]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.csv.gz", "OUT.TSV.GZ"])
def test_text_is_exact_and_runs_no_formula(result, tmp_path, name):
    write_file(result, tmp_path / name)
    opener = gzip.open if name.lower().endswith("gz") else open
    with opener(tmp_path / name, "rt", encoding="utf-8") as file:
        header, *rows = csv.reader(file, delimiter="\t" if "tsv" in name.lower() else ",")
    assert header[:5] == ["id", "role", "role_name", "outlier_score", "embedding_0"]
    assert [row[0] for row in rows] == IDS[:6] + [f"'{each}" for each in IDS[6:]]
    assert np.array_equal(np.array([row[4:] for row in rows], np.float32), result.vectors)


@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz", "out.parquet", "out/"])
def test_output_is_a_node_file(result, tmp_path, name):
    (tmp_path / "edges.csv").write_text("source,target\n007,=1+1\n")
    write_file(result, f"{tmp_path}/{name}")
    graph = read_files(tmp_path / "edges.csv", tmp_path / name, properties=["role"])
    assert graph.ids.tolist() == IDS
    assert graph.properties["role"].tolist() == result.roles.tolist()


def test_gensim_reads_an_emb_file_and_an_id_with_a_space_is_refused(result, tmp_path):
    from gensim.models import KeyedVectors

    plain = embed(Graph.from_edges([(IDS[0], each) for each in IDS[1:-1]]), "degree", dimensions=3)
    write_file(plain, path := tmp_path / "out.emb")
    with pytest.raises(InputError, match=r"'\+1 555'"):
        write_file(result, path)
    saved = KeyedVectors.load_word2vec_format(path)
    assert saved.index_to_key == plain.ids.tolist() and np.array_equal(saved.vectors, plain.vectors)


def test_whole_number_ids_and_no_roles(tmp_path):
    result = embed(Graph.from_edges([(2**62, 1), (1, 2)]), "degree", roles=None)
    write_file(result, tmp_path / "out.parquet")
    saved = pq.read_table(tmp_path / "out.parquet")
    assert saved.column_names == ["id", "embedding"] and saved["id"].to_pylist() == [1, 2, 2**62]


class FailsLate:
    def __getitem__(self, rows):
        if rows.start:
            raise KeyboardInterrupt
        return np.zeros((rows.stop, 3), np.float32)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", ["out.csv", "out.npz", "out.parquet", "out/"])
def test_a_failed_write_leaves_the_earlier_output(result, tmp_path, name):
    write_file(result, f"{tmp_path}/{name}")
    before = contents(tmp_path)
    broken = replace(result, embedding=replace(result.embedding, vectors=FailsLate()))
    with pytest.raises(KeyboardInterrupt):
        write_file(broken, f"{tmp_path}/{name}")
    assert contents(tmp_path) == before


def test_a_folder_is_replaced_only_if_it_is_ours(result, tmp_path, monkeypatch):
    folder = tmp_path / "out"
    write_file(result, f"{folder}/")
    assert len(list(folder.iterdir())) == 3
    monkeypatch.setattr(write, "BLOCK_VALUES", 1000)
    write_file(result, folder)
    assert pq.read_table(folder)["id"].to_pylist() == IDS

    (folder / "part-0.parquet").write_text("theirs")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="which graphroles didn't write"):
        write_file(result, folder)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "message"), [("out.xlsx", "End it in .parquet"), ("absent/out.csv", "not a writable")]
)
def test_a_bad_path_is_found_early(tmp_path, name, message):
    with pytest.raises(GraphRolesError, match=message):
        write.check_output(tmp_path / name)


@pytest.mark.parametrize(("name", "mode"), [("out.csv", 0o600), ("out/", 0o750)])
def test_an_output_keeps_its_permissions_and_its_links(result, tmp_path, name, mode):
    write_file(result, f"{tmp_path}/{name}")
    (tmp_path / name).chmod(mode)
    (link := tmp_path / f"link-{name}").symlink_to(name)
    before = (tmp_path / name).stat().st_ino
    write_file(result, link)
    after = (tmp_path / name).stat()
    assert link.is_symlink() and stat.S_IMODE(after.st_mode) == mode and after.st_ino != before


def test_a_pipe_is_written_to(result, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    write_file(result, tmp_path / "plain.csv")
    with ThreadPoolExecutor(1) as other:
        received = other.submit(pipe.read_bytes)
        write_file(result, pipe)
    assert pipe.is_fifo() and received.result() == (tmp_path / "plain.csv").read_bytes()


@pytest.mark.parametrize(
    "name", ["loop.csv", "x" * 300 + ".csv", "a\0.csv", "file/out.csv"], ids=len
)
def test_odd_paths_get_one_line(result, tmp_path, name):
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Can't write"):
        write_file(result, tmp_path / name)
    with pytest.raises(InputError, match=r"Can't read|names no file"):
        read_files(tmp_path / name)


def test_one_long_id_makes_no_huge_npz(tmp_path):
    graph = Graph.from_edges([("x" * 3000, str(leaf)) for leaf in range(5000)])
    with pytest.raises(GraphRolesError, match=r"3,000 characters.*\.parquet"):
        write_file(embed(graph, "degree", roles=None), tmp_path / "out.npz")
    assert not list(tmp_path.iterdir())


def test_sigterm_while_reading_leaves_no_copy_of_the_input(tmp_path):
    os.mkfifo(edges := tmp_path / "edges.csv")
    (scratch := tmp_path / "scratch").mkdir()
    program = [sys.executable, "-c", "from graphroles_cli.__main__ import run; run()"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    process = subprocess.Popen([*program, "embed", "--edges", edges], env=environment)
    with edges.open("w") as pipe:
        pipe.write("source,target\n" + "1,2\n" * 100_000)
        pipe.flush()
        while not list(scratch.glob("*/*")) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        process.wait(30)
    assert process.returncode == 128 + signal.SIGTERM and not list(scratch.iterdir())


def test_workers_write_the_folder_and_no_vectors_are_gathered(tmp_path):
    distributed = pytest.importorskip("distributed")
    graph = Graph.from_edges([(hub, leaf) for hub in range(4) for leaf in range(4, 6 + 2 * hub)])
    choices = {"method": "degree", "dimensions": 3, "roles": 2}
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        result = embed(graph, **choices, scheduler=cluster.scheduler_address)
        write_file(result, f"{tmp_path}/out/")
    assert "vectors" not in vars(result)
    saved = pq.read_table(tmp_path / "out")["embedding"].to_pylist()
    assert np.allclose(saved, embed(graph, **choices).vectors)


def test_a_sheet_runs_no_formula_in_a_header_or_a_cell(tmp_path):
    columns = {"=a": ["=1+1", None], "mixed": [7, ["é", "x"]], "number": [-1.5, None]}
    write_sheet(columns, tmp_path / "list.csv")
    with (tmp_path / "list.csv").open(encoding="utf-8") as file:
        assert file.read(1) == "\ufeff"
        rows = list(csv.reader(file))
    assert rows == [["'=a", "mixed", "number"], ["'=1+1", "7", "-1.5"], ["", "é;x", ""]]
    with pytest.raises(GraphRolesError, match="End it in"):
        write_sheet(columns, tmp_path / "list.xlsx")
    with pytest.raises(InputError, match="result of embed or predict, not a dict"):
        write_file(columns, tmp_path / "list.csv")
