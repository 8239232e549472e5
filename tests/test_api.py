"""`arena.duel` and `arena.submit` do what their commands do."""

import json
import re
from dataclasses import asdict

import pytest

import arena as api
from arena.games import get_game
from tests.served import BOT

QUICK = {"games": "down-under", "sandbox": "none", "limits": {"move_ms": 20_000}}


def test_a_duel_gives_the_json_of_the_command_and_shares_its_matches(arena, capsys):
    terms = {"rules": {"deck": "lobo"}, "limits": {"move_ms": 20_000}, "seed": 1}
    result = api.duel("greedy", "random", game="down-under", **terms, workers=1, home=arena.home)
    assert capsys.readouterr() == ("", "")
    assert isinstance(result, api.DuelResult)
    assert result.verdict == "stronger"
    flags = ["--rule", "deck=lobo", "--move-ms", 20_000, "--seed", 1, "--format", "json"]
    done = arena("duel", "greedy", "random", "--game", "down-under", *flags)
    assert "Nothing to play" in done.stderr
    assert json.loads(done.stdout) == {**asdict(result), "interval": list(result.interval)}


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"margin": 0.5}, "margin"),
        ({"margin": float("nan")}, "margin"),
        ({"max_deals": 0}, "max_deals"),
        ({"limits": {"move": 1}}, 'Did you mean "move_ms"'),
        ({"rules": {"dek": "lobo"}}, 'Did you mean "deck"'),
        ({"workers": -1}, "workers"),
    ],
)
def test_a_wrong_duel_is_bad_input(tmp_path, wrong, cause):
    with pytest.raises(api.BadInput, match=cause):
        api.duel("greedy", "random", "down-under", home=tmp_path, **wrong)


def test_a_submission_says_whether_it_passed_and_why_not(arena, capsys):
    source = arena.write("mine.py", BOT)
    passed = api.submit(source, author="Ada", submitted_at="2020-03-01", home=arena.home, **QUICK)
    source.write_text("1 / 0")
    failed = api.submit(source, home=arena.home, **QUICK)
    assert capsys.readouterr() == ("", "")
    (listed,) = json.loads(arena("bots", "--format", "json").stdout)
    assert passed == api.SubmitResult("mine", listed["version"], True, None)
    assert failed == api.SubmitResult("mine", listed["versions"][1], False, listed["reason"])
    assert "ZeroDivisionError" in failed.reason
    with pytest.raises(api.BadInput, match="no source file"):
        api.submit(arena.write("essay.pdf", "%PDF"), home=arena.home, **QUICK)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: api.run(7), "run: tournament must be"),
        (lambda: api.run("demo", workers="2"), "workers must be int | None, not '2'"),
        (lambda: api.leaderboard(home=3), "home must be"),
        (lambda: api.duel("greedy", "random", None), "game must be str"),
        (lambda: api.duel("greedy", "random", "down-under", margin="wide"), "margin must be float"),
        (lambda: api.duel("greedy", "random", "down-under", rules=["points"]), "rules must be"),
        (lambda: api.submit("bot.py", author=7), "author must be"),
        (lambda: get_game(7), "a game's name is a string"),
    ],
)
def test_a_wrongly_typed_argument_is_bad_input(call, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(api.BadInput, match=re.escape(words)):
        call()
    assert list(tmp_path.iterdir()) == []
