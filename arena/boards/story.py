"""A match in words."""

import shlex
from collections.abc import Callable, Iterator, Sequence

from arena.base.text import one_line, printable
from arena.boards.results import house_rules
from arena.games import Event, Move, State
from arena.games.game import Scene
from arena.games.narration import (
    event_text,
    event_texts,
    is_opening_move,
    names_in_opening,
    names_in_play,
    position_text,
    split_at_round,
)
from arena.games.stepping import Watcher
from arena.match.record import Division, Fault, Record
from arena.match.retell import with_result
from arena.model.match import Match

_LOG_LINES = 12
_SENT_LIMIT = 8000


def explain_fault(fault: Fault) -> list[str]:
    """Return lines that show what was sent, what came back, the end of the log, and the hint."""
    lines = [f"{fault.kind}: {one_line(fault.message)}"]
    if fault.sent:
        lines.append(f"  sent      {one_line(fault.sent[:_SENT_LIMIT])}")
    lines.append(f"  received  {one_line(fault.received[:500]) or '(nothing)'}")
    if fault.log:
        first, *rest = printable(fault.log).rstrip().split("\n")[-_LOG_LINES:]
        lines.append(f"  log       {first[:500]}")
        lines += [f"            {line[:500]}" for line in rest]
    if fault.hint:
        lines.append(f"  hint      {one_line(fault.hint)}")
    return lines


def describe(division: Division) -> str:
    return " · ".join([division.game, f"{division.seats} seats", *house_rules(division)])


def result_lines(names: Sequence[str], record: Record) -> Iterator[str]:
    kinds = {fault.seat: f" (forfeit: {fault.kind})" for fault in record.faults}
    is_draw = max(record.places) == 1 and not record.faults
    for place, seat in sorted((place, seat) for seat, place in enumerate(record.places)):
        score = record.scores[seat] if record.scores else None
        scored = "" if score is None else f", score {round(score, 6):,}"
        outcome = "draw" if is_draw else f"place {place}"
        yield f"{outcome}: {names[seat]}{scored}{kinds.get(seat, '')}"
    if record.reason:
        yield one_line(f"reason: {record.reason}")


class Narrator:
    """A watcher for the referee that writes a line per move. A `viewer` gets only what that seat may see."""

    def __init__(
        self,
        division: Division,
        names: Sequence[str],
        say: Callable[[str], None],
        *,
        viewer: int | None = None,
        record: Record | None = None,
    ) -> None:
        self._game = division.load_game()
        self._names = names
        self._say = say
        self._viewer = viewer
        self._notes = {note.move: note.text for note in record.notes} if record else {}
        self._faults = {fault.seat: fault for fault in record.faults} if record else {}
        self._gone: set[int] = set()
        self._index = 0
        self._last_unseen: int | None = None
        """The seat that made the last move, if the viewer saw nothing of that move."""
        self._hand: object = None
        self._rules = division.rules
        self._events: list[Event] = []
        self._is_board = self._game.draw is not None
        self._shown: list[str] = []
        self._position: list[str] = []
        """The lines that show the latest position, in a game whose picture is a grid or text."""

    def __call__(self, seat: int | None, move: Move | None, events: Sequence[Event], state: State) -> None:
        is_opening = is_opening_move(self._game, self._rules, self._events, state.to_move)
        self._events += events
        self._draw(events, state)
        events = events if self._viewer is None else self._game.conceal(events, self._viewer)
        before_deal, from_deal = split_at_round(self._game, events)
        if seat is not None and move is not None:
            self._tell_move(seat, move, before_deal, is_opening)
        else:
            for text in event_texts(self._game, before_deal, self._names):
                self._say(one_line(f"      {text}"))
        if seat is not None and move is None:
            self._gone.add(seat)
            if seat in self._faults and self._viewer in (None, seat):
                for line in explain_fault(self._faults[seat]):
                    self._say(f"      {line}")
        for event in from_deal:
            self._tell_opening(event)
        self._hand = None if state.to_move is None else state.view(state.to_move).get(self._game.hand_key)
        if self._position != self._shown:
            self._shown = self._position
            for line in self._position:
                self._say(line)

    def _draw(self, latest: Sequence[Event], state: State) -> None:
        if self._is_board and self._game.draw:
            views = [state.view(seat) for seat in range(len(self._names))]
            picture = self._game.draw(
                Scene(rules=self._rules, views=views, events=self._events, latest=latest)
            )
            self._is_board = picture.is_board
            text = printable(position_text(picture, self._names, self._viewer))
            self._position = [f"        {line}".rstrip() for line in text.splitlines()]

    def _tell_move(self, seat: int, move: Move, events: Sequence[Event], is_opening: bool) -> None:
        game = self._game
        names = names_in_opening(game, len(self._names)) if is_opening else names_in_play(game, self._names)
        name = names[seat]
        # Another seat learns of a move only through its events.
        unsaid = f"{name} moves {move}" if self._viewer in (None, seat) else f"{name} moves"
        told = event_texts(game, events, names) or [unsaid]
        # In some games, the number of a seat's unseen tries in a row would give hidden pieces away.
        unseen = seat if told == [f"{name} moves"] else None
        if unseen is not None and unseen == self._last_unseen:
            return
        self._last_unseen = unseen
        line = ", ".join([told[0], *(part.removeprefix(f"{name} ") for part in told[1:])])
        if is_opening:
            line = f"random opening: {line}"
        if seat in self._gone:
            line += " (a stand-in's move)"
        if self._viewer in (None, seat):
            if isinstance(self._hand, list):
                line = f"{line:58}  held {' '.join(map(str, self._hand))}"
            if self._index in self._notes:
                line += f"  # {self._notes[self._index]}"
        self._say(one_line(f"{self._index:4}  {line}"))
        self._index += 1

    def _tell_opening(self, event: Event) -> None:
        text = one_line(event_text(self._game, event, self._names))
        if event.get("event") != self._game.round_event:
            if text:
                self._say(f"      {text}")
            return
        self._say("")
        self._say(text)
        hands = event.get("hands")
        if not isinstance(hands, list):
            return
        for name, hand in zip(self._names, hands, strict=False):
            if isinstance(hand, list) and hand and "?" not in hand:
                self._say(one_line(f"      {name} holds {' '.join(map(str, hand))}"))


def narrator_for(
    division: Division,
    names: Sequence[str],
    say: Callable[[str], None],
    *,
    viewer: int | None = None,
    record: Record | None = None,
) -> Watcher:
    """Return a watcher that tells the match move by move, or step by step if the game is a program."""
    if not division.referee:
        return Narrator(division, names, say, viewer=viewer, record=record)
    from arena.boards.steps import StepTold

    game = division.load_game()
    notes = {note.move: note.text for note in record.notes} if record else {}
    faults = [fault for fault in record.faults if viewer in (None, fault.seat)] if record else []

    def tell_step(seat: int | None, move: Move | None, events: Sequence[Event], state: State) -> None:
        told = StepTold(game, state, viewer)
        step, noted = told.position.step, told.notes(names, notes)
        caption = told.caption(names) or ("" if step else "the start")
        details = []
        for fault in faults:
            if fault.seat in told.position.forfeits:
                details += explain_fault(fault)
        details += [f"  {line}" for line in told.text().splitlines()]
        if caption or details:
            comment = f"  # {noted}" if noted else ""
            say(f"{step:4}  {caption}{comment}".rstrip())
        for line in details:
            say(f"      {line}".rstrip())

    return tell_step


def tell(match: Match, viewer: int | None = None, other_names: Sequence[str] = ()) -> str:
    """Return the match as text, move by move. With `other_names`, the text does not identify the bots."""
    names = other_names or match.names
    if match.id:
        heading = (
            f"match {match.id} · {match.tournament.name} · {describe(match.division)} · "
            f"deal {match.deal_number}, rotation {match.rotation}"
        )
    else:
        heading = f"a practice match · {describe(match.division)}"
    lines = [heading]
    if not other_names:
        for seat, entrant in enumerate(match.entrants):
            line = f"seat {seat}: {entrant.name}@{entrant.version} {shlex.join(entrant.args)}"
            lines.append(one_line(line.rstrip()))
    narrator = narrator_for(match.division, names, lines.append, viewer=viewer, record=match.record)
    record = with_result(match.division, match.deal, match.record, narrator)
    return "\n".join([*lines, "", *result_lines(names, record)])
