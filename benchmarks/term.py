"""A class of 30 and one of 300, from the download to the gradebook, in whole commands.

Of each 30 hand-ins, 3 are broken, one is the Java kit and one the C++ kit. The rest are made-up bots in
Python and JavaScript. Memory is the peak of the command's own process, without workers and bots.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from random import Random
from time import monotonic, sleep

import psutil

from benchmarks.made_up_class import invent, write, write_kit

TOURNAMENT = """against = ["greedy", "careful"]
deals = 20
max_deals = 40
[marks]
works = 50
beats = { greedy = 30 }
score = { against = "careful", from = 0.3, to = 0.5, points = 20 }
[[division]]
game = "crazy-eights"
"""
STEPS = [
    "submit --each class.zip --people class.csv --for class.toml",
    "run class.toml",
    "grades class --format json",
    "grades class --format gradebook",
]


def make_class(folder: Path, size: int) -> None:
    rng = Random(0)
    for number in range(size):
        own = folder / "class" / f"Student {number}_{7000 + number}_assignsubmission_file"
        if language := {1: "java", 2: "cpp"}.get(number % 30):
            write_kit(language, own, number)
        else:
            write(invent(rng), own)
        if number % 10 == 9:
            next(own.iterdir()).write_text(f"this is {number} no program(")
    shutil.make_archive(str(folder / "class"), "zip", folder / "class")
    people = (f"{7000 + number},Student {number}\n" for number in range(size))
    (folder / "class.csv").write_text("".join(["id,name\n", *people]))
    (folder / "class.toml").write_text(TOURNAMENT)


def measure(folder: Path, step: str) -> tuple[float, float]:
    """Return the command's seconds and megabytes."""
    began, peak = monotonic(), 0
    with (folder / "log").open("w") as log:
        command = psutil.Popen(
            [sys.executable, "-m", "arena", *step.split()], cwd=folder, stdout=log, stderr=subprocess.STDOUT
        )
        while command.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, command.memory_info().rss)
            sleep(0.05)
    assert command.returncode == step.startswith("submit"), (folder / "log").read_text()[-2000:]
    return monotonic() - began, peak / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs=2, type=int, default=[30, 300])
    sizes = parser.parse_args().sizes
    print(f"| Step | {sizes[0]} students | {sizes[1]} students | Time | Memory |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        folders = Path(small), Path(large)
        for folder, size in zip(folders, sizes, strict=True):
            make_class(folder, size)
        for step in STEPS:
            few, many = (measure(folder, step) for folder in folders)
            cells = [f"{seconds:.1f} s, {megabytes:.0f} MB" for seconds, megabytes in (few, many)]
            cells += [f"{more / less:.1f}" for less, more in zip(few, many, strict=True)]
            print(f"| `{step}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
