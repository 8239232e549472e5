"""The three clocks, and what they charge. Only what a bot is charged is compared, never a test's own time."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from arena.games.keys import seating
from arena.process import tree
from arena.process.clock import Starved
from arena.process.failure import Failure
from arena.process.program import Program, Stage
from arena.process.steal import TICK
from benchmarks import clock as benchmark
from tests import needs
from tests.match.tables import NO_SANDBOX, TESTS, bot, deal, division, duel, fault_of, leg

KINDS = ["none", "landlock", "bubblewrap"]

# These depend on timing.
pytestmark = pytest.mark.edge


@contextmanager
def started(*jobs, sandbox=NO_SANDBOX, core=None):
    with Stage(sandbox, core=core) as stage:
        for job in jobs:
            Program(job, stage).exchange(division().hello(), 30)
        yield stage.programs.copy()


def ask(program, limit=30):
    return json.loads(program.exchange(b'{"type": "turn", "id": 1, "legal": ["a", "b"]}\n', limit))


@contextmanager
def busy_core(processes):
    needs.linux()
    core = max(os.sched_getaffinity(0))
    # The kernel may share a core between sessions first, and a keeper puts these in the bots' own.
    spin = bot("--at", 0, "--compute", 20_000)
    with Stage(NO_SANDBOX, core=core) as stage:
        for _ in range(processes):
            os.write(Program(spin, stage)._stdin, division().hello())
        yield core


@contextmanager
def started_on_a_busy_core(job, processes):
    needs.linux()
    with started(job, core=max(os.sched_getaffinity(0))) as (program,), busy_core(processes):
        yield program


def test_a_slow_start_is_not_move_time():
    record, _ = duel(bot("--slow-start", 800), move_ms=400)
    assert (record.faults, record.banks) == ([], [])


def test_a_start_over_start_ms_is_a_timeout():
    fault = fault_of(bot("--slow-start", 30_000), start_ms=1000)
    assert (fault.kind, fault.starting) == ("timeout", True)


def test_a_timeout_records_wall_cpu_and_waiting_time():
    message = fault_of(bot("--sleep", 30_000), move_ms=200).message
    figures = r"no reply within 200 ms \(([\d,]+) ms passed, (\d+) ms of CPU, [\d,]+ ms waiting for a core\)"
    wall, cpu = re.fullmatch(figures, message).groups()
    assert int(cpu) < 200 <= int(wall.replace(",", ""))


def test_a_long_move_is_paid_from_the_bank_which_each_match_refills():
    needs.linux()
    table = division(move_ms=100, bank_ms=5000)
    first, second = leg(table, [bot("--at", 1, "--compute", 200, "--echo"), bot()], deals=2).matches
    ((_, left),) = first.record.banks
    assert 0 < left <= 4905
    for played, time_ms in ((first, 100 + left), (second, 5100)):
        lines = played.record.logs[played.seating.index(0)].splitlines()[1:]
        assert [turn["time_ms"] for turn in map(json.loads, lines) if "time_ms" in turn][-1] == time_ms


def test_a_bot_that_has_emptied_its_bank_times_out():
    needs.linux()
    record, _ = duel(bot("--compute", 300), move_ms=100, bank_ms=370)
    (fault,) = record.faults
    assert (fault.kind, json.loads(fault.sent)["id"]) == ("timeout", 2)
    assert json.loads(fault.sent)["time_ms"] == 100 + record.banks[0][1] < 300


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("flags", [[300], [75, "--threads", 4], [300, "--in-child"]], ids=str)
@pytest.mark.vm
def test_the_cpu_time_of_threads_and_children_is_charged(kind, flags):
    needs.linux()
    fault = fault_of(bot("--compute", *flags), move_ms=200, sandbox=needs.sandbox(kind))
    assert fault.kind == "timeout"


def test_a_write_larger_than_the_pipe_never_blocks_the_arena():
    with (
        started(bot("--at", 0, "--deaf")) as (program,),
        pytest.raises(Failure, match="had not read its input"),
    ):
        program.exchange(b" " * 1_000_000 + b"\n", 0.2)


def test_a_write_larger_than_the_pipe_reaches_a_bot_that_reads():
    with started(bot()) as (program,):
        line = json.dumps({"type": "turn", "id": 1, "legal": ["a", "b"], "view": "x" * 1_000_000}) + "\n"
        assert json.loads(program.exchange(line.encode(), 30))["move"] == "a"


@pytest.mark.vm
def test_waiting_for_a_core_is_not_charged():
    with busy_core(3) as core, started(bot("--compute", 80), core=core) as (program,):
        for _ in range(3):
            ask(program, limit=0.25)
            assert 0.07 < program.spent <= 0.25


def test_a_bot_does_not_pay_while_its_log_waits_for_an_arena_that_has_no_core(monkeypatch):
    read_log, waits = Program._read_log, []

    def read_log_late(program):
        began = time.monotonic()
        time.sleep(0.03)
        waits.append(time.monotonic() - began)
        return read_log(program)

    with started(bot("--log-kb", 1500)) as (program,):
        monkeypatch.setattr(Program, "_read_log", read_log_late)
        monkeypatch.setattr("arena.process.clock.waited", lambda thread: sum(waits))
        assert ask(program, limit=0.3)["move"] == "a"
    assert sum(waits) > 0.6


@pytest.mark.vm
def test_a_bot_that_computes_off_turn_makes_no_opponent_on_its_core_time_out():
    with (
        busy_core(0) as core,
        started(bot("--ponder", "--in-child"), bot("--compute", 360), core=core) as (ponderer, opponent),
    ):
        assert [ask(program, limit=0.6)["move"] for program in (ponderer, opponent) * 2] == ["a"] * 4


@pytest.mark.vm
def test_a_turn_that_the_machine_starves_is_void_and_no_fault():
    with busy_core(1) as core, started(bot("--compute", 1000), core=core) as (program,):
        os.setpriority(os.PRIO_PROCESS, program._child.pid, 19)
        with pytest.raises(Starved):
            ask(program, limit=0.05)


@pytest.mark.parametrize(
    "flags",
    [["--tick", 40, "--sleep", 30_000], ["--pass-on"], ["--compute", 30_000]],
    ids=["ticks", "new threads", "computes"],
)
@pytest.mark.vm
def test_a_bot_that_never_answers_on_a_busy_machine_forfeits_and_is_not_void(flags):
    with (
        started_on_a_busy_core(bot(*flags), 12) as program,
        pytest.raises(Failure, match="no reply within 50 ms"),
    ):
        ask(program, limit=0.05)


@pytest.mark.vm
def test_threads_that_only_tick_earn_no_waiting_time():
    with started_on_a_busy_core(bot("--tick", 8, "--sleep", 2000), 4) as program, pytest.raises(Failure):
        ask(program, limit=0.5)


@pytest.mark.vm
def test_ticking_threads_do_not_cost_a_working_one_its_waiting_time():
    with started_on_a_busy_core(bot("--tick", 2, "--compute", 80), 4) as program:
        assert ask(program, limit=0.25)["move"] == "a"


@pytest.fixture
def steal(tmp_path, monkeypatch):
    """Makes the kernel's figures say that every second from now on is stolen from one core."""
    needs.linux()

    def steal(core):
        began, read = time.monotonic(), tree.read

        def statistics(path):
            ticks = int((time.monotonic() - began) / TICK)
            lines = f"cpu  0 0 0 0 0 0 0 {ticks} 0 0\ncpu{core} 1 2 3 4 5 6 7 {ticks} 0 0\nintr 5\n"
            return lines.encode() if path == "/proc/stat" else read(path)

        monkeypatch.setattr(tree, "read", statistics)

    return steal


def test_time_that_is_stolen_from_its_core_is_not_charged(steal):
    steal(core := max(os.sched_getaffinity(0)))
    with started(bot("--sleep", 900), core=core) as (program,):
        assert ask(program, limit=0.5)["move"] == "a"


def test_stolen_time_that_the_kernel_counts_as_cpu_time_is_not_charged(steal):
    steal(core := max(os.sched_getaffinity(0)))
    with started(bot("--compute", 600), core=core) as (program,):
        ask(program)
        assert program.spent < 0.6


def test_time_that_is_stolen_from_another_core_is_charged(steal):
    steal((core := max(os.sched_getaffinity(0))) + 1)
    with started(bot("--sleep", 30_000), core=core) as (program,), pytest.raises(Failure, match="no reply"):
        ask(program, limit=0.2)


def test_a_starved_leg_keeps_the_matches_before_it(monkeypatch):
    exchange = Program.exchange

    def starving(program, data, limit):
        if b'"end"' in data:
            raise Starved
        return exchange(program, data, limit)

    monkeypatch.setattr(Program, "exchange", starving)
    outcome = leg(division(), [bot(), bot()], deals=3)
    assert (len(outcome.matches), outcome.starved) == (1, seating(deal(1), 2, 0)[0])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.vm
def test_a_bot_that_computes_off_turn_is_paused_and_plays_on(kind):
    needs.linux()
    with started(bot("--ponder"), bot("--sleep", 400), sandbox=needs.sandbox(kind)) as (ponderer, opponent):
        ask(ponderer)
        while not ponderer._paused:
            ask(opponent)
        before = float(ask(ponderer)["note"])
        charged = ponderer.spent
        ask(opponent)
        gained = float(ask(ponderer)["note"]) - before
        assert gained - charged - ponderer.spent < 0.05


@pytest.mark.parametrize("flags", [["--ponder", "--in-child"], ["--relay"]], ids=str)
@pytest.mark.vm
def test_computing_off_turn_in_children_is_noticed(flags):
    needs.linux()
    with started(bot(*flags), bot("--sleep", 100)) as (ponderer, opponent):
        ask(ponderer)
        assert any(ask(opponent) and ponderer._paused for _ in range(100))


def test_an_idle_bot_is_never_paused():
    with started(bot("--compute", 30), bot("--sleep", 60)) as programs:
        for program in programs * 4:
            ask(program)
        assert [program._paused for program in programs] == [False, False]


@pytest.mark.vm
def test_a_bot_that_keeps_waking_itself_is_ended_and_forfeits():
    needs.linux()
    with started(bot("--wake-itself"), bot("--sleep", 100)) as (ponderer, opponent):
        ask(ponderer)
        assert any(ask(opponent) and ponderer._debt > 0.25 for _ in range(200))
        with pytest.raises(Failure, match="kept waking itself"):
            ask(ponderer)


def test_suspending_the_arena_times_nobody_out():
    script = (
        "from tests.match.tables import *; print(flush=True);"
        "print(duel(bot('--sleep', 15), move_ms=250, start_ms=5000)[0].faults)"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=TESTS.parent, stdout=subprocess.PIPE) as arena:
        arena.stdout.readline()
        for _ in range(4):
            time.sleep(0.15)
            arena.send_signal(signal.SIGSTOP)
            time.sleep(0.35)
            arena.send_signal(signal.SIGCONT)
        assert arena.stdout.read() == b"[]\n"


def test_the_benchmark_counts_real_moves_and_what_they_were_charged():
    with Stage(NO_SANDBOX) as stage:
        tally, _, charged = benchmark.play([bot(), bot()], 1, 20_000, stage)
    assert (tally["matches"], tally["timeouts"]) == (1, 0)
    assert 0 < len(charged) < tally["moves"]
