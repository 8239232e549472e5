"""Removing builds and caches, which are made again when they are needed."""

import os
import re
import stat
import weakref
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.base.errors import BadInput
from arena.base.locks import try_lock, wait_for_lock
from arena.process import folders

_LOCK = "builds.lock"
_VERSION_OR_SCRAP = re.compile(r"[0-9a-f]{64}|\.new-")


def hold_builds(owner: object, root: Path) -> None:
    """Prevent `clean` from removing the builds for as long as `owner` exists."""
    root.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(root / _LOCK, os.O_RDWR | os.O_CREAT, 0o600)
    weakref.finalize(owner, os.close, descriptor)
    wait_for_lock(descriptor, shared=True)


@contextmanager
def builds_at_rest(root: Path, hint: str) -> Iterator[None]:
    """Keep others from building or playing in this home during the block. Raises BadInput if they are now."""
    with (root / _LOCK).open("a") as lock:
        if not try_lock(lock):
            raise BadInput(f"bots are being built or played in {root}. {hint}")
        yield


def clean(root: Path) -> int:
    """Remove all builds and caches, and return how many bytes were freed."""
    places = [place for place in (root / "builds", root / "caches") if place.exists()]
    if not places:
        return 0
    with builds_at_rest(root, "Clean it once that has ended."):
        before = sum(map(_size, places))
        for place in places:
            folders.remove(place)
        return before - sum(map(_size, places))


def remove_versions(root: Path, *, but: Collection[str]) -> None:
    """Remove the files and builds of all versions, except those whose hashes are in `but`.

    Call it inside `builds_at_rest`.
    """
    for path in [*root.glob("sources/*"), *root.glob("builds/*"), *root.glob("games/*")]:
        if _VERSION_OR_SCRAP.match(path.name) and path.name[:64] not in but:
            folders.remove(path)


def _size(folder: Path) -> int:
    sizes = {}
    with suppress(OSError):
        for _, status in folders.walk(folder):
            sizes[status.st_ino] = 0 if stat.S_ISDIR(status.st_mode) else status.st_size
    return sum(sizes.values())
