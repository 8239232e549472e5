"""Memory, tasks and scratch space, and that nothing outlives its arena."""

import os
import subprocess
import sys
import time

import pytest

from tests import needs
from tests.match.tables import TESTS, bot, duel, fault_of, new_tag, tagged

# The limits are polled, so the bot waits to be found out.
WAIT = ("--sleep", 60_000)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--allocate", 80], "more than its 64 MB of memory"),
        (["--allocate", 80, "--in-child"], "more than its 64 MB of memory"),
        (["--children", 12], "more than 8 processes and threads"),
        (["--fill", 6], "more than 4 MB"),
        (["--fill", 6, "--unlinked"], "more than 4 MB"),
        (["--files", 60], "50 files"),
    ],
    ids=str,
)
def test_going_over_a_limit_is_a_memory_fault_for_that_bot_alone(any_sandbox, flags, words):
    needs.linux()
    job = bot(*flags, *WAIT, memory_mb=64, tasks=8, scratch_mb=4, files=50)
    fault = fault_of(job, sandbox=any_sandbox)
    assert fault.kind == "memory"
    assert words in fault.message


def test_a_bot_within_its_limits_plays_on_and_pages_that_its_children_share_count_once(any_sandbox):
    flags = ["--at", 1, "--children", 7, "--allocate", 16, "--fill", 3, "--sleep", 150]
    record, _ = duel(bot(*flags, memory_mb=64, tasks=10, scratch_mb=4), sandbox=any_sandbox)
    assert record.faults == []


def test_an_allocation_that_the_kernel_refuses_is_a_memory_fault():
    needs.linux()
    job = bot(memory_mb=64, tasks=8)._replace(argv=[sys.executable, "-S", "-c", "b'x' * 2**29"])
    fault = fault_of(job)
    assert (fault.kind, fault.message) == ("memory", "it ran out of memory, and exited with code 1")


def test_detached_children_and_a_bot_that_will_not_go_end_with_the_leg(any_sandbox):
    needs.linux()
    tag = new_tag()
    record, _ = duel(bot("--children", 3, "--linger", "--tag", tag), sandbox=any_sandbox)
    assert (record.faults, tagged(tag)) == ([], [])


def eventually(condition):
    deadline = time.monotonic() + 30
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
            assert eventually(lambda: list(tmp_path.glob("*/full-0")))
            assert len(tagged(tag)) >= 4
        finally:
            arena.kill()
    assert eventually(lambda: not tagged(tag) and not list(tmp_path.iterdir()))
