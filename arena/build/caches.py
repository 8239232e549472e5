"""The cached folders that one build leaves for the next build of the same path."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from arena.build.build_record import make_runnable
from arena.build.workspace import TOOL_CACHE
from arena.process import folders

# Some file systems store times to only the nearest two seconds.
_CLEARLY_OLDER = 3


def restore(kept: Path, place: Path, names: Sequence[str]) -> None:
    """Move the cached folders into a build's new copy of the sources, and date them before every source."""
    latest = time.time() - _CLEARLY_OLDER
    for name in [TOOL_CACHE, *names]:
        source, target = kept / _slot(name), place / name
        # One cached folder may lie inside another, which a build has written.
        if folders.is_folder(source) and folders.is_direct(place, name) and not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            folders.move(source, target)
            for path, status in make_runnable(target).items():
                if status.st_mtime > latest:
                    os.utime(path, (latest, latest))


def keep(kept: Path, place: Path, names: Sequence[str]) -> None:
    """Save these folders for the next build.

    All but the tools' cache also stay in this build, since the program may be inside one of them.
    """
    folders.remove(kept)
    kept.mkdir(parents=True)
    make_runnable(place)
    for name in dict.fromkeys([TOOL_CACHE, *names]):
        if folders.is_direct(place, name) and folders.is_folder(place / name):
            transfer = folders.move if name == TOOL_CACHE else folders.copy
            transfer(place / name, kept / _slot(name))


def _slot(name: str) -> str:
    return name.replace("%", "%25").replace("/", "%2F")
