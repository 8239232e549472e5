"""How many cores and how much memory this process may use, within the limits of its control groups."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from arena.process import tree

MB = 1024 * 1024


def core_count() -> int:
    """Return how many cores this process may keep busy. A fraction of a core in a quota is rounded up."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for group in _control_groups("cpu"):
        quota = _words(group, "cpu.max") or _words(group, "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(quota) == 2 and quota[0].isdigit():
            allowed, period = map(int, quota)
            cores = min(cores, (allowed + period - 1) // period)
    return max(1, cores)


def free_memory_mb() -> int:
    """Return how much more memory this process and its children can use without swapping."""
    import psutil

    free = psutil.virtual_memory().available
    for group in _control_groups("memory"):
        used = _words(group, "memory.current", "memory.usage_in_bytes")
        # The kernel drops cached files to make room. Version 1 gives the sum over child groups as "total".
        statistics = tree.read(f"{group}/memory.stat")
        cached = re.findall(rb"(?m)^total_(?:in)?active_file (\d+)", statistics)
        if not cached:
            cached = re.findall(rb"(?m)^(?:in)?active_file (\d+)", statistics)
        for limit in _words(group, "memory.max", "memory.high", "memory.limit_in_bytes"):
            if used and limit.isdigit():
                free = min(free, int(limit) - int(used[0]) + sum(map(int, cached)))
    return max(0, free // MB)


def how_many_fit(megabytes: int) -> int:
    """Return how many jobs of this size fit in the free memory, but at least one."""
    return max(1, free_memory_mb() // megabytes)


def _words(group: Path, *files: str) -> list[bytes]:
    return [word for file in files for word in tree.read(f"{group}/{file}").split()]


def _control_groups(controller: str) -> Iterator[Path]:
    """Yield the folder of this process's control group and of each one above it, in versions 1 and 2."""
    mounts = [line.split() for line in os.fsdecode(tree.read("/proc/self/mountinfo")).splitlines()]
    for line in os.fsdecode(tree.read("/proc/self/cgroup")).splitlines():
        _, controllers, path = line.split(":", 2)
        for _, _, _, root, mount_point, *_, kind, _, options in mounts:
            has_controller = controller in controllers.split(",") and controller in options.split(",")
            is_version_1 = kind == "cgroup" and has_controller
            is_version_2 = kind == "cgroup2" and not controllers
            if (is_version_1 or is_version_2) and Path(path).is_relative_to(root):
                own = Path(path).relative_to(root)
                yield from (Path(mount_point, part) for part in (own, *own.parents))
