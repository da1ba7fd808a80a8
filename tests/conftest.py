import os

import pytest
from click.testing import CliRunner
from hypothesis import settings

import protocol
from graphroles_cli.main import main

pytest_plugins = ["servers"]

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def failed_if_skipped(report):
    """With the public graphs at hand, CI has no reason to skip anything."""
    if report.skipped and os.environ.get("CI") and protocol.DATA.is_dir():
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return failed_if_skipped((yield))


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """No test may reach a user's database, be it named in the environment or the local one."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("GRAPHROLES_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public graphs."""
    if not protocol.DATA.is_dir():
        pytest.skip("the public graphs are absent: point GRAPHROLES_DATA at them")
    return protocol.DATA


@pytest.fixture
def cli():
    """Runs the command line in this process. A crash is raised, so it never passes for a failure.

    `fails` expects any exit code but 0, and `code` a certain one.
    """

    def run(*arguments, code=0, fails=False, **keywords):
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(main, words, catch_exceptions=False, **keywords)
        assert result.exit_code != 0 if fails else result.exit_code == code, result.output
        return result

    return run
