"""One match between a person and bots. The referee runs in a thread, which waits for the person's moves."""

import queue
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import Literal, NamedTuple

from msgspec import structs

from arena.base.errors import ArenaError
from arena.base.text import printable
from arena.base.turns import Turns
from arena.bots.bot import Bot
from arena.bots.names import HUMAN, numbered_names
from arena.build.builder import Builder
from arena.build.workspace import NotRunnable
from arena.games import Event, Move, State
from arena.games.narration import view_text
from arena.games.stepping import SteppedMatch
from arena.match.player import BotPlayer
from arena.match.record import Division, Fault, Record
from arena.match.referee import Forfeit, Player, play_match
from arena.play.afterwards import Afterwards, review_for_person
from arena.play.choices import Choice, choices_in
from arena.play.redeal import redeal
from arena.process.job import Job
from arena.process.program import Stage
from arena.protocol.wire import Limits
from arena.publish.frames import Replay
from arena.publish.step_frames import film_for
from arena.referees.moves import Unlisted

IDLE_MINUTES = 10
_LOOK_SECONDS = 0.25
# On a core that it shares with a ladder's bot, this gets a tenth of the time.
_NICENESS = 10


class Guest(NamedTuple):
    """A bot at the person's table."""

    bot: Bot
    open_builder: Callable[[], Builder]
    """A builder keeps `forget` from cleaning the home, so a finished match must not hold one."""
    limits: Limits
    is_own: bool
    """Whether the person may see its notes and errors."""


class Setup(NamedTuple):
    division: Division
    seat: int
    guests: Sequence[Guest]
    """In the order of their seats."""
    deal: bytes
    moves: Sequence[Move] = ()
    """The moves that lead to the position where play begins."""
    is_resumed: bool = False
    """Whether `deal` is a stored match's. The match is then played on a new deal with the same past."""

    @property
    def names(self) -> list[str]:
        names = numbered_names([HUMAN, *(guest.bot.name for guest in self.guests)])
        return [*names[1 : self.seat + 1], HUMAN, *names[self.seat + 1 :]]


@dataclass(frozen=True)
class BotError:
    """Why a bot forfeited."""

    headline: str
    details: str
    """Empty unless the bot is the person's own."""


@dataclass(frozen=True)
class Shown:
    """All that the person's browser is told."""

    status: Literal["waiting", "turn", "over", "stopped"] = "waiting"
    replay: Replay | None = None
    seen: int = 0
    """The index of the frame at which the person last moved, or at which play began."""
    choices: Sequence[Choice] = ()
    view: str = ""
    """The seat's view in words, in a game with no picture."""
    problem: str = ""


class Cores(NamedTuple):
    """What all matches share, in turns by client.

    Starts have a queue of their own, so that a slow one holds up no move.
    """

    thinking: Turns
    starting: Turns


class _Stop(Exception):
    """Ends the match early. The message is for the person."""


class LiveMatch:
    def __init__(
        self, setup: Setup, cores: Cores, client: str, log: Callable[[str], None], *, may_idle: bool
    ) -> None:
        """Start the match. Unless it `may_idle`, it ends when the person stays away."""
        self.setup = setup
        self.shown = Shown()
        """It is replaced whole, so other threads can read it at any time."""
        self.forfeits: list[BotError] = []
        self.afterwards: Afterwards | None = None
        self.active_at = monotonic()
        self._cores, self._client, self._log = cores, client, log
        self._may_idle = may_idle
        self._film = film_for(setup.division, setup.names, setup.seat)
        self._moves_made = 0
        self._chosen: queue.SimpleQueue[Move | None] = queue.SimpleQueue()
        self._choosing = threading.Lock()
        self._is_left = False
        self._thread = threading.Thread(target=self._run, name="play", daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    @property
    def seconds_left(self) -> float | None:
        """How long the person may still stay away, or None if there is no limit."""
        return None if self._may_idle else self.active_at + 60 * IDLE_MINUTES - monotonic()

    def stay(self) -> None:
        self.active_at = monotonic()

    def make_move(self, frames: int, move: Move) -> bool:
        """Make the person's move, if it is legal and they have all the frames. Return whether it was."""
        with self._choosing:
            shown = self.shown
            is_due = shown.status == "turn" and shown.replay and len(shown.replay.frames) == frames
            if not (is_due and any(choice.move == move for choice in shown.choices)):
                return False
            self.shown = Shown("waiting", shown.replay, frames)
            self.active_at = monotonic()
            self._chosen.put(move)
            return True

    def leave(self, wait_seconds: float = 0) -> None:
        self._is_left = True
        self._chosen.put(None)
        self._thread.join(wait_seconds)

    def _run(self) -> None:
        try:
            self._play()
            return
        except (_Stop, Unlisted) as stop:
            problem = str(stop)
        except Exception as error:
            is_known = isinstance(error, ArenaError | OSError)
            self._log(f"A match in the browser stopped: {error if is_known else traceback.format_exc()}")
            problem = "The server could not go on with this match. Its log says why."
        with self._choosing:
            self.shown = replace(self.shown, status="stopped", choices=(), problem=problem)

    def _play(self) -> None:
        division, seat, guests, deal, moves, is_resumed = self.setup
        builders = [guest.open_builder() for guest in guests]
        jobs = [_job_of(builder, guest, division) for builder, guest in zip(builders, guests, strict=True)]
        self._stage = Stage(builders[0].sandbox, pauses=True)
        if is_resumed:
            with self._computing():
                deal = redeal(division, deal, moves, seat)
        with ExitStack() as stack:
            stack.enter_context(self._stage)
            players: list[Player] = []
            for guest, job in zip(guests, jobs, strict=True):
                terms = structs.replace(division, limits=guest.limits)
                bot = BotPlayer(job._replace(niceness=_NICENESS), terms, self._stage)
                stack.callback(bot.close)
                players.append(_Bot(bot, moves, self._computing, partial(self._tell_fault, guest)))
            players.insert(seat, _Seat(moves, self._ask))
            record = play_match(division.load_game(), division, deal, players, self._show)
        own = [guest.is_own for guest in guests]
        own.insert(seat, True)
        with self._computing():
            self.afterwards = review_for_person(division, deal, record, seat, own, first_move=len(moves))
        self._film.end(record)
        self.shown = Shown("over", self._film.replay(), self.shown.seen)

    def _show(self, seat: int | None, move: Move | None, events: Sequence[Event], state: State) -> None:
        self._film.watch(seat, move, events, state)
        if move is not None:
            self._moves_made += 1
        # The moves that only lead to the first position are sent together, and are not played out.
        if self._moves_made >= len(self.setup.moves):
            is_first = self.shown.replay is None
            seen = len(self._film.frames) - 1 if is_first else self.shown.seen
            self.shown = Shown("waiting", self._film.replay(), seen)

    def _tell_fault(self, guest: Guest, fault: Fault) -> None:
        details = [fault.message, fault.hint, fault.log] if guest.is_own else []
        headline = f"{self.setup.names[fault.seat]} forfeits: {fault.kind}"
        self.forfeits.append(BotError(headline, printable("\n".join(filter(None, details))).strip()))

    def _ask(self, match: SteppedMatch) -> Move:
        division, game = self.setup.division, self.setup.division.load_game()
        if not match.legal:
            raise _Stop(f"{game.name} does not list the moves of this turn, so only a program can play it.")
        if division.referee:
            choices, view = [Choice(move, move) for move in match.legal], ""
        else:
            with self._computing():
                choices = choices_in(game, division.rules, match.state, match.events, division.seats)
            view = "" if game.draw else view_text(game, match.state.view(self.setup.seat))
        self.shown = replace(self.shown, status="turn", choices=choices, view=view)
        self.active_at = monotonic()
        move = None
        while move is None:
            self._keep_watch()
            with suppress(queue.Empty):
                move = self._chosen.get(timeout=_LOOK_SECONDS)
        return move

    @contextmanager
    def _computing(self, *, is_start: bool = False) -> Iterator[None]:
        core = self._cores.starting if is_start else self._cores.thinking
        self._keep_watch()
        ticket = core.join(self._client)
        try:
            while futures.wait([ticket], _LOOK_SECONDS).not_done:
                self._keep_watch()
            yield
        finally:
            core.leave(self._client, ticket)

    def _keep_watch(self) -> None:
        """Stop if the person has gone, and see that no paused bot computes."""
        if self._is_left:
            raise _Stop("You left this match.")
        seconds_left = self.seconds_left
        if seconds_left is not None and seconds_left < 0:
            raise _Stop(f"This match was ended after {IDLE_MINUTES} minutes without a move of yours.")
        self._stage.watch()


def _job_of(builder: Builder, guest: Guest, division: Division) -> Job:
    try:
        return builder.job(division.wrapped(guest.bot), guest.limits.memory_mb, verify=False)
    except NotRunnable as error:
        cause = " on this machine."
        if guest.is_own and not error.lacks_toolchain:
            cause = f": {error}.\n{error.output}"
        raise _Stop(printable(f"{guest.bot.name} cannot be built or started{cause}").strip()) from None


class _Seat:
    """Makes the given first moves, and then asks for each."""

    def __init__(self, first_moves: Sequence[Move], ask: Callable[[SteppedMatch], Move]) -> None:
        self._first_moves, self._ask = first_moves, ask

    def begin(self, match: SteppedMatch, seat: int, record: Record) -> None:
        pass

    def choose(self, match: SteppedMatch) -> Move:
        index = len(match.moves)
        return self._first_moves[index] if index < len(self._first_moves) else self._ask(match)

    def finish(self, match: SteppedMatch, places: Sequence[int]) -> None:
        pass


class _Bot(_Seat):
    """A bot that waits for a core before its clock starts."""

    def __init__(
        self,
        bot: BotPlayer,
        first_moves: Sequence[Move],
        computing: Callable[..., AbstractContextManager[None]],
        tell_fault: Callable[[Fault], None],
    ) -> None:
        super().__init__(first_moves, self._think)
        self._bot, self._computing, self._tell_fault = bot, computing, tell_fault

    def begin(self, match: SteppedMatch, seat: int, record: Record) -> None:
        try:
            with self._computing(is_start=True):
                self._bot.begin(match, seat, record)
        except Forfeit as failed:
            self._tell_fault(failed.fault)
            # A stand-in would not make the moves that lead to the position.
            if self._first_moves:
                raise _Stop(
                    f"A bot could not start ({failed.fault.kind}). A new match will show more."
                ) from None
            raise

    def _think(self, match: SteppedMatch) -> Move:
        try:
            with self._computing():
                return self._bot.choose(match)
        except Forfeit as failed:
            self._tell_fault(failed.fault)
            raise
