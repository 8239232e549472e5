"""The space that a program may write to, and how much of it is in use."""

import os
import stat
from contextlib import suppress
from typing import NamedTuple

from arena.process import folders
from arena.process.capacity import MB
from arena.process.job import Job
from arena.process.usage import Usage


class Written(NamedTuple):
    size: int
    files: int


def guaranteed_mb(job: Job) -> int:
    """Return how much a program may always write. If the disk has less room, the machine is at fault."""
    return max(1, job.scratch_mb // 8)


def free_mb(folder: str) -> int:
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize // MB


def allowed_mb(job: Job, free: int) -> int:
    """Return how much a program may write to a disk with `free` MB free, so that it cannot fill the disk."""
    return max(guaranteed_mb(job), min(job.scratch_mb, free // 4))


def written_to_tmpfs(descriptor: int) -> Written:
    """Return the kernel's own count, which includes deleted files that are still open or mapped."""
    found = os.fstatvfs(descriptor)
    return Written((found.f_blocks - found.f_bfree) * found.f_frsize, found.f_files - found.f_ffree - 1)


def written_to_folder(job: Job, folder: str) -> Written:
    """Add up the files in a folder. The count stops once it is over the job's limits."""
    size = 0
    # The walk begins with the folder itself, which does not count.
    files = -1
    try:
        for _, status in folders.walk(folder):
            size += status.st_size
            files += 1
            if size > job.scratch_mb * MB or files > job.files:
                break
    except OSError:
        # A folder that cannot be measured could hide anything.
        return Written(size, job.files + 1)
    return Written(size, files)


def deleted_bytes(used: Usage, descriptors: list[str], places: list[str]) -> int:
    """Return the size of the deleted files that are still open, or mapped from these folders."""
    prefixes = tuple(os.fsencode(f"{place}/") for place in places)
    sizes = {file: piece.size for file, piece in used.mapped.items() if piece.path.startswith(prefixes)}
    for descriptor in descriptors:
        with suppress(OSError):
            found = os.stat(descriptor)
            if found.st_nlink == 0 and stat.S_ISREG(found.st_mode):
                sizes[found.st_dev, found.st_ino] = found.st_size
    return sum(sizes.values())
