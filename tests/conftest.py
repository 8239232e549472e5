import os
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

from arena.workers import spreading
from tests.cli_helper import Arena

pytest_plugins = ["tests.fixtures.sandboxes", "tests.fixtures.site", "tests.fixtures.sources"]

# As the command line does before numpy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A shell starts background jobs with SIGINT ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# As in an activated environment. A version manager's python3 can take longer to start than a test's matches.
os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    """Whatever `-m` says, a test that could harm its machine runs only in the virtual one."""
    if not os.environ.get("ARENA_TEST_IN_VM"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("vm")])
        items[:] = [item for item in items if not item.get_closest_marker("vm")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("ARENA_TEST_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"ARENA_TEST_NO_SKIPS is set, and this test was skipped: {report.longrepr}"
    return report


@pytest.fixture
def arena(tmp_path):
    return Arena(tmp_path)


@pytest.fixture
def spread_at_once(monkeypatch):
    """Other processes take every item after the second, however quick the work is."""
    monkeypatch.setattr(spreading, "WORTH_SPREADING_SECONDS", -1)
    monkeypatch.setattr(spreading, "_BATCH_SECONDS", 0)
    monkeypatch.setattr(spreading, "core_count", lambda: 2)
