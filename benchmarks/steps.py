"""Where a move's time goes in a worker: one long leg of two instant C bots, with a timer around each step."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

from tabulate import tabulate

from arena.build.builder import Builder
from arena.build.taking import take_path
from arena.games import get_game
from arena.games.down_under.rules import DownUnder
from arena.match import player
from arena.match.leg import Contender, play_leg
from arena.match.record import Division
from arena.process.cores import own_core
from arena.process.program import Program, Stage
from arena.process.sandbox import choose_sandbox
from arena.protocol.wire import Limits
from benchmarks.speed import HERE, floor

STEPS = {
    "the write, the bot, the read and the clock": [(Program, "exchange")],
    "making moves and dealing, shuffles included": [(DownUnder, "play"), (DownUnder, "__init__")],
    "encoding the turn": [(player, "encode_into")],
    "legal moves and the view": [(DownUnder, "legal_moves"), (DownUnder, "view")],
    "decoding the reply": [(player, "read_reply")],
}


def timed(function: Callable[..., object], total: list[float]) -> Callable[..., object]:
    def call(*arguments: object) -> object:
        began = perf_counter()
        result = function(*arguments)
        total[0] += perf_counter() - began
        return result

    return call


def microseconds_a_move(builder: Builder, totals: dict[str, list[float]]) -> dict[str, float]:
    """By step, for the steps in `totals`, and for the whole leg."""
    bot = take_path(HERE / "instant.c", builder.sources)
    builder.build(bot)
    jobs = [Contender(builder.job(bot, 512))] * 2
    division = Division("leg", "down-under", 2, get_game("down-under").rules(2), Limits(), 1)
    deals = [(number, b"%d" % number) for number in range(10_000)]
    with own_core() as core, Stage(builder.sandbox, core=core) as stage, ExitStack() as timers:
        for step, total in totals.items():
            for owner, name in STEPS[step]:
                timers.enter_context(patch.object(owner, name, timed(getattr(owner, name), total)))
        outcome = play_leg(division, jobs, stage, rotation=0, deals=deals, seconds=600, max_forfeits=1)
    asked = sum(match.record.asked for match in outcome.matches)
    seconds = {step: total for step, (total,) in totals.items()} | {"whole": outcome.play_seconds}
    return {step: 1e6 * each / asked for step, each in seconds.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        builder = Builder(Path(name), choose_sandbox())
        plain = microseconds_a_move(builder, {})["whole"]
        bare = 1e6 / floor(Path(name))
        steps = microseconds_a_move(builder, {step: [0.0] for step in STEPS})
    whole = steps.pop("whole")
    steps["the referee's loop, hiding cards, and these timers"] = whole - sum(steps.values())
    print(tabulate(steps.items(), ["step", "µs"], tablefmt="pipe", floatfmt=".1f"))
    print(f"Without the timers, a move takes {plain:.1f} µs, and the floor {bare:.1f} µs.")


if __name__ == "__main__":
    main()
