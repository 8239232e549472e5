"""Crazy Eights in which the queen of spades draws five."""

from arena.base.errors import BadInput
from arena.games.cards.piles import deal_round
from arena.games.game import MOVE_LIMIT, Event, Move, Option, Rules, View, illegal, places_by

RANKS = "A23456789TJQK"
SUITS = "CDHS"
DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)
POINTS = dict(zip(RANKS, (1, 2, 3, 4, 5, 6, 7, 50, 9, 10, 10, 10, 10), strict=True))
QUEEN = "QS"
TARGET_PER_SEAT = 50

MOVES = {card: [f"{card}:{suit}" for suit in SUITS] if card[0] == "8" else [card] for card in DECK}
# By the top card's rank and the suit to follow.
PLAYABLE = {
    rank + suit: frozenset(card for card in DECK if card[0] in (rank, "8") or card[1] == suit)
    for rank in RANKS
    for suit in SUITS
}
_CARD_AND_SUIT = {move: (card, move[-1]) for card in DECK for move in MOVES[card]}
_FOLLOWERS = {top: {suit: PLAYABLE[top[0] + suit] for suit in SUITS} for top in DECK}
_MAY_ACT = frozenset(card for card in DECK if card == QUEEN or card[0] in "2AJ")

OPTIONS = (
    Option("queen_draws_five", True, "the queen of spades makes the next seat draw five"),
    Option("twos_draw_two", False, "a two makes the next seat draw two, or add a two of its own"),
    Option("jacks_skip", False, "a jack makes the next seat lose its turn"),
    Option("aces_reverse", False, "an ace flips the direction"),
    Option("draw_until_playable", False, "a stuck seat draws until it has a card to play"),
    Option("points", False, "rounds go on until a seat has the target's points"),
    Option("target", 2 * TARGET_PER_SEAT, "with points, what ends the match; by default 50 for each seat"),
)


def adjust_rules(seats: int, rules: Rules, given: Rules) -> Rules:
    usual = TARGET_PER_SEAT * seats
    if "target" not in given:
        return rules | {"target": usual}
    # The rules of a hello name every option, and are welcome back as they are.
    complete = len(given) == len(OPTIONS) and rules["target"] == usual
    if not rules["points"] and not complete:
        raise BadInput('the rule "target" has no effect without "points". Set points to true, or remove it.')
    return rules


class CrazyEights:
    """One match of Crazy Eights."""

    to_move: int | None
    top: str
    suit: str
    direction: int
    owed: int
    has_drawn: bool
    drawn: str

    def __init__(self, deal: bytes, seats: int, rules: Rules) -> None:
        self.deal = deal
        self.seats = seats
        self.rules = rules
        self.deck = DECK if seats <= 5 else DECK * 2
        self.scores = [0] * seats
        self.moves_made = 0
        self.round = 0
        self._offered: tuple[Move, ...] = ()
        """The legal moves of this position, once they have been asked for."""
        self.opening: list[Event] = []
        self._begin_round(self.opening)

    def legal_moves(self) -> list[Move]:
        if self.to_move is None:
            return []
        playable = _FOLLOWERS[self.top][self.suit]
        if self.owed:
            twos = () if self.top == QUEEN else dict.fromkeys(self.hands[self.to_move])
            moves = [*(card for card in twos if card[0] == "2"), "draw"]
        elif not self.has_drawn:
            moves = []
            for card in self.hands[self.to_move]:
                if card in playable:
                    moves += MOVES[card]
            if not moves:
                moves = ["draw"]
            elif self.deck is not DECK:
                # With two decks, a hand can hold a card twice.
                moves = list(dict.fromkeys(moves))
        elif self.drawn not in playable:
            moves = ["pass"]
        else:
            moves = MOVES[self.drawn] + ([] if self.rules["draw_until_playable"] else ["pass"])
        self._offered = tuple(moves)
        return moves

    def play(self, move: Move) -> list[Event]:
        seat = self.to_move
        # Working out the legal moves again, after the referee has, would be a sixth of a match's cost.
        if seat is None or move not in (self._offered or self.legal_moves()):
            raise illegal(move, self.legal_moves())
        self._offered = ()
        events: list[Event] = []
        if move == "draw":
            self._draw(seat, events)
        elif move == "pass":
            events.append({"event": "pass", "seat": seat})
            self._end_turn(seat)
        else:
            card, suit = _CARD_AND_SUIT[move]
            self._discard(seat, card, suit, events)
        self.moves_made += 1
        if self.moves_made == MOVE_LIMIT:
            self.to_move = None
        return events

    def view(self, seat: int) -> View:
        return {
            "hand": self.hands[seat].copy(),
            "top": self.top,
            "suit": self.suit,
            "direction": self.direction,
            "owed": self.owed,
            "drawn": self.drawn if seat == self.to_move else "",
            "hand_sizes": [*map(len, self.hands)],
            "stock": len(self.piles.stock),
            "scores": self.scores.copy(),
        }

    def places(self) -> list[int]:
        return places_by(self.scores if self.rules["points"] else [-len(hand) for hand in self.hands])

    def __deepcopy__(self, memo: object) -> "CrazyEights":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.hands = [hand.copy() for hand in self.hands]
        twin.piles = self.piles.copy()
        twin.scores = self.scores.copy()
        return twin

    def _begin_round(self, events: list[Event]) -> None:
        first = self.round % self.seats
        self.round += 1
        sizes = [7 if self.seats == 2 else 5] * self.seats
        self.hands, self.piles = deal_round(self.deck, self.deal, self.round, sizes)
        stock = self.piles.stock
        self.buried = 0  # eights that were turned up, and lie under the first stock
        while stock[-1][0] == "8":
            stock.insert(0, stock.pop())
            self.buried += 1
        self.top = stock.pop()
        self.suit = self.top[1]
        self.piles.discards.append(self.top)
        self.direction = 1
        self.owed = 0
        hands = [hand.copy() for hand in self.hands]
        events.append({"event": "deal", "round": self.round, "first": first, "hands": hands, "top": self.top})
        self._take_effect((first - 1) % self.seats, events)

    def _draw(self, seat: int, events: list[Event]) -> None:
        cards = self.piles.take_several(self.owed or 1, events)
        if self.owed:
            self.owed = 0
            self._end_turn(seat)
        else:
            if self.rules["draw_until_playable"]:
                playable = PLAYABLE[self.top[0] + self.suit]
                while cards and cards[-1] not in playable:
                    card = self.piles.take(events)
                    if not card:
                        break
                    cards.append(card)
            self.has_drawn = True
            self.drawn = cards[-1] if cards else ""
        self.hands[seat] += cards
        events.append({"event": "draw", "seat": seat, "cards": cards})

    def _discard(self, seat: int, card: str, suit: str, events: list[Event]) -> None:
        hand = self.hands[seat]
        hand.remove(card)
        self.piles.discards.append(card)
        self.top, self.suit = card, suit
        events.append({"event": "play", "seat": seat, "card": card, "suit": suit})
        if hand:
            if card in _MAY_ACT:
                self._take_effect(seat, events)
            else:
                self._end_turn(seat)
            return
        self.owed = 0
        if self.rules["points"]:
            self.scores[seat] += sum(POINTS[left[0]] for held in self.hands for left in held)
            events.append({"event": "score", "scores": self.scores.copy()})
            if self.scores[seat] < int(self.rules["target"]):
                self._begin_round(events)
                return
        self.to_move = None

    def _take_effect(self, seat: int, events: list[Event]) -> None:
        """Do what the top card does, as played by `seat`, and give the turn on."""
        rank = self.top[0]
        if self.top == QUEEN and self.rules["queen_draws_five"]:
            self.owed = 5
        elif rank == "2" and self.rules["twos_draw_two"]:
            self.owed += 2
        elif rank == "A" and self.rules["aces_reverse"]:
            self.direction = -self.direction
        elif rank == "J" and self.rules["jacks_skip"]:
            seat = (seat + self.direction) % self.seats
            events.append({"event": "skip", "seat": seat})
        self._end_turn(seat)

    def _end_turn(self, seat: int) -> None:
        self.to_move = (seat + self.direction) % self.seats
        self.has_drawn = False
        self.drawn = ""
