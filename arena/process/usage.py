"""What a program's processes hold: tasks, memory, open files, and files that no folder shows any more."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from arena.process import tree
from arena.process.capacity import MB
from arena.process.job import Job

FileId = tuple[int, int]
"""A device and an inode."""

_NAMELESS = re.compile(
    rb"(?m)^(\w+)-(\w+) \S+ (\w+) (\w+):(\w+) (\d+) +(/.* \(deleted\)|\[anon_shmem:.*)$",
)
# How /proc names the memory that processes share.
_SHARED_MEMORY = (b"/dev/zero ", b"[anon_shmem:", b"/anon_hugepage ", b"/memfd:", b"/SYSV", b"/dev/shm/")


class Mapped(NamedTuple):
    """A piece of shared memory, or a deleted file, that a process has mapped."""

    size: int
    path: bytes

    @property
    def is_memory(self) -> bool:
        return self.path.startswith(_SHARED_MEMORY)


class Usage(NamedTuple):
    tasks: int = 0
    memory: int = 0
    threads: tuple[str, ...] = ()
    """The /proc folder of one living thread of each process."""
    mapped: Mapping[FileId, Mapped] = {}


def measure(job: Job, keeper: int, *, helpers: int = 0, mapped_before: Mapping[FileId, Mapped] = {}) -> Usage:
    """Return the usage of the processes below a keeper. The first `helpers` of them are the sandbox's own."""
    if not tree.HAS_PROC:
        return _measure_portably(keeper)
    living: list[str] = []
    tasks = resident = shared = page_tables = peak = 0
    for index, (_, threads) in enumerate(tree.descendants(keeper)):
        if index < helpers:
            continue
        tasks += len(threads)
        if tasks > 2 * job.tasks:
            break
        # A process whose first thread has ended shows its memory only under the others.
        living.append(threads[-1])
        status = tree.read(f"{threads[-1]}/status")
        resident += _size(status, b"VmRSS")
        shared += _size(status, b"RssShmem")
        page_tables += _size(status, b"VmPTE")
        peak = max(peak, _size(status, b"VmHWM"))

    mapped: dict[FileId, Mapped] = {}
    for file, piece in (found for thread in living for found in _nameless_mappings(thread)):
        # Unmapping a part frees nothing, so the largest size that was ever seen stands.
        mapped[file] = max(piece, mapped.get(file, piece), mapped_before.get(file, piece))
    # Shared memory stays in use after it has left every process's resident pages.
    reserved = sum(piece.size for piece in mapped.values() if piece.is_memory)

    def total() -> int:
        return resident - shared + max(shared, reserved) + page_tables

    if total() > job.memory_mb * MB >= peak:
        # Forked processes share pages. The exact figure is slow to read, so it only confirms.
        resident, shared = map(sum, zip(*map(_proportional_sizes, living), strict=True))
    return Usage(tasks, max(total(), peak), tuple(living), mapped)


def open_files(used: Usage) -> list[str]:
    """Return the /proc path of every file that these processes have open."""
    return [descriptor for thread in used.threads for descriptor in tree.listing(f"{thread}/fd")]


def _nameless_mappings(thread: str) -> Iterator[tuple[FileId, Mapped]]:
    maps = tree.read(f"{thread}/maps")
    if b" (deleted)" not in maps and b"[anon_shmem:" not in maps:
        return
    for *numbers, inode, path in _NAMELESS.findall(maps):
        start, end, offset, major, minor = (int(number, 16) for number in numbers)
        size = offset + end - start
        # Only root may ask for the size of the whole file.
        with suppress(OSError):
            size = os.stat(f"/proc/{os.path.basename(thread)}/map_files/{start:x}-{end:x}").st_size
        yield (os.makedev(major, minor), int(inode)), Mapped(size, path)


def _proportional_sizes(thread: str) -> tuple[int, int]:
    """Return a process's share of all its resident pages, and of those in shared memory."""
    if exact := tree.read(f"{thread}/smaps_rollup"):
        return _size(exact, b"Pss"), _size(exact, b"Pss_Shmem")
    status = tree.read(f"{thread}/status")
    return _size(status, b"VmRSS"), _size(status, b"RssShmem")


def _measure_portably(keeper: int) -> Usage:
    import psutil

    tasks = memory = 0
    with suppress(psutil.Error):
        for child in psutil.Process(keeper).children(recursive=True):
            with suppress(psutil.Error):
                tasks += child.num_threads()
                memory += child.memory_info().rss
    return Usage(tasks, memory)


def _size(text: bytes, field: bytes) -> int:
    found = re.search(b"\n" + field + rb":\s+(\d+) kB", text)
    return int(found[1]) * 1024 if found else 0
