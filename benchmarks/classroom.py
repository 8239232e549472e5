"""What a class costs beside one table with as many matches, in whole commands on every core.

24 starter kits, each with a comment of its own, play 40 deals of both games: in a round robin at 10 tables
each, and in a gauntlet against `greedy` and `careful`. Two of them then play as many matches at one table.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import monotonic

from benchmarks.made_up_class import write_kit

BOTS, DEALS = 24, 40
GAMES = '[[division]]\ngame = "down-under"\n[[division]]\ngame = "crazy-eights"\n'
LANGUAGES = ["python", "java"]


def arena(folder: Path, *words: str) -> tuple[float, str]:
    began = monotonic()
    done = subprocess.run([sys.executable, "-m", "arena", *words], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return monotonic() - began, done.stdout


def run(folder: Path, name: str, keys: str) -> tuple[float, int]:
    (folder / f"{name}.toml").write_text(f"{keys}\n{GAMES}")
    seconds, _ = arena(folder, "run", f"{name}.toml")
    overall = json.loads(arena(folder, "leaderboard", name, "--format", "json")[1])["boards"][-1]
    assert not any(row["forfeits"] for row in overall["rows"])
    return seconds, overall["matches"]


def measure(folder: Path, language: str, formats: list[str], runs: int) -> None:
    for number in range(BOTS):
        write_kit(language, folder / "class" / f"kit-{number}", number)
    arena(folder, "submit", "--each", "class")
    # A gauntlet's table is compared with one at which a kit meets each of its opponents.
    for name, keys, one_table in (
        ("round-robin", "max_tables_per_bot = 10", 'bots = ["kit-0", "kit-1"]\ndeals = {deals}'),
        ("gauntlet", 'against = ["greedy", "careful"]', 'bots = ["kit-0"]\n{keys}\ndeals = {halved}'),
    ):
        if name not in formats:
            continue
        whole, alone = [], []
        for number in range(runs):
            seconds, matches = run(folder, f"{name}-{number}", f"{keys}\ndeals = {DEALS}")
            as_many = one_table.format(keys=keys, deals=matches // 4, halved=matches // 8)
            whole.append(seconds)
            alone.append(run(folder, f"one-{name}-{number}", as_many)[0])
        ratios = [one / other for one, other in zip(whole, alone, strict=True)]
        ratio = f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        times = f"{median(whole):.0f} s | {median(alone):.0f} s | {ratio}"
        print(f"| {language} | {name} | {matches:,} | {times} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--formats", nargs="*", default=["round-robin", "gauntlet"])
    parser.add_argument(
        "--runs", type=int, default=3, help="of each, in turn, since a machine's speed drifts"
    )
    options = parser.parse_args()
    print("| Kits | Work | Matches | The class | Fewest tables | Ratio |\n|---|---|--:|--:|--:|--:|")
    for language in options.languages:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), language, options.formats, options.runs)


if __name__ == "__main__":
    main()
