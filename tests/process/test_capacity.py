"""The numbers of workers and of builds at once fit the machine."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from arena.build.builder import Builder
from arena.build.taking import take_path
from arena.process import capacity, tree
from tests import needs
from tests.bots.packing import folder
from tests.match.tables import NO_SANDBOX

GB = 1024**3
VERSION_2 = (
    "0::/outer/inner",
    "30 23 0:26 / {} rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate",
    {
        "outer/cpu.max": "250000 100000",
        "outer/inner/cpu.max": "max 100000",
        "outer/memory.max": str(GB),
        "outer/memory.current": str(GB),
        "outer/memory.stat": f"anon 5\ninactive_file {GB // 8}\nactive_file {GB // 8}",
        "outer/inner/memory.max": "max",
        "outer/inner/memory.current": "4096",
    },
)
# A container sees its own group at the top of the mount.
VERSION_1 = (
    "3:cpu,cpuacct,memory:/docker/abc/inner\n2:pids:/",
    "30 23 0:26 /docker/abc {} rw - cgroup cgroup rw,cpu,cpuacct,memory",
    {
        "cpu.cfs_quota_us": "250000",
        "cpu.cfs_period_us": "100000",
        "inner/cpu.cfs_quota_us": "-1",
        "inner/cpu.cfs_period_us": "100000",
        "memory.limit_in_bytes": str(GB),
        "memory.usage_in_bytes": str(GB),
        "memory.stat": f"inactive_file 4096\ntotal_inactive_file {GB // 4}",
    },
)


@pytest.mark.parametrize(("groups", "mount", "files"), [VERSION_2, VERSION_1], ids=["version 2", "version 1"])
def test_the_limits_of_an_outer_control_group_count(groups, mount, files, tmp_path, monkeypatch):
    needs.linux()
    proc = {
        "/proc/self/cgroup": groups,
        "/proc/self/mountinfo": mount.format(folder(tmp_path / "top", files)),
    }
    read = tree.read
    monkeypatch.setattr(tree, "read", lambda path: proc[path].encode() if path in proc else read(path))
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(16)))
    assert (capacity.core_count(), capacity.free_memory_mb()) == (3, 256)


if os.geteuid() == 0:

    @pytest.mark.vm
    def test_the_kernels_own_nested_groups_are_read():
        top = Path("/sys/fs/cgroup")
        (top / "cgroup.subtree_control").write_text("+cpu +memory")
        (top / "outer/inner").mkdir(parents=True)
        (top / "outer/cpu.max").write_text("100000 100000")
        (top / "outer/memory.max").write_text("300M")
        (top / "outer/inner/cgroup.procs").write_text("0")
        try:
            assert capacity.core_count() == 1
            assert 200 < capacity.free_memory_mb() <= 300
        finally:
            (top / "cgroup.procs").write_text("0")


@pytest.mark.parametrize(("flags", "is_reduced"), [([], True), (["--workers", 2], False)])
def test_the_default_number_of_workers_fits_the_free_memory(arena, monkeypatch, flags, is_reduced):
    monkeypatch.setattr("arena.workers.local.core_count", lambda: 8)
    monkeypatch.setattr("arena.workers.local.free_memory_mb", lambda: 4000)
    done = arena("run", "--bot", "random", "--bot", "greedy", "--game", "down-under", "--deals", 1, *flags)
    assert (
        "Using 2 workers: 4,000 MB of memory is free, and each may need 1,892 MB" in done.stderr
    ) == is_reduced


def test_builds_take_turns_when_the_memory_is_enough_for_one(tmp_path, monkeypatch):
    monkeypatch.setattr(capacity, "free_memory_mb", lambda: 5000)
    builder = Builder(tmp_path / "home", NO_SANDBOX)
    manifest = (
        f"build = \"sh -c 'echo in >> {tmp_path}/log; sleep 0.2; echo out >> {tmp_path}/log'\"\nrun = 'true'"
    )
    bots = [
        take_path(folder(tmp_path / name, {"bot.toml": manifest, name: ""}), builder.sources)
        for name in "abc"
    ]
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(builder.build, bots))
    assert (tmp_path / "log").read_text().split() == ["in", "out"] * 3
