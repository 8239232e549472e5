"""How the commands' time and memory grow, at one size and at ten times that."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import monotonic, sleep

import psutil
from tabulate import tabulate

from arena.build.builder import Builder
from arena.build.taking import take_path
from arena.games import get_game
from arena.match.leg import Contender, play_leg, shake_hands
from arena.match.record import Division
from arena.process.program import Stage
from arena.process.sandbox import choose_sandbox
from arena.protocol.wire import Limits
from arena.store import tournaments
from arena.store.home import Home
from benchmarks.speed import HERE
from benchmarks.stores import filled_home, tournament_file

ARENA = [sys.executable, "-m", "arena"]

Figures = Iterator[tuple[str, str]]


def measure(home: Path, *arguments: object) -> str:
    """The time and peak memory of one command."""
    began = monotonic()
    command = [*ARENA, "--home", str(home), *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        peak = 0
        while process.poll() is None:
            peak = max(peak, _peak_megabytes(process.pid))
            sleep(0.02)
    assert process.returncode == 0, command
    return f"{monotonic() - began:.2f} s, {peak} MB"


def _peak_megabytes(pid: int) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return max((int(line.split()[1]) // 1024 for line in lines if line.startswith("VmHWM")), default=0)


def many_matches(folder: Path, matches: int) -> Figures:
    file = filled_home(folder, matches)
    yield "stored matches", f"{matches:,}"
    yield "`leaderboard`", measure(folder, "leaderboard")
    yield "`run` with nothing missing", measure(folder, "run", file)


def many_entrants(folder: Path, bots: int) -> Figures:
    tables = bots * (bots - 1) // 2
    folder.mkdir()
    yield "entrants (tables)", f"{bots} ({tables:,})"
    yield "`run --dry-run`", measure(folder, "run", tournament_file(folder, bots=bots, deals=5), "--dry-run")
    filled_home(folder, 10 * tables, bots=bots)
    yield "`leaderboard` of those", measure(folder, "leaderboard")


def many_deals(folder: Path, deals: int) -> Figures:
    folder.mkdir()
    file = tournament_file(folder, bots=2, deals=deals)
    began = monotonic()
    with subprocess.Popen([*ARENA, "--home", folder, "run", file], stderr=subprocess.DEVNULL) as process:
        while not _stored(folder):
            sleep(0.05)
        yield "wanted deals", f"{deals:,}"
        yield "first match stored after", f"{monotonic() - began:.2f} s"
        peaks = []
        for _ in range(2):
            sleep(15)
            peaks.append(_peak_megabytes(process.pid))
        yield "memory after 15 s and 30 s", f"{peaks[0]} MB, {peaks[1]} MB"
        began = monotonic()
        process.send_signal(signal.SIGINT)
    yield "Ctrl-C takes", f"{monotonic() - began:.2f} s"


def _stored(folder: Path) -> int:
    with Home(folder, create=False) as home:
        return sum(tournaments.match_count(home, each) for each in tournaments.every(home))


def bytes_per_match(folder: Path) -> float:
    """Of real matches between the two built-in bots whose matches last longest."""
    measure(folder, "run", "--bot", "greedy", "--bot", "careful", "--game", "down-under", "--deals", 1)
    empty = os.path.getsize(folder / "arena.db")
    measure(folder, "run", "--bot", "greedy", "--bot", "careful", "--game", "down-under", "--deals", 1001)
    return (os.path.getsize(folder / "arena.db") - empty) / 2000


def leg_costs(folder: Path) -> tuple[float, float]:
    """The seconds to start two C bots, and those of a whole leg of one deal."""
    builder = Builder(folder, choose_sandbox())
    bot = take_path(HERE / "instant.c", builder.sources)
    builder.build(bot)
    job = builder.job(bot, 512)
    division = Division("leg", "down-under", 2, get_game("down-under").rules(2), Limits(), 1)
    with Stage(builder.sandbox) as stage:
        shake_hands(division, Contender(job), stage)
        began = monotonic()
        for _ in range(50):
            shake_hands(division, Contender(job), stage)
            shake_hands(division, Contender(job), stage)
        middle = monotonic()
        for number in range(50):
            play_leg(
                division,
                [Contender(job)] * 2,
                stage,
                rotation=0,
                deals=[(0, bytes(number))],
                seconds=1,
                max_forfeits=0,
            )
    return (middle - began) / 50, (monotonic() - middle) / 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1_000_000)
    matches = parser.parse_args().matches
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for figures, sizes in (
            (many_matches, (matches // 10, matches)),
            (many_entrants, (64, 200)),
            (many_deals, (1_000_000, 10_000_000)),
        ):
            small, large = (dict(figures(folder / f"{figures.__name__}-{size}", size)) for size in sizes)
            rows += [[what, small[what], large[what]] for what in small]
        print(tabulate(rows, ["", "one size", "ten times that"], tablefmt="pipe", disable_numparse=True))
        print(f"\nA two-seat Down Under match takes {bytes_per_match(folder / 'bytes'):.0f} bytes.")
        starting, leg = leg_costs(folder / "legs")
        print(f"Starting two C bots takes {starting * 1e3:.1f} ms, and a leg of one deal {leg * 1e3:.1f} ms.")
        print(f"`arena --help`: {measure(folder, '--help')}")


if __name__ == "__main__":
    main()
