"""The shapes of the view and the events. A card that a seat may not see is "?"."""

from typing import Annotated, Literal, TypedDict

from arena.games.cards.events import Draw, Reshuffle


class DownUnderDeal(TypedDict):
    """A round begins."""

    event: Literal["deal"]
    round: int
    first: int
    hands: list[list[str]]


class DownUnderPlay(TypedDict):
    """A card, and the total after it."""

    event: Literal["play"]
    seat: int
    card: str
    total: int


class Chip(TypedDict):
    """The seat paid a chip and has this many left."""

    event: Literal["chip"]
    seat: int
    chips: int


class Out(TypedDict):
    """The seat owed a chip and had none."""

    event: Literal["out"]
    seat: int


class DownUnderView(TypedDict):
    hand: list[str]
    total: int
    direction: Literal[1, -1]
    to_play: Annotated[Literal[1, 2], "The cards still to play in this turn."]
    doubled: Annotated[bool, "True on both moves after an x2."]
    chips: list[int]
    out: list[bool]
    stock: int


EVENT_TYPES = (DownUnderDeal, DownUnderPlay, Chip, Out, Draw, Reshuffle)
