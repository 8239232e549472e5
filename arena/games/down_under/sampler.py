"""From what one seat has seen to full states that agree with it."""

from collections.abc import Callable
from random import Random

from arena.games.cards.sampling import dealer, last_round
from arena.games.down_under.rules import DownUnder
from arena.games.game import Seen, State


def sampler(seen: Seen) -> Callable[[Random], State]:
    state = DownUnder(b"", seen.seats, seen.rules)
    hidden, deal, events = last_round(seen, state.deck)
    for event in events:
        if event["event"] == "play":
            hidden.play(event["seat"], event["card"])
        elif event["event"] == "draw":
            hidden.draw(event["seat"], event["cards"])

    view = seen.view
    state.round, state.first = deal["round"], deal["first"]
    state.total, state.direction = view["total"], view["direction"]
    state.to_play, state.doubled = view["to_play"], view["doubled"]
    state.chips, state.out = list(view["chips"]), list(view["out"])
    state.gone = [event["seat"] for event in seen.events if event["event"] == "out"]
    state.moves_made = sum(event["event"] == "play" for event in seen.events)
    return dealer(state, seen, hidden)
