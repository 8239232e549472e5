"""The clock's arithmetic, on a machine whose time is made up. tests/match/test_clocks.py has real bots."""

import pytest

from arena.process import clock
from arena.process.clock import Account, Starved, TurnClock, quick_ms

LIMIT = 1.0


class Machine:
    """The wall clock and a bot's meter. Each share is of a second that passes."""

    def __init__(self, *, computing=0.0, queueing=0.0, stolen=0.0):
        self.now = self.cpu = self.waiting = 0.0
        self._shares = computing, queueing, stolen
        self._computed = self._queued = self._stolen = 0.0

    def let_pass(self, seconds):
        computing, queueing, stolen = self._shares
        self.now += seconds
        self._computed += computing * seconds
        self._queued += queueing * seconds
        self._stolen += stolen * seconds

    def take(self, core):
        stolen, self._stolen = self._stolen, 0.0
        return stolen

    def read(self):
        self.cpu, self.waiting = self._computed, self._queued

    def begin_turn(self):
        pass

    def runnable(self):
        return []

    def waits_in_turn(self):
        return {"main": self.waiting}


@pytest.fixture
def account_on(monkeypatch):
    def account_on(machine):
        monkeypatch.setattr(clock, "monotonic", lambda: machine.now)
        monkeypatch.setattr(clock, "waited", lambda thread: 0.0)
        monkeypatch.setattr(clock, "StolenTime", lambda: machine)
        return Account(machine)

    return account_on


def wait(machine, turn, seconds):
    """Tick as a program's reader does, for this long. Return whether the bot still has time."""
    end = machine.now + seconds
    while machine.now < end:
        machine.let_pass(min(turn.patience() + 1e-9, end - machine.now + 1e-9))
        if not turn.tick():
            return False
    return True


@pytest.mark.parametrize(
    ("shares", "ends_at"),
    [
        ({}, 1.0),
        ({"computing": 1}, 1.0),
        ({"computing": 4}, 0.25),
        ({"computing": 0.25, "queueing": 0.75}, 4.0),
        ({"computing": 0.5, "stolen": 0.5}, 2.0),
    ],
    ids=["asleep", "thinking", "four threads", "a busy machine", "a busy host"],
)
def test_a_turn_ends_once_the_bot_has_had_its_time(account_on, shares, ends_at):
    machine = Machine(**shares)
    assert not wait(machine, TurnClock(account_on(machine), 0.0, LIMIT, 0.0), 100)
    assert machine.now == pytest.approx(ends_at, abs=clock.SLICE)


def test_a_reply_is_charged_its_time_without_the_wait_for_a_core(account_on):
    machine = Machine(computing=0.5, queueing=0.5)
    turn = TurnClock(account_on(machine), 0.0, LIMIT, 0.0)
    assert wait(machine, turn, 1.8)
    assert turn.stop()
    assert turn.charged == pytest.approx(0.9, abs=0.01)


def test_a_bot_that_gets_no_core_has_its_turn_voided_and_does_not_time_out(account_on):
    machine = Machine(queueing=1)
    with pytest.raises(Starved):
        wait(machine, TurnClock(account_on(machine), 0.0, LIMIT, 0.0), 100)
    assert machine.now == pytest.approx(clock.STARVED * LIMIT, abs=0.1)


def test_a_suspended_arena_times_nobody_out(account_on):
    machine = Machine()
    turn = TurnClock(account_on(machine), 0.0, LIMIT, 0.0)
    assert wait(machine, turn, 0.3)
    machine.let_pass(3600)
    assert turn.tick()
    assert turn.charged == pytest.approx(0.3, abs=clock.SLICE)


def test_computing_off_turn_is_noticed_and_a_debt_shortens_the_next_turn(account_on):
    machine = Machine(computing=1)
    account = account_on(machine)
    machine.let_pass(0.4)
    account.read()
    debt = account.take_excess()
    assert debt == pytest.approx(0.396)
    assert not wait(machine, TurnClock(account, machine.now, LIMIT, debt), 100)
    assert machine.now == pytest.approx(1.0, abs=clock.SLICE)


def test_a_reply_goes_unmeasured_only_if_it_takes_a_sliver_of_the_limit():
    assert [quick_ms(move_ms) for move_ms in (20, 1000, 3000, 60_000)] == [2, 2, 6, 10]
