"""Whole matches as text, so that any change of the rules shows as a diff.

Stored matches are replayed by these rules: a change here needs a new `revision` of the game. To write the
files afresh, run `python -m tests.games.test_playthroughs`.
"""

import json
from pathlib import Path

import pytest

from arena.games import get_game, new_match
from arena.games.keys import key_from_seed, stand_in_move

FOLDER = Path(__file__).parent / "playthroughs"
HOUSE_RULES = dict.fromkeys(
    ["twos_draw_two", "jacks_skip", "aces_reverse", "draw_until_playable", "points"], True
)
MATCHES = {
    "down-under": ("down-under", 2, {}),
    "down-under-lobo": ("down-under", 8, {"deck": "lobo", "repeats_cost": True}),
    "crazy-eights": ("crazy-eights", 2, {}),
    "crazy-eights-house-rules": ("crazy-eights", 4, HOUSE_RULES),
    "crazy-eights-two-decks": ("crazy-eights", 6, {"queen_draws_five": False}),
}


def fields(values):
    return " ".join(
        f"{key}={json.dumps(value, separators=(',', ':'))}" for key, value in values.items()
    ).replace('"', "")


def told(events):
    return [
        f"    {event['event']} {fields({k: v for k, v in event.items() if k != 'event'})}".rstrip()
        for event in events
    ]


def playthrough(title):
    game, seats, rules = MATCHES[title]
    state = new_match(game, seats=seats, rules=rules, seed=title)
    lines = [f"{game}, revision {get_game(game).revision}, {seats} seats, seed {title}"]
    lines += [fields(get_game(game).rules(seats, rules)), *told(state.opening)]
    index = 0
    while (seat := state.to_move) is not None:
        move = stand_in_move(key_from_seed(title), index, state.legal_moves())
        lines += [f"{index}. seat {seat} sees {fields(state.view(seat))}"]
        lines += [f"  {move} out of {' '.join(state.legal_moves())}", *told(state.play(move))]
        index += 1
    return "\n".join([*lines, fields({"places": state.places()}), ""])


@pytest.mark.parametrize("title", MATCHES)
def test_a_playthrough_is_as_checked_in(title):
    assert playthrough(title) == (FOLDER / f"{title}.txt").read_text()


if __name__ == "__main__":
    for title in MATCHES:
        (FOLDER / f"{title}.txt").write_text(playthrough(title))
