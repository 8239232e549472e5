"""Work that is spread over the cores."""

import os
import signal

import psutil
import pytest

from arena.base.errors import BadInput, SetupError
from arena.workers import spreading
from arena.workers.spreading import on_all_cores


def square(number):
    if number == -1:
        raise BadInput("it is negative.")
    if number == -9:
        os.kill(os.getpid(), signal.SIGKILL)
    if number == -19:
        os.kill(os.getpid(), signal.SIGSTOP)
    return number**2, os.getpid()


def long_text(number):
    return os.getpid(), "x" * 4_000_000


def test_quick_work_stays_in_this_process(monkeypatch):
    monkeypatch.setattr(spreading, "WORTH_SPREADING_SECONDS", 600)
    assert list(on_all_cores(square, [1, 2, 3, 4], 4)) == [(number, os.getpid()) for number in (1, 4, 9, 16)]


def test_other_processes_give_the_later_results_in_order_and_then_an_error(spread_at_once):
    results = on_all_cores(square, [1, 2, 3, 4, 5, -1], 6)
    squares, processes = zip(*[next(results) for _ in range(5)], strict=True)
    assert squares == (1, 4, 9, 16, 25)
    assert [process == os.getpid() for process in processes] == [True, True, False, False, False]
    with pytest.raises(BadInput, match="it is negative"):
        next(results)


@pytest.mark.edge
def test_a_killed_process_is_an_error_that_says_so(spread_at_once):
    with pytest.raises(SetupError, match="was killed"):
        list(on_all_cores(square, [1, 2, -9], 3))


@pytest.mark.edge
def test_a_process_that_is_killed_while_it_has_a_long_result_to_send_is_an_error_too(spread_at_once):
    results = on_all_cores(long_text, range(40), 40)
    *_, (worker, _) = [next(results) for _ in range(3)]
    os.kill(worker, signal.SIGKILL)
    with pytest.raises(SetupError, match="was killed"):
        list(results)


def test_an_interruption_ends_a_process_that_is_still_at_work(spread_at_once):
    before = set(psutil.Process().children())
    results = on_all_cores(square, [1, 2, 3, -19], 4)
    assert [next(results)[0] for _ in range(3)] == [1, 4, 9]
    workers = set(psutil.Process().children()) - before
    with pytest.raises(KeyboardInterrupt):
        results.throw(KeyboardInterrupt)
    assert [worker.is_running() for worker in workers] == [False, False]


def test_an_error_in_a_batch_comes_after_the_results_before_it(spread_at_once, monkeypatch):
    monkeypatch.setattr(spreading, "_BATCH_SECONDS", 600)
    results = on_all_cores(square, [*range(50), -1], 51)
    assert [next(results)[0] for _ in range(50)] == [number**2 for number in range(50)]
    with pytest.raises(BadInput, match="it is negative"):
        next(results)
