"""The views and events of the built-in games. A card that a seat may not see is "?"."""

from typing import Annotated, Literal

from pydantic import Field

from arena.protocol.messages import Model


class Draw(Model):
    """All the cards of one draw. The list may be empty."""

    event: Literal["draw"]
    seat: int
    cards: list[str]


class Reshuffle(Model):
    """The discards under the top card became the stock."""

    event: Literal["reshuffle"]


class Forfeit(Model):
    """This seat's bot made a fault."""

    event: Literal["forfeit"]
    seat: int


class DownUnderDeal(Model):
    """A round begins."""

    event: Literal["deal"]
    round: int
    first: int
    hands: list[list[str]]


class DownUnderPlay(Model):
    """A card, and the total after it."""

    event: Literal["play"]
    seat: int
    card: str
    total: int


class Chip(Model):
    """The seat paid a chip and has this many left."""

    event: Literal["chip"]
    seat: int
    chips: int


class Out(Model):
    """The seat owed a chip and had none."""

    event: Literal["out"]
    seat: int


class DownUnderView(Model):
    hand: list[str]
    total: int
    direction: Literal[1, -1]
    to_play: Literal[1, 2] = Field(description="The cards still to play in this turn.")
    doubled: bool = Field(description="True on both moves after an x2.")
    chips: list[int]
    out: list[bool]
    stock: int


class DownUnder(Model):
    """The `view` and `events` of a Down Under message."""

    view: DownUnderView | None = None
    events: list[
        Annotated[
            DownUnderDeal | DownUnderPlay | Chip | Out | Draw | Reshuffle | Forfeit,
            Field(discriminator="event"),
        ]
    ]


class CrazyEightsDeal(DownUnderDeal):
    """A round begins."""

    top: str


class CrazyEightsPlay(Model):
    """A card, and the suit to follow after it."""

    event: Literal["play"]
    seat: int
    card: str
    suit: Literal["C", "D", "H", "S"]


class Pass(Model):
    """The seat drew, and played nothing."""

    event: Literal["pass"]
    seat: int


class Skip(Model):
    """The seat lost its turn to a jack."""

    event: Literal["skip"]
    seat: int


class Score(Model):
    """With `points`, the totals after a round."""

    event: Literal["score"]
    scores: list[int]


class CrazyEightsView(Model):
    hand: list[str]
    top: str
    suit: Literal["C", "D", "H", "S"]
    direction: Literal[1, -1]
    owed: int = Field(description="The cards that `draw` would take as a penalty, else 0.")
    drawn: str = Field(description="The card just drawn, else empty.")
    hand_sizes: list[int]
    stock: int
    scores: list[int]


class CrazyEights(Model):
    """The `view` and `events` of a Crazy Eights message."""

    view: CrazyEightsView | None = None
    events: list[
        Annotated[
            CrazyEightsDeal | CrazyEightsPlay | Pass | Skip | Score | Draw | Reshuffle | Forfeit,
            Field(discriminator="event"),
        ]
    ]
