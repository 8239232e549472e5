"""The tasks that a worker performs. A worker gets deals, and never the store or the seed."""

from collections.abc import Collection, Hashable, Sequence
from typing import Literal, NamedTuple, Protocol

from arena.base.errors import SetupError
from arena.bots.bot import Bot
from arena.build.builder import Builder
from arena.build.workspace import NotRunnable
from arena.match.bench import Bench
from arena.match.leg import Contender, play_leg, shake_hands
from arena.match.record import Division, Fault
from arena.match.times import Times
from arena.process.clock import Starved
from arena.process.cores import own_core
from arena.process.program import Stage
from arena.protocol.wire import FaultKind
from arena.store.packing import Packed, pack

TICK_SECONDS = 0.1
"""How long the coordinator waits for results before it shows progress and looks for Ctrl-C."""


class Handshake(NamedTuple):
    division_id: int
    entrant_id: int
    division: Division
    bots: tuple[Bot]


class Leg(NamedTuple):
    table_id: int
    rotation: int
    deals: list[tuple[int, bytes]]
    """The deals to play, each with its number."""
    division: Division
    bots: tuple[Bot, ...]
    seconds: float
    """After this many seconds the leg stops, and leaves its remaining deals to a later leg."""
    max_forfeits: int
    play_on: Collection[int] = ()
    """The indexes of those bots whose processes are worth keeping for another leg."""
    warm: Collection[int] = ()
    """The indexes of the built-in bots that will meet these deals again, and so get a warm parent."""


class HandshakeResult(NamedTuple):
    kind: FaultKind | Literal["build"] | None = None
    """What keeps the bot from playing, if anything does."""
    message: str = ""
    output: str = ""
    fault: Fault | None = None
    lacks_toolchain: bool = False

    @property
    def reason(self) -> str:
        return f"{self.kind}: {self.message}"


class LegResult(NamedTuple):
    matches: list[Packed]
    start_seconds: float
    play_seconds: float
    turn_seconds: list[float]
    starved: int | None
    sandbox: str
    times: Sequence[Times] = ()
    waited_seconds: float = 0.0


Task = Handshake | Leg
Result = HandshakeResult | LegResult
Ended = list[tuple[Task, Result | None]]


class Pool(Protocol):
    """Workers, here or on a cluster."""

    def room(self) -> int:
        """Return how many more tasks can be submitted now."""

    def submit(self, task: Task) -> None: ...

    def collect(self, seconds: float) -> Ended:
        """Wait at most this long, and return the tasks that have ended, with their results.

        A task whose result is None was lost. The pool does not retry it.
        """

    def recall(self) -> Ended:
        """Stop all tasks at once, and return what they had finished. The pool accepts no more tasks."""


def perform(task: Task, builder: Builder, bench: Bench, cancel: int | None = None) -> Result:
    if isinstance(task, Handshake):
        return _shake_hands(task, builder, bench, cancel)
    entrants = []
    for index, bot in enumerate(task.bots):
        try:
            job = builder.job(
                task.division.wrapped(bot), task.division.limits.memory_mb, cancel, verify=False
            )
            if index in task.warm:
                job = job.with_warm_parent()
            entrants.append(Contender(job, _key(bot, task.division), index in task.play_on, bot.name))
        except NotRunnable as error:
            raise SetupError(
                f"{bot.name} was ready before, and now cannot be built or started: {error}."
            ) from None
    with own_core() as core, Stage(builder.sandbox, core=core, cancel=cancel) as stage:
        outcome = play_leg(
            task.division,
            entrants,
            stage,
            bench=bench,
            rotation=task.rotation,
            deals=task.deals,
            seconds=task.seconds,
            max_forfeits=task.max_forfeits,
        )
    return LegResult(
        matches=[pack(*match) for match in outcome.matches],
        start_seconds=outcome.start_seconds,
        play_seconds=outcome.play_seconds,
        turn_seconds=outcome.turn_seconds,
        starved=outcome.starved,
        sandbox=builder.sandbox.kind,
        times=outcome.times,
        waited_seconds=outcome.waited_seconds,
    )


def _key(bot: Bot, division: Division) -> Hashable:
    return bot.name, bot.version, division.hello(), division.referee and division.referee.hash


def _shake_hands(task: Handshake, builder: Builder, bench: Bench, cancel: int | None) -> HandshakeResult:
    (bot,) = task.bots
    try:
        job = builder.job(task.division.wrapped(bot), task.division.limits.memory_mb, cancel)
        with own_core() as core, Stage(builder.sandbox, core=core, cancel=cancel) as stage:
            fault = shake_hands(task.division, Contender(job, _key(bot, task.division)), stage, bench)
    except NotRunnable as error:
        return HandshakeResult(error.kind, str(error), error.output, lacks_toolchain=error.lacks_toolchain)
    except Starved:
        # This is not the bot's fault. Its matches will show whether it works.
        return HandshakeResult()
    return HandshakeResult(fault.kind, fault.message, fault=fault) if fault else HandshakeResult()
