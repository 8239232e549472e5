import pytest

from tests import needs

# Landlock's first version lacks rules for truncating and for signals, which seccomp then has to refuse.
CONFINING = ["bubblewrap", "landlock", "landlock-1"]


def _sandbox(name):
    kind, _, version = name.partition("-")
    found = needs.sandbox(kind)
    return found._replace(setting=version) if version else found


@pytest.fixture(params=CONFINING)
def sandbox(request):
    return _sandbox(request.param)


# Builds are slow. The projects' tests build under today's Landlock.
@pytest.fixture(params=["bubblewrap", "landlock-1"])
def building_sandbox(request):
    return _sandbox(request.param)


# Cargo, CMake and pip move files between folders, which Landlock's first version forbids.
@pytest.fixture(params=["bubblewrap", "landlock"])
def current_sandbox(request):
    return _sandbox(request.param)


@pytest.fixture(params=["none", "landlock", "bubblewrap"])
def any_sandbox(request):
    return _sandbox(request.param)
