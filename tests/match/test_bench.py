"""Processes that play on at another table."""

import json
from collections import Counter, defaultdict
from types import SimpleNamespace

import psutil
import pytest

from arena.build.builder import Builder
from arena.build.taking import take_path
from arena.match.bench import Bench, Seated
from arena.match.leg import Contender, play_leg, shake_hands
from arena.process.program import Stage
from tests import needs
from tests.cli_helper import eventually
from tests.match.tables import NO_SANDBOX, bot, deal, division

# Its note tells its process from any other.
TELLER = """
import json, os, sys
PREPARE
own = os.urandom(8).hex()
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"id": message["id"], "move": message["legal"][0], "note": own}), flush=True)
"""
COMPUTES_WHEN_WOKEN = "import signal; signal.signal(signal.SIGCONT, lambda *_: sum(range(10**10)))"
# No handler in Python runs while it waits to read. So it is when a signal comes just before the read.
READS_THROUGH_SIGNALS = """
import signal
for number in set(range(1, 32)) - {signal.SIGKILL, signal.SIGSTOP}:
    signal.siginterrupt(number, False)
"""


@pytest.fixture
def bench(monkeypatch):
    needs.linux()
    monkeypatch.setattr("arena.match.bench.LONGEST_SECONDS", 600)
    bench = Bench(1)
    yield bench
    bench.clear()


def teller(prepare=""):
    return bot()._replace(argv=[bot().argv[0], "-c", TELLER.replace("PREPARE", prepare)])


def leg_on(bench, stage, job, numbers, memory_mb=512):
    outcome = play_leg(
        division(move_ms=20_000, memory_mb=memory_mb),
        [Contender(job, name, plays_on=True) for name in "ab"],
        stage,
        bench=bench,
        rotation=0,
        deals=[(number, deal(number)) for number in numbers],
        seconds=600,
        max_forfeits=0,
    )
    assert not any(match.record.faults for match in outcome.matches)
    assert sum(sum(each.moves.values()) for each in outcome.times) == sum(
        m.record.asked for m in outcome.matches
    )
    return outcome


def processes_at(bench, numbers, prepare="", memory_mb=512):
    with Stage(NO_SANDBOX) as stage:
        outcome = leg_on(bench, stage, teller(prepare), numbers, memory_mb)
    return {note.text for match in outcome.matches for note in match.record.notes}


def resting():
    return [
        each for each in psutil.Process().children(recursive=True) if each.status() == psutil.STATUS_STOPPED
    ]


def test_a_process_plays_on_unless_it_has_seen_one_of_the_deals(bench):
    first = processes_at(bench, [0, 1])
    assert eventually(lambda: len(resting()) == 2)
    assert processes_at(bench, [2]) == first
    assert processes_at(bench, [3, 1]).isdisjoint(first)
    bench.clear()
    assert not resting()


@pytest.mark.vm
def test_those_that_rest_hold_no_more_than_one_bots_memory(bench):
    first = processes_at(bench, [0], "hoard = b'x' * 60_000_000", memory_mb=100)
    assert len(processes_at(bench, [1], "hoard = b'x' * 60_000_000", memory_mb=100) & first) == 1


@pytest.mark.vm
def test_one_that_dies_or_wakes_itself_while_it_rests_is_replaced_without_a_fault(bench):
    first = processes_at(bench, [0], COMPUTES_WHEN_WOKEN)
    waiting = eventually(lambda: len(found := resting()) == 2 and found)
    waiting[0].kill()
    waiting[1].resume()  # as a timer of its own could
    assert eventually(lambda: not any(each.is_running() for each in waiting))
    second = processes_at(bench, [1])
    assert second.isdisjoint(first)
    assert processes_at(bench, [2]).isdisjoint(second)


@pytest.mark.vm
def test_the_scratch_space_of_those_that_rest_counts_too(bench):
    fill = "open(os.environ['TMPDIR'] + '/big', 'wb').truncate(60_000_000)"
    first = processes_at(bench, [0], fill, memory_mb=100)
    assert len(processes_at(bench, [1], fill, memory_mb=100) & first) == 1


@pytest.mark.edge
@pytest.mark.parametrize("keys", ["", 'against = ["e.py"]'])
def test_in_a_run_no_process_meets_a_deal_twice(arena, keys):
    needs.linux()
    for name in "abcde":
        arena.write(f"{name}.py", TELLER.replace("PREPARE", f"# {name}"))
    top = f"bots = {json.dumps([f'{name}.py' for name in 'abcd'])}\n{keys}\ndeals = 3"
    arena("run", arena.write("t.toml", f'{top}\n[[division]]\ngame = "down-under"'), "--workers", 1)
    met = defaultdict(dict)
    for match in arena.export("t", "--events"):
        for note in match["notes"]:
            met[note["text"]][match["id"]] = (str(match["events"][0]), frozenset(match["bots"]))
    assert all(len({cards for cards, _ in own.values()}) == len(own) for own in met.values())
    assert keys or any(len({table for _, table in own.values()}) > 1 for own in met.values())


@pytest.mark.plain_user
@pytest.mark.parametrize("kind", ["bubblewrap", "landlock", "none"])
def test_a_warm_parent_gives_a_new_process_for_deals_that_the_last_one_saw(bench, tmp_path, kind):
    (tmp_path / "teller.py").write_text(
        TELLER.replace("PREPARE", READS_THROUGH_SIGNALS).replace("own =", 'own = f"{os.getppid()} " +')
    )
    builder = Builder(tmp_path / "home", needs.sandbox(kind))
    (tmp_path / "bot.toml").write_text('run = "{python} -S teller.py"\nignore = ["home"]')
    job = builder.job(take_path(tmp_path, builder.sources), 512).with_warm_parent()
    told, keepers = [], []
    for numbers in ([0, 1], [2], [1], [1]):
        with Stage(builder.sandbox) as stage:
            outcome = leg_on(bench, stage, job, numbers)
        told.append({tuple(note.text.split()) for match in outcome.matches for note in match.record.notes})
        keepers.append({each.pid for each in psutil.Process().children(recursive=True)})
    assert told[0] == told[1]
    assert len(told[1] | told[2] | told[3]) == 6
    assert len({frozenset(parent for parent, _ in each) for each in told}) == 1
    assert len(keepers[3] - keepers[0]) == 2


def test_the_process_that_shook_hands_plays_the_first_leg_and_keeps_its_log(bench):
    prepare = "print('starting as', os.getpid(), file=sys.stderr, flush=True)"
    job = teller(prepare)
    with Stage(NO_SANDBOX) as stage:
        assert shake_hands(division(move_ms=20_000), Contender(job, "a"), stage, bench) is None
        (waiting,) = eventually(resting)
        outcome = leg_on(bench, stage, job, [0])
    assert f"starting as {waiting.pid}\n" in outcome.matches[0].record.logs.values()
    assert all(each.start_ms for each in outcome.times)


def test_a_paused_process_plays_on_and_stays_paused(bench):
    job = teller()
    told = []
    for number, pauses in enumerate([True, False]):
        with Stage(NO_SANDBOX, pauses=pauses) as stage:
            told.append({note.text for note in leg_on(bench, stage, job, [number]).matches[0].record.notes})
    assert told[0] == told[1]
    with Stage(NO_SANDBOX) as stage:
        assert bench.take("a", [], stage)
        assert len(resting()) == 2


def test_a_gauntlets_matches_do_not_depend_on_the_workers_or_on_renewed_opponents(arena):
    bots = [
        each
        for name in "abc"
        for each in ("--bot", arena.write(f"{name}.py", TELLER.replace("PREPARE", f"# {name}")))
    ]
    played = []
    for workers in (1, 2):
        terms = ["--against", "careful", "--game", "crazy-eights", "--deals", 4, "--seed", 1]
        arena("run", *bots, *terms, "--workers", workers, "--name", f"on-{workers}")
        played.append(
            [(match["bots"], match["moves"], match["faults"]) for match in arena.export(f"on-{workers}")]
        )
    assert played[0] == played[1]
    # The challengers play alike, so the same cards give the same matches.
    assert all(count % 3 == 0 for count in Counter(str(moves) for _, moves, _ in played[0]).values())


@pytest.mark.parametrize(
    ("start", "played", "is_worn"), [(0.02, 4.9, False), (0.02, 5, True), (3, 290, False), (3, 300, True)]
)
def test_a_process_that_is_slow_to_start_plays_on_for_longer(start, played, is_worn):
    assert Seated("a", SimpleNamespace(launch_seconds=start), seconds=played).is_worn == is_worn
