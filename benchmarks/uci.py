"""Moves a second in chess on one core: an instant UCI engine behind examples/uci, and instant C bots."""

import argparse
import os
import shutil
import statistics
import tempfile
from pathlib import Path

from tabulate import tabulate

from arena.workers.pools import RunOptions
from benchmarks.speed import HERE, floor, timed_run

MANIFEST = 'build = "cc -O2 -o engine instant_uci.c"\nrun = "python3 bot.py ./engine"\n'


def seat_engine(folder: Path) -> Path:
    """Return the folder of a bot that is the example adapter with the instant engine."""
    bot = folder / "engine"
    bot.mkdir()
    shutil.copy(HERE / "instant_uci.c", bot)
    shutil.copy(HERE.parent / "examples" / "uci" / "bot.py", bot)
    (bot / "bot.toml").write_text(MANIFEST)
    return bot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--sandbox", default="auto")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    options, rows = RunOptions(arguments.sandbox, workers=1), []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The C bots make their first legal move, so their matches soon end by repetition.
        for label, bot, deals in (
            ("UCI engine", seat_engine(folder), 200),
            ("C bot", HERE / "instant.c", 4000),
        ):
            runs = [
                timed_run(folder, str(bot), "openspiel:chess", deals, options)
                for _ in range(arguments.repeats)
            ]
            speeds = sorted(run.moves_a_second for run in runs)
            speed = statistics.median(speeds)
            rows.append(
                {
                    "bots": label,
                    "floor": f"{floor(folder):,.0f}",
                    "moves/s": f"{speed:,.0f} ({speeds[0]:,.0f} to {speeds[-1]:,.0f})",
                    "µs a move": f"{1e6 / speed:.1f}",
                    "moves a match": f"{runs[0].moves_a_second / runs[0].matches_a_second:.0f}",
                }
            )
    print(tabulate(rows, "keys", tablefmt="pipe", disable_numparse=True))


if __name__ == "__main__":
    main()
