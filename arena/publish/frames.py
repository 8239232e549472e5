"""A match as the frames that the replay viewer steps through. The viewer itself knows no rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest
from typing import Any

from arena.analysis.judge import network_for
from arena.analysis.luck import Swing, swings_of
from arena.base.labels import short_names
from arena.base.text import one_line
from arena.boards.story import result_lines
from arena.games import CardPicture, DialPicture, Event, Game, Move, Picture, Scene, State, View
from arena.games.narration import (
    event_texts,
    is_opening_move,
    names_in_opening,
    names_in_play,
    respelled,
    split_at_round,
)
from arena.games.picture import GridPicture, PiecePicture
from arena.match.guard import Guard
from arena.match.record import Division, Record
from arena.match.retell import Step, step_watcher, with_result


@dataclass
class SeatFrame:
    hand: list[int]
    """A hidden card is -1."""
    is_face_up: bool
    just_drawn: int
    text: str
    piece: int
    """As in a grid's cell."""
    chips: tuple[int, int] | None
    is_out: bool
    sees: str


@dataclass
class GridFrame:
    """A GridPicture in which each cell is 0, or one more than an index into the replay's `pieces`."""

    rows: list[list[int]]
    last: Sequence[tuple[int, int]]
    winning: Sequence[tuple[int, int]]
    near_seat: int | None
    look: str
    row_names: Sequence[str]
    column_names: Sequence[str]


@dataclass
class TableFrame:
    """A Picture in which each card is an index into the replay's `cards`, which keeps the page small."""

    seats: list[SeatFrame]
    pile: list[int]
    pile_name: str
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
    is_opening: bool = False
    """Whether the deal made this move, and no bot."""
    chance: float | None = None
    """Seat 0's chance of winning after this frame, if an evaluator fits the game."""
    luck: float = 0.0
    """How much of the last change in `chance` came from the cards."""
    play: float | None = None
    """How much of it came from the move, or None if nobody chose anything."""
    drawn: object = None
    """What a referee gives its viewer.html to draw."""


@dataclass
class Replay:
    bots: Sequence[str]
    places: list[int]
    frames: list[Frame]
    cards: list[CardPicture]
    pieces: list[PiecePicture]
    short_names: Sequence[str]
    aim: str
    viewer: str = ""
    """The key of the game whose viewer.html draws the frames, if one does."""

    def for_page(self) -> dict[str, object]:
        """Return the replay with only what changes in each frame. replay.js puts the rest back."""
        changes = [_changes(before, frame) for before, frame in pairwise([None, *self.frames])]
        return {**vars(self), "frames": changes}


def _changes(before: Any, now: Any) -> Any:
    """Return the fields in which a frame, its table or its grid differs from the one before."""
    if before is None or now is None:
        return now
    earlier = vars(before)
    changed = {key: value for key, value in vars(now).items() if value != earlier[key]}
    for key in changed.keys() & {"table", "grid"}:
        changed[key] = _changes(earlier[key], changed[key])
    if "rows" in changed:
        pairs = zip_longest(before.rows[: len(now.rows)], now.rows)
        changed["rows"] = [None if row == old else row for old, row in pairs]
    return changed


def replay_of(division: Division, deal: bytes, record: Record, names: Sequence[str]) -> Replay:
    film = Film(division, names, record)
    network = network_for(division.game, division.seats, division.rules)
    swings = swings_of(network, division, deal, record) if network else ()
    steps: list[Step] = []
    record = with_result(division, deal, record, step_watcher(division.seats, steps.append))
    with Guard(division.load_game(), division, deal, record.moves):
        for step, swing in zip_longest(steps, swings):
            film.add(step, swing)
    film.end(record)
    return film.replay()


class Film:
    """Makes the frames of a match, step by step.

    With a `viewer`, they hold only what that seat may know, and can be sent to a person who plays it.
    """

    def __init__(
        self, division: Division, names: Sequence[str], record: Record, viewer: int | None = None
    ) -> None:
        self.frames: list[Frame] = []
        self._events: list[Event] = []
        self._viewer = viewer
        self._cards: dict[CardPicture, int] = {}
        self._pieces: dict[PiecePicture, int] = {}
        self._rows: dict[int, tuple[tuple[PiecePicture | None, ...], list[int]]] = {}
        """Each row of the last grid, with its pieces' numbers."""
        self._aim = ""
        self._places: list[int] = []
        self._bots = names
        self._game = division.load_game()
        self._rules = division.rules
        self._names = short_names(names)
        self._notes = {note.move: note.text for note in record.notes}
        self._faults = {fault.seat: fault for fault in record.faults}
        self._views: Sequence[View] = ()
        self._forfeited: list[int] = []
        self._moves = 0
        self._round = 1

    def replay(self) -> Replay:
        return Replay(
            bots=self._bots,
            places=self._places,
            frames=self.frames.copy(),
            cards=list(self._cards),
            pieces=list(self._pieces),
            short_names=self._names,
            aim=self._aim,
        )

    def end(self, record: Record) -> None:
        self._places = record.places
        last = self.frames[-1]
        # A forfeit can end a match that the rules would go on with.
        table = last.table and replace(last.table, to_move=None)
        self.frames[-1] = replace(last, result=" · ".join(result_lines(self._names, record)), table=table)

    def watch(self, seat: int | None, move: Move | None, events: Sequence[Event], state: State) -> None:
        step_watcher(len(self._bots), self.add)(seat, move, events, state)

    def add(self, step: Step, swing: Swing | None = None) -> None:
        if self._is_unseen_try(step):
            self._events += step.events
            return
        frame, events = self._heading(step), step.events
        if swing and swing.play is not None:
            frame.play = round(swing.play, 3)
        if self._game.draw and step.move is not None:
            # A round's last card and the next round's deal come in one move, and each needs a picture.
            before_deal, from_deal = split_at_round(self._game, events)
            if from_deal:
                self._add_frame(frame, before_deal, None)
                frame.chance = round(swing.chance - swing.luck, 3) if swing else None
                self._round += 1
                frame, events = Frame(None, f"round={self._round}", "New round"), from_deal
        self._add_frame(frame, events, step)
        if swing:
            frame.chance, frame.luck = round(swing.chance, 3), round(swing.luck, 3)

    def _is_unseen_try(self, step: Step) -> bool:
        """Return whether the viewer may not know of this move. A count of tries can give pieces away."""
        if self._viewer in (None, step.seat) or step.move is None or step.to_move != step.seat:
            return False
        return not self._shown(step.events)

    def _shown(self, events: Sequence[Event]) -> Sequence[Event]:
        return events if self._viewer is None else self._game.conceal(events, self._viewer)

    def _heading(self, step: Step) -> Frame:
        if step.seat is None and not self.frames:
            return Frame(None, "start", "Start")
        if step.seat is None:
            return Frame(None, "opened", "After the opening")
        if step.move is None:
            self._forfeited.append(step.seat)
            frame = Frame(step.seat, f"forfeit={step.seat}", "Forfeit")
            fault = self._faults.get(step.seat)
            if fault:
                frame.kind = fault.kind
                frame.fault = one_line(f"{fault.kind}: {fault.message}".rstrip(": "))
            return frame
        number = self._moves
        self._moves += 1
        if is_opening_move(self._game, self._rules, self._events, step.to_move):
            return Frame(step.seat, f"move={number}", f"Move {number}", number=number, is_opening=True)
        is_stand_in = step.seat in self._forfeited
        title = f"Move {number}, by a stand-in" if is_stand_in else f"Move {number}"
        note = one_line(self._notes.get(number, ""))
        return Frame(step.seat, f"move={number}", title, number=number, note=note, is_stand_in=is_stand_in)

    def _add_frame(self, frame: Frame, events: Sequence[Event], after: Step | None) -> None:
        """Add a frame for these events. `after` has the views that follow them, or None at round end."""
        self._events += events
        if after:
            self._views = after.views
        spelling: Mapping[str, str] = {}
        if self._game.draw:
            scene = Scene(
                rules=self._rules, views=self._views, events=self._events, latest=events, ends_round=not after
            )
            picture = self._game.draw(scene)
            frame.table, frame.cause = self._table(picture, after), one_line(picture.cause)
            self._aim, spelling = picture.aim, picture.spelling
        frame.said = self._words(self._shown(events), frame, spelling)
        if self._viewer is None and self._game.has_secrets:
            for seat in range(len(self._names)):
                seen = self._words(self._game.conceal(events, seat), frame, spelling)
                if seen != frame.said:
                    frame.seen[seat] = seen
        self.frames.append(frame)

    def _words(self, events: Sequence[Event], frame: Frame, spelling: Mapping[str, str]) -> str:
        game, seats = self._game, len(self._names)
        names = names_in_opening(game, seats) if frame.is_opening else names_in_play(game, self._names)
        if not spelling:
            return _caption(game, names, events, frame.seat)
        # A bot may have a card's name, so private-use characters replace the names during respelling.
        marks = [chr(0xE000 + seat) for seat in range(seats)]
        text = respelled(_caption(game, marks, events, frame.seat), spelling)
        return text.translate({ord(mark): name for mark, name in zip(marks, names, strict=True)})

    def _table(self, picture: Picture, after: Step | None) -> TableFrame:
        seats = []
        for number, seat in enumerate(picture.seats):
            is_open = self._viewer in (None, number)
            seats.append(
                SeatFrame(
                    hand=self._numbers(seat.hand) if is_open or seat.is_face_up else [-1] * len(seat.hand),
                    is_face_up=seat.is_face_up,
                    just_drawn=seat.just_drawn,
                    text=seat.text,
                    piece=self._piece_number(seat.piece),
                    chips=seat.chips,
                    is_out=seat.is_out,
                    sees=seat.sees if is_open else "",
                )
            )
        return TableFrame(
            seats=seats,
            pile=self._numbers(picture.pile),
            pile_name=picture.pile_name,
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
        # Most rows are as they were, and to number every cell again takes a third of a board game's replay.
        rows = []
        for index, cells in enumerate(map(tuple, grid.rows)):
            if index not in self._rows or self._rows[index][0] != cells:
                self._rows[index] = cells, [self._piece_number(cell) for cell in cells]
            rows.append(self._rows[index][1])
        return GridFrame(
            rows=rows,
            last=grid.last,
            winning=grid.winning,
            near_seat=grid.near_seat,
            look=grid.look,
            row_names=grid.row_names,
            column_names=grid.column_names,
        )

    def _piece_number(self, piece: PiecePicture | None) -> int:
        return self._pieces.setdefault(piece, len(self._pieces) + 1) if piece else 0

    def _numbers(self, cards: Sequence[CardPicture]) -> list[int]:
        return [self._cards.setdefault(card, len(self._cards)) for card in cards]


def _caption(game: Game, names: Sequence[str], events: Sequence[Event], seat: int | None) -> str:
    """Return the events as one line. If a seat moved, its name comes first and is not repeated."""
    mover = "" if seat is None else names[seat]
    told = event_texts(game, events, names)
    if not mover:
        return one_line(", ".join(told))
    first, *rest = told or [f"{mover} moves"]
    first = first if first.startswith(f"{mover} ") else f"{mover}: {first}"
    return one_line(", ".join([first, *(part.removeprefix(f"{mover} ") for part in rest)]))
