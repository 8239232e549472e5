"""Limits on a program's memory, tasks, open files and scratch space.

The keeper polls them, because the kernel's own limits are per process or per user, and because Node, Java
and Go reserve far more address space than they use. The kernel's limits are a backstop between two polls.
"""

import os
import resource
from contextlib import suppress

from arena.process import bubblewrap, scratch, tree, usage
from arena.process.capacity import MB
from arena.process.job import Holding, Job, Sandbox

RESTING_TASKS = 1024
"""The most processes and threads, in all workers, of bots that wait for their next table."""

# Each pipe and socket holds buffers that count as no process's memory.
_OPEN_FILES_PER_TASK = 32
# A piece of shared memory can be larger than it looks, if it was mapped and cut down between two polls.
_TASKS_PER_MAPPING = 4


def set_backstops(job: Job, *, has_own_user: bool) -> None:
    """Limit this process and all that it starts."""
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_NOFILE: 1024,
        resource.RLIMIT_FSIZE: (job.scratch_mb + 1) * MB,
    }
    if tree.HAS_PROC:
        # Thread stacks count as data before they are touched, at 8 MB each.
        limits[resource.RLIMIT_DATA] = (2 * job.memory_mb + 16 * job.tasks) * MB
        # The kernel counts all the tasks of a user together.
        running = int(tree.read("/proc/loadavg").split()[3].split(b"/")[1])
        others = 0 if has_own_user else running + 14 * job.tasks + RESTING_TASKS
        limits[resource.RLIMIT_NPROC] = 2 * job.tasks + others
        with suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:
            file.write("1000")
    for kind, value in limits.items():
        hard = resource.getrlimit(kind)[1]
        value = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(kind, (value, value))


class Gauge:
    """Compares what the processes below this one use with their job's limits."""

    def __init__(self, job: Job, sandbox: Sandbox, scratch_folder: str) -> None:
        self.peak_memory = 0
        self.written = scratch.Written(0, 0)
        self.tmpfs: int | None = None
        """A descriptor of the scratch folder, if that is a file system of its own."""
        self._job = job
        self._helpers = sandbox.helpers
        self._folders = [scratch_folder, job.folder] if job.is_build else [scratch_folder]
        # The same folders, as /proc names the files in them.
        self._shown = (
            [bubblewrap.SCRATCH, bubblewrap.FOLDER]
            if sandbox.kind == "bubblewrap"
            else [*map(os.path.realpath, self._folders)]
        )
        self._used = usage.Usage()

    def excess(self) -> str:
        """Measure again. Return the limit that the program is over, or ""."""
        job = self._job
        self._used = used = usage.measure(
            job, os.getpid(), helpers=self._helpers, mapped_before=self._used.mapped
        )
        self.peak_memory = max(self.peak_memory, used.memory)
        if used.tasks > job.tasks:
            return f"it had more than {job.tasks} processes and threads"
        if used.memory > job.memory_mb * MB:
            return f"it used more than its {job.memory_mb} MB of memory"

        descriptors = usage.open_files(used)
        if len(descriptors) > (most := _OPEN_FILES_PER_TASK * job.tasks):
            return f"it had more than {most:,} files open"
        # A tmpfs counts its own deleted files exactly.
        unsure = [piece for piece in used.mapped.values() if piece.is_memory or self._is_on_disk(piece)]
        if len(unsure) > (most := job.tasks // _TASKS_PER_MAPPING):
            return f"it had more than {most} shared mappings and mapped, deleted files"

        if self.tmpfs is not None:
            self.written = scratch.written_to_tmpfs(self.tmpfs)
        else:
            size, files = scratch.written_to_folders(job, self._folders)
            self.written = scratch.Written(
                size + scratch.deleted_bytes(used, descriptors, self._shown), files
            )
        if self.written.size > job.scratch_mb * MB or self.written.files > job.files:
            return f"it wrote more than {job.scratch_mb} MB or {job.files:,} files"
        return ""

    def holding(self) -> Holding:
        """Return what the program held at the last measurement."""
        return Holding(self._used.tasks + self._helpers, self._used.memory, self.written.size)

    def _is_on_disk(self, piece: usage.Mapped) -> bool:
        return self.tmpfs is None and any(
            piece.path.startswith(os.fsencode(f"{top}/")) for top in self._shown
        )
