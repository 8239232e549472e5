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


def set_backstops(job: Job, *, file_mb: int, has_own_user: bool) -> None:
    """Limit this process and all that it starts."""
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_NOFILE: 1024,
        resource.RLIMIT_FSIZE: (file_mb + 1) * MB,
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

    def __init__(self, job: Job, sandbox: Sandbox, scratch_folder: str, shared_folder: str) -> None:
        self.peak_memory = 0
        self.tmpfs: int | None = None
        """A descriptor of the scratch folder, if that is a file system of its own."""
        self.shared_tmpfs: int | None = None
        """The same for the folder of its named shared memory."""
        self.is_confined = False
        """Whether the program itself has started inside a sandbox."""
        self._job = job
        self._helpers = sandbox.helpers
        on_disk = filter(None, [scratch_folder, job.folder if job.is_build else ""])
        self._free_at_start = {folder: scratch.free_mb(folder) for folder in on_disk}
        self._allowed = {
            folder: scratch.allowed_mb(job, free) for folder, free in self._free_at_start.items()
        }
        # The same folders, as /proc names the files in them.
        is_mounted = sandbox.kind == "bubblewrap"
        if is_mounted:
            self._shown = [bubblewrap.SCRATCH, bubblewrap.FOLDER]
        else:
            self._shown = [os.path.realpath(folder) for folder in self._allowed]
        self._shared_folder = shared_folder
        self._shared_as_shown = bubblewrap.SHARED if is_mounted else os.path.realpath(shared_folder)
        self._shared_mb = job.memory_mb
        if shared_folder:
            self._shared_mb = min(job.memory_mb, max(1, self._free_at_start[scratch_folder] // 4))
        self._used = usage.Usage()
        self._written = 0
        self._ever_written: dict[str, int] = {}
        self._hidden: set[str] = set()

    @property
    def largest_file_mb(self) -> int:
        return max(self._shared_mb, *(self._allowed.values() or [self._job.scratch_mb]))

    def excess(self) -> str:
        """Measure again, and return a description of the limit that the program is over, or ""."""
        job = self._job
        in_tmpfs = None if self.shared_tmpfs is None else scratch.written_to_tmpfs(self.shared_tmpfs)
        try:
            used = usage.measure(
                job,
                os.getpid(),
                helpers=self._helpers,
                mapped_before=self._used.mapped,
                named_memory=in_tmpfs and in_tmpfs.size,
            )
        except usage.TooManyMappings:
            return "it had too many memory mappings to measure"
        self._used = used
        self.peak_memory = max(self.peak_memory, used.memory)
        if used.tasks > job.tasks:
            return f"it had more than {job.tasks} processes and threads"
        if used.memory > job.memory_mb * MB:
            return f"it used more than its {job.memory_mb} MB of memory"
        pieces = sum(
            piece.is_memory and not piece.path.startswith(b"/dev/shm/") for piece in used.mapped.values()
        )
        most_pieces = job.tasks // _TASKS_PER_MAPPING
        if pieces > most_pieces:
            return f"it had more than {most_pieces} pieces of shared memory"
        descriptors = usage.open_files(used)
        most_files = _OPEN_FILES_PER_TASK * job.tasks
        if len(descriptors) > most_files:
            return f"it had more than {most_files:,} files open"
        if self.is_confined:
            before, self._hidden = self._hidden, usage.hidden_threads(used)
            if before & self._hidden:
                return "it ran a program that may not be read, whose memory and files cannot be measured"
        shared = in_tmpfs or self._shared_on_disk(descriptors)
        if used.private + shared.size > job.memory_mb * MB:
            return f"it used more than its {job.memory_mb} MB of memory"
        if shared.size > self._shared_mb * MB or shared.files > job.files:
            return f"it had more than {self._shared_mb:,} MB or {job.files:,} files of shared memory"
        return self._excess_of_files(descriptors) or self._excess_on_filling_disk()

    def holding(self) -> Holding:
        """Return what the program held at the last measurement."""
        return Holding(self._used.tasks + self._helpers, self._used.memory, self._written)

    def _shared_on_disk(self, descriptors: list[str]) -> scratch.Written:
        if not self._shared_folder:
            return scratch.Written(0, 0)
        named = scratch.written_to_folder(self._job._replace(scratch_mb=self._shared_mb), self._shared_folder)
        deleted = scratch.deleted_bytes(
            self._used, self._open_in_shared(descriptors), [self._shared_as_shown]
        )
        return named._replace(size=named.size + deleted)

    def _open_in_shared(self, descriptors: list[str]) -> list[str]:
        if not self._shared_folder:
            return []
        found = []
        for descriptor in descriptors:
            with suppress(OSError):
                if os.readlink(descriptor).startswith(f"{self._shared_as_shown}/"):
                    found.append(descriptor)
        return found

    def _excess_of_files(self, descriptors: list[str]) -> str:
        job = self._job
        if self.tmpfs is not None:
            self._written, files = scratch.written_to_tmpfs(self.tmpfs)
        else:
            in_scratch = set(descriptors).difference(self._open_in_shared(descriptors))
            deleted = scratch.deleted_bytes(self._used, list(in_scratch), self._shown)
            found = {folder: scratch.written_to_folder(job, folder) for folder in self._allowed}
            self._written = deleted + sum(written.size for written in found.values())
            files = sum(written.files for written in found.values())
            for folder, allowed in self._allowed.items():
                if allowed < job.scratch_mb and found[folder].size + deleted > allowed * MB:
                    return f"it wrote more than {allowed:,} MB, which was all that the disk could spare"
        if self._written > job.scratch_mb * MB or files > job.files:
            return f"it wrote more than {job.scratch_mb} MB or {job.files:,} files"
        return ""

    def _excess_on_filling_disk(self) -> str:
        """Return a message if the program has written far too much and the disk is filling, or else "".

        A program has many ways to hold a deleted file that cannot be measured, but all of them count as
        writes.
        """
        if not self._allowed:
            return ""
        self._ever_written |= usage.bytes_written(self._used)
        written = sum(self._ever_written.values())
        for folder, allowed in self._allowed.items():
            lost = self._free_at_start[folder] - scratch.free_mb(folder)
            if written > 2 * allowed * MB and lost > max(2 * allowed, self._free_at_start[folder] // 2):
                return f"it wrote more than {allowed:,} MB, and was filling the disk"
        return ""
