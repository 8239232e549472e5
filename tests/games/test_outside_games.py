"""Another package's game is told in its own words or in plain ones, and a broken one stops nothing else."""

import json
import sys
from dataclasses import replace

import pytest

from arena.games import CardPicture, Picture, SeatPicture, get_game
from arena.games.testing import check_game
from arena.protocol.schemas import game_model
from arena.publish.frames import replay_of
from arena.store import matches
from arena.store.home import Home
from tests.games.plugin.high_card import GAME, HighCard
from tests.served import BOT

# Each has the name of a built-in game's event, and other fields.
LOOKALIKES = [
    {"event": "pass", "seat": 0, "to": "left"},
    {"event": "draw", "seat": 1, "cards": ["9"], "price": 3},
    {"event": "out", "seat": 0, "of": "ideas"},
    {"event": "deal", "round": 2, "first": 0, "hands": 4},
    {"event": "reshuffle", "times": 2},
]


class Passing(HighCard):
    def play(self, move):
        return [*super().play(move), *LOOKALIKES]

    def view(self, seat):
        return super().view(seat) | {"owed": 0}


def draw(scene):
    def hand(view):
        return [CardPicture(face=card, corner=card, label=f"card {card}") for card in view["hand"]]

    return Picture(seats=[SeatPicture(hand=hand(view)) for view in scene.views], status="tricks")


PLAIN = replace(GAME, name="plain", start=Passing, conceal=lambda events, seat: list(events))
HOOKED = replace(
    GAME,
    name="hooked",
    narrate=lambda event, names: f"{names[event['seat']]} takes it" if event["event"] == "trick" else None,
    narrate_view=lambda view: f"you hold {len(view['hand'])}",
    draw=draw,
    rules_text="## Hooked\n\nAll the rules.",
    check_rules={"low_wins": True},
)
EVERY_CARD = "".join(f"{number}\n" for number in range(1, 25)) * 3


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    info = tmp_path / "site" / "outside-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: outside\nVersion: 1.0\n")
    entries = "plain = outside:PLAIN\nhooked = outside:HOOKED\nbroken = absent:GAME\nleaving = leaving:GAME"
    (info / "entry_points.txt").write_text(f"[arena.games]\n{entries}\n")
    (info.parent / "leaving.py").write_text("raise SystemExit('no licence')")
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.setitem(sys.modules, "outside", sys.modules[__name__])
    yield
    get_game.cache_clear()


def play(arena, game):
    text = arena("play", game, "human", "random", "--sandbox", "none", input=EVERY_CARD).stdout
    with Home(arena.home) as home:
        match = matches.get(home, 1)
    return text, replay_of(match.division, match.deal, match.record, match.names)


def test_a_game_without_hooks_shows_every_field_of_every_event_and_view(arena):
    text, replay = play(arena, "plain")
    for told in (text, arena("replay", 1).stdout, replay.frames[1].said):
        assert [event for event in LOOKALIKES if json.dumps(event) not in told] == []
    assert "owed 0" in text
    assert replay.frames[1].table is None
    assert game_model(PLAIN).model_validate({"view": {"any": 1}, "events": LOOKALIKES}).events == LOOKALIKES


def test_a_games_own_hooks_tell_draw_and_check_it(arena):
    check_game(HOOKED)
    text, replay = play(arena, "hooked")
    assert "takes it" in text
    assert "you hold 3" in text
    assert replay.frames[2].said.endswith("takes it")
    assert [len(seat.hand) for seat in replay.frames[1].table.seats] == [2, 3]
    assert arena("rules", "hooked").stdout == "## Hooked\n\nAll the rules.\n"
    assert "hooked, house rules" in arena("check", "random", "--game", "hooked", "--sandbox", "none").stdout


def test_a_game_that_does_not_load_is_named_when_asked_for_and_stops_nothing_else(arena):
    arena.write("mine/bot.py", BOT)
    arena.write("mine/bot.toml", 'run = "python3 bot.py"\ngames = ["down-under", "Broken", "leaving"]')
    assert "Submitted mine" in arena("submit", "mine", "--sandbox", "none").stdout
    arena.write("t.toml", 'bots = ["*", "random"]\n[[division]]\ngame = "down-under"')
    assert "would play 200 matches" in arena("run", "t.toml", "--dry-run").stdout
    listed = arena("rules").stdout
    assert "broken · the game broken could not be loaded" in listed
    assert "plain · 2 to 6 seats" in listed

    assert "absent:GAME" in arena.error("submit", "mine", "--game", "broken")
    assert "no licence" in arena.error("rules", "leaving")
    arena.write("mine/bot.toml", 'run = "python3 bot.py"\ngames = "broken"')
    assert "the game broken could not be loaded" in arena.error("check", "./mine")
