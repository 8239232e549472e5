"""A match as the frames that the replay viewer steps through. The viewer itself knows no rules."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from arena.analysis.judge import network_for
from arena.analysis.luck import Swing, swings_of
from arena.base.text import one_line
from arena.boards.story import result_lines
from arena.games import CardPicture, DialPicture, Event, Game, Picture, Scene, View
from arena.games.narration import event_texts, split_at_round
from arena.games.picture import GridPicture, PiecePicture
from arena.match.record import Division, Record
from arena.match.retell import Step, steps_of
from arena.web.labels import short_names


@dataclass
class SeatFrame:
    hand: list[int]
    just_drawn: int
    text: str
    chips: tuple[int, int] | None
    is_out: bool
    sees: str


@dataclass
class GridFrame:
    """A GridPicture in which each cell is 0, or one more than an index into the replay's `pieces`."""

    rows: list[list[int]]
    last: Sequence[tuple[int, int]]
    look: str
    row_names: Sequence[str]
    column_names: Sequence[str]


@dataclass
class TableFrame:
    """A Picture in which each card is an index into the replay's `cards`, which keeps the page small."""

    seats: list[SeatFrame]
    pile: list[int]
    just_played: bool
    stock: int | None
    dial: DialPicture | None
    grid: GridFrame | None
    text: str
    is_board: bool
    status: str
    to_move: int | None
    forfeited: list[int]


@dataclass
class Frame:
    """The start, a move, a forfeit, or the deal of a later round."""

    seat: int | None
    anchor: str
    title: str
    said: str = ""
    """What happened, in words, with every card shown."""
    seen: dict[int, str] = field(default_factory=dict)
    """The same text as each seat saw it, only for the seats that saw less."""
    number: int | None = None
    note: str = ""
    kind: str = ""
    """The kind of the fault."""
    fault: str = ""
    result: str = ""
    table: TableFrame | None = None
    cause: str = ""
    is_stand_in: bool = False
    chance: float | None = None
    """Seat 0's chance of winning after this frame, if an evaluator fits the game."""
    luck: float = 0.0
    """How much of the last change in `chance` came from the cards."""


@dataclass
class Replay:
    bots: Sequence[str]
    places: list[int]
    frames: list[Frame]
    cards: list[CardPicture]
    pieces: list[PiecePicture]
    short_names: Sequence[str]
    aim: str


def replay_of(division: Division, deal: bytes, record: Record, names: Sequence[str]) -> Replay:
    short = short_names(names)
    film = _FrameMaker(division, record, short)
    network = network_for(division.game, division.seats, division.rules)
    swings = swings_of(network, division, deal, record) if network else ()
    for step, swing in zip_longest(steps_of(division, deal, record), swings):
        film.add(step, swing)
    last = film.frames[-1]
    last.result = " · ".join(result_lines(short, record))
    if last.table:
        # A forfeit can end a match that the rules would go on with.
        last.table.to_move = None
    return Replay(names, record.places, film.frames, list(film.cards), list(film.pieces), short, film.aim)


class _FrameMaker:
    def __init__(self, division: Division, record: Record, names: Sequence[str]) -> None:
        self.frames: list[Frame] = []
        self.cards: dict[CardPicture, int] = {}
        self.pieces: dict[PiecePicture, int] = {}
        self.aim = ""
        self._game = division.load_game()
        self._rules = division.rules
        self._names = names
        self._notes = {note.move: note.text for note in record.notes}
        self._faults = {fault.seat: fault for fault in record.faults}
        self._events: list[Event] = []
        self._views: Sequence[View] = ()
        self._forfeited: list[int] = []
        self._moves = 0
        self._round = 1

    def add(self, step: Step, swing: Swing | None) -> None:
        frame, events = self._heading(step), step.events
        # A round's last card and the next round's deal come in one move, and each needs a picture.
        if self._game.draw and step.move is not None and (parts := split_at_round(self._game, events))[1]:
            self._add_frame(frame, parts[0], None)
            frame.chance = round(swing.chance - swing.luck, 3) if swing else None
            self._round += 1
            frame, events = Frame(None, f"round={self._round}", "New round"), parts[1]
        self._add_frame(frame, events, step)
        if swing:
            frame.chance, frame.luck = round(swing.chance, 3), round(swing.luck, 3)

    def _heading(self, step: Step) -> Frame:
        if step.seat is None:
            return (
                Frame(None, "opened", "After the opening") if self.frames else Frame(None, "start", "Start")
            )
        if step.move is None:
            self._forfeited.append(step.seat)
            fault = self._faults[step.seat]
            message = one_line(f"{fault.kind}: {fault.message}")
            return Frame(step.seat, f"forfeit={step.seat}", "Forfeit", kind=fault.kind, fault=message)
        number, self._moves = self._moves, self._moves + 1
        is_stand_in = step.seat in self._forfeited
        title = f"Move {number}, by a stand-in" if is_stand_in else f"Move {number}"
        note = one_line(self._notes.get(number, ""))
        return Frame(step.seat, f"move={number}", title, number=number, note=note, is_stand_in=is_stand_in)

    def _add_frame(self, frame: Frame, events: Sequence[Event], after: Step | None) -> None:
        """Add a frame for these events. `after` has the views that follow them, or None at round end."""
        self._events += events
        self._views = after.views if after else self._views
        spelling: Mapping[str, str] = {}
        if self._game.draw:
            scene = Scene(
                rules=self._rules, views=self._views, events=self._events, latest=events, ends_round=not after
            )
            picture = self._game.draw(scene)
            frame.table, frame.cause = self._table(picture, after), one_line(picture.cause)
            self.aim, spelling = picture.aim, picture.spelling
        frame.said = self._words(events, frame.seat, spelling)
        for seat in range(len(self._names)):
            if (seen := self._words(self._game.conceal(events, seat), frame.seat, spelling)) != frame.said:
                frame.seen[seat] = seen
        self.frames.append(frame)

    def _words(self, events: Sequence[Event], mover: int | None, spelling: Mapping[str, str]) -> str:
        # A bot may have a card's name, so private-use characters replace the names during respelling.
        marks = [chr(0xE000 + seat) for seat in range(len(self._names))] if spelling else self._names
        text = _caption(self._game, marks, events, "" if mover is None else marks[mover])
        if not spelling:
            return text
        text = re.sub(r"[\w-]+", lambda word: spelling.get(word[0], word[0]), text)
        return text.translate(dict(zip(map(ord, marks), self._names, strict=True)))

    def _table(self, picture: Picture, after: Step | None) -> TableFrame:
        seats = [
            SeatFrame(
                self._numbers(seat.hand), seat.just_drawn, seat.text, seat.chips, seat.is_out, seat.sees
            )
            for seat in picture.seats
        ]
        return TableFrame(
            seats=seats,
            pile=self._numbers(picture.pile),
            just_played=picture.just_played,
            stock=picture.stock,
            dial=picture.dial,
            grid=self._grid(picture.grid) if picture.grid else None,
            text=picture.text,
            is_board=picture.is_board,
            status=picture.status,
            to_move=after.to_move if after else None,
            forfeited=self._forfeited.copy(),
        )

    def _grid(self, grid: GridPicture) -> GridFrame:
        rows = [
            [self.pieces.setdefault(cell, len(self.pieces) + 1) if cell else 0 for cell in row]
            for row in grid.rows
        ]
        return GridFrame(rows, grid.last, grid.look, grid.row_names, grid.column_names)

    def _numbers(self, cards: Sequence[CardPicture]) -> list[int]:
        return [self.cards.setdefault(card, len(self.cards)) for card in cards]


def _caption(game: Game, names: Sequence[str], events: Sequence[Event], mover: str) -> str:
    """Return the events as one line. If there is a mover, its name comes first and is not repeated."""
    told = event_texts(game, events, names)
    if not mover:
        return one_line(", ".join(told))
    first, *rest = told or [f"{mover} moves"]
    first = first if first.startswith(f"{mover} ") else f"{mover}: {first}"
    return one_line(", ".join([first, *(part.removeprefix(f"{mover} ") for part in rest)]))
