"""Asked moves a second, as a ratio to the pipe floor measured just before and after each run.

Legality, clocks, the sandbox and the store are on, and the time runs from the first greeting to the last
stored match.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import monotonic, process_time
from typing import NamedTuple

from tabulate import tabulate

from arena.store import matches
from arena.store.home import Home
from arena.tournament.planning import plan_flags
from arena.tournament.run import run_tournament
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_pool

HERE = Path(__file__).parent


class Case(NamedTuple):
    bot: str
    game: str
    deals: int
    """Enough for about ten seconds."""
    workers: int = 1
    arenas: int = 1
    """How many run at once, each with its own home and workers."""


CASES = [
    Case("instant.c", "down-under", 5000),
    Case("instant.c", "down-under", 10000, workers=2),
    Case("instant.c", "down-under", 5000, arenas=2),
    Case("instant.c", "down-under", 5000, workers=2, arenas=2),
    Case("instant.c", "crazy-eights", 8000),
    Case("instant.c", "openspiel:connect_four", 8000),
    Case("instant.c", str(HERE / "counting"), 2000),
    Case("instant.py", "down-under", 2000),
    Case("instant.py", "crazy-eights", 3500),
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


def timed_run(folder: Path, bot: str, game: str, deals: int, options: RunOptions) -> Timing:
    with Home(tempfile.mkdtemp(dir=folder)) as home:
        bots = [{"name": name, "bot": str(HERE / bot)} for name in "ab"]
        settings: dict[str, object] = {"bots": bots, "division": {"game": game}}
        plan = plan_flags(home, {**settings, "name": "timed", "deals": deals}, copy_to=home.sources)
        with open_pool(home, options, plan.lineup.bots, Listener()) as pool:
            # This starts the workers and builds the bots.
            run_tournament(
                home, plan_flags(home, {**settings, "name": "warm", "deals": 2}, copy_to=home.sources), pool
            )
            began, cpu = monotonic(), process_time()
            tournament = run_tournament(home, plan, pool)
            seconds, cpu = monotonic() - began, process_time() - cpu
        records = [match.record for match in matches.of_tournament(home, tournament)]
    assert len(records) == 2 * deals
    assert not any(record.faults for record in records)
    return Timing(
        sum(record.asked for record in records) / seconds, len(records) / seconds, cpu / len(records)
    )


def measure(folder: Path, case: Case, sandbox: str) -> Timing:
    """With several arenas, all their moves over the time of the slowest."""
    options = RunOptions(sandbox, workers=case.workers)
    with ProcessPoolExecutor(case.arenas) as pool:
        runs = [
            pool.submit(timed_run, folder, case.bot, case.game, case.deals, options)
            for _ in range(case.arenas)
        ]
        moves, played, cost = min(run.result() for run in runs)
    return Timing(case.arenas * moves, case.arenas * played, cost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--cases", type=int, default=len(CASES), help="run only the first so many")
    parser.add_argument("--sandbox", default="auto")
    arguments = parser.parse_args()
    runs: dict[Case, list[tuple[float, Timing]]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        before = floor(folder)
        for case in CASES[: arguments.cases] * arguments.repeats:
            timing = measure(folder, case, arguments.sandbox)
            after = floor(folder)
            runs.setdefault(case, []).append(((before + after) / 2, timing))
            before = after
    rows, ratio = [], {}
    for case, measured in runs.items():
        ratios = sorted(timing.moves_a_second / base for base, timing in measured)
        ratio[case] = statistics.median(ratios)
        rows.append(
            {
                "bots": case.bot,
                "game": Path(case.game).name,
                "arenas × workers": f"{case.arenas} × {case.workers}",
                "floor": f"{statistics.median(base for base, _ in measured):,.0f}",
                "moves/s": f"{statistics.median(timing.moves_a_second for _, timing in measured):,.0f}",
                "ratio": f"{ratio[case]:.3f} ({ratios[0]:.3f} to {ratios[-1]:.3f})",
                "matches/s": f"{statistics.median(timing.matches_a_second for _, timing in measured):,.0f}",
            }
        )
    print(tabulate(rows, "keys", tablefmt="pipe", disable_numparse=True))
    if CASES[1] in ratio:
        print(f"Two workers give {ratio[CASES[1]] / ratio[CASES[0]]:.2f} times one.")


if __name__ == "__main__":
    main()
