"""Limits on a program's memory, tasks and scratch space.

The keeper polls them, because the kernel's own limits are per process or per user, and because Node, Java
and Go reserve far more address space than they use. The kernel's limits are a backstop between two polls.
"""

import os
import re
import resource
from contextlib import suppress
from typing import NamedTuple

from arena.process import tree
from arena.process.job import Job

MB = 1024 * 1024
RESTING_TASKS = 1024
"""The most processes and threads, in all workers, of bots that wait for their next table."""


def set_backstops(job: Job) -> None:
    """Limit this process and all that it starts."""
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_NOFILE: 1024,
        resource.RLIMIT_FSIZE: (job.scratch_mb + 1) * MB,
    }
    if tree.HAS_PROC:
        # Thread stacks count as data before they are touched, at 8 MB each.
        limits[resource.RLIMIT_DATA] = (2 * job.memory_mb + 16 * job.tasks) * MB
        running = int(tree.read("/proc/loadavg").split()[3].split(b"/")[1])
        limits[resource.RLIMIT_NPROC] = running + 16 * job.tasks + RESTING_TASKS
        with suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:
            file.write("1000")
    for kind, value in limits.items():
        hard = resource.getrlimit(kind)[1]
        value = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(kind, (value, value))


class Usage(NamedTuple):
    pids: list[int]
    tasks: int
    memory: int


def usage(job: Job, keeper: int) -> Usage:
    """Of the processes below this one."""
    return _usage(job, keeper) if tree.HAS_PROC else _portable_usage(keeper)


def excess(job: Job, used: Usage, scratch: str, *, helpers: int = 0) -> str:
    """The limit that the processes are over, or "". `helpers` of them are the sandbox's."""
    pids, tasks, memory = used
    if tasks - helpers > job.tasks:
        return f"it had more than {job.tasks} processes and threads"
    if memory > job.memory_mb * MB:
        return f"it used more than its {job.memory_mb} MB of memory"
    room = job.scratch_mb * MB - (_unlinked_bytes(pids) if tree.HAS_PROC else 0)
    if not _fits([scratch, job.folder] if job.is_build else [scratch], room, job.files):
        return f"it wrote more than {job.scratch_mb} MB or {job.files:,} files"
    return ""


def _usage(job: Job, keeper: int) -> Usage:
    pids, tasks, resident, peak = [], 0, 0, 0
    for pid, threads in tree.descendants(keeper):
        pids.append(pid)
        tasks += len(threads)
        if tasks > 2 * job.tasks:
            break
        # A process whose first thread has ended shows its memory only under the others.
        status = tree.read(f"{threads[-1]}/status")
        resident += _size(status, b"VmRSS")
        peak = max(peak, _size(status, b"VmHWM"))
    if resident > job.memory_mb * MB >= peak:
        # Forked processes share pages. The exact figure is slow to read, so it only confirms.
        resident = sum(_proportional_size(pid) for pid in pids)
    return Usage(pids, tasks, max(resident, peak))


def _proportional_size(pid: int) -> int:
    return _size(tree.read(f"/proc/{pid}/smaps_rollup"), b"Pss") or sum(
        _size(tree.read(f"{thread}/status"), b"VmRSS") for thread in tree.listing(f"/proc/{pid}/task")[-1:]
    )


def _portable_usage(keeper: int) -> Usage:
    import psutil

    pids, tasks, memory = [], 0, 0
    with suppress(psutil.Error):
        for child in psutil.Process(keeper).children(recursive=True):
            with suppress(psutil.Error):
                pids.append(child.pid)
                tasks += child.num_threads()
                memory += child.memory_info().rss
    return Usage(pids, tasks, memory)


def _size(text: bytes, field: bytes) -> int:
    found = re.search(b"\n" + field + rb":\s+(\d+) kB", text)
    return int(found[1]) * 1024 if found else 0


def _unlinked_bytes(pids: list[int]) -> int:
    """The space of files that were deleted and are still open."""
    sizes = {}
    for pid in pids:
        for descriptor in tree.listing(f"/proc/{pid}/fd"):
            with suppress(OSError):
                found = os.stat(descriptor)
                if found.st_nlink == 0:
                    sizes[found.st_dev, found.st_ino] = found.st_size
    return sum(sizes.values())


def _fits(folders: list[str], room: int, files: int) -> bool:
    while folders and room >= 0:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    files -= 1
                    if files < 0:
                        return False
                    with suppress(FileNotFoundError):
                        room -= entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            # A folder that cannot be measured could hide anything.
            return False
    return room >= 0
