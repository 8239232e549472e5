"""How many planted copies `arena grades` finds in a made-up class, and how many honest pairs it lists."""

import argparse
import json
import tempfile
from pathlib import Path
from random import Random

from benchmarks.classroom import arena
from benchmarks.made_up_class import disguised, invent, write, write_kit

HONEST, KITS = 40, 4
DISGUISES = ["renamed", "reordered", "padded", "translated"] * 2
TOURNAMENT = 'against = ["greedy"]\ndeals = 1\nseed = "{}"\n[[division]]\ngame = "crazy-eights"\n'


def measure(folder: Path, seed: int) -> tuple[list[str], int]:
    """Return the disguises of the copies that were missed, and the number of false pairs."""
    rng = Random(seed)
    students = [invent(rng) for _ in range(HONEST)]
    originals = [number for number, each in enumerate(students) if each.language == "python"]
    planted = {}
    for original, disguise in zip(originals, DISGUISES, strict=False):
        planted[frozenset([f"s{original}", f"s{len(students)}"])] = disguise
        students.append(disguised(students[original], disguise, rng))
    for number, student in enumerate(students):
        write(student, folder / "class" / f"s{number}")
    for number in range(KITS):
        write_kit("python", folder / "class" / f"kit{number}", number)
    (folder / "class.toml").write_text(TOURNAMENT.format(seed))
    arena(folder, "submit", "--each", "class", "--game", "crazy-eights")
    arena(folder, "run", "class.toml")
    rows = json.loads(arena(folder, "grades", "class", "--format", "json")[1])
    names = {row["name"] for row in rows}
    found = {
        frozenset([row["name"], each["to"]]) for row in rows for each in row["similar"] if each["to"] in names
    }
    return [disguise for pair, disguise in planted.items() if pair not in found], len(found - planted.keys())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=[4, 5, 6, 7], help="one for each class")
    for seed in parser.parse_args().seeds:
        with tempfile.TemporaryDirectory() as folder:
            missed, false_pairs = measure(Path(folder), seed)
        found = len(DISGUISES) - len(missed)
        print(
            f"class {seed}: {found} of {len(DISGUISES)} found, {false_pairs} false pairs; missed: {missed}",
            flush=True,
        )


if __name__ == "__main__":
    main()
