"""What follows from a game's facts: openings, the move limit, and what `check_game` holds it to."""

from dataclasses import replace

import pytest

from arena.games import Game, Option
from arena.games.keys import derive
from arena.games.stepping import SteppedMatch
from arena.games.testing import check_game


class Race:
    """Add 1, 2 or 3 in turn. Whoever reaches the goal wins."""

    def __init__(self, deal, seats, rules):
        self.left, self.to_move, self.opening, self.last = rules["goal"], 0, [], 0

    def legal_moves(self):
        return [str(step) for step in (1, 2, 3) if step <= self.left]

    def play(self, move):
        if move not in self.legal_moves():
            raise ValueError(move)
        self.left, self.last = self.left - int(move), self.to_move
        self.to_move = 1 - self.last if self.left else None
        return [{"event": "step", "seat": self.last, "step": move}]

    def view(self, seat):
        return {"left": self.left}

    def places(self):
        return [2, 1] if self.last else [1, 2]


RACE = Game(
    name="race",
    summary="",
    start=Race,
    options=(Option("goal", 40, ""),),
    max_seats=2,
    has_chance=False,
    has_secrets=False,
)


def begun(number, game=RACE, **rules):
    match = SteppedMatch(game, derive(b"", str(number)), 2, game.rules(2, rules))
    match.begin()
    return match


def test_the_deal_picks_the_first_moves_and_a_bot_sees_them_as_events():
    openings = [begun(number, opening_moves=9).moves for number in range(100)]
    assert ({len(each) for each in openings}, len({*map(tuple, openings)})) == ({9}, 100)
    match = begun(0)
    assert match.moves == openings[0][:4]
    assert [event.get("step", event["event"]) for event in match.news(0)] == [*match.moves, "opening_over"]


def test_without_opening_moves_the_players_make_every_move():
    assert (begun(0, opening_moves=0).moves, begun(0, opening_moves=0).news(0)) == ([], [])


@pytest.mark.parametrize("goal", range(2, 9))
def test_an_opening_leaves_the_players_a_choice(goal):
    for number in range(30):
        match = begun(number, goal=goal, opening_moves=100)
        assert (match.seat is not None, match.legal) == (True, ["1", "2"])


def test_a_game_that_does_not_say_that_it_has_no_chance_gets_no_opening():
    game = Game(name="race", summary="", start=Race, options=RACE.options[:1], has_secrets=False)
    assert (list(game.rules(2)), begun(0, game).moves) == (["goal"], [])


def test_a_match_ends_at_the_move_limit_as_it_stands():
    game = replace(RACE, move_limit=7)
    match = begun(0, game)
    while match.seat is not None:
        match.play("1")
    assert (len(match.moves), match.state.places()) == (7, [1, 2])
    check_game(game)


def test_check_game_holds_a_game_to_its_facts():
    def by_deal(deal, seats, rules):
        return Race(deal, seats, {"goal": 40 + deal[0]})

    with pytest.raises(AssertionError, match="has_chance is False"):
        check_game(replace(RACE, start=by_deal))
    with pytest.raises(AssertionError, match="has_secrets is False"):
        check_game(
            replace(RACE, conceal=lambda events, seat: [each for each in events if each["event"] != "step"])
        )
    with pytest.raises(TypeError, match="needs either `conceal`"):
        replace(RACE, has_secrets=True)


def test_an_option_can_be_zero_or_a_fraction():
    assert [
        Option("n", 3, "", minimum=0).read("0"),
        Option("n", 0, "").read(0),
        Option("x", 1.5, "").read(".25"),
    ] == [0, 0, 0.25]
    with pytest.raises(ValueError, match="a whole number from 1"):
        Option("n", 3, "").read(0)
