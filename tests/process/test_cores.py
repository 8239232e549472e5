import os
import sys

import pytest

from arena.process.capacity import core_count
from arena.process.cores import own_core
from arena.process.program import Program, Stage
from tests import needs
from tests.match.tables import bot


def test_a_claimed_core_is_not_given_twice_and_the_thread_is_freed_afterwards():
    needs.linux()
    allowed = os.sched_getaffinity(0)
    # Another arena on this machine may hold every core.
    with own_core() as core:
        assert os.sched_getaffinity(0) == (allowed if core is None else {core})
        with own_core() as second:
            assert core is None or second is None
    assert os.sched_getaffinity(0) == allowed
    assert 1 <= core_count() <= len(allowed)


@pytest.mark.plain_user
def test_a_sandboxed_program_keeps_its_core_its_priority_and_its_group(sandbox):
    script = """import os
state = lambda: (os.sched_getaffinity(0), os.nice(0), os.getpgid(0))
if os.fork() == 0:
    before = state()
    os.sched_setaffinity(0, range(64)), os.nice(5), os.setpgid(0, 0), os.setsid()
    print(state() == before, *before[0], flush=True)
input(), input()
"""
    core = min(os.sched_getaffinity(0))
    with Stage(sandbox, core=core) as stage:
        program = Program(bot()._replace(argv=[sys.executable, "-S", "-c", script]), stage)
        assert program.exchange(b"", 30) == b"True %d" % core
