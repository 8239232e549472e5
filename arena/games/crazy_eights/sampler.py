"""From what one seat has seen to full states that agree with it."""

from collections.abc import Callable
from random import Random

from arena.games.cards.sampling import dealer, last_round
from arena.games.crazy_eights.rules import PLAYABLE, QUEEN, CrazyEights
from arena.games.game import Seen, State


def sampler(seen: Seen) -> Callable[[Random], State]:
    state = CrazyEights(b"", seen.seats, seen.rules)
    rules = seen.rules

    def punishes(card: str) -> bool:
        if card == QUEEN:
            return bool(rules["queen_draws_five"])
        return card[0] == "2" and bool(rules["twos_draw_two"])

    hidden, deal, events = last_round(seen, state.deck)
    hidden.turn_up(deal["top"])
    playable, owing, has_drawn = PLAYABLE[deal["top"]], punishes(deal["top"]), False
    for event in events:
        kind = event["event"]
        if kind == "play":
            card = event["card"]
            hidden.play(event["seat"], card, just_drawn=has_drawn)
            playable, owing, has_drawn = PLAYABLE[card[0] + event["suit"]], punishes(card), False
        elif kind == "pass":
            has_drawn = False
        elif kind == "draw":
            # A penalty shows nothing about the hand: a seat may take it while holding a two.
            has_drawn, owing = not owing, False
            if has_drawn:
                hidden.lacks(event["seat"], playable)
            hidden.draw(event["seat"], event["cards"])
            # The one playable card among these, if any came, is played at once.
            if has_drawn and rules["draw_until_playable"]:
                hidden.lacks(event["seat"], playable)

    view, state.buried = seen.view, 0
    state.round, state.scores = deal["round"], list(view["scores"])
    state.top, state.suit, state.direction = view["top"], view["suit"], view["direction"]
    state.owed, state.drawn, state.has_drawn = view["owed"], view["drawn"], has_drawn
    state.moves_made = sum(event["event"] in ("play", "draw", "pass") for event in seen.events)
    return dealer(state, seen, hidden)
