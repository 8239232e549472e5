"""A decision in words and cards, from only what its seat could see."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.base.text import counted, one_line
from arena.games import CardPicture, Game, Move, Scene, SeatPicture
from arena.games.narration import move_text, view_text


class Moment(NamedTuple):
    played: str
    best: str
    hand: Sequence[CardPicture]
    top: CardPicture | None
    table: str
    """What else all could see, such as "total 23"."""
    own: str
    other: str
    """What the seat had, and what its opponent had, such as "2 chips"."""

    def in_words(self) -> str:
        parts = []
        if self.hand:
            parts.append(f"it held {', '.join(card.label for card in self.hand)}")
        if self.top:
            parts.append(f"the top card was {self.top.label}")
        if self.table:
            parts.append(self.table)
        if self.own:
            parts.append(f"it had {self.own}, and its opponent {self.other}")
        return one_line("; ".join(parts))


def moment_of(game: Game, scene: Scene, seat: int, played: Move, best: Move) -> Moment:
    """Describe a scene of two seats as `seat` sees it."""
    if game.draw is None:
        view = view_text(game, scene.views[seat])
        return Moment(played, best, hand=(), top=None, table=view, own="", other="")
    picture = game.draw(scene)
    dial = picture.dial
    return Moment(
        played=move_text(played, picture.spelling),
        best=move_text(best, picture.spelling),
        hand=picture.seats[seat].hand,
        top=picture.pile[-1] if picture.pile else None,
        table=f"{dial.caption} {dial.face}" if dial else "",
        own=_holdings(picture.seats[seat]),
        other=_holdings(picture.seats[1 - seat]),
    )


def _holdings(seat: SeatPicture) -> str:
    chips = counted(seat.chips[0], "chip") if seat.chips else ""
    return " and ".join(part for part in (chips, seat.text) if part)
