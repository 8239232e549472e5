"""Counts the cards, and weighs what a move leaves in its own hand against what it leaves the next seat."""

import json
import random
import sys
from collections import Counter
from typing import Any

Message = dict[str, Any]


class Count:
    """The cards that are not among the discards, kept up from the events."""

    def __init__(self, deck: list[str]) -> None:
        self.deck = Counter(deck)
        self.live = self.deck.copy()
        self.top = ""

    def follow(self, events: list[Message]) -> None:
        for event in events:
            kind = event["event"]
            if kind == "play":
                self.top = event["card"]
                self.live[self.top] -= 1
            elif kind in ("deal", "reshuffle"):
                self.live = self.deck.copy()
                if kind == "deal":
                    self.top = event.get("top", "")
                if self.top:
                    self.live[self.top] -= 1

    def unseen(self, hand: list[str]) -> dict[str, int]:
        """How many of each card are in the stock or in other hands."""
        unseen = dict(self.live)
        for card in hand:
            unseen[card] -= 1
        return unseen


def chance_of_none(wanted: int, cards: int, held: int) -> float:
    """The chance that a hand of `held` out of `cards` has none of the `wanted` ones."""
    chance = 1.0
    for taken in range(min(held, cards)):
        chance *= max(cards - wanted - taken, 0) / (cards - taken)
    return chance


class DownUnder:
    """Saves the cards that add nothing for the end of the round, and then squeezes the next seat."""

    def __init__(self, seats: int, rules: Message) -> None:
        lobo = rules["deck"] == "lobo"
        deck = [str(value) for value in range(2, 10)] * (3 if lobo else 4) + ["10"] * (8 if lobo else 0)
        deck += ["11", "22", "33", "44", "55", "66", "76", *["-10", "0", "x2"] * 4, *["reverse"] * 5]
        self.count = Count(deck)
        self.values = {card: 0 if card in ("reverse", "x2") else int(card) for card in deck}
        self.repeats_cost = rules["repeats_cost"]

    def choose(self, legal: list[str], view: Message) -> str:
        unseen = self.count.unseen(view["hand"])
        return max(legal, key=lambda card: self.merit(card, view, unseen))

    def merit(self, card: str, view: Message, unseen: dict[str, int]) -> float:
        """What playing the card gains, in chips."""
        total = view["total"] + self.values[card]
        merit = -self.worth(card) - self.costs(card, view["total"])
        if total > 77:
            return merit
        if view["to_play"] == 2:
            kept = view["hand"].copy()
            kept.remove(card)
            return merit - all(other == "x2" or self.costs(other, total) for other in kept)
        doubled = card == "x2"
        safe = sum(
            copies
            for other, copies in unseen.items()
            if not self.costs(other, total) and not (doubled and other == "x2")
        )
        cards = sum(unseen.values())
        stuck = chance_of_none(safe, cards, 5)
        if doubled:
            stuck += 5 * safe / cards * chance_of_none(safe - 1, cards - 1, 4)  # just one safe card
        return merit + 0.5 * stuck

    def worth(self, card: str) -> float:
        """What a card is worth in the hand, in chips."""
        value = self.values[card]
        if value <= 0:
            return {"x2": 0.3, "-10": 0.15}.get(card, 0.25)
        return -0.01 * value if value <= 10 else -0.05 - 0.001 * value

    def costs(self, card: str, total: int) -> bool:
        value = self.values[card]
        total += value
        return total > 77 or (total % 11 == 0 and total != 0 and (value != 0 or self.repeats_cost))


class CrazyEights:
    """Saves its eights, and leads towards cards that it holds and the others probably lack."""

    def __init__(self, seats: int, rules: Message) -> None:
        deck = [rank + suit for suit in "CDHS" for rank in "A23456789TJQK"]
        self.count = Count(deck if seats <= 5 else deck * 2)
        self.rules = rules

    def choose(self, legal: list[str], view: Message) -> str:
        unseen = self.count.unseen(view["hand"])
        return max(legal, key=lambda move: self.merit(move, view, unseen))

    def merit(self, move: str, view: Message, unseen: dict[str, int]) -> float:
        if move in ("draw", "pass"):
            return -100.0
        rank, suit = move[0], move[-1]
        kept = view["hand"].copy()
        kept.remove(move[:2])
        mine = sum(card[0] != "8" and card[1] == suit for card in kept)
        theirs = sum(copies for card, copies in unseen.items() if card[0] in (rank, "8") or card[1] == suit)
        merit: float = mine - 0.25 * theirs * 52 / self.count.deck.total()
        if rank == "8":
            return merit - 20
        return merit + 3 * self.attacks(move)

    def attacks(self, card: str) -> bool:
        """Whether the card costs the next seat its turn."""
        return bool(
            (card == "QS" and self.rules["queen_draws_five"])
            or (card[0] == "2" and self.rules["twos_draw_two"])
            or (card[0] == "J" and self.rules["jacks_skip"])
        )


STRATEGIES: dict[str, type[DownUnder | CrazyEights]] = {"down-under": DownUnder, "crazy-eights": CrazyEights}


class Bot:
    """Answers the arena's messages."""

    def __init__(self) -> None:
        self.strategy: DownUnder | CrazyEights | None = None
        self.rng = random.Random()

    def answer(self, message: Message) -> Message | None:
        if message["type"] == "hello":
            if message["game"] in STRATEGIES:
                self.strategy = STRATEGIES[message["game"]](message["seats"], message["rules"])
            return {"ready": True}
        if message["type"] == "start":
            self.rng.seed(message["seed"])
        elif message["type"] == "turn":
            return {"id": message["id"], "move": self.choose(message)}
        return None

    def choose(self, turn: Message) -> str:
        legal: list[str] = turn["legal"]
        if self.strategy is None:
            return self.rng.choice(legal)
        self.strategy.count.follow(turn["events"])
        return self.strategy.choose(legal, turn["view"])


if __name__ == "__main__":
    bot = Bot()
    for line in sys.stdin:
        if reply := bot.answer(json.loads(line)):
            print(json.dumps(reply), flush=True)
