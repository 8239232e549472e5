"""Signals reach only the arena's own processes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from arena.process import installations, signals, toolchains
from arena.process.program import Program, Stage
from tests import needs
from tests.cli_helper import eventually
from tests.match.tables import TESTS, bot, division, new_tag, tagged


@pytest.fixture
def bystander():
    """It leads its own group, and answers for as long as it is neither stopped nor dead."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0) as process:
        yield process
        process.kill()


def is_unharmed(process):
    return process.communicate(b"here", timeout=30)[0] == b"here"


@pytest.mark.parametrize("number", [0, 1, -1, -2])
def test_the_ids_that_mean_many_processes_are_never_signalled(number, monkeypatch):
    sent = []
    for module, name in [(os, "kill"), (os, "killpg"), (os, "waitpid"), (signals.libc, "call")]:
        monkeypatch.setattr(module, name, lambda *arguments: sent.append(arguments))
    signals.signal_group(number, 0)
    signals.signal_group(os.getpgrp(), 0)
    signals.signal_descendants(os.getpid(), [number], 0)
    signals.kill_child(number)
    signals.kill_descendants(number)
    assert sent == []


def test_only_a_process_below_the_root_is_signalled(bystander):
    needs.linux()
    with subprocess.Popen(["sh", "-c", "sleep 60 & echo $!; wait"], stdout=subprocess.PIPE) as shell:
        sleeper = int(shell.stdout.readline())
        signals.signal_descendants(shell.pid, [bystander.pid, sleeper], signal.SIGKILL)
        assert shell.wait(30) == 0
    assert is_unharmed(bystander)


def test_a_stale_id_in_a_programs_meter_is_not_signalled(any_sandbox, bystander):
    needs.linux()
    with Stage(any_sandbox) as stage:
        program = Program(bot(), stage)
        program.exchange(division().hello(), 30)
        program._account.meter.pids.append(bystander.pid)
        program._signal(signal.SIGKILL)
    assert is_unharmed(bystander)


def test_a_groups_id_stays_taken_until_the_arena_lets_go(any_sandbox):
    needs.linux()
    with Stage(any_sandbox) as stage:
        program = Program(bot("--at", 0, "--quit"), stage)
        child = program._child
        assert os.getpgid(child.pid) == child.keeper != os.getpgid(child.keeper)
        program.exchange(division().hello(), 30)
        child.allow_exit()
        assert child.finish().status == 0
        assert psutil.Process(child.keeper).status() != psutil.STATUS_ZOMBIE
    assert eventually(lambda: not psutil.pid_exists(child.keeper))


def started_with_id(pid):
    """A bystander that has this id. Other processes may get in between, so it tries again."""
    while True:
        Path("/proc/sys/kernel/ns_last_pid").write_text(str(pid - 1))
        process = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)
        if process.pid == pid:
            return process
        process.communicate()


if os.geteuid() == 0:

    @pytest.mark.vm
    def test_whoever_inherits_the_ids_of_a_killed_keeper_and_its_program_is_left_alone(any_sandbox):
        with Stage(any_sandbox) as stage:
            program = Program(bot(), stage)
            program.exchange(division().hello(), 30)
            program.look()
            os.kill(program._child.keeper, signal.SIGKILL)
            heirs = [started_with_id(pid) for pid in (program._child.keeper, program._child.pid)]
            program._signal(signal.SIGKILL)
        assert [*map(is_unharmed, heirs)] == [True, True]

    @pytest.mark.vm
    def test_the_proc_of_another_namespace_is_refused():
        script = "from tests.match.tables import *; duel(bot())"
        command = ["unshare", "--pid", "--fork", sys.executable, "-c", script]
        done = subprocess.run(command, cwd=TESTS.parent, capture_output=True, text=True)
        assert "/proc shows the processes of another PID namespace" in done.stderr


@pytest.mark.vm
def test_a_version_query_that_hangs_is_ended_with_all_its_children(tmp_path, monkeypatch):
    tag, sleeper = new_tag(), "perl -e 'sleep 300'"
    script = (
        f"#!/bin/sh\n({sleeper} {tag} &)\nsetsid {sleeper} {tag} &\ntouch {tmp_path}/began\n{sleeper} {tag}"
    )
    (tmp_path / "ruby").write_text(script)
    (tmp_path / "ruby").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(installations, "_ASK_SECONDS", 5)
    assert not toolchains.is_installed("ruby")
    assert (tmp_path / "began").exists()
    assert eventually(lambda: not tagged(tag))
