"""For each built-in game, from what one seat has seen to full states that agree with it."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from random import Random

from arena.games.cards import Piles
from arena.games.crazy_eights import PLAYABLE, QUEEN, CrazyEights
from arena.games.down_under import DownUnder
from arena.games.game import Event, Seen, State
from arena.games.hidden import Hidden


def down_under(seen: Seen) -> Callable[[Random], State]:
    state = DownUnder(b"", seen.seats, seen.rules)
    hidden, deal, events = _last_round(seen, state.deck)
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
    return _dealer(state, seen, hidden)


def crazy_eights(seen: Seen) -> Callable[[Random], State]:
    state = CrazyEights(b"", seen.seats, seen.rules)
    rules = seen.rules

    def punishes(card: str) -> bool:
        return bool(rules["queen_draws_five"] if card == QUEEN else card[0] == "2" and rules["twos_draw_two"])

    hidden, deal, events = _last_round(seen, state.deck)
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

    view = seen.view
    state.round, state.scores = deal["round"], list(view["scores"])
    state.top, state.suit, state.direction = view["top"], view["suit"], view["direction"]
    state.owed, state.drawn, state.has_drawn = view["owed"], view["drawn"], has_drawn
    state.moves_made = sum(event["event"] in ("play", "draw", "pass") for event in seen.events)
    return _dealer(state, seen, hidden)


def _last_round(seen: Seen, deck: Sequence[str]) -> tuple[Hidden, Event, Sequence[Event]]:
    """The hidden cards as the current round was dealt, its `deal` event, and the events since."""
    start = next(at for at in reversed(range(len(seen.events))) if seen.events[at]["event"] == "deal")
    deal = seen.events[start]
    hidden = Hidden(deck, seen.seats, seen.seat)
    for seat, hand in enumerate(deal["hands"]):
        hidden.draw(seat, hand)
    return hidden, deal, seen.events[start + 1 :]


def _dealer(public: DownUnder | CrazyEights, seen: Seen, hidden: Hidden) -> Callable[[Random], State]:
    """Complete a state that is right in all but its cards."""
    public.to_move = seen.seat
    public.opening = []
    hand = list(seen.view["hand"])

    def sample(rng: Random) -> State:
        state = deepcopy(public)
        state.hands, stock = hidden.deal(rng)
        state.hands[seen.seat] = hand.copy()
        state.deal = rng.randbytes(32)
        state.piles = Piles(state.deal, state.round, stock, hidden.discards.copy())
        return state

    return sample
