"""Removing builds and caches, which are made again when they are needed."""

import fcntl
import os
import re
import weakref
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.errors import BadInput
from arena.process.removal import remove_folder

_LOCK = "builds.lock"
_VERSION_OR_SCRAP = re.compile(r"[0-9a-f]{64}|\.new-")


def hold_builds(owner: object, root: Path) -> None:
    """Keep `clean` away for as long as `owner` lives."""
    root.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(root / _LOCK, os.O_RDWR | os.O_CREAT, 0o600)
    weakref.finalize(owner, os.close, descriptor)
    fcntl.flock(descriptor, fcntl.LOCK_SH)


@contextmanager
def builds_at_rest(root: Path, way_on: str) -> Iterator[None]:
    """Nothing is built or played in this home during the block."""
    with (root / _LOCK).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"bots are being built or played in {root}. {way_on}") from None
        yield


def clean(root: Path) -> int:
    """Return how many bytes were freed."""
    folders = [folder for folder in (root / "builds", root / "caches") if folder.exists()]
    if not folders:
        return 0
    with builds_at_rest(root, "Clean it once that has ended."):
        before = _size(folders)
        for folder in folders:
            remove_folder(str(folder))
        return before - _size(folders)


def remove_versions(root: Path, *, but: Collection[str]) -> None:
    """Remove the files and builds of all versions but those with these hashes. The builds must be at rest."""
    for path in [*root.glob("sources/*"), *root.glob("builds/*")]:
        if _VERSION_OR_SCRAP.match(path.name) and path.name[:64] not in but:
            if path.is_dir():
                remove_folder(str(path))
            else:
                path.unlink()


def _size(folders: list[Path]) -> int:
    sizes, waiting = {}, [str(folder) for folder in folders]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                else:
                    sizes[entry.inode()] = entry.stat(follow_symlinks=False).st_size
    return sum(sizes.values())
