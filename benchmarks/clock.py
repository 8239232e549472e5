"""The fair clock on an overloaded machine: `python -m benchmarks.clock`.

One worker per core plays real bots in the default sandbox, while every core also runs six busy processes.
The exit code is 1 if the clock breaks a promise.
"""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from itertools import accumulate
from multiprocessing import get_context
from time import monotonic

from tabulate import tabulate

from arena.match.leg import seated
from arena.match.referee import play_match
from arena.process.clock import Starved
from arena.process.cores import own_core
from arena.process.failure import Failure
from arena.process.launcher import Child
from arena.process.program import Program, Stage
from arena.process.sandbox import choose_sandbox
from tests.match.tables import NO_SANDBOX, bot, deal, division

HONEST, OVER = 0.4, 1.5
# A bot that ponders gets a few slices before it is paused. After that it may get this many seconds in all.
HARMLESS = 0.05
# A machine that voids every match must not keep the benchmark running.
VOID_LIMIT = 50
TURN = b'{"type": "turn", "id": 1, "legal": ["a", "b"]}\n'
# The kernel may share a core between sessions first. With one each, these slow the arena as much as the bots.
SPIN = "import os\nif os.fork(): os.wait()\nos.setsid()\nwhile True: pass"


def overrunners(move_ms):
    over = round(OVER * move_ms)
    return {
        "computing": ["--compute", over],
        "sleeping": ["--sleep", over],
        "in four threads": ["--compute", -(-over // 4), "--threads", 4],
        "in a child": ["--compute", over, "--in-child"],
    }


def honest_bot(move_ms):
    return bot("--compute", round(HONEST * move_ms))


def play(jobs, moves, move_ms, stage):
    """Play until there are enough moves. Return the counts, and the first bot's notes and charged times."""
    tally, notes, table = Counter(), [], division(move_ms=move_ms)
    while tally["moves"] < moves and tally["void"] < VOID_LIMIT:
        notes.clear()
        try:
            with seated(jobs, table, stage) as players:
                while tally["moves"] < moves:
                    record = play_match(table.load_game(), table, deal(tally["matches"]), players)
                    tally.update(matches=1, moves=record.asked, timeouts=len(record.faults))
                    notes += record.notes
                    stage.watch()
        except Starved:
            tally["void"] += 1
    return tally, notes, players[0].move_seconds


def run_over(flags, trials, move_ms, stage):
    tally = Counter()
    while tally["moves"] < trials and tally["void"] < VOID_LIMIT:
        with closing(Program(bot(*flags), stage)) as program:
            program.exchange(division().hello(), 60)
            try:
                program.exchange(TURN, move_ms / 1000)
                tally.update(moves=1)
            except Failure as failure:
                tally.update(moves=1, timeouts=int(failure.kind == "timeout"))
            except Starved:
                tally.update(void=1)
    return tally


def ponder(moves, move_ms, stage):
    """Besides the counts, the CPU seconds that the ponderer was not charged, in each half of its turns."""
    tally, notes, charged = play([bot("--ponder"), honest_bot(move_ms)], moves, move_ms, stage)
    free = [float(note.text) - paid for note, paid in zip(notes, accumulate(charged), strict=False)] or [0]
    middle = free[len(free) // 2]
    tally.update(early=middle - free[0], late=free[-1] - middle)
    return tally


def work(moves, move_ms, sandbox):
    trials = max(1, moves // 200)
    with own_core() as core, Stage(sandbox, core=core) as stage:
        rows = {f"needs {HONEST:.0%} of its time": play([honest_bot(move_ms)] * 2, moves, move_ms, stage)[0]}
        for name, flags in overrunners(move_ms).items():
            rows[f"takes {OVER:.0%}, {name}"] = run_over(flags, trials, move_ms, stage)
        long_ms = 10 * move_ms
        sleep = overrunners(long_ms)["sleeping"]
        rows[f"takes {OVER:.0%} of {long_ms} ms, sleeping"] = run_over(sleep, trials, long_ms, stage)
        rows["computes off turn, and its opponent"] = ponder(max(1, moves // 10), move_ms, stage)
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--moves", type=int, default=2000, help="the honest bots' moves; the rest scales with it"
    )
    parser.add_argument("--move-ms", type=int, default=20)
    parser.add_argument("--busy", type=int, default=6, help="busy processes per core")
    parser.add_argument("--sandbox", default="auto")
    flags = parser.parse_args()
    if sys.platform != "linux":
        parser.error("the fair clock needs Linux")
    sandbox, cores, began = choose_sandbox(flags.sandbox), os.sched_getaffinity(0), monotonic()
    spinner = bot()._replace(argv=[sys.executable, "-S", "-c", SPIN])
    with ExitStack() as stack:
        # Their keepers end them, however this process ends.
        for core in [*cores] * flags.busy:
            stack.enter_context(closing(Child(spinner, NO_SANDBOX, core)))
        pool = stack.enter_context(ProcessPoolExecutor(len(cores), get_context("spawn")))
        share = -(-flags.moves // len(cores))
        shares = [pool.submit(work, share, flags.move_ms, sandbox) for _ in cores]
        results = [future.result() for future in shares]
    rows = {name: sum((result[name] for result in results), Counter()) for name in results[0]}
    honest, *over, ponderer = rows.values()
    # A sleep that ends while the arena itself waits for a core cannot be timed, so this row is only shown.
    brief = rows[f"takes {OVER:.0%}, sleeping"]
    over = [row for row in over if row is not brief]
    early, late = ponderer["early"] / len(cores), ponderer["late"] / len(cores)
    print(
        f"{len(cores)} cores, {flags.busy} busy processes on each, {sandbox.kind}, "
        f"{flags.move_ms} ms a move, no bank, {monotonic() - began:.0f} s"
    )
    table = [[name, row["moves"], row["timeouts"], row["void"]] for name, row in rows.items()]
    print(tabulate(table, ["bot", "moves", "timeouts", "void"]))
    print(
        f"CPU time that a ponderer got for nothing: {early * 1000:.0f} ms in the first half of its turns, "
        f"{late * 1000:.0f} ms in the second"
    )
    print(f"Brief sleeps that went uncaught: {brief['moves'] - brief['timeouts']} of {brief['moves']}")
    promises = {
        "no honest bot times out": honest["moves"] >= flags.moves and not honest["timeouts"],
        "a bot that computes over its time, or sleeps well over it, is always caught": all(
            0 < row["moves"] == row["timeouts"] for row in over
        ),
        "computing off turn harms nobody": ponderer["moves"] and not ponderer["timeouts"],
        "computing off turn gains nothing": late < HARMLESS,
    }
    for promise, kept in promises.items():
        print(f"{'kept  ' if kept else 'BROKEN'}  {promise}")
    return 0 if all(promises.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
