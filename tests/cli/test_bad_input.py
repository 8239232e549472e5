"""Bad input gets exit code 2 and one message, and costs nothing that is stored."""

import shlex

import pytest

from tests.bots.packing import zipped
from tests.cli_helper import Arena

GOOD = (
    'bots = ["random", "greedy"]\ndeals = 1\n[limits]\nmove_ms = 20000\n[[division]]\ngame = "down-under"\n'
)
HUGE = "9" * 30


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A folder with a played tournament and some bad files, and that tournament's matches."""
    arena = Arena(tmp_path_factory.mktemp("bad-input"))
    arena.write("cup.toml", GOOD)
    arena.write("changed/cup.toml", GOOD + "rules = { deck = 'lobo' }")
    arena.write("typo.toml", GOOD.replace("deals", "deels"))
    arena.write("typo/bot.toml", 'rnu = "x"')
    arena.write("out.zip", zipped({"../bot.py": ""}))
    arena.write("mine.py", "")
    arena("run", "cup.toml", "--sandbox", "none", "--workers", 1)
    return arena, arena.export("cup")


def test_the_real_command_gives_one_message_and_no_traceback(played):
    arena, _ = played
    assert (
        arena.error("run", "typo.toml", process=True)
        == 'typo.toml: unknown key "deels". Did you mean "deals"?'
    )


@pytest.mark.parametrize(
    ("command", "part"),
    [
        ("rnu", 'Did you mean "run"?'),
        ("run", "--bot"),
        ("run cpu.toml", 'Did you mean "cup.toml"?'),
        ("run typo", "deels"),
        ("run changed", "is a folder"),
        ("run out.zip", "out.zip, line 1"),
        ("run changed/cup.toml --sandbox none --workers 1", "--name"),
        ("run cup.toml --seats 3", "--seats"),
        ("run cup.toml --deals many", "--deals"),
        ("run cup.toml --name a/b", "not a valid name"),
        ("run cup.toml --workers 0", "--workers"),
        ("run cup.toml --home mine.py", "mine.py"),
        ("run --bot gredy --bot random", 'Did you mean "greedy"?'),
        ("run --bot ./mien.py --bot random", 'Did you mean "mine.py"?'),
        ("run --bot '' --bot random", "empty"),
        ("run --bot typo --bot random", "typo/bot.toml"),
        ("run --bot random --sandbox none --workers 1", "has 2 seats, and 1 bot can play it"),
        ("run --bot random --bot greedy --game poker", "unknown game"),
        ("run --bot random --bot greedy --rule points", "KEY=VALUE"),
        ("run --bot random --bot greedy --rule pionts=true", 'Did you mean "points"?'),
        ("run --bot random --bot greedy --seats 0", "2 to 8 seats"),
        (f"run --bot random --bot greedy --move-ms {HUGE}", "at most"),
        ("duel nobody random --game down-under", "unknown bot"),
        ("duel 'greedy --name \"a' random --game down-under", "cannot be split"),
        ("check nobody", "unknown bot"),
        ("play down-under random nobody", "unknown bot"),
        ("play down-under random", "seats"),
        ("submit mien.py", 'Did you mean "mine.py"?'),
        ("submit ''", "empty"),
        ("submit cup.toml", "no source file"),
        ("submit out.zip", "leads out of the archive"),
        ("submit typo", 'Did you mean "run"?'),
        ("submit mine.py --name Greedy", "reserved"),
        ("submit mine.py --name 'a b'", '"a-b"'),
        ("submit mine.py --game poker", "unknown game"),
        ("submit --each out.zip", "leads out"),
        ("submit --each typo", "Leave out --each"),
        ("submit --each changed --name a", "Leave out --name"),
        ("retire nobody", "nobody"),
        ("bots --format xml", "--format"),
        ("leaderboard cpu", "cup"),
        ("export nothing", "nothing"),
        ("matches cup --bot nobody", "nobody"),
        ("replay 999", "999"),
        (f"replay {HUGE}", HUGE),
        ("replay 1 --seat 7", "seat"),
        ("rerun 1 --seat 0 --bot nobody", "unknown bot"),
        ("close cup --out nowhere/audit.jsonl", "nowhere"),
        ("verify cup.toml", "no audit header"),
        ("verify gone.jsonl", "gone.jsonl"),
        ("rules poker", "unknown game"),
        ("new typo --lang python", "typo"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(played, command, part):
    arena, matches = played
    assert part in arena.error(*shlex.split(command))
    assert len(matches) == 2
    assert arena.export("cup") == matches
