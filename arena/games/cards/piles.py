"""Dealing, drawing, and hiding the cards of other seats."""

from collections.abc import Sequence
from functools import cache

from arena.games.game import Event
from arena.games.keys import shuffled

HIDDEN = "?"


class Piles:
    """The stock and the discards of one round. The last card of each list is its top."""

    __slots__ = ("deal", "discards", "reshuffles", "round", "stock")

    def __init__(self, deal: bytes, round: int, stock: list[str], discards: list[str]) -> None:
        self.deal = deal
        self.round = round
        self.reshuffles = 0
        self.stock = stock
        self.discards = discards

    def copy(self) -> "Piles":
        twin = Piles(self.deal, self.round, self.stock.copy(), self.discards.copy())
        twin.reshuffles = self.reshuffles
        return twin

    def take(self, events: list[Event]) -> str | None:
        """The next card, or None if there is none. A reshuffle is added to `events`."""
        if not self.stock:
            if len(self.discards) < 2:
                return None
            self.reshuffles += 1
            self.stock = shuffled(self.discards[:-1], self.deal, self.round, self.reshuffles)[::-1]
            del self.discards[:-1]
            events.append({"event": "reshuffle"})
        return self.stock.pop()

    def take_several(self, count: int, events: list[Event]) -> list[str]:
        if count == 1 and self.stock:
            return [self.stock.pop()]
        cards: list[str] = []
        while len(cards) < count:
            card = self.take(events)
            if not card:
                break
            cards.append(card)
        return cards


def deal_round(
    deck: Sequence[str], deal: bytes, round: int, sizes: Sequence[int]
) -> tuple[list[list[str]], Piles]:
    """Shuffle, and give each seat from seat 0 up its whole hand off the top."""
    cards = shuffled(deck, deal, round)
    hands = []
    for size in sizes:
        hands.append(cards[:size])
        del cards[:size]
    cards.reverse()
    return hands, Piles(deal, round, cards, [])


@cache
def _hidden_draw(seat: int, count: int) -> Event:
    return {"event": "draw", "seat": seat, "cards": [HIDDEN] * count}


def conceal(events: Sequence[Event], seat: int) -> list[Event]:
    """Hide the cards that other seats were dealt or drew."""
    seen = []
    for event in events:
        kind = event["event"]
        if kind == "draw":
            if event["seat"] != seat:
                event = _hidden_draw(event["seat"], len(event["cards"]))
        elif kind == "deal":
            hands = [[HIDDEN] * len(hand) for hand in event["hands"]]
            hands[seat] = event["hands"][seat]
            event = {**event, "hands": hands}
        seen.append(event)
    return seen
