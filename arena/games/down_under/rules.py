"""Down Under: add a card to a running total, and avoid multiples of 11 and anything over 77."""

from arena.games.cards.piles import deal_round
from arena.games.game import MOVE_LIMIT, Event, Move, Option, Rules, View, illegal, places_by

HAND_SIZE = 5
CHIPS = 3
HIGHEST_TOTAL = 77

_LOW = ("2", "3", "4", "5", "6", "7", "8", "9")
_OTHERS = ("11", "22", "33", "44", "55", "66", "76", *["-10"] * 4, *["0"] * 4, *["reverse"] * 5, *["x2"] * 4)
DECKS = {
    "standard": (*(card for card in _LOW for _ in range(4)), *_OTHERS),
    "lobo": (*(card for card in _LOW for _ in range(3)), *["10"] * 8, *_OTHERS),
}
VALUES = {card: 0 if card in ("reverse", "x2") else int(card) for card in DECKS["lobo"]}

OPTIONS = (
    Option("deck", "standard", '"lobo" has three each of 2 to 9 and eight 10s', ("standard", "lobo")),
    Option("repeats_cost", False, "0, reverse and x2 on a multiple of 11 cost a chip too"),
)


class DownUnder:
    """One match of Down Under."""

    to_move: int | None
    first: int
    total: int
    direction: int
    to_play: int
    doubled: bool

    def __init__(self, deal: bytes, seats: int, rules: Rules) -> None:
        self.deal = deal
        self.seats = seats
        self.deck = DECKS[str(rules["deck"])]
        self.repeats_cost = rules["repeats_cost"]
        self.chips = [CHIPS] * seats
        self.out = [False] * seats
        self.gone: list[int] = []  # seats in the order they went out
        self.moves_made = 0
        self.round = 0
        self.opening = [self._begin_round(0)]

    def legal_moves(self) -> list[Move]:
        if self.to_move is None:
            return []
        # For five cards, this loop is quicker than a dict.
        moves = []
        for card in self.hands[self.to_move]:
            if card not in moves:
                moves.append(card)
        if self.doubled and "x2" in moves:
            moves.remove("x2")
        return moves

    def play(self, move: Move) -> list[Event]:
        seat = self.to_move
        if seat is None or (self.doubled and move == "x2"):
            raise illegal(move, self.legal_moves())
        hand, piles = self.hands[seat], self.piles
        try:
            hand.remove(move)
        except ValueError:
            raise illegal(move, self.legal_moves()) from None
        piles.discards.append(move)
        value = VALUES[move]
        total = self.total = self.total + value
        if not value and move == "reverse":
            self.direction = -self.direction
        events: list[Event] = [{"event": "play", "seat": seat, "card": move, "total": total}]

        is_in = True
        if total > HIGHEST_TOTAL or (total % 11 == 0 and total != 0 and (value or self.repeats_cost)):
            events.append(self._pay(seat))
            is_in = not self.out[seat]
            if len(self.gone) == self.seats - 1:
                self.to_move = None
                return events

        if total > HIGHEST_TOTAL:
            events.append(self._begin_round(self._next_in_play(self.first, 1)))
        elif self.to_play == 2 and is_in:
            self.to_play = 1
        else:
            if is_in:
                is_plain = piles.stock and len(hand) == HAND_SIZE - 1
                cards = [piles.stock.pop()] if is_plain else piles.take_several(HAND_SIZE - len(hand), events)
                hand += cards
                events.append({"event": "draw", "seat": seat, "cards": cards})
            seat = (seat + self.direction) % self.seats
            self.to_move = self._next_in_play(seat, self.direction) if self.out[seat] else seat
            self.doubled = doubled = not value and move == "x2"
            self.to_play = 2 if doubled else 1

        self.moves_made += 1
        if self.moves_made == MOVE_LIMIT:
            self.to_move = None
        return events

    def view(self, seat: int) -> View:
        return {
            "hand": self.hands[seat].copy(),
            "total": self.total,
            "direction": self.direction,
            "to_play": self.to_play,
            "doubled": self.doubled,
            "chips": self.chips.copy(),
            "out": self.out.copy(),
            "stock": len(self.piles.stock),
        }

    def places(self) -> list[int]:
        scores = self.chips.copy()
        for order, seat in enumerate(self.gone):
            scores[seat] = order - self.seats
        return places_by(scores)

    def __deepcopy__(self, memo: object) -> "DownUnder":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.hands = [hand.copy() for hand in self.hands]
        twin.piles = self.piles.copy()
        twin.chips, twin.out, twin.gone = self.chips.copy(), self.out.copy(), self.gone.copy()
        return twin

    def _begin_round(self, first: int) -> Event:
        self.round += 1
        sizes = [0 if out else HAND_SIZE for out in self.out]
        self.hands, self.piles = deal_round(self.deck, self.deal, self.round, sizes)
        self.first = first
        self.to_move = first
        self.total = 0
        self.direction = 1
        self.to_play = 1
        self.doubled = False
        hands = [hand.copy() for hand in self.hands]
        return {"event": "deal", "round": self.round, "first": first, "hands": hands}

    def _pay(self, seat: int) -> Event:
        if self.chips[seat]:
            self.chips[seat] -= 1
            return {"event": "chip", "seat": seat, "chips": self.chips[seat]}
        self.out[seat] = True
        self.gone.append(seat)
        return {"event": "out", "seat": seat}

    def _next_in_play(self, seat: int, direction: int) -> int:
        seat = (seat + direction) % self.seats
        while self.out[seat]:
            seat = (seat + direction) % self.seats
        return seat
