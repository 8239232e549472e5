"""What is built from this tree works outside it."""

import os
import subprocess
import sys
import zipfile

import pytest

from tests.cli_helper import ROOT

pytestmark = pytest.mark.edge


def test_a_wheel_built_from_the_sdist_carries_its_data_and_plays(arena, tmp_path):
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", ROOT]
    subprocess.run(command, check=True, capture_output=True)
    (wheel,) = (tmp_path / "dist").glob("card_arena-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        shipped = set(archive.namelist())
    assert {
        "arena/data/protocol/README.md",
        "arena/data/bots/starters/go/go.mod",
        "arena/data/games/kaggle/wrapper/kaggle_wrapper.py",
        "arena/py.typed",
    } <= shipped

    arena.env["PYTHONPATH"] = os.fspath(tmp_path / "site")
    ask = [sys.executable, "-c", "import arena.base.bundled as b; print(b.DATA)"]
    data = subprocess.check_output(ask, cwd=tmp_path, env=arena.env, text=True)
    assert data.strip() == os.fspath(tmp_path / "site" / "arena" / "data")
    assert "overall · 12 matches" in arena("run", "demo", "--deals", 1).stdout
    assert "Down Under" in arena("rules", "down-under").stdout
    assert "place 1" in arena("play", "crazy-eights", "search", "random").stdout
    assert "place 1" in arena("play", "down-under", "expert", "random").stdout
    assert "can be wrong" in arena("review", "demo", "--bot", "random").stdout
    arena("report", "demo", "pages")
    assert (tmp_path / "pages" / "index.html").exists()
