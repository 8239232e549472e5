"""Which files of a folder belong to a bot."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from arena.base.errors import BadInput
from arena.base.text import quoted
from arena.process import folders

DEPTH_LIMIT = 40

_CLUTTER = {".git", ".arena", ".venv", "__pycache__", "__macosx", ".ds_store", "thumbs.db", "desktop.ini"}
_CLUTTER |= {".directory", ".mypy_cache", ".pytest_cache", ".ruff_cache"}


@dataclass(frozen=True)
class SizeLimits:
    megabytes: int = 200
    files: int = 10_000
    hint: str = "Leave out what the bot does not need, or raise the limit with `arena submit`'s {flag}."

    def check(self, size: int, files: int) -> None:
        if size > self.megabytes * 1024 * 1024:
            raise BadInput(f"it holds more than {self.megabytes} MB. {self.hint.format(flag='--max-mb')}")
        if files > self.files:
            raise BadInput(f"it holds more than {self.files:,} files. {self.hint.format(flag='--max-files')}")


def is_clutter(name: str) -> bool:
    """Return whether this is the name of something that tools and file managers leave behind."""
    return name.lower() in _CLUTTER or name.startswith("._") or name.endswith(":Zone.Identifier")


def is_vacant(folder: Path) -> bool:
    """Return whether a folder can be made or filled here without overwriting anything."""
    if not folder.exists():
        return True
    return folder.is_dir() and all(is_clutter(path.name) for path in folder.iterdir())


def is_environment(folder: Path) -> bool:
    """Return whether this is a Python virtual environment, which works only where it was made."""
    return (folder / "pyvenv.cfg").exists()


def is_file_within(folder: Path, path: Path) -> bool:
    """Return whether this is a plain file in the folder, or a link to one."""
    return folders.stays_inside(folder, path) and os.path.isfile(path)


def found_in(folder: Path, *patterns: str) -> list[Path]:
    """Return the paths that match, as `glob` does, but do not look into links that lead out of `folder`."""
    found = []
    for pattern in patterns:
        places = [folder]
        for part in pattern.split("/"):
            inside = [
                place for place in places if folders.stays_inside(folder, place) and os.path.isdir(place)
            ]
            places = [path for place in inside for path in place.glob(part)]
        found += places
    return found


def ignore_rules(patterns: Sequence[str]) -> GitIgnoreSpec:
    for pattern in patterns:
        # `re` warns about such sets, and may read them differently in the future.
        if re.search(r"\[[!^]?\]?[^]]*(\[|--|&&|~~|\|\|)", pattern):
            raise BadInput(f"{quoted(pattern)} has an unclear [set]. Write one such as [0-9].")
    try:
        return GitIgnoreSpec.from_lines(patterns)
    except (ValueError, re.error):
        raise BadInput(
            f"{quoted(' '.join(patterns))} is not a valid pattern. Write it as in .gitignore."
        ) from None


def bot_files(
    folder: Path,
    ignore: Sequence[str],
    limits: SizeLimits,
    *,
    home: Path,
    leaves_out: Callable[[str], bool] = lambda path: False,
) -> list[str]:
    """Return the sorted, relative paths of a bot's files. A link counts as the file that it leads to.

    `leaves_out` is asked about each path that is not ignored anyway. A folder's path ends with "/".
    """
    ignored = ignore_rules(ignore)
    root, home = folder.resolve(), home.resolve()
    size = files = folder_count = 0

    def walk(place: Path, prefix: str, above: list[Path]) -> Iterator[str]:
        nonlocal size, files, folder_count
        if prefix.count("/") > DEPTH_LIMIT:
            raise BadInput(f"{quoted(prefix)} is over {DEPTH_LIMIT} folders deep. Move it up, or ignore it.")
        for entry in place.iterdir():
            is_folder = entry.is_dir()
            path = prefix + entry.name
            as_git_writes = f"{path}/" if is_folder else path
            if is_clutter(entry.name) or ignored.match_file(as_git_writes):
                continue
            real = Path(os.path.realpath(entry))
            if is_folder and (real == home or is_environment(entry)):
                continue
            if leaves_out(as_git_writes):
                continue
            if entry.is_symlink() and not folders.stays_inside(root, entry):
                raise BadInput(f"{quoted(path)} is a link out of the bot's folder. Copy it in, or ignore it.")
            if real in above:
                raise BadInput(f"{quoted(path)} is a link that loops. Remove it, or ignore it.")
            if is_folder:
                folder_count += 1
            else:
                files += 1
            size += entry.stat().st_size if entry.is_file() else 0
            limits.check(size, max(files, folder_count))
            if is_folder:
                yield from walk(entry, f"{path}/", [*above, real])
            elif entry.is_file():
                yield path

    return sorted(walk(root, "", [root]))
