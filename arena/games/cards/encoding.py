"""What the card games' vectors have in common."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from arena.games.game import Seen


def counts(cards: Iterable[str], kinds: Iterable[str], most: int) -> list[float]:
    found = Counter(cards)
    return [found[kind] / most for kind in kinds]


def one_of(value: object, choices: Iterable[object]) -> list[float]:
    return [float(value == choice) for choice in choices]


def from_own_seat(seen: Seen, by_seat: Sequence[Any]) -> list[Any]:
    return [*by_seat[seen.seat :], *by_seat[: seen.seat]]


def discards(seen: Seen) -> list[str]:
    cards: list[str] = []
    for event in seen.events:
        match event:
            case {"event": "deal"}:
                cards = [event["top"]] if "top" in event else []
            case {"event": "play", "card": card}:
                cards.append(card)
            case {"event": "reshuffle"}:
                cards = cards[-1:]
    return cards
