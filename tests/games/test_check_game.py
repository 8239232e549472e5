"""The shipped suite names each way in which a game can be broken."""

import random
import subprocess
import sys
from dataclasses import replace
from typing import Literal, NotRequired, TypedDict

import pytest

from arena.base.bundled import PACKAGE
from arena.games import Option, Picture, SeatPicture, get_game
from arena.games.testing import check_game
from tests.games.plugin.high_card import GAME, HighCard


def with_state(**methods):
    return replace(GAME, start=type("Changed", (HighCard,), methods))


def with_event(event):
    return with_state(play=lambda self, move: [*HighCard.play(self, move), event()])


def with_view(extra):
    return with_state(view=lambda self, seat: HighCard.view(self, seat) | extra(self))


def lenient(self, move):
    return HighCard.play(self, move) if move in self.legal_moves() else []


def spoiling(self, move):
    self.tricks[0] += move not in self.legal_moves()
    return HighCard.play(self, move)


def endless(self, move):
    if move not in self.legal_moves():
        raise ValueError(move)
    return []


def off_the_table(self, move):
    events = HighCard.play(self, move)
    self.to_move = -1
    return events


def sharing(self, memo):
    twin = object.__new__(type(self))
    vars(twin).update(vars(self))
    return twin


def hiding_in_place(events, seat):
    for event in events:
        event.pop("hands", None)
    return events


def stateful_start(deal, seats, rules):
    return HighCard(random.randbytes(32), seats, rules)


def greedy_start(deal, seats, rules):
    rules["started"] = True
    return HighCard(deal, seats, rules)


class SparseView(TypedDict):
    hand: "list[str]"
    trick: "list[str]"
    tricks: "list[int]"
    trumps: "NotRequired[str]"


def test_a_field_that_is_not_required_may_be_left_out():
    assert check_game(replace(GAME, view_type=SparseView), matches=1) is None


class OnlyPlays(TypedDict):
    event: Literal["play"]
    seat: int
    card: str


class WrongView(TypedDict):
    hand: list[int]
    trick: list[str]
    tricks: list[int]


BROKEN = [
    (replace(GAME, start=stateful_start), "the same deal and moves give another match"),
    (with_event(lambda: {"event": "luck", "roll": random.random()}), "plays the same move differently"),
    (with_state(play=lenient), "is accepted. It must raise ValueError"),
    (
        with_state(play=lambda self, move: HighCard.play(self, {m: m for m in self.legal_moves()}[move])),
        "KeyError",
    ),
    (with_state(play=spoiling), "changes the state"),
    (with_state(play=endless), "does not end"),
    (with_state(play=off_the_table), "to_move is -1"),
    (with_state(legal_moves=lambda self: HighCard.legal_moves(self) * 2), "hold a move twice"),
    (with_state(legal_moves=lambda self: []), "has no legal move"),
    (with_state(legal_moves=lambda self: HighCard.legal_moves(self) or ["1"]), "the match is over, and has"),
    (with_state(legal_moves=lambda self: [*map(int, HighCard.legal_moves(self))]), "a list of strings"),
    (with_state(places=lambda self: list(range(len(self.hands)))), "the places"),
    (with_state(places=lambda self: [1]), "the places"),
    (with_state(places=lambda self: [1, 1, 2][: len(self.hands)]), "3 seats.*the places"),
    (with_state(__deepcopy__=sharing), "playing on a deep copy changes the state itself"),
    (with_view(lambda self: {"tricks": self.tricks}), "after it has returned it"),
    (with_view(lambda self: {"seen": {"1"}}), "a view is no object of JSON values"),
    (with_view(lambda self: {"by_seat": {0: 1}}), "a view is no object of JSON values"),
    (with_view(lambda self: {"odds": float("nan")}), "a view is no object of JSON values"),
    (with_view(lambda self: {"odds": 1 / (6 - len(self.hands))}), "6 seats.*ZeroDivisionError"),
    (with_view(lambda self: {"odds": 1 / (self.best is max)}), '"low_wins": true.*ZeroDivisionError'),
    (with_event(lambda: {"kind": "trick"}), "an event does not name its type"),
    (replace(GAME, conceal=hiding_in_place), "conceal changes events in place"),
    (replace(GAME, conceal=lambda events, seat: [e for e in events if "card" in e]), "does not pass on"),
    (replace(GAME, min_seats=1), "min_seats"),
    (
        replace(GAME, options=(*GAME.options, Option("jokers", 0, "", minimum=1))),
        "the default of the option jokers",
    ),
    (
        replace(GAME, adjust_rules=lambda seats, rules, given: {"low_wins": not rules["low_wins"]}),
        "adjust_rules",
    ),
    (replace(GAME, check_rules={"high_wins": True}), "unknown rule"),
    (replace(GAME, narrate=lambda event, names: names[event["seat"]]), "KeyError"),
    (replace(GAME, narrate=lambda event, names: 7), "narrate gives 7"),
    (replace(GAME, narrate_view=lambda view: view), "narrate_view"),
    (replace(GAME, draw=lambda scene: Picture(seats=[])), "a SeatPicture for each seat"),
    (replace(GAME, event_types=(OnlyPlays,)), "an event does not fit the game's types: {'event': 'deal'"),
    (replace(GAME, view_type=WrongView), "a view does not fit"),
    (replace(GAME, sampler=lambda seen: lambda rng: HighCard(b"", seen.seats, seen.rules)), "the sampler"),
    (replace(GAME, start=greedy_start), "changes its rules"),
    (replace(GAME, conceal=lambda events, seat: iter(events)), "conceal must give a list"),
    (replace(GAME, adjust_rules=lambda seats, rules, given: {**rules, "more": 1}), "adds or drops an option"),
    (
        replace(GAME, draw=lambda scene: Picture(seats=[SeatPicture(hand=v["hand"]) for v in scene.views])),
        "draw must",
    ),
    (replace(GAME, rules_text=["a"]), "rules_text"),
    (replace(GAME, view_type=dict), "must be TypedDicts"),
    ("high-card", "it is not a Game"),
]


@pytest.mark.parametrize(("game", "cause"), BROKEN, ids=[cause for _, cause in BROKEN])
def test_a_broken_game_is_refused_with_the_cause(game, cause):
    with pytest.raises(AssertionError, match=f"^high-card.*{cause}"):
        check_game(game)


def test_a_failure_gives_the_seed_and_the_moves_that_lead_to_it():
    with pytest.raises(AssertionError, match=r"seed '2-0', after the moves \['\d+'\]: to_move is -1"):
        check_game(with_state(play=off_the_table))


@pytest.mark.parametrize("name", ["down-under", "crazy-eights"])
def test_no_optional_part_is_demanded(name):
    bare = {"sampler": None, "narrate": None, "narrate_view": None, "draw": None, "view_type": None}
    assert check_game(replace(get_game(name), **bare, event_types=(), check_rules={}), matches=1) is None


def test_the_suite_needs_only_the_standard_library_and_works_without_asserts():
    code = "from arena.games.testing import check_game; check_game(None)"
    done = subprocess.run(
        [sys.executable, "-SO", "-c", code], cwd=PACKAGE.parent, capture_output=True, text=True
    )
    assert done.stderr.endswith("AssertionError: None: it is not a Game.\n")
