import os
import sys
from contextlib import ExitStack

from arena.process.cores import MOST_PER_CORE, core_count, own_core
from arena.process.program import Program, Stage
from tests import needs
from tests.cli_helper import eventually
from tests.match.tables import bot


def test_a_core_is_shared_by_only_a_few_and_the_thread_is_freed_afterwards():
    needs.linux()
    allowed = os.sched_getaffinity(0)
    with ExitStack() as stack:
        # Other arenas on this machine may hold every core for a while.
        core = eventually(lambda: {stack.enter_context(own_core())} - {None})
        assert os.sched_getaffinity(0) == core
        more = [stack.enter_context(own_core()) for _ in range(MOST_PER_CORE)]
        assert None in more
        assert set(more) <= {None, *core}
    assert os.sched_getaffinity(0) == allowed
    assert 1 <= core_count() <= len(allowed)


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
