"""The longest waits of a teacher and an organiser, in whole commands, beside those of another checkout.

The other checkout is of release 1.2.0. It makes each home, and this one gets a copy.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import monotonic

from benchmarks.classroom import GAMES, LANGUAGES
from benchmarks.made_up_class import write_kit
from benchmarks.term import make_class

HERE = Path(__file__).parents[1]
CLASS = 'bots = ["*"]\nagainst = ["greedy", "careful"]\ndeals = 2\n[[division]]\ngame = "crazy-eights"\n'
FILL = "import pathlib, benchmarks.stores as stores; stores.filled_home(pathlib.Path('.arena'), {matches})"
LONGEST_REPLAY = """
import pathlib, time
from arena.publish.views import match_view
from arena.store.at_freeze import HomeAtFreeze
from arena.web import links, pages
with HomeAtFreeze(pathlib.Path(".arena")) as home, home.reading():
    view = max((match_view(home, id) for id in range(1, 9)), key=lambda view: len(view.match.record.moves))
times = []
for _ in range(7):
    began = time.process_time()
    page = pages.match_page(links.FolderLinks(1, set()), view)
    times.append(time.process_time() - began)
print(sorted(times)[3], len(page.encode()))
"""

Row = tuple[str, float, float]


class Checkout:
    """A source tree, with a folder of its own to work in."""

    def __init__(self, source: Path, folder: Path) -> None:
        self.folder = folder
        self._env = {**os.environ, "PYTHONPATH": str(source)}

    def python(self, *words: str, output: int = subprocess.PIPE) -> str:
        command = [sys.executable, *words]
        done = subprocess.run(command, cwd=self.folder, env=self._env, stdout=output, stderr=subprocess.PIPE)
        # Some hand-ins are broken on purpose.
        assert done.returncode == ("class.zip" in words), done.stderr[-2000:]
        return (done.stdout or b"").decode()

    def seconds_of(self, command: str) -> float:
        began = monotonic()
        self.python("-m", "arena", *command.split(), output=subprocess.DEVNULL)
        return monotonic() - began

    def take_over(self, other: "Checkout") -> None:
        """Copy the other's folder, and migrate its home."""
        shutil.copytree(other.folder, self.folder, symlinks=True)
        self.seconds_of("tournaments")


def feedback(old: Checkout, new: Checkout, scale: float) -> Iterator[Row]:
    students = round(300 * scale)
    make_class(old.folder, students)
    (old.folder / "class.toml").write_text(CLASS)
    old.seconds_of("submit --each class.zip --people class.csv --game crazy-eights")
    old.seconds_of("run class.toml")
    new.take_over(old)
    command = "feedback class notes"
    yield f"`feedback` for {students} students, s", old.seconds_of(command), new.seconds_of(command)


def java(old: Checkout, new: Checkout, scale: float) -> Iterator[Row]:
    kits = round(24 * scale)
    for number in range(kits):
        write_kit("java", old.folder / "class" / f"kit-{number}", number)
    shutil.copytree(old.folder, new.folder)
    (new.folder / "class.toml").write_text(CLASS + '[[division]]\ngame = "down-under"\n')
    # Release 1.2.0 has no --for, and checks both card games without it. This one then only builds.
    before = old.seconds_of("submit --each class")
    yield f"`submit --each` of {kits} Java kits, s", before, new.seconds_of("submit --each class --home own")
    yield "the same with `--for`, s", before, new.seconds_of("submit --each class --for class.toml")


def classes(old: Checkout, new: Checkout, scale: float) -> Iterator[Row]:
    """The class of `benchmarks.classroom` at half its size, since both checkouts play it."""
    formats = {"round-robin": "max_tables_per_bot = 10", "gauntlet": 'against = ["greedy", "careful"]'}
    for language in LANGUAGES:
        for number in range(round(12 * scale)):
            write_kit(language, old.folder / language / "class" / f"kit-{number}", number)
        old.seconds_of(f"submit --each {language}/class --home {language}/home")
    for name, keys in formats.items():
        (old.folder / f"{name}.toml").write_text(f"{keys}\ndeals = 20\n{GAMES}")
    shutil.copytree(old.folder, new.folder, symlinks=True)
    for language in LANGUAGES:
        # This migrates the home, and builds the bots again if the copy needs it.
        for checkout in (old, new):
            checkout.seconds_of(f"run gauntlet.toml --name warm --deals 1 --home {language}/home")
        for name in formats:
            command = f"run {name}.toml --home {language}/home"
            yield f"a {name} of {language} kits, s", old.seconds_of(command), new.seconds_of(command)


def chess(old: Checkout, new: Checkout, scale: float) -> Iterator[Row]:
    deals = round(500 * scale)
    old.seconds_of(f"run --bot random --bot greedy --game openspiel:chess --deals {deals} --name t")
    new.take_over(old)
    yield (
        f"`verify` of {2 * deals:,} chess matches, s",
        old.seconds_of("verify t"),
        new.seconds_of("verify t"),
    )
    yield "`report` of those, s", old.seconds_of("report t site"), new.seconds_of("report t site")


def export(old: Checkout, new: Checkout, scale: float) -> Iterator[Row]:
    matches = round(1_000_000 * scale)
    old.python("-c", FILL.format(matches=matches))
    new.take_over(old)
    yield f"`export` of {matches:,} matches, s", old.seconds_of("export big"), new.seconds_of("export big")


def go(old: Checkout, new: Checkout, scale: float) -> Iterator[Row]:
    old.seconds_of("run --bot random --bot greedy --game openspiel:go --deals 4 --name t")
    new.take_over(old)
    old_seconds, old_bytes = map(float, old.python("-c", LONGEST_REPLAY).split())
    new_seconds, new_bytes = map(float, new.python("-c", LONGEST_REPLAY).split())
    yield "the page of a long Go replay, s of CPU", old_seconds, new_seconds
    yield "that page, MB", old_bytes / 1e6, new_bytes / 1e6


CASES: dict[str, Callable[[Checkout, Checkout, float], Iterator[Row]]] = {
    case.__name__: case for case in (feedback, java, classes, chess, export, go)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other checkout")
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--scale", type=float, default=1, help="make the inputs this many times as large")
    arguments = parser.parse_args()
    print("| Step | The other | This one | Ratio |\n|---|--:|--:|--:|")
    for case in arguments.cases:
        with tempfile.TemporaryDirectory() as name:
            old = Checkout(arguments.other.absolute(), Path(name, "old"))
            new = Checkout(HERE, Path(name, "new"))
            old.folder.mkdir()
            for step, before, now in CASES[case](old, new, arguments.scale):
                print(f"| {step} | {before:.3g} | {now:.3g} | {now / before:.2f} |", flush=True)


if __name__ == "__main__":
    main()
