"""A match of a program's game as frames, one for each step."""

import json
from collections.abc import Sequence
from dataclasses import replace

from arena.base.labels import short_names
from arena.base.text import one_line
from arena.boards.steps import StepTold
from arena.boards.story import result_lines
from arena.games import Event, Move, State
from arena.match.record import Division, Record
from arena.match.retell import check_record
from arena.publish.frames import Film, Frame, Replay, SeatFrame, TableFrame, replay_of


class StepFilm:
    """Makes frames as `Film` does. With a `viewer`, they hold only what that seat may know."""

    def __init__(
        self, division: Division, names: Sequence[str], record: Record, viewer: int | None = None
    ) -> None:
        game = division.load_program()
        assert game
        self.frames: list[Frame] = []
        self._game, self._bots, self._viewer = game, names, viewer
        self._names = short_names(names)
        self._notes = {note.move: note.text for note in record.notes}
        self._faults = {fault.seat: fault for fault in record.faults}
        self._forfeited: list[int] = []
        self._places: list[int] = []
        self._is_framed = bool(game.viewer) and (viewer is None or not game.has_secrets)

    def watch(self, seat: int | None, move: Move | None, events: Sequence[Event], state: State) -> None:
        told = StepTold(self._game, state, self._viewer)
        step, forfeits = told.position.step, told.position.forfeits
        self._forfeited = [*self._forfeited, *forfeits]
        faults = [self._faults[seat] for seat in forfeits if seat in self._faults]
        frame = Frame(
            seat=None,
            anchor=f"step={step}" if step else "start",
            title=f"Step {step}" if step else "Start",
            said=told.caption(self._names),
            number=step or None,
            note=told.notes(self._names, self._notes),
            fault=one_line("; ".join(f"{fault.kind}: {fault.message}".rstrip(": ") for fault in faults)),
            table=self._table("" if self._is_framed else told.text()),
            drawn=json.loads(bytes(told.position.answer.frame)) if self._is_framed else None,
        )
        self.frames.append(frame)

    def _table(self, text: str) -> TableFrame:
        seat = SeatFrame(
            hand=[], is_face_up=False, just_drawn=0, text="", piece=0, chips=None, is_out=False, sees=""
        )
        return TableFrame(
            seats=[seat] * len(self._bots),
            pile=[],
            pile_name="",
            just_played=False,
            stock=None,
            dial=None,
            grid=None,
            text=text,
            is_board=True,
            status="",
            to_move=None,
            forfeited=self._forfeited,
        )

    def end(self, record: Record) -> None:
        self._places = record.places
        self.frames[-1] = replace(self.frames[-1], result=" · ".join(result_lines(self._names, record)))

    def replay(self) -> Replay:
        viewer = self._game.key if self._is_framed else ""
        return Replay(
            bots=self._bots,
            places=self._places,
            frames=self.frames.copy(),
            cards=[],
            pieces=[],
            short_names=self._names,
            aim="",
            viewer=viewer,
        )


def film_for(division: Division, names: Sequence[str], viewer: int) -> Film | StepFilm:
    """Return the film of a match in which a person plays this seat."""
    film = StepFilm if division.referee else Film
    return film(division, names, Record(), viewer)


def any_replay_of(division: Division, deal: bytes, record: Record, names: Sequence[str]) -> Replay:
    """Return the replay of a match of either kind of game."""
    if not division.referee:
        return replay_of(division, deal, record, names)
    film = StepFilm(division, names, record)
    check_record(division, deal, record, film.watch)
    film.end(record)
    return film.replay()
