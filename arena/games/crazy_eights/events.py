"""The shapes of the view and the events. A card that a seat may not see is "?"."""

from typing import Annotated, Literal, TypedDict

from arena.games.cards.events import Draw, Reshuffle


class CrazyEightsDeal(TypedDict):
    """A round begins."""

    event: Literal["deal"]
    round: int
    first: int
    hands: list[list[str]]
    top: str


class CrazyEightsPlay(TypedDict):
    """A card, and the suit to follow after it."""

    event: Literal["play"]
    seat: int
    card: str
    suit: Literal["C", "D", "H", "S"]


class Pass(TypedDict):
    """The seat drew, and played nothing."""

    event: Literal["pass"]
    seat: int


class Skip(TypedDict):
    """The seat lost its turn to a jack."""

    event: Literal["skip"]
    seat: int


class Score(TypedDict):
    """With `points`, the totals after a round."""

    event: Literal["score"]
    scores: list[int]


class CrazyEightsView(TypedDict):
    hand: list[str]
    top: str
    suit: Literal["C", "D", "H", "S"]
    direction: Literal[1, -1]
    owed: Annotated[int, "The cards that `draw` would take as a penalty, else 0."]
    drawn: Annotated[str, "The card just drawn, else empty."]
    hand_sizes: list[int]
    stock: int
    scores: list[int]


EVENT_TYPES = (CrazyEightsDeal, CrazyEightsPlay, Pass, Skip, Score, Draw, Reshuffle)
