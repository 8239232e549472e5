"""Work that is spread over the cores."""

import os
import signal

import pytest

from arena.base.errors import BadInput, SetupError
from arena.workers import spreading
from arena.workers.spreading import on_all_cores


def square(number):
    if number == -1:
        raise BadInput("it is negative.")
    if number == -9:
        os.kill(os.getpid(), signal.SIGKILL)
    return number**2, os.getpid()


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
