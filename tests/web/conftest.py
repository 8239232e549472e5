import os
import sys

import pytest

from arena.games import get_game
from arena.store import matches, tournaments
from arena.store.home import Home
from tests import needs
from tests.cli_helper import ROOT
from tests.web.played import division, play
from tests.web.served import LADDER, PATIENCE, Server

PLUGIN = ROOT / "tests" / "games" / "plugin"


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A read-only server. Tests may add tournaments of their own to its home."""
    path = tmp_path_factory.mktemp("site") / "home"
    with Home(path) as home, pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(PLUGIN)
        play(home, "plugged", ["plain", "noter"], [division("high-card")])
        play(home, "practice", ["plain", "noter"], [division("down-under")], kind="exhibition")
        games = [division("down-under"), division("crazy-eights", 3)]
        play(home, "spring", ["plain", "noter", "clumsy", "Žofie"], games)
    get_game.cache_clear()
    sys.modules.pop("high_card", None)
    with Server(path, env=os.environ | {"PYTHONPATH": str(PLUGIN)}) as server:
        yield server


@pytest.fixture(scope="session")
def find_match(site):
    """The first match of a tournament for which `test` holds."""

    def find(name, test=lambda match: True):
        with Home(site.home) as home:
            return next(filter(test, list(matches.of_tournament(home, tournaments.get(home, name)))))

    return find


@pytest.fixture(scope="session")
def ladder(tmp_path_factory):
    """A ladder that many tests share, so each uploads under its own author and name."""
    needs.sandbox("bubblewrap")
    folder = tmp_path_factory.mktemp("ladder")
    (folder / "club.toml").write_text(LADDER)
    flags = ["--ladder", folder / "club.toml", "--workers", 1, "--max-upload-mb", 1, "--max-mb", 2]
    with Server(folder / "home", *flags) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    path = needs.chromium()
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=PATIENCE * 500)
    with playwright.sync_playwright() as driver:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        launched = driver.chromium.launch(executable_path=path, args=quiet)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A page on which a script's error, a breach of the policy or a dialog fails the test."""
    opened = browser.new_page()
    opened.set_default_timeout(PATIENCE * 1000)
    problems = []
    opened.on("pageerror", problems.append)
    opened.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    opened.on("console", lambda said: "Content Security Policy" in said.text and problems.append(said.text))
    yield opened
    opened.close()
    assert problems == []
