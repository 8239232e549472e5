import tempfile

import pytest

from arena.roster.source_store import SourceStore


@pytest.fixture
def sources(tmp_path):
    return SourceStore(tmp_path / "home")


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where archives are unpacked and repositories are cloned."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
