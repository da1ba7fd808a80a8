"""Every built-in method passes the checks, and each check fails on a plugin broken in its way."""

import itertools
import json
import os
import subprocess
import sys
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pytest

import graphroles
from graphroles import Method, PluginError, option
from graphroles.methods.registry import Registry
from graphroles.testing import check_method, checks
from graphroles.testing.graphs import AWKWARD

INSTALLED = Registry()
PROBLEMS = INSTALLED.load_all()
QUICKER = {"resd": {"steps": 10}, "drne": {"steps": 3}}
NEED_TORCH = ("resd", "drne")
COUNTER = itertools.count()


def test_every_built_in_plugin_loads():
    assert PROBLEMS == []


@pytest.mark.parametrize("name", INSTALLED.names("method"))
def test_built_in_method(name):
    if name in NEED_TORCH and not find_spec("torch"):
        pytest.skip("torch is absent")
    check_method(name, **QUICKER.get(name, {}))


PRESETS = {
    "rolx": {"factors": 2},
    "resd": {"epochs": 1},
    "graphwave": {"order": 4},
    "riwalk": {"epochs": 1, "walk_count": 2},
    "role2vec": {"walk_count": 2},
    "drne": {"epochs": 1},
    "struc2gauss": {"rounds": 1, "epochs": 2},
}


@pytest.mark.parametrize(("name", "options"), PRESETS.items(), ids=PRESETS)
def test_paper_preset(name, options):
    if name in NEED_TORCH and not find_spec("torch"):
        pytest.skip("torch is absent")
    for check in checks(name, "paper", **options):
        if check.name not in ("new process", "thread count"):
            check()


def test_the_other_variant_of_riwalk():
    check_method("riwalk", variant="wl")


def method(column, **members):
    """The degree, and one more column."""

    def compute(self, graph, state, run):
        return np.c_[graph.degrees, np.broadcast_to(column(graph, run), graph.node_count)]

    stage = type("Mine", (graphroles.Features,), {"name": "mine", "compute": compute} | members)
    return Method(name="mine", features=stage(), encoder="projection")


def named(name, subject):
    (check,) = (each for each in checks(subject) if each.name == name)
    return check


def scribble(graph, run):
    graph.attributes[0].matrix[0, 0] += 1
    return 0


def reseed(graph, run):
    np.random.seed(run.seed)
    return 0


def places(graph, run):
    return np.arange(graph.node_count)


BROKEN = [
    ("finite vectors", method(lambda graph, run: np.where(graph.degrees > 5, np.inf, 0)), "NaN"),
    ("untouched input", method(scribble), "changed the caller's graph"),
    ("global random state", method(reseed), "global generator"),
    ("same seed", method(lambda graph, run: graph.degrees > next(COUNTER)), "second run"),
    ("row order", method(places), "another order"),
    ("thread count", method(lambda graph, run: graph.degrees > run.threads), "3 threads"),
    ("ignores weights", method(lambda graph, run: graph.adjacency.sum(axis=1)), "with the weights"),
    ("ignores attributes", method(lambda graph, run: graph.attributes[0].matrix[:, 0]), "with the"),
    ("uses direction", method(lambda graph, run: 0, uses=("direction",)), "don't depend"),
    ("uses weights", method(lambda graph, run: 0, uses=("weights",)), "don't depend"),
    ("uses attributes", method(lambda graph, run: 0, uses=("attributes",)), "don't depend"),
    ("equivalent nodes", method(places), "identical surroundings"),
    ("node ids", method(lambda graph, run: graph.ids), "renumbered"),
    ("saved model", method(lambda graph, run: graph.degrees / graph.edge_count), "saved model"),
    ("isolated nodes", method(lambda graph, run: 1 / graph.degrees), "NaN or infinity"),
    ("declarations", method(places, uses=("weight",)), "Did you mean 'weights'"),
    ("declarations", method(places, uses="weights"), "must be a tuple"),
    ("declarations", method(places, __annotations__={"hops": int}, hops=2), "no help"),
    ("declarations", method(places, __annotations__={"seed": int}, seed=option(1, "?")), "Rename"),
    ("declarations", method(places, __annotations__={"a": "Lit"}, a=option(1, "?")), "Import it"),
    ("declarations", replace(method(places), presets={"a": {"width": 0}}), "greater than"),
    ("declarations", replace(method(places), presets={"a": {"widht": 1}}), "Did you mean 'width'"),
]


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize(("name", "broken", "message"), BROKEN, ids=[row[0] for row in BROKEN])
def test_the_check_fails_on_a_plugin_broken_in_its_way(name, broken, message):
    with pytest.raises(PluginError, match=f"mine fails '{name}': .*{message}"):
        named(name, broken)()


def test_a_bad_default_is_refused_before_any_check():
    with pytest.raises(graphroles.OptionError, match=r"width can't be 0: .*greater than"):
        checks(replace(method(places), options={"width": 0}))


def test_the_plugin_that_the_broken_ones_vary_passes():
    check_method(method(lambda graph, run: graph.triangles))


@pytest.mark.parametrize("name", AWKWARD)
def test_each_awkward_graph_reaches_the_plugin(name):
    own = AWKWARD[name]()

    def fragile(graph, run):
        return np.nan if np.array_equal(graph.degrees, own.degrees) else 0

    assert "NaN" in named(name, method(fragile)).failure()
    assert named("finite vectors", method(fragile)).failure() is None


def test_collapsed_and_too_wide_output_fail():
    class Constant(graphroles.FeatureEncoder):
        name = "constant"

        def fit(self, sample, run):
            return {}

        def transform(self, features, state):
            return np.ones((features.shape[0], 4))

    assert "same vector" in named("finite vectors", Constant()).failure()
    assert "4 columns where 2" in named("dimensions", Constant()).failure()


def test_an_encoder_that_takes_only_arrays_fails():
    class Logs(graphroles.FeatureEncoder):
        name = "logs"

        def fit(self, sample, run):
            return {}

        def transform(self, features, state):
            return np.log(features[:, :1] + 1)

    assert named("finite vectors", Logs()).failure() is None
    assert "'logs' of the plugin" in named("dense and sparse features", Logs()).failure()


def test_checks_follow_the_declared_capabilities():
    def names(*arguments, **options):
        return {check.name for check in checks(*arguments, **options)}

    structural = {"equivalent nodes", "node ids", "saved model"}
    assert structural | {"thread count", "new process", "ignores weights"} <= names("rolx")
    assert not structural & names("node2vec") and "uses weights" in names("node2vec")
    assert "thread count" not in names("node2vec", encoder="skipgram")
    assert not structural & names(method(places, structural=False))


def test_the_command_checks_a_lone_stage_and_finds_a_dependence_on_the_hash_seed(install, cli):
    source = """
    import numpy as np

    class Hashed(graphroles.Features):
        name = "hashed"

        def compute(self, graph, state, run):
            return np.array([[hash(str(degree)) % 1000] for degree in graph.degrees])

    @graphroles.hookimpl
    def graphroles_features():
        return [Hashed()]
    """
    install("acme-hashed", "hashed", source)
    result = cli("plugin", "check", "hashed", fails=True)
    assert "inside the method degree" in result.stdout and "passed  same seed" in result.stdout
    assert "fails 1 of" in result.stderr and "'new process'" in result.stderr


def test_a_lone_stage_is_checked_inside_the_method_that_holds_it():
    assert checks("gaussians")[0].method == "struc2gauss"
    assert named("finite vectors", "rolesim").failure() is None  # which takes no features


def test_the_command_takes_options_and_reports_as_json(cli):
    graphroles.register(method(lambda graph, run: graph.cores))
    summary = json.loads(cli("plugin", "check", "mine", "--set", "width=1", "--json").stdout)
    assert summary["passed"] == [check.name for check in checks("mine")]
    assert "Did you mean 'mine'" in cli("plugin", "check", "mien", fails=True).stderr
    only = "plugin", "check", "mine", "--only"
    assert json.loads(cli(*only, "cycle", "--json").stdout)["passed"] == ["cycle"]
    assert "Did you mean 'cycle'" in cli(*only, "cylce", fails=True).stderr


def test_a_bad_walk_is_the_fault_of_its_stage_and_not_of_the_encoder():
    class Ahead(graphroles.Walks):
        name = "ahead"

        def walker(self, graph, features, run):
            return graphroles.Walker(
                graph.node_count, lambda starts, length, seed: starts[:, None] + np.arange(length)
            )

    failure = named("finite vectors", Ahead()).failure()
    assert "walks stage 'ahead'" in failure and "outside -1 to 89" in failure


def test_a_bad_index_in_a_kernel_fails_its_check_and_not_the_process(install):
    source = """
    import numpy as np

    @graphroles.kernel
    def first_neighbours(indptr, indices):
        rows = np.empty((len(indptr) - 1, 1))
        for node in range(len(rows)):
            rows[node, 0] = indices[indptr[node]]
        return rows

    class First(graphroles.Features):
        name = "first"

        def compute(self, graph, state, run):
            return first_neighbours(graph.indptr, graph.indices)

    @graphroles.hookimpl
    def graphroles_features():
        return [First()]
    """
    install("acme-first", "first", source)
    command = [
        sys.executable,
        "-m",
        "graphroles_cli",
        "plugin",
        "check",
        "first",
        "--only=no edges",
    ]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 1 and "IndexError" in done.stderr


@pytest.mark.parametrize(
    ("later", "message"),
    [
        (lambda graph, run: np.minimum(graph.triangles, 50), "mine has changed since the model"),
        (
            lambda graph, run: import_module("absent"),
            "model of mine can't be used.*No module named",
        ),
    ],
    ids=["only for hubs", "broken"],
)
def test_a_model_is_refused_once_its_plugin_computes_something_else(tmp_path, later, message):
    graph = AWKWARD["isolated nodes"]()
    fitted = graphroles.embed(graph, same := method(lambda graph, run: graph.triangles))
    fitted.model.save(path := tmp_path / "model")
    assert np.array_equal(graphroles.embed(graph, same, model=path).roles, fitted.roles)
    with pytest.raises(PluginError, match=message):
        graphroles.embed(graph, method(later), model=path)


def test_an_encoder_that_looks_at_the_other_rows_of_its_block_fails():
    class Centred(graphroles.FeatureEncoder):
        name = "centred"

        def fit(self, sample, run):
            return {}

        def transform(self, features, state):
            return features - features.mean(axis=0)

    assert "under a saved model" in named("saved model", Centred()).failure()
