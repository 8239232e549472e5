"""Turning an error or a hang in a game's own code into one message that can repeat it."""

import ctypes
import json
import shlex
import signal
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from types import FrameType, TracebackType

from arena.base.errors import GameFailed
from arena.base.text import counted, one_line
from arena.games import Game, Move
from arena.games.stepping import SteppedMatch
from arena.match.record import Division

STUCK_SECONDS = 20
"""How long one call into a game may take."""

# These modules of arena.games call games, and are no part of any.
_CALLERS = ("arena.games.stepping", "arena.games.narration")
_SHOWN_MOVES = 12

_guards: dict[int, "Guard"] = {}
"""The innermost guard of each thread that has one."""
_watching = threading.Lock()


class _Stuck(BaseException):
    """Raised inside a game that does not return. A game that catches every Exception lets it pass."""


class Guard:
    """Surrounds the work on one match. It costs a move nothing, since another thread looks at the stack."""

    def __init__(self, game: Game, division: Division, deal: bytes, moves: Sequence[Move] = ()) -> None:
        self.match: SteppedMatch | None = None
        """The match in play. Without one, `moves` are its moves."""
        self._game, self._division, self._deal, self._moves = game, division, deal, moves
        self._call: FrameType | None = None
        self._looks = 0

    def __enter__(self) -> "Guard":
        if not _watching.locked():
            _start_watching()
        self._thread = threading.get_ident()
        self._outer = _guards.get(self._thread)
        _guards[self._thread] = self
        return self

    def __exit__(self, _: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._outer:
            _guards[self._thread] = self._outer
        else:
            del _guards[self._thread]
        if isinstance(error, Exception | SystemExit | _Stuck):
            frames = list(traceback.walk_tb(trace))
            call = self._call_into_game([frame for frame, _ in reversed(frames)])
            if call:
                frame, line = [pair for pair in frames if _root(pair[0]) == _root(call)][-1]
                place = f"{call.f_code.co_name}(), at {frame.f_code.co_filename}:{line}"
                raise GameFailed(self._message(error, place)) from error

    def is_stuck(self, innermost: FrameType) -> bool:
        """Return whether the same call into the game has been seen for long enough. Call it once a second."""
        call = self._call_into_game([frame for frame, _ in traceback.walk_stack(innermost)])
        self._looks = self._looks + 1 if call and call is self._call else 0
        self._call = call
        return self._looks >= STUCK_SECONDS

    def _call_into_game(self, stack: list[FrameType]) -> FrameType | None:
        """Return the frame that the arena has called last, if it is the game's. `stack` begins innermost."""
        callee = None
        for frame in stack:
            module = _module(frame)
            is_the_arenas = module.startswith("arena.") and not module.startswith("arena.games.")
            if module != __name__ and (is_the_arenas or module in _CALLERS):
                break
            callee = frame
        if callee and _root(callee) in self._roots() and _module(callee) != __name__:
            return callee
        return None

    def _roots(self) -> set[str]:
        """Return the top-level packages of the game's code."""
        game = self._game
        parts = [game.start, game.conceal, game.draw, game.narrate, self.match and type(self.match.state)]
        functions = [getattr(part, "func", part) for part in parts if part]
        return {str(function.__module__).partition(".")[0] for function in functions}

    def _message(self, error: BaseException, place: str) -> str:
        terms, moves = self._division, list(self.match.moves if self.match else self._moves)
        if self.match and self.match.failed_move is not None:
            moves.append(self.match.failed_move)
        what = f"was stuck for {STUCK_SECONDS} s" if isinstance(error, _Stuck) else f"raised {error!r:.300}"
        last = " ".join(moves[-_SHOWN_MOVES:])
        if len(moves) > _SHOWN_MOVES:
            last = f"… {last}"
        words = [terms.game, str(terms.revision), str(terms.seats), json.dumps(terms.rules), self._deal.hex()]
        command = shlex.join([sys.executable, "-m", "arena.match.repeat", *words, json.dumps(moves)])
        return "\n".join(
            [
                one_line(f"the game {terms.game} {what} in {place}. No bot was blamed for it."),
                f"  deal    {self._deal.hex()}",
                one_line(f"  moves   {counted(len(moves), 'move')}: {last}".removesuffix(": ")),
                one_line(f"  repeat  {command}"),
            ]
        )


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


def _root(frame: FrameType) -> str:
    return _module(frame).partition(".")[0]


def _start_watching() -> None:
    if _watching.acquire(blocking=False):
        is_main = threading.current_thread() is threading.main_thread()
        # A signal ends a wait in the main thread, and the exception is raised as its handler begins.
        can_wake = is_main and signal.getsignal(signal.SIGVTALRM) == signal.SIG_DFL
        if can_wake:
            signal.signal(signal.SIGVTALRM, lambda *_: None)
        threading.Thread(target=_watch, args=[can_wake], name="guard", daemon=True).start()


def _watch(can_wake: bool) -> None:
    while True:
        time.sleep(1)
        frames = sys._current_frames()
        for thread, guard in _guards.copy().items():
            if thread in frames and guard.is_stuck(frames[thread]):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Stuck))
                if can_wake and thread == threading.main_thread().ident:
                    signal.pthread_kill(thread, signal.SIGVTALRM)
        del frames
