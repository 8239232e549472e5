import tempfile

import pytest

from arena.roster.shelf import Shelf


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "home")


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where archives are unpacked and repositories are cloned."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
