"""Crazy Eights in words."""

from collections.abc import Sequence

from arena.games.cards.events import narrate_stock
from arena.games.game import Event, View
from arena.games.narration import plain_view

SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}


def narrate(event: Event, names: Sequence[str]) -> str | None:
    match event:
        case {"event": "deal", "round": number, "first": first, "top": top}:
            return f"round {number}: {names[first]} is first; the top card is {top}"
        case {"event": "play", "seat": seat, "card": card, "suit": suit}:
            named = f" and names {SUIT_NAMES[suit]}" if card[0] == "8" else ""
            return f"{names[seat]} plays {card}{named}"
        case {"event": "pass", "seat": seat}:
            return f"{names[seat]} passes"
        case {"event": "skip", "seat": seat}:
            return f"{names[seat]} is skipped"
        case {"event": "score", "scores": scores}:
            return "points: " + ", ".join(
                f"{name} {score}" for name, score in zip(names, scores, strict=True)
            )
    return narrate_stock(event, names)


def narrate_view(view: View) -> str:
    return plain_view({key: value for key, value in view.items() if value})
