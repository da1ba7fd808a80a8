"""Options, and how a method's stages are settled."""

from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphroles
from graphroles import Method, OptionError, option
from graphroles.methods.recipe import resolve


class Knobs(graphroles.Features):
    name = "knobs"
    count: int = option(3, "A count.", at_least=1, at_most=9)
    rate: float = option(0.5, "A rate.", above=0)
    flag: bool = option(True, "A flag.")
    mode: Literal["sum", "mean"] = option("sum", "A choice.")
    sizes: tuple[int, ...] = option((1,), "A list.")

    def compute(self, graph, state, run):
        return graph.degrees[:, None]


METHOD = Method(
    name="mine",
    features=Knobs(mode="mean"),
    encoder="projection",
    options={"count": 4, "rate": 0.25},
    presets={"paper": {"count": 5, "encoder": "nmf", "factors": 2}},
)


def test_text_from_the_command_line_becomes_the_declared_type():
    stage = resolve(METHOD, count="7", rate="1e-3", flag="False", mode="sum", sizes="2,3").features
    assert stage == Knobs(count=7, rate=0.001, flag=False, mode="sum", sizes=(2, 3))


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("count", 0, "greater than or equal to 1"),
        ("count", "10", "less than or equal to 9"),
        ("count", 2.5, "valid integer"),
        ("rate", 0, "greater than 0"),
        ("rate", "nan", "finite"),
        ("rate", "inf", "finite"),
        ("flag", "maybe", "valid boolean"),
        ("mode", "max", "'sum' or 'mean'"),
        ("sizes", "1,x", "valid integer"),
    ],
)
def test_a_bad_value_is_refused_with_the_reason(name, value, reason):
    with pytest.raises(OptionError, match=f"The option {name} can't be .*{reason}"):
        resolve(METHOD, **{name: value})


def test_misspelt_options_presets_and_stages_get_a_suggestion():
    with pytest.raises(OptionError, match="Did you mean 'count'"):
        resolve(METHOD, cuont=2)
    with pytest.raises(OptionError, match="Did you mean 'paper'"):
        resolve(METHOD, "papers")
    with pytest.raises(OptionError, match="Did you mean 'nmf'"):
        resolve(METHOD, encoder="NMF")


def test_the_user_overrides_the_preset_the_preset_the_method_and_the_method_its_stage():
    assert resolve(METHOD).features == Knobs(count=4, rate=0.25, mode="mean")
    paper = resolve(METHOD, "paper")
    assert (paper.features.count, paper.features.rate, paper.encoder.factors) == (5, 0.25, 2)
    mine = resolve(METHOD, "paper", count=6, encoder="projection")
    assert (mine.features.count, mine.encoder.name) == (6, "projection")


def test_an_option_of_a_stage_that_was_swapped_out_is_refused():
    with pytest.raises(OptionError, match="no option 'factors'"):
        resolve("rolx", encoder="projection", factors=3)


@given(st.integers(1, 9), st.floats(1e-9, 1e9), st.sampled_from([None, "paper"]))
def test_the_settings_rebuild_the_recipe(count, rate, preset):
    recipe = resolve(METHOD, preset, count=count, rate=rate)
    assert resolve(METHOD, **recipe.settings) == recipe


@pytest.mark.parametrize(
    ("method", "swap", "reason"),
    [
        ("rolx", {"encoder": "ppmi"}, "ppmi needs walks"),
        ("struc2vec", {"encoder": "nmf"}, "nmf reads features, not the walks multilayer"),
        ("struc2vec", {"features": "refex"}, "read the features rings, not refex"),
        ("node2vec", {"walks": "multilayer"}, "multilayer need features"),
    ],
)
def test_a_pairing_that_cannot_work_is_refused_with_the_reason(method, swap, reason):
    with pytest.raises(OptionError, match=reason):
        resolve(method, **swap)


def test_capabilities_follow_from_the_stages():
    assert resolve("rolx").structural and resolve("struc2vec").structural
    assert not resolve("struc2vec", "paper").structural and not resolve("node2vec").structural
    assert resolve("rolx").uses == set() and "attributes" in resolve("rosane").uses


def test_the_bounds_of_a_tuple_hold_for_each_item():
    class Scaled(graphroles.Features):
        name = "scaled"
        scales: tuple[float, ...] = option((0.5,), "Scales.", above=0)

        def compute(self, graph, state, run):
            return graph.degrees[:, None] * self.scales

    assert resolve("degree", features=Scaled(), scales="1,2").features.scales == (1, 2)
    with pytest.raises(OptionError, match="greater than 0"):
        resolve("degree", features=Scaled(), scales="1,0")


def test_an_option_of_another_stage_names_that_stage():
    with pytest.raises(OptionError, match="goes with --encoder skipgram"):
        resolve("node2vec", walk_length=40)
