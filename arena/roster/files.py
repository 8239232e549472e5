"""Which files of a folder belong to a bot."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from arena.errors import BadInput
from arena.text import quoted

DEPTH_LIMIT = 40

_CLUTTER = {".git", ".arena", ".venv", "__pycache__", "__macosx", ".ds_store", "thumbs.db", "desktop.ini"}
_CLUTTER |= {".directory", ".mypy_cache", ".pytest_cache", ".ruff_cache"}


@dataclass(frozen=True)
class SizeLimits:
    megabytes: int = 200
    files: int = 10_000

    def check(self, size: int, files: int) -> None:
        way_on = "Leave out what the bot does not need (`ignore` in bot.toml), or raise the limit with"
        if size > self.megabytes * 1024 * 1024:
            raise BadInput(f"it holds more than {self.megabytes} MB. {way_on} --max-mb.")
        if files > self.files:
            raise BadInput(f"it holds more than {self.files:,} files. {way_on} --max-files.")


def is_clutter(name: str) -> bool:
    """Whether this is something that tools and file managers leave behind."""
    return name.lower() in _CLUTTER or name.startswith("._") or name.endswith(":Zone.Identifier")


def bot_files(folder: Path, ignore: Sequence[str], limits: SizeLimits, *, home: Path) -> list[str]:
    """The sorted, relative paths of a bot's files. A link counts as the file that it leads to."""
    try:
        ignored = GitIgnoreSpec.from_lines(ignore)
    except ValueError as error:
        raise BadInput(f"bot.toml, ignore: {error}. Write patterns as in .gitignore.") from None
    root, home = folder.resolve(), home.resolve()
    size = entries = 0

    def walk(place: Path, prefix: str) -> Iterator[str]:
        nonlocal size, entries
        if prefix.count("/") > DEPTH_LIMIT:
            raise BadInput(
                f"{quoted(prefix)} is over {DEPTH_LIMIT} folders deep, or a link loops. Remove it."
            )
        for entry in place.iterdir():
            path, is_folder = prefix + entry.name, entry.is_dir()
            if is_clutter(entry.name) or ignored.match_file(path + "/" * is_folder):
                continue
            real = Path(os.path.realpath(entry))
            if is_folder and (real == home or (entry / "pyvenv.cfg").exists()):
                continue
            if not real.is_relative_to(root):
                raise BadInput(f"{quoted(path)} is a link out of the bot's folder. Copy it in, or ignore it.")
            entries += 1
            size += entry.stat().st_size if entry.is_file() else 0
            limits.check(size, entries)
            if is_folder:
                yield from walk(entry, f"{path}/")
            elif entry.is_file():
                yield path

    return sorted(walk(root, ""))
