"""High Card: each seat plays a card in turn, the highest takes the trick and leads, and most tricks win."""

from collections.abc import Sequence

from arena.games import Event, Game, Move, Option, Rules, View, shuffled

DECK = [str(number) for number in range(1, 25)]
HAND_SIZE = 3


class HighCard:
    def __init__(self, deal: bytes, seats: int, rules: Rules) -> None:
        cards = shuffled(DECK, deal)
        self.hands = [cards[seat * HAND_SIZE : (seat + 1) * HAND_SIZE] for seat in range(seats)]
        self.best = min if rules["low_wins"] else max
        self.trick: dict[int, str] = {}
        self.tricks = [0] * seats
        self.to_move: int | None = 0
        self.opening = [{"event": "deal", "hands": [hand.copy() for hand in self.hands]}]

    def legal_moves(self) -> list[Move]:
        return [] if self.to_move is None else self.hands[self.to_move].copy()

    def play(self, move: Move) -> list[Event]:
        seat = self.to_move
        if seat is None or move not in self.hands[seat]:
            raise ValueError(f"{move!r} is not a legal move")
        self.hands[seat].remove(move)
        self.trick[seat] = move
        events: list[Event] = [{"event": "play", "seat": seat, "card": move}]
        if len(self.trick) < len(self.hands):
            self.to_move = (seat + 1) % len(self.hands)
            return events
        winner = self.best(self.trick, key=lambda player: int(self.trick[player]))
        self.tricks[winner] += 1
        self.trick = {}
        self.to_move = winner if self.hands[winner] else None
        return [*events, {"event": "trick", "seat": winner}]

    def view(self, seat: int) -> View:
        return {"hand": self.hands[seat].copy(), "trick": [*self.trick.values()], "tricks": [*self.tricks]}

    def places(self) -> list[int]:
        return [1 + sum(other > mine for other in self.tricks) for mine in self.tricks]


def conceal(events: Sequence[Event], seat: int) -> list[Event]:
    def hide(deal: Event) -> Event:
        hands = [hand if other == seat else ["?"] * len(hand) for other, hand in enumerate(deal["hands"])]
        return deal | {"hands": hands}

    return [hide(event) if event["event"] == "deal" else event for event in events]


GAME = Game(
    name="high-card",
    summary="The highest card takes the trick.",
    start=HighCard,
    conceal=conceal,
    options=(Option("low_wins", False, "the lowest card takes the trick"),),
    max_seats=6,
)
