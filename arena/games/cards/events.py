"""The events of a stock, and their words."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from arena.base.text import counted
from arena.games.cards.piles import HIDDEN
from arena.games.game import Event


class Draw(TypedDict):
    """All the cards of one draw. The list may be empty."""

    event: Literal["draw"]
    seat: int
    cards: list[str]


class Reshuffle(TypedDict):
    """The discards under the top card became the stock."""

    event: Literal["reshuffle"]


def narrate_stock(event: Event, names: Sequence[str]) -> str | None:
    match event:
        case {"event": "draw", "seat": seat, "cards": cards}:
            shown = counted(len(cards), "card") if HIDDEN in cards else " ".join(cards)
            return f"{names[seat]} draws {shown or 'nothing'}"
        case {"event": "reshuffle"}:
            return "the discards are shuffled into a new stock"
    return None
