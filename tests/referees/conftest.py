import shutil
from pathlib import Path

import pytest

from tests import needs
from tests.cli_helper import ROOT


@pytest.fixture
def auction(arena):
    return shutil.copytree(Path(__file__).with_name("auction"), arena.folder / "auction")


@pytest.fixture
def tron(arena):
    needs.toolchain("c")
    return shutil.copytree(ROOT / "examples" / "tron", arena.folder / "tron")
