"""Memory, tasks and scratch space, and that nothing outlives its arena."""

import os
import subprocess
import sys
import time

import pytest

from arena.process.batch import run_to_end
from arena.process.job import Job
from tests import needs
from tests.match.tables import TESTS, bot, duel, fault_of, new_tag, python, tagged

pytestmark = pytest.mark.vm

# The limits are polled, so the bot waits to be found out.
WAIT = ("--sleep", 60_000)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--allocate", 80], "more than its 64 MB of memory"),
        (["--allocate", 80, "--in-child"], "more than its 64 MB of memory"),
        (["--share", 80], "more than its 64 MB of memory"),
        (["--children", 34], "more than 32 processes and threads"),
        (["--fill", 6, "--mapped"], "more than 4 MB"),
        (["--fill", 6], "more than 4 MB"),
        (["--fill", 6, "--unlinked"], "more than 4 MB"),
        (["--files", 60], "50 files"),
    ],
    ids=str,
)
def test_going_over_a_limit_is_a_memory_fault_for_that_bot_alone(any_sandbox, flags, words):
    needs.linux()
    job = bot(*flags, *WAIT, memory_mb=64, tasks=32, scratch_mb=4, files=50)
    fault = fault_of(job, sandbox=any_sandbox)
    assert fault.kind == "memory"
    assert words in fault.message


def test_open_files_are_limited(any_sandbox):
    fault = fault_of(bot("--open", 200, *WAIT, tasks=8), sandbox=any_sandbox)
    assert (fault.kind, fault.message) == ("memory", "it had more than 256 files open")


def test_shared_memory_that_is_cut_down_to_one_page_is_still_limited(any_sandbox):
    script = """import ctypes, mmap, time
held = [mmap.mmap(-1, 2**21) for _ in range(40)]
for memory in held:
    memory.resize(4096)
time.sleep(60)"""
    fault = fault_of(python(script)._replace(memory_mb=64), sandbox=any_sandbox)
    assert fault.kind == "memory"


def test_a_program_cannot_hide_its_shared_memory_from_the_keeper(sandbox):
    script = """import os, sys
hidden = os.environ["TMPDIR"] + "/hidden"
os.write(os.open(hidden, os.O_CREAT | os.O_WRONLY, 0o111), open("/usr/bin/perl", "rb").read())
os.closerange(3, 99)
os.execv(hidden, ["perl", "-e", "syscall($ARGV[0], 0, 80 << 20, 3, 33, -1, 0); sleep 60", sys.argv[1]])"""
    job = python(script)._replace(memory_mb=64)
    job.argv.append({"x86_64": "9", "aarch64": "222"}[os.uname().machine])
    assert fault_of(job, sandbox=sandbox).kind == "memory"


def test_a_bot_with_endless_mappings_forfeits(any_sandbox):
    script = """import mmap, time
held = [mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, 1 + 2 * (each % 2)) for each in range(40_000)]
time.sleep(60)"""
    assert "too many memory mappings" in fault_of(python(script), sandbox=any_sandbox).message


def test_under_bubblewrap_the_kernel_holds_the_scratch_limit():
    script = "head -c 4000000 /dev/zero > $TMPDIR/a; head -c 4000000 /dev/zero > $TMPDIR/b; echo ended $?"
    job = Job(["/bin/sh", "-c", script], str(TESTS), {}, [], 64, scratch_mb=4)
    ending, output, _ = run_to_end(job, needs.sandbox("bubblewrap"), seconds=60)
    assert ending.excess.startswith("it wrote more than 4 MB")
    assert "ended 0" not in output


def test_a_fork_bomb_forfeits_and_its_opponent_plays_on(sandbox):
    # It is bounded, so that a guard that fails does not use up the machine's process ids.
    job = bot(tasks=8)._replace(argv=["/usr/bin/perl", "-e", "fork for 1..6; sleep 60"])
    assert fault_of(job, sandbox=sandbox).message == "it had more than 8 processes and threads"


def test_a_bot_within_its_limits_plays_on_and_pages_that_its_children_share_count_once(any_sandbox):
    flags = ["--at", 1, "--children", 7, "--allocate", 16, "--fill", 3, "--share", 8, "--sleep", 150]
    record, _ = duel(bot(*flags, memory_mb=64, tasks=10, scratch_mb=4), sandbox=any_sandbox)
    assert record.faults == []


def test_an_allocation_that_the_kernel_refuses_is_a_memory_fault():
    needs.linux()
    job = python("b'x' * 2**29")._replace(memory_mb=64, tasks=8)
    fault = fault_of(job)
    assert (fault.kind, fault.message) == ("memory", "it ran out of memory, and exited with code 1")


def test_detached_children_and_a_bot_that_will_not_go_end_with_the_leg(any_sandbox):
    needs.linux()
    tag = new_tag()
    record, _ = duel(bot("--children", 3, "--linger", "--tag", tag), sandbox=any_sandbox)
    assert (record.faults, tagged(tag)) == ([], [])


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_nothing_outlives_an_arena_that_gets_sigkill(any_sandbox, tmp_path):
    needs.linux()
    tag = new_tag()
    job = f"bot('--children', 3, '--linger', '--fill', 1, '--sleep', 60000, '--tag', {tag!r})"
    script = f"from tests.match.tables import *; duel({job}, sandbox={any_sandbox!r})"
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], cwd=TESTS.parent, env=env) as arena:
        try:
            assert eventually(lambda: len(tagged(tag)) >= 4 + any_sandbox.helpers)
            assert any_sandbox.has_tmpfs or eventually(lambda: list(tmp_path.glob("*/full-0")))
        finally:
            arena.kill()
    assert eventually(lambda: not tagged(tag) and not list(tmp_path.iterdir()))


if os.geteuid() == 0:

    def test_as_root_the_kernel_holds_the_process_limit(sandbox):
        script = "for (1..40) { $pid = fork // last; $pid or sleep 60, exit; print 'x' }"
        job = Job(["/usr/bin/perl", "-e", f"$| = 1; {script}"], str(TESTS), {}, [], 64, tasks=2)
        assert 1 <= run_to_end(job, sandbox, seconds=60).output.count("x") <= 3
