import os

import pytest

from tests import needs
from tests.cli_helper import Arena


@pytest.fixture
def arena(tmp_path):
    """The command, with a python3 on the PATH that has kaggle-environments."""
    command = Arena(tmp_path)
    command.env["PATH"] = os.path.dirname(needs.kaggle()) + os.pathsep + command.env["PATH"]
    return command
