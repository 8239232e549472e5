"""The kits of OpenSpiel's finished games."""

import sys
from random import Random
from types import SimpleNamespace

import pytest

from arena.bots.starters import KITS, copy_kit
from arena.games import get_game, simulate
from arena.games.openspiel import FINISHED_NAMES
from arena.match.retell import choices_of
from arena.referees.kits import kit_for
from arena.store import matches
from arena.store.home import Home
from arena.store.loading import load_named
from tests import needs
from tests.bots.piped import piped

pytest.importorskip("pyspiel")

SMALL = {"openspiel:go": {"board_size": 9}, "openspiel:hex": {"swap": True}}


def python_kit(game, folder):
    copy_kit(kit_for(get_game(game), "python"), folder)
    return piped([sys.executable, "-B", folder / "bot.py"])


def test_a_kit_declares_its_game_and_is_checked_in_it(arena):
    arena("new", "mine", "--game", "openspiel:tic_tac_toe")
    said = arena("check", "./mine").stdout
    assert ("openspiel:tic_tac_toe" in said, "down-under" in said) == (True, False)
    assert "`x(0,2)`" in (arena.folder / "mine" / "README.md").read_text()


@pytest.mark.parametrize("language", KITS)
def test_a_board_games_kit_says_nothing_of_cards_or_of_other_games(language):
    for name, content in kit_for(get_game("openspiel:othello"), language).items():
        text = content.decode().lower()
        assert [word for word in ("card", "poker", "pnbrq", "\n@ ", "$game") if word in text] == [], name


@pytest.mark.edge
@pytest.mark.parametrize("game", FINISHED_NAMES)
def test_the_python_kit_beats_random_moves(game, tmp_path):
    rng, places = Random(1), []

    def at_random(message):
        return rng.choice(message["legal"]) if message["type"] == "turn" else None

    with python_kit(game, tmp_path / "kit") as kit:
        for seed in range(60):
            seat = seed % 2
            players = [at_random, kit] if seat else [kit, at_random]
            outcome = simulate(game, players, rules=SMALL.get(game), seed=seed)
            places.append((outcome.places[seat], outcome.places[1 - seat]))
    assert places.count((1, 2)) > 1.5 * places.count((2, 1))


@pytest.mark.edge
@pytest.mark.parametrize("language", [language for language in KITS if language != "python"])
def test_every_language_judges_each_position_as_the_python_kit_does(arena, language):
    """Chance picks among equal moves, so a board game's kits agree on the best score, and not on the move."""
    needs.toolchain(language)
    for game in FINISHED_NAMES:
        name = game.removeprefix("openspiel:")
        arena("new", name, "--game", game, "--lang", language)
        flags = [
            word for rule, value in SMALL.get(game, {}).items() for word in ("--rule", f"{rule}={value}")
        ]
        arena(
            "run",
            "--bot",
            f"./{name}",
            "--bot",
            "random",
            "--game",
            game,
            "--deals",
            1,
            "--name",
            name,
            "--move-ms",
            5000,
            "--workers",
            1,
            *flags,
        )
        strategy = {}
        source = kit_for(get_game(game), "python")["strategy.py"].decode()
        exec(source.replace("from turn import Turn", "Turn = object"), strategy)
        with Home(arena.home) as home:
            played = list(matches.of_tournament(home, load_named(home, name)))
        for match in played:
            assert match.record.faults == []
            notes = {note.move: note.text for note in match.record.notes}
            choices = choices_of(match.division, match.deal, match.record)
            for choice in (choice for choice in choices if match.names[choice.seat] == name):
                turn = SimpleNamespace(**choice.turn, random=Random(), note="")
                move = strategy["choose"](turn)
                assert (notes[choice.move] == turn.note) if turn.note else (choice.played == move), game
