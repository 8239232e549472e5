"""Asked moves a second, as a ratio to the pipe floor measured just before and after each run.

Legality, clocks, the sandbox and the store are on, and the time runs from the first greeting to the last
stored match.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from time import monotonic, process_time
from typing import NamedTuple

from tabulate import tabulate

from arena.store import matches
from arena.store.home import Home
from arena.tournament.listener import Listener
from arena.tournament.plan import plan_flags
from arena.tournament.run import run_tournament
from arena.tournament.workers import Where, open_pool

HERE = Path(__file__).parent

# The bot, the game, the workers, and several seconds of deals.
CASES = [
    ("instant.c", "down-under", 1, 3000),
    ("instant.c", "down-under", 2, 6000),
    ("instant.c", "crazy-eights", 1, 3000),
    ("instant.py", "down-under", 1, 800),
    ("instant.py", "crazy-eights", 1, 1500),
]


class Timing(NamedTuple):
    moves_a_second: float
    matches_a_second: float
    coordinator_seconds_per_match: float


def floor(folder: Path) -> float:
    program = folder / "floor"
    if not program.exists():
        subprocess.run(["cc", "-O2", "-o", program, HERE / "floor.c"], check=True)
    core = {min(os.sched_getaffinity(0))}
    return float(subprocess.check_output([program], preexec_fn=lambda: os.sched_setaffinity(0, core)))


def timed_run(folder: Path, bot: str, game: str, deals: int, where: Where) -> Timing:
    with Home(tempfile.mkdtemp(dir=folder)) as home:
        bots = [{"name": name, "bot": str(HERE / bot)} for name in "ab"]
        settings: dict[str, object] = {"bots": bots, "division": {"game": game}}
        plan = plan_flags(home, {**settings, "name": "timed", "deals": deals})
        with open_pool(home, where, plan.bots, Listener()) as pool:
            # This starts the workers and builds the bots.
            run_tournament(home, plan_flags(home, {**settings, "name": "warm", "deals": 2}), pool)
            began, cpu = monotonic(), process_time()
            tournament = run_tournament(home, plan, pool)
            seconds, cpu = monotonic() - began, process_time() - cpu
        records = [match.record for match in matches.of_tournament(home, tournament)]
    assert len(records) == 2 * deals
    assert not any(record.faults for record in records)
    return Timing(
        sum(record.asked for record in records) / seconds, len(records) / seconds, cpu / len(records)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cases", type=int, default=len(CASES), help="run only the first so many")
    parser.add_argument("--sandbox", default="auto")
    arguments = parser.parse_args()
    runs: dict[tuple[str, str, int, int], list[tuple[float, Timing]]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        before = floor(folder)
        for case in CASES[: arguments.cases] * arguments.repeats:
            bot, game, workers, deals = case
            timing = timed_run(folder, bot, game, deals, Where(arguments.sandbox, workers=workers))
            after = floor(folder)
            runs.setdefault(case, []).append(((before + after) / 2, timing))
            before = after
    rows = []
    for (bot, game, workers, _), measured in runs.items():
        ratios = sorted(timing.moves_a_second / base for base, timing in measured)
        median = Timing(*map(statistics.median, zip(*(timing for _, timing in measured), strict=True)))
        rows.append(
            [
                bot,
                game,
                workers,
                f"{statistics.median(base for base, _ in measured):,.0f}",
                f"{median.moves_a_second:,.0f}",
                f"{statistics.median(ratios):.3f} ({ratios[0]:.3f} to {ratios[-1]:.3f})",
                f"{median.matches_a_second:,.0f}",
                f"{median.coordinator_seconds_per_match * 1e6:.0f}",
            ]
        )
    headers = ["bots", "game", "workers", "floor", "moves/s", "ratio", "matches/s", "coordinator µs/match"]
    print(tabulate(rows, headers, tablefmt="pipe", disable_numparse=True))


if __name__ == "__main__":
    main()
