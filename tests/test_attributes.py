"""Stored properties become matrices, and matrices become sources that a cosine can compare."""

import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from graphroles import Graph, InputError, OptionError, Run, embed
from graphroles.graph.attributes import encode_attributes
from graphroles_plugins.attributes import Attributes
from graphroles_plugins.attributes.sources import latent_rows, split

RUN = Run(threads=1)


def column(values):
    return np.fromiter(values, object)


def encoded(values, text=False):
    given = {"x": values if isinstance(values, np.ndarray) else column(values)}
    ids = np.array([f"n{place}" for place in range(len(values))], object)
    (attribute,) = encode_attributes(ids, *(({}, given) if text else (given, {})))
    return attribute


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def sources(attributes, **options):
    count = next(iter(attributes.values())).shape[0]
    graph = Graph.from_edges([], nodes=range(count), attributes=attributes)
    return list(split(graph, Attributes(**options).compute(graph, {}, RUN)))


@pytest.mark.parametrize("values", [[10, None, 30.0], np.array([1e300, np.nan, 3e300])])
def test_numbers_are_standardised_and_a_missing_one_is_the_mean(values):
    attribute = encoded(values)
    assert attribute.matrix[:, 0] == pytest.approx([-1, 0, 1], abs=1e-6)
    assert (attribute.columns, attribute.missing) == (("x",), 1)


@pytest.mark.parametrize(
    ("values", "columns", "rows"),
    [
        (["US", " ", "DE"], ("x = DE", "x = US"), [[0, 1], [0, 0], [1, 0]]),
        ([None, True, np.False_], ("x = false", "x = true"), [[0, 0], [0, 1], [1, 0]]),
        ([["b", "a", "b"], ["b"], []], ("x = a", "x = b"), [[1, 1], [0, 1], [0, 0]]),
    ],
)
def test_categories_get_named_sparse_columns(values, columns, rows):
    attribute = encoded(values)
    assert attribute.matrix.toarray().tolist() == rows
    assert (attribute.columns, attribute.missing) == (columns, 1)


@pytest.mark.parametrize(
    "values", [[[1, 2.0], None, [3, 6]], np.array([[1, 2], [np.nan, np.nan], [3, 6]])]
)
def test_a_missing_list_of_numbers_is_the_mean_list(values):
    attribute = encoded(values)
    assert attribute.matrix.tolist() == [[1, 2], [2, 4], [3, 6]]
    assert (attribute.columns, attribute.missing) == ((), 1)


def test_text_is_counted_by_word_and_unspaced_scripts_by_character():
    attribute = encoded(["Graph, graph: a Größe!", None, "東京graph"], text=True)
    assert attribute.columns == ("graph", "größe", "京", "東")
    assert attribute.matrix.toarray().tolist() == [[2, 1, 0, 0], [0, 0, 0, 0], [1, 0, 1, 1]]
    assert encoded([["one two", "two"], []], text=True).matrix.toarray()[0].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("values", "text", "message"),
    [
        ([None, 1, "2"], False, "'x' is a number on node 'n1' but a string on node 'n2'"),
        ([1, True], False, "a boolean on node 'n1'"),
        ([["a"], [1]], False, "a list of numbers on node 'n1'"),
        ([None, [1, 2], [1, 2], [1]], False, "'x' has 2 numbers on node 'n1' but 1 on node 'n3'"),
        ([None, [1, "a"]], False, "'x' of node 'n1' is a list of numbers and strings"),
        ([[1, None]], False, "'x' of node 'n0' is a list of nulls and numbers"),
        ([None, 1.0, np.inf], False, "'x' of node 'n2' holds NaN, infinity"),
        ([[1, 2], [1e300, 1]], False, "'x' of node 'n1' holds NaN, infinity"),
        ([datetime.date(2020, 1, 1)], False, "'x' of node 'n0' is a date"),
        ([None, ""], False, "No selected node has a value for 'x'"),
        ([3], True, "'x' of node 'n0' is a number.*--attribute"),
        (["?", "a"], True, "'x' has no words"),
    ],
)
def test_unusable_values_name_the_property_and_a_node(values, text, message):
    with pytest.raises(InputError, match=message):
        encoded(values, text)


def test_a_property_is_not_both_attribute_and_text():
    values = {"x": column(["some text"])}
    with pytest.raises(InputError, match="'x' is both attribute and text"):
        encode_attributes(np.arange(1), values, values)


@given(st.lists(st.none() | st.lists(st.sampled_from("abcd")), max_size=8), st.randoms())
def test_the_order_of_nodes_changes_no_row(values, random):
    values = [*values, ["a"]]
    order = random.sample(range(len(values)), len(values))
    first, second = encoded(values), encoded([values[place] for place in order])
    assert first.columns == second.columns
    assert (first.matrix.toarray()[order] == second.matrix.toarray()).all()
    assert first.missing == sum(not value for value in values)


def test_the_cosine_of_a_single_number_falls_with_the_gap_in_rank():
    ((rows, _),) = sources({"amount": np.array([1.0, 2, 1000, 3])})
    assert rows @ rows[0] == pytest.approx(np.cos(np.pi / 4 * np.array([0, 1, 3, 2])), abs=1e-6)


@pytest.mark.parametrize("width", [3, 40])
def test_no_unit_dominates(width):
    random = np.random.default_rng(0)
    numbers = random.normal(size=(50, width))
    other_units = (numbers + 5) * 10.0 ** random.integers(-20, 20, width)
    assert sources({"x": other_units})[0][0] == pytest.approx(
        sources({"x": numbers})[0][0], abs=1e-5
    )


def test_narrow_attributes_form_one_source_in_which_weights_count():
    words = sparse.random_array((4, 40), density=0.4, rng=0)
    attributes = {"flag": np.eye(2)[[0, 0, 1, 1]], "plan": np.eye(2)[[0, 1, 0, 1]], "text": words}
    (narrow, first), (wide, second) = sources(attributes, source_weights=("flag:3", "text:0.5"))
    assert dense(narrow) @ dense(narrow)[0] == pytest.approx([1, 0.75, 0.25, 0])
    assert (first, second) == pytest.approx((3, 0.5))
    assert sparse.issparse(wide) and wide.shape == (4, 40)
    assert len(sources(attributes, source_weights=("text:0",))) == 1


def test_words_are_weighed_by_rarity_however_they_are_stored():
    counts = np.zeros((3, 20))
    counts[:, 0], counts[0, 1] = 1, 3
    expected = np.array([np.log(2), np.log(4) * (1 + np.log(2))])
    for matrix in (counts, sparse.csr_array(counts)):
        ((rows, _),) = sources({"x": matrix})
        assert rows.toarray()[0, :2] == pytest.approx(expected / np.linalg.norm(expected))
    ((plain, _),) = sources({"x": counts}, rescale=False)
    assert plain.toarray()[0, :2] == pytest.approx(np.array([1, 3]) / 10**0.5)


def test_latent_directions_join_texts_on_one_subject_but_leave_tags_alone():
    subject = np.arange(200) % 2
    words = np.random.default_rng(0).random((200, 400)) < 0.06 * (
        np.arange(400) % 2 == subject[:, None]
    )
    ((rows, _),) = sources({"x": words})
    latent = latent_rows(rows, 2, RUN)
    assert latent @ latent[0] == pytest.approx(1 - subject, abs=0.15)
    ((tags, _),) = sources({"x": np.eye(200)})
    assert latent_rows(tags, 2, RUN) is tags


@pytest.mark.parametrize("weights", ["x", "x:-1", "x:nan", ":2", "y:2"])
def test_bad_source_weights_are_refused(weights):
    graph = Graph.from_edges([(0, 1)], attributes={"x": np.eye(2)})
    with pytest.raises(OptionError, match="source_weights"):
        embed(graph, "rosane", roles=None, source_weights=weights)
