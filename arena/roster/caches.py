"""What one build leaves for the next build of the same path."""

import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from arena.process.removal import remove_folder
from arena.roster.build_record import make_runnable
from arena.roster.site import TOOL_CACHE

# Some file systems keep times to two seconds.
_CLEARLY_OLDER = 3


def restore(kept: Path, place: Path, folders: Sequence[str]) -> None:
    """Move the cached folders into a build's new copy of the sources, older than every source file."""
    latest = time.time() - _CLEARLY_OLDER
    for name in [TOOL_CACHE, *folders]:
        source, target = kept / _slot(name), place / name
        if source.is_dir() and not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
            for path in make_runnable(target):
                if os.path.getmtime(path) > latest:
                    os.utime(path, (latest, latest))


def keep(kept: Path, place: Path, folders: Sequence[str]) -> None:
    """The manifest's folders stay in the build too, since the program may lie in one."""
    remove_folder(str(kept))
    kept.mkdir(parents=True)
    for name in [TOOL_CACHE, *folders]:
        source = place / name
        # A build could have put a link in its way.
        if source.is_dir() and source.resolve() == place.resolve() / name:
            make_runnable(source)
            if name == TOOL_CACHE:
                shutil.move(source, kept / _slot(name))
            else:
                shutil.copytree(source, kept / _slot(name), symlinks=True, ignore=_special_files)


def _slot(name: str) -> str:
    return name.replace("%", "%25").replace("/", "%2F")


def _special_files(folder: str, names: list[str]) -> list[str]:
    paths = {name: Path(folder, name) for name in names}
    return [
        name for name, path in paths.items() if not (path.is_symlink() or path.is_dir() or path.is_file())
    ]
