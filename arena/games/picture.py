"""What a game's `draw` gives. The replay page lays it out, and hides what its viewer may not see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class CardPicture:
    face: str
    """In its middle: up to three characters."""
    corner: str
    """On one line or two."""
    label: str
    """For a screen reader."""
    colour: Literal["black", "red", "blue", "purple"] = "black"


@dataclass(frozen=True, kw_only=True)
class PiecePicture:
    letter: str
    """One character, for a terminal."""
    colour: Literal["black", "white", "red", "yellow", "blue", "green"]
    face: str = ""
    """A sign to draw in that colour. Without one, the piece is a disc."""
    label: str = ""
    """For a screen reader. Without one, the colour is read."""


@dataclass(frozen=True, kw_only=True)
class SeatPicture:
    hand: Sequence[CardPicture] = ()
    is_face_up: bool = False
    """Whether every seat sees the hand, as at a showdown."""
    just_drawn: int = 0
    """So many cards at the end of the hand have just come from the stock."""
    text: str = ""
    """Beside the bot's name, for all to see."""
    piece: PiecePicture | None = None
    """One of its own pieces, which stands beside its name."""
    chips: tuple[int, int] | None = None
    """Those that it has, and those that it began with."""
    is_out: bool = False
    sees: str = ""
    """The position as only this seat may see it, shown in a fixed font."""


@dataclass(frozen=True, kw_only=True)
class GridPicture:
    """A board that every seat may see."""

    rows: Sequence[Sequence[PiecePicture | None]]
    """From the top. None is an empty cell."""
    last: Sequence[tuple[int, int]] = ()
    """The row and the column of each cell that the last move touched."""
    winning: Sequence[tuple[int, int]] = ()
    """The cells of the line that has decided the match."""
    near_seat: int | None = None
    """The seat that plays from the bottom row, if one does. The board is turned for any other."""
    look: Literal["plain", "chequered", "lines", "holes", "hexagons"] = "plain"
    row_names: Sequence[str] = ()
    column_names: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class DialPicture:
    """The one value that play turns on."""

    face: str
    caption: str
    look: Literal["plain", "alarm", "black", "red"] = "plain"


@dataclass(frozen=True, kw_only=True)
class Picture:
    seats: Sequence[SeatPicture]
    pile: Sequence[CardPicture] = ()
    """The top card last."""
    pile_name: str = "pile"
    """Its caption. With "", the table has no place for a pile."""
    just_played: bool = False
    """Whether the top card has just come from the mover's hand."""
    stock: int | None = None
    dial: DialPicture | None = None
    grid: GridPicture | None = None
    text: str = ""
    """The position as every seat may see it, shown in a fixed font."""
    status: str = ""
    aim: str = ""
    """How the match is won under its rules."""
    cause: str = ""
    """Which rule the latest events follow from. Every seat is shown it."""
    spelling: Mapping[str, str] = field(default_factory=dict, hash=False)
    """For the captions: by a card's name in the events, how the table writes it."""

    @property
    def is_board(self) -> bool:
        """Whether it shows a grid or text, in place of a table with cards."""
        return bool(self.grid or self.text or any(seat.sees for seat in self.seats))
