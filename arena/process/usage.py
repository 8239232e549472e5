"""What a program's processes hold: tasks, memory, open files, and files that no folder shows any more."""

import os
import re
from collections.abc import Mapping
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
# A JVM's list of mappings has some 30 KB.
_LONGEST_MAPS = 1024 * 1024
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
    private: int = 0
    """The most that one process holds outside any file."""


class TooManyMappings(Exception):
    """A process has so many memory mappings that reading them would hold up the keeper's other checks."""


def measure(
    job: Job,
    keeper: int,
    *,
    helpers: int = 0,
    mapped_before: Mapping[FileId, Mapped] | None = None,
    named_memory: int | None = None,
) -> Usage:
    """Return the usage of the processes below a keeper. The first `helpers` of them are the sandbox's own.

    Mappings are read only if those of the last reading are given. `named_memory` is what the files in
    their own /dev/shm hold, where that is known. Raises TooManyMappings.
    """
    if not tree.HAS_PROC:
        return _measure_portably(keeper)
    living: list[str] = []
    tasks = resident = shared = page_tables = peak = private = 0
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
        private = max(private, _size(status, b"RssAnon"))
        peak = max(peak, _size(status, b"VmHWM"))

    mapped = {} if mapped_before is None else _nameless_mappings(living, mapped_before)
    # Shared memory stays in use after it has left every process's resident pages.
    pieces = [piece for piece in mapped.values() if piece.is_memory]
    if named_memory is not None:
        pieces = [piece for piece in pieces if not piece.path.startswith(b"/dev/shm/")]
    reserved = sum(piece.size for piece in pieces) + (named_memory or 0)

    def total() -> int:
        return resident - shared + max(shared, reserved) + page_tables

    if total() > job.memory_mb * MB >= peak and living:
        # Forked processes share pages. The exact figure is slow to read, so it only confirms.
        sizes = [_proportional_sizes(thread) for thread in living]
        resident = sum(whole for whole, _ in sizes)
        shared = sum(in_shared for _, in_shared in sizes)
    return Usage(tasks, max(total(), peak), tuple(living), mapped, private)


def open_files(used: Usage) -> list[str]:
    """Return the /proc path of every file that these processes have open."""
    return [descriptor for thread in used.threads for descriptor in tree.listing(f"{thread}/fd")]


def hidden_threads(used: Usage) -> set[str]:
    """Return the threads whose open files the kernel hides, as it does for a program that may not be read."""
    hidden = set()
    for thread in used.threads:
        try:
            os.readlink(f"{thread}/cwd")
            os.close(os.open(f"{thread}/fd", os.O_RDONLY))
        except PermissionError:
            # A process that has ended has no memory, and its files are root's.
            if b"VmRSS" in tree.read(f"{thread}/status"):
                hidden.add(thread)
        except OSError:
            continue
    return hidden


def bytes_written(used: Usage) -> dict[str, int]:
    """Return, by process, the bytes that the process and its reaped children have ever written."""
    found = {}
    for thread in used.threads:
        process = thread.partition("/task/")[0]
        counts = re.findall(rb"(?m)^(?:wchar|write_bytes): (\d+)", tree.read(f"{process}/io"))
        found[process] = max(map(int, counts), default=0)
    return found


def _nameless_mappings(threads: list[str], before: Mapping[FileId, Mapped]) -> dict[FileId, Mapped]:
    found: dict[FileId, Mapped] = {}
    for thread in threads:
        maps = tree.read(f"{thread}/maps", most=_LONGEST_MAPS)
        if len(maps) >= _LONGEST_MAPS:
            raise TooManyMappings
        if b" (deleted)" not in maps and b"[anon_shmem:" not in maps:
            continue
        for *numbers, inode, path in _NAMELESS.findall(maps):
            start, end, offset, major, minor = (int(number, 16) for number in numbers)
            file = os.makedev(major, minor), int(inode)
            piece = Mapped(offset + end - start, path)
            if file not in found:
                # Only root may ask for the size of the whole file.
                with suppress(OSError):
                    link = f"/proc/{os.path.basename(thread)}/map_files/{start:x}-{end:x}"
                    piece = Mapped(os.stat(link).st_size, path)
            # Unmapping a part frees nothing, so the largest size that was ever seen is kept.
            found[file] = max(piece, found.get(file, piece), before.get(file, piece))
    return found


def _proportional_sizes(thread: str) -> tuple[int, int]:
    """Return a process's share of all its resident pages, and of those in shared memory."""
    exact = tree.read(f"{thread}/smaps_rollup")
    if exact:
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
    kilobytes = text.partition(b"\n" + field + b":")[2].partition(b" kB")[0]
    return int(kilobytes or 0) * 1024
