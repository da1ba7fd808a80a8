"""Plugins cost nothing until they are used, and fail alone."""

import json
import sys
from importlib.metadata import version

import numpy as np
import pytest

import graphroles
from graphroles import Graph, Method, OptionError, PluginError
from graphroles.methods.recipe import resolve

GRAPH = Graph.from_edges([(0, 1), (1, 2), (1, 3), (3, 4)])


def plugin(name, rows="graph.degrees[:, None]", hook="graphroles_methods"):
    return f"""
    import numpy as np

    class Mine(graphroles.Features):
        name = "{name}_rows"

        def compute(self, graph, state, run):
            return {rows}

    @graphroles.hookimpl
    def {hook}():
        return [graphroles.Method(name="{name}", features=Mine(), encoder="projection")]
    """


def vectors(method, **options):
    return graphroles.embed(GRAPH, method, roles=None, **options).vectors


def test_an_installed_plugin_is_imported_only_when_it_is_used(install):
    install("acme-roles", "acme", plugin("acme"))
    vectors("rolx")
    assert "acme_roles" not in sys.modules
    assert np.argsort(vectors("acme")[:, 0], kind="stable").tolist() == [0, 2, 4, 3, 1]


@pytest.mark.parametrize("source", ["import no_such_module", "def (", "raise SystemExit(3)"])
def test_a_plugin_that_cannot_be_imported_is_named_and_the_others_work(install, cli, source):
    install("acme-roles", "acme", source)
    install("fine-roles", "fine", plugin("fine"))
    with pytest.raises(PluginError, match="'acme' from acme-roles can't be loaded"):
        vectors("acme")
    assert vectors("fine").any() and vectors("degree", features="fine_rows").any()
    listing = json.loads(cli("methods", "--json").stdout)
    assert {"fine", "rolx"} <= {method["name"] for method in listing["methods"]}
    assert ["acme-roles" in problem for problem in listing["problems"]] == [True]


def test_a_syntax_error_is_given_with_its_line(install):
    install("acme-roles", "acme", "def (")
    with pytest.raises(PluginError, match=r"SyntaxError: invalid syntax \(\w+\.py, line \d+\)"):
        vectors("acme")


def test_an_unknown_name_gets_a_suggestion_and_a_hint_at_broken_plugins(install):
    install("acme-roles", "acme", "import no_such_module")
    with pytest.raises(OptionError, match=r"Did you mean 'rolx'\? A plugin of acme-roles"):
        vectors("rolex")


def test_two_plugins_with_one_name_are_an_error_that_names_both(install):
    install("acme-roles", "rolx", plugin("rolx"))
    with pytest.raises(PluginError, match="'rolx' is provided by") as raised:
        vectors("rolx")
    assert "acme-roles" in str(raised.value) and "graphroles" in str(raised.value)
    assert vectors("degree").any()


def test_a_name_taken_behind_another_entry_point_replaces_nothing_and_is_reported(install, cli):
    install("acme-roles", "acme", plugin("rolx"))
    assert resolve("rolx").features.name == "refex"
    assert "'rolx' is provided by" in cli("methods").stderr
    assert "'rolx' is provided by" in cli("plugin", "check", "rolx", fails=True).stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (plugin("acme", hook="graphroles_method"), "Did you mean 'graphroles_methods'"),
        (plugin("acme", hook="graphroles_walks"), "'acme', which belongs in another hook"),
        (plugin("acme") + "\n    def graphroles_encoder(): ...", "no hook 'graphroles_encoder'"),
        (plugin("acme") + "\n    def graphroles_walks(): ...", "graphroles_walks is not marked"),
        (plugin("acme").replace("Mine()", "Mine"), "nor an instance of a stage"),
        (plugin("acme").replace("[graphroles.M", "(graphroles.M").replace(")]", "))"), "a list"),
        (plugin("acme").replace("methods()", "methods(register)"), "register"),
        ("", "no function marked"),
    ],
    ids=["misspelt", "swapped", "both", "unmarked", "class", "no list", "argument", "empty"],
)
def test_a_mistake_in_the_hooks_is_reported(install, source, message):
    install("acme-roles", "acme", source)
    with pytest.raises(PluginError, match=f"from acme-roles .*{message}"):
        vectors("acme")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("np.ones((3, 2))", "shape (3, 2)"),
        ("graph.degrees", "not a matrix"),
        ("np.where(graph.degrees > 1, np.nan, 0)[:, None]", "NaN"),
        ("1 / 0", "ZeroDivisionError"),
    ],
)
def test_bad_output_names_the_plugin_and_nothing_is_written(install, cli, edges, rows, message):
    install("acme-roles", "acme", plugin("acme", rows))
    output = edges.with_name("roles.csv")
    error = cli(
        "embed", "--edges", edges, "--method", "acme", "--output", output, fails=True
    ).stderr
    assert "'acme_rows' of the plugin acme_roles" in error and message in error
    assert not output.exists()


def test_one_methods_options_for_a_shared_stage_do_not_reach_the_others(install):
    source = """
    from graphroles_plugins.refex import Refex

    @graphroles.hookimpl
    def graphroles_methods():
        return [graphroles.Method(name="acme", features=Refex(rounds=0), encoder="projection")]
    """
    install("acme-roles", "acme", source)
    assert resolve("acme").features.rounds == 0
    assert resolve("rolx").features.rounds == 3


def notebook_cell(power):
    class Powers(graphroles.Features):
        name = "powers"

        def compute(self, graph, state, run):
            return graph.degrees[:, None] ** power

    return Method(
        name="mine", features=Powers(), encoder="projection", options={"standardise": False}
    )


def test_a_notebook_registers_redefines_and_unregisters_without_packaging():
    for power in (1, 2):
        graphroles.register(method := notebook_cell(power))
        assert np.ptp(vectors("mine")) == pytest.approx(3**power - 1)
    assert np.array_equal(vectors("degree", features="powers", standardise=False), vectors("mine"))
    graphroles.unregister(method)
    with pytest.raises(OptionError, match="no method named 'mine'"):
        vectors("mine")
    with pytest.raises(OptionError, match="no features stage named 'powers'"):
        vectors("degree", features="powers")


def test_a_notebook_cannot_replace_an_installed_method_or_register_a_class():
    with pytest.raises(PluginError, match="graphroles has the method 'rolx'"):
        graphroles.register(Method(name="rolx", features="degree", encoder="projection"))
    with pytest.raises(PluginError, match="instance of a stage"):
        graphroles.register(type(notebook_cell(1).features))
    assert resolve("rolx").encoder.name == "nmf"


def test_a_newer_built_in_name_gives_way_to_a_plugin_that_may_have_had_it_first(install, cli):
    install("acme-roles", "graphwave", plugin("graphwave"))
    assert resolve("graphwave").features.name == "graphwave_rows"
    listing = json.loads(cli("methods", "--json").stdout)
    providers = [each["provider"] for each in listing["methods"] if each["name"] == "graphwave"]
    assert providers == ["acme-roles"]
    assert listing["problems"] == [
        "The method 'graphwave' of acme-roles hides the built-in one. Rename it to use both."
    ]


def test_a_plugins_stage_keeps_its_name_and_the_built_in_method_its_own_stage(install):
    install("acme-roles", "acme", plugin("acme").replace("acme_rows", "motifs"))
    built_in = resolve("role2vec")
    assert type(resolve("degree", features="motifs").features).__module__ == "acme_roles"
    assert type(built_in.features).__module__ == "graphroles_plugins.role2vec"
    assert resolve("role2vec", **built_in.settings) == built_in


def test_a_notebook_may_take_a_newer_built_in_name_until_it_unregisters():
    graphroles.register(mine := Method(name="riwalk", features="degree", encoder="projection"))
    assert resolve("riwalk").method is mine
    graphroles.unregister(mine)
    assert resolve("riwalk").encoder.name == "pmi"


def test_a_saved_model_has_the_version_of_each_plugin(install, tmp_path):
    install("acme-roles", "acme", plugin("acme"))
    graphroles.embed(GRAPH, "acme").model.save(tmp_path / "model")
    versions = graphroles.Model.load(tmp_path / "model").settings["versions"]
    assert versions == {"acme-roles": "1.0", "graphroles": version("graphroles")}
