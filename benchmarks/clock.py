"""The fair clock on an overloaded machine: `python -m benchmarks.clock`.

One worker per core plays real legs in the default sandbox, while every core also runs six busy processes.
The exit code is 1 if the clock breaks a promise.
"""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from multiprocessing import get_context
from time import monotonic

from tabulate import tabulate

from arena.process.cores import own_core
from arena.process.launcher import Kept
from arena.process.sandbox import choose_sandbox
from tests.match.tables import NO_SANDBOX, bot, division, leg

HONEST, OVER = 0.4, 1.5
# Its thread also computes during its own turns, so a paused ponderer still gets a little.
HARMLESS = 0.2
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


def matches_of(jobs, move_ms, tally, *, deals, **where):
    outcome = leg(division(move_ms=move_ms), jobs, deals=deals, **where)
    tally["void"] += outcome.starved
    return outcome.matches


def play_honestly(moves, move_ms, **where):
    tally = Counter()
    # A machine that voids every match must not keep the benchmark running.
    while tally["moves"] < moves and tally["void"] < 20:
        for played in matches_of([honest_bot(move_ms)] * 2, move_ms, tally, deals=1, **where):
            tally.update(moves=played.record.asked, timeouts=len(played.record.faults))
    return tally


def run_over(flags, trials, move_ms, **where):
    tally = Counter()
    for _ in range(trials):
        for played in matches_of([bot("--at", 1, *flags), bot()], move_ms, tally, deals=1, **where):
            faults = [(played.seating[fault.seat], fault.kind) for fault in played.record.faults]
            tally.update(moves=1, timeouts=int(faults == [(0, "timeout")]))
    return tally


def ponder(deals, move_ms, **where):
    """Besides the counts, the ponderer's CPU seconds in each half of the leg, and its opponent's in one."""
    tally = Counter()
    jobs = [bot("--ponder"), honest_bot(move_ms)]
    records = [played.record for played in matches_of(jobs, move_ms, tally, deals=deals, **where)]
    used = [float(note.text) for record in records for note in record.notes]
    moves = sum(record.asked for record in records)
    tally.update(moves=moves, timeouts=sum(len(record.faults) for record in records))
    if used:
        middle, thought = used[len(used) // 2], (moves - len(used)) * HONEST * move_ms / 1000
        tally.update(early=middle - used[0], late=used[-1] - middle, thought=thought / 2)
    return tally


def work(moves, move_ms, sandbox):
    with own_core() as core:
        where = {"sandbox": sandbox, "core": core}
        rows = {f"needs {HONEST:.0%} of its time": play_honestly(moves, move_ms, **where)}
        for name, flags in overrunners(move_ms).items():
            rows[f"takes {OVER:.0%}, {name}"] = run_over(flags, max(1, moves // 100), move_ms, **where)
        rows["computes off turn, and its opponent"] = ponder(max(1, moves // 200), move_ms, **where)
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--moves", type=int, default=2000, help="the honest bots' moves; the rest scales with it"
    )
    parser.add_argument("--move-ms", type=int, default=25)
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
            stack.enter_context(closing(Kept(spinner, NO_SANDBOX, core)))
        pool = stack.enter_context(ProcessPoolExecutor(len(cores), get_context("spawn")))
        share = -(-flags.moves // len(cores))
        shares = [pool.submit(work, share, flags.move_ms, sandbox) for _ in cores]
        results = [future.result() for future in shares]
    rows = {name: sum((result[name] for result in results), Counter()) for name in results[0]}
    honest, *over, ponderer = rows.values()
    early, late, thought = (ponderer[figure] / len(cores) for figure in ("early", "late", "thought"))
    print(
        f"{len(cores)} cores, {flags.busy} busy processes on each, {sandbox.kind}, "
        f"{flags.move_ms} ms a move, no bank, {monotonic() - began:.0f} s"
    )
    table = [[name, row["moves"], row["timeouts"], row["void"]] for name, row in rows.items()]
    print(tabulate(table, ["bot", "moves", "timeouts", "void matches"]))
    print(
        f"A ponderer got {early:.2f} s of CPU in the first half of its leg and {late:.2f} s in the second, "
        f"its own turns included. Its opponent got {thought:.2f} s in each."
    )
    promises = {
        "no honest bot times out": honest["moves"] >= flags.moves and not honest["timeouts"],
        "a bot that runs over is always caught": all(0 < row["moves"] == row["timeouts"] for row in over),
        "computing off turn harms nobody": ponderer["moves"] and not ponderer["timeouts"],
        "computing off turn gains nothing": late < HARMLESS * thought,
    }
    for promise, kept in promises.items():
        print(f"{'kept  ' if kept else 'BROKEN'}  {promise}")
    return 0 if all(promises.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
