"""Matches a second on one core, beside `kaggle_environments.evaluate` with the same agent files.

Both are whole commands, from their start to their result. The arena's has its sandbox, clocks and store on.
The python3 on the PATH must have kaggle-environments.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from tabulate import tabulate


class Case(NamedTuple):
    game: str
    agents: tuple[str, ...]
    """The package's own, by seat."""
    matches: int
    """Enough for about a minute of Kaggle's runner."""


CASES = [
    Case("connectx", ("random", "random"), 2400),
    Case("planet_wars", ("random", "nearest_enemy"), 240),
    Case("kaggriculture", ("random", "starter"), 32),
    Case("orbit_wars", ("random", "starter"), 32),
    Case("rps", ("reactionary", "statistical"), 60),
    Case("hungry_geese", ("greedy",) * 4, 120),
    Case("crawl", ("random", "random"), 60),
    Case("halite", ("random",) * 4, 8),
    Case("kore_fleets", ("random", "miner"), 16),
    Case("kargo", ("random", "greedy"), 8),
]

AGENT = "from kaggle_environments.envs.{game}.{game} import agents\n\nagent = agents[{name!r}]\n"
EVALUATE = """
import sys
from kaggle_environments import evaluate
game, matches, *files = sys.argv[1:]
for match in range(int(matches) // {episodes}):
    rewards = evaluate(game, files, num_episodes={episodes})
    assert None not in sum(rewards, []), rewards
"""


def seconds_of(command: list[str], folder: Path) -> float:
    core = {min(os.sched_getaffinity(0))}
    began = monotonic()
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, preexec_fn=lambda: os.sched_setaffinity(0, core)
    )
    assert done.returncode == 0, done.stderr
    assert "forfeited" not in done.stdout, done.stdout
    return monotonic() - began


def measure(case: Case, matches: int) -> tuple[float, float]:
    """Return Kaggle's seconds, and the arena's."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [f"seat{seat}.py" for seat in range(len(case.agents))]
        for file, agent in zip(files, case.agents, strict=True):
            (folder / file).write_text(AGENT.format(game=case.game, name=agent))
        # One `evaluate` keeps its first seed for all episodes, so a game with a map needs a call for each.
        script = EVALUATE.format(episodes=matches if case.game in ("connectx", "rps", "hungry_geese") else 1)
        theirs = seconds_of(["python3", "-c", script, case.game, str(matches), *files], folder)
        run = [sys.executable, "-m", "arena", "run", "--game", f"kaggle:{case.game}", "--workers", "1"]
        run += [word for file in files for word in ("--bot", file)]
        return theirs, seconds_of([*run, "--deals", str(matches // len(files))], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=[case.game for case in CASES])
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="play this many times as many matches")
    arguments = parser.parse_args()
    rows = []
    for case in (case for case in CASES if case.game in arguments.games):
        seats = len(case.agents)
        matches = seats * max(1, round(arguments.scale * case.matches / seats))
        runs = [measure(case, matches) for _ in range(arguments.repeats)]
        rows.append(
            {
                "game": case.game,
                "agents": ", ".join(dict.fromkeys(case.agents)),
                "matches": f"{matches:,}",
                "Kaggle's a second": f"{matches / statistics.median(theirs for theirs, _ in runs):.3g}",
                "the arena's": f"{matches / statistics.median(ours for _, ours in runs):.3g}",
                "ratio": f"{statistics.median(theirs / ours for theirs, ours in runs):.1f}",
            }
        )
    print(tabulate(rows, "keys", tablefmt="pipe", disable_numparse=True))


if __name__ == "__main__":
    main()
