import sys

import pytest

from arena.process.program import Program, Stage
from tests import needs
from tests.match.tables import NO_SANDBOX, bot

SCRIPT = """import os, signal, time
def compute():
    end = time.process_time() + 0.3
    while time.process_time() < end: pass
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
if os.fork() == 0:
    compute(), print("computed", flush=True), input(), os._exit(0)
try: os.wait()
except ChildProcessError: print("gone", flush=True)
input(), compute(), print("computed", flush=True), input()
"""


@pytest.mark.vm
def test_the_cpu_time_of_a_child_that_nobody_waits_for_does_not_become_credit():
    needs.linux()
    with Stage(NO_SANDBOX) as stage:
        program = Program(bot()._replace(argv=[sys.executable, "-S", "-c", SCRIPT]), stage)
        meter = program._account.meter
        assert program.exchange(b"", 30) == b"computed"
        assert program.exchange(b"\n", 30).strip() == b"gone"
        meter.read()
        meter.read()
        before = meter.cpu
        program.exchange(b"\n", 30)
        assert meter.cpu - before > 0.25
