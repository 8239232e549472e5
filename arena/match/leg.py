"""The unit of work: one table, one rotation and a run of deals."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import NamedTuple

from arena.base.errors import BadInput, MissingToolchain, RefereeFailed
from arena.bots.bot import Bot
from arena.build.builder import Builder
from arena.build.workspace import NotRunnable
from arena.games.keys import seating
from arena.match.bench import Bench, Seated
from arena.match.player import BotPlayer
from arena.match.record import Division, Fault, Record
from arena.match.referee import Forfeit, play_match
from arena.match.times import Times
from arena.process.clock import Starved
from arena.process.job import Job
from arena.process.launcher import Cancelled
from arena.process.program import Stage


class Played(NamedTuple):
    deal_number: int
    seating: list[int]
    """By seat, which of the table's entrants sat there."""
    record: Record


class LegOutcome(NamedTuple):
    matches: list[Played]
    """The matches of the first deals. The remaining deals were not played."""
    start_seconds: float
    """The time that starting the leg's processes took, here or at an earlier table."""
    play_seconds: float
    turn_seconds: list[float]
    """Each entrant's own part of `play_seconds`."""
    starved: int | None
    """The entrant during whose turn the next match was voided, or None."""
    times: list[Times]
    """The times of each entrant."""
    waited_seconds: float
    """The part of all `turn_seconds` in which a bot waited for a core."""


def job_in(builder: Builder, bot: Bot, division: Division) -> Job:
    """Build a bot, and return the job that runs it in this division. Raises an error for the user."""
    try:
        return builder.job(division.wrapped(bot), division.limits.memory_mb)
    except NotRunnable as error:
        if error.lacks_toolchain:
            message = f"{bot.name} cannot play on this machine: {error}. Install it."
            raise MissingToolchain(message, lack=error.problem) from None
        problem = "does not build" if error.kind == "build" else "cannot be started"
        raise BadInput(f"{bot.name} {problem}: {error}.\n{error.output}".rstrip()) from None


@contextmanager
def seated(jobs: Sequence[Job], division: Division, stage: Stage) -> Iterator[list[BotPlayer]]:
    """Yield a player for each job. If the block ends normally, their processes may exit by themselves."""
    players = [BotPlayer(job, division, stage) for job in jobs]
    try:
        yield players
        for player in players:
            player.dismiss()
    finally:
        for player in players:
            player.close()


class Contender(NamedTuple):
    job: Job
    key: Hashable = None
    """A value that is equal for processes that can replace each other."""
    plays_on: bool = False
    """Whether the entrant has more tables to play."""
    name: str = ""


@contextmanager
def _from_the_bench(
    entrants: Sequence[Contender], division: Division, stage: Stage, deals: set[bytes], bench: Bench
) -> Iterator[list[BotPlayer]]:
    """Yield players as `seated` does, but reuse processes from the bench and put them back afterwards."""
    present = [
        bench.take(key, deals, stage) or Seated(key, BotPlayer(job, division, stage))
        for job, key, *_ in entrants
    ]
    leaving = [seat.player for seat in present]
    began = monotonic()
    try:
        yield leaving.copy()
        for entrant, seat in zip(entrants, present, strict=True):
            seat.deals |= deals
            seat.seconds += monotonic() - began
            if entrant.plays_on and bench.keep(seat, division.limits.memory_mb):
                leaving.remove(seat.player)
            else:
                seat.player.dismiss()
    finally:
        for player in leaving:
            player.close()


def play_leg(
    division: Division,
    entrants: Sequence[Contender],
    stage: Stage,
    *,
    bench: Bench | None = None,
    rotation: int,
    deals: Sequence[tuple[int, bytes]],
    seconds: float,
    max_forfeits: int,
) -> LegOutcome:
    """Play the deals, given with their numbers, until they end, the time is up or a bot keeps forfeiting."""
    game = division.load_game()
    matches: list[Played] = []
    streaks = [0] * len(entrants)
    began = monotonic()
    try:
        with _from_the_bench(
            entrants, division, stage, {deal for _, deal in deals}, Bench(1) if bench is None else bench
        ) as players:
            for number, deal in deals:
                order = seating(deal, division.seats, rotation)
                try:
                    record = play_match(game, division, deal, [players[entrant] for entrant in order])
                except RefereeFailed as error:
                    names = ", ".join(entrants[entrant].name for entrant in order)
                    raise RefereeFailed(f"{error}\n  by seat   {names}") from None
                matches.append(Played(number, order, record))
                failed = [order[fault.seat] for fault in record.faults]
                streaks = [streak + 1 if entrant in failed else 0 for entrant, streak in enumerate(streaks)]
                if monotonic() - began > seconds or 0 < max_forfeits <= max(streaks):
                    break
                stage.watch()
            ended = monotonic()
    except (Starved, Cancelled):
        ended = monotonic()
    starved = next((entrant for entrant, player in enumerate(players) if player.was_starved), None)
    launching = sum(player.launch_seconds for player in players if player.has_launched)
    return LegOutcome(
        matches,
        start_seconds=sum(player.launch_seconds for player in players),
        play_seconds=max(0.0, ended - began - launching),
        turn_seconds=[player.turn_seconds for player in players],
        starved=starved,
        times=[player.times for player in players],
        waited_seconds=sum(player.waited_seconds for player in players),
    )


def shake_hands(
    division: Division, entrant: Contender, stage: Stage, bench: Bench | None = None
) -> Fault | None:
    """Start a bot and say hello. Return its fault, if it has one. Its process can then play a leg."""
    player = BotPlayer(entrant.job, division, stage)
    is_kept = False
    try:
        player.sit(0, Record())
        is_kept = bench is not None and bench.keep(Seated(entrant.key, player), division.limits.memory_mb)
    except Forfeit as failed:
        return failed.fault
    finally:
        if not is_kept:
            player.close()
    return None
