"""The search for similar nodes, against all pairs of cosines."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.preprocessing import normalize

from graphroles import Run
from graphroles_plugins.attributes import neighbours
from graphroles_plugins.attributes.cells import Cells
from graphroles_plugins.attributes.neighbours import similar_nodes

RUN = Run(threads=1)


def unit(rows):
    return normalize(rows).astype(np.float32)


def all_cosines(rows):
    cosines = rows @ rows.T
    cosines = cosines.toarray() if sparse.issparse(rows) else cosines
    np.fill_diagonal(cosines, 0)
    return cosines.clip(0)


def largest(cosines, count):
    return -np.sort(-cosines, axis=1)[:, :count]


def recall(found, rows, count):
    floors = largest(all_cosines(rows), count)[:, -1:]
    return (largest(found.toarray(), count) >= floors - 1e-5).mean()


def blobs():
    random = np.random.default_rng(0)
    centres = random.normal(size=(20, 24))
    return unit(centres[random.integers(20, size=3000)] + random.normal(size=(3000, 24)))


def texts():
    words = np.random.default_rng(0).zipf(1.2, size=3000 * 20) % 2000
    counts = sparse.csr_array((np.ones(len(words)), (np.arange(len(words)) // 20, words)))
    return unit(counts.sign() @ sparse.diags_array(np.log(3001 / (1 + counts.sign().sum(axis=0)))))


@given(st.integers(0, 999), st.sampled_from([1, 2, 9, 70, 700]), st.integers(1, 12), st.booleans())
def test_small_searches_are_exact_with_ties_copies_and_empty_rows(seed, size, count, thin):
    random = np.random.default_rng(seed)
    rows = unit(random.choice([0, 0, 0, 1, 2, -1], size=(size, random.integers(1, 9))))
    found = similar_nodes(sparse.csr_array(rows) if thin else rows, count, 64, RUN)
    expected = all_cosines(rows)
    assert found.data == pytest.approx(expected[found.tocoo().coords], abs=1e-5)
    assert np.allclose(largest(found.toarray(), count), largest(expected, count), atol=1e-5)
    assert (found.data > 0).all() and np.diff(found.indptr).max() <= count


def test_equal_nodes_choose_each_other_evenly():
    found = similar_nodes(np.eye(2, dtype=np.float32)[np.arange(1000) % 2], 5, 64, RUN)
    assert (found.sum(axis=0) == 5).all()
    assert (found.tocoo().row % 2 == found.tocoo().col % 2).all()


@pytest.mark.parametrize("make", [blobs, texts])
def test_large_searches_reach_their_recall_and_repeat(make, monkeypatch, caplog):
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 100)
    rows = make()
    found = similar_nodes(rows, 30, 16_384, RUN)
    assert 0.9 <= recall(found, rows, 30) < 1
    assert (found != similar_nodes(rows, 30, 16_384, Run(threads=3))).nnz == 0
    assert not caplog.records


def test_a_recall_that_the_effort_cannot_reach_is_reported(monkeypatch, caplog):
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 100)
    noise = unit(np.random.default_rng(0).normal(size=(2000, 64)))
    assert recall(similar_nodes(noise, 10, 64, RUN), noise, 10) < 0.9
    assert "Raise search_effort above 64" in caplog.text
    assert recall(similar_nodes(noise, 10, 2000, RUN), noise, 10) >= 0.9


def test_the_index_can_be_sent_to_workers():
    cells, queries = Cells(blobs(), RUN), np.arange(50)
    copy = pickle.loads(pickle.dumps(cells))
    assert (copy(queries, 5, 300)[0] == cells(queries, 5, 300)[0]).all()
