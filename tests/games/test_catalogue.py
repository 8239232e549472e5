import subprocess
import sys

import pytest

from arena.base.bundled import PACKAGE
from arena.base.errors import BadInput, SetupError
from arena.games import Option, game_names, get_game, simulate


def test_a_game_may_be_written_as_it_is_spoken():
    assert get_game("Crazy Eights") is get_game("crazy-eights")


def test_an_unknown_game_gets_the_nearest_name():
    with pytest.raises(BadInput, match='Did you mean "down-under"'):
        get_game("down-undre")


@pytest.mark.usefixtures("plugin")
def test_an_installed_package_adds_a_game():
    assert game_names() == ["down-under", "crazy-eights", "high-card"]
    assert (
        len(simulate("high-card", [lambda message: message.get("legal", [None])[0]] * 3, seed=1).moves) == 9
    )


@pytest.mark.parametrize(
    ("target", "cause"), [("absent:GAME", "could not be loaded"), ("math:pi", "is not a Game")]
)
def test_a_broken_package_is_named(tmp_path, monkeypatch, target, cause):
    info = tmp_path / "broken-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: broken\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[arena.games]\nbroken = {target}\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SetupError, match=f"{cause}.*{target}"):
        get_game("broken")


@pytest.mark.parametrize(
    ("default", "value", "read"), [(False, "Yes", True), (True, False, False), (5, " 12", 12), ("a", 7, "7")]
)
def test_an_option_reads_values_as_files_and_flags_give_them(default, value, read):
    assert Option("rule", default, "").read(value) == read


@pytest.mark.parametrize(
    ("game", "given", "message"),
    [
        ("crazy-eights", {"twos_draw_2": True}, 'Did you mean "twos_draw_two"'),
        ("crazy-eights", {"points": 2}, "must be true or false"),
        ("crazy-eights", {"points": True, "target": 0}, "must be a whole number"),
        ("crazy-eights", {"jacks_skip": True, "jacks-skip": False}, "set twice"),
        ("down-under", {"deck": "tarot"}, 'must be "standard" or "lobo"'),
    ],
)
def test_a_wrong_rule_says_what_would_be_right(game, given, message):
    with pytest.raises(BadInput, match=message):
        get_game(game).rules(2, given)


def test_the_built_in_games_need_neither_site_packages_nor_their_metadata():
    code = (
        "import sys, arena.games as g; g.new_match('down-under'); print('importlib.metadata' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-S", "-c", code], cwd=PACKAGE.parent, text=True)
        == "False\n"
    )
