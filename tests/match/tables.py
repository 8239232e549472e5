"""Real bots at a table, for the tests of the referee and of its processes."""

import os
import sys
from pathlib import Path

from msgspec.structs import asdict

from arena.games import get_game
from arena.games.keys import derive
from arena.match.leg import Contender, play_leg
from arena.match.record import Division
from arena.process.job import Job, Sandbox
from arena.process.program import Stage
from arena.process.toolchains import own_python
from arena.protocol.wire import Limits

TESTS = Path(__file__).parents[1]
NO_SANDBOX = Sandbox("none")
# No honest bot comes near these, however busy the machine is.
ROOMY = {"start_ms": 30_000, "move_ms": 20_000, "bank_ms": 0}
# It imports nothing, and so starts in a fraction of the misbehaving bot's time.
_OPPONENT = """
for line in open(0):
    message = eval(line, {"true": True, "false": False})
    if message["type"] == "hello":
        print('{"ready": true}', flush=True)
    elif message["type"] == "turn":
        print('{"id": %d, "move": "%s"}' % (message["id"], message["legal"][0]), flush=True)
"""


def division(game="down-under", seats=2, rules=None, **limits):
    loaded = get_game(game)
    return Division(game, game, seats, loaded.rules(seats, rules), Limits(**ROOMY | limits), loaded.revision)


def default_division(game):
    return division(game, **asdict(Limits()))


def deal(number):
    return derive(b"tests", str(number))


def bot(*flags, **job):
    """The job of the misbehaving bot."""
    argv = [sys.executable, "-I", "-S", "misbehaving_bot.py", *map(str, flags)]
    python = own_python()
    return Job(argv, str(TESTS), dict(python.env), list(python.readable), 512)._replace(**job)


def python(code):
    """The job that runs this code."""
    return bot()._replace(argv=[sys.executable, "-I", "-S", "-c", code])


def leg(table, jobs, *, deals=1, sandbox=NO_SANDBOX, core=None, cancel=None, **options):
    options = {"rotation": 0, "seconds": 600, "max_forfeits": 0} | options
    with Stage(sandbox, core=core, cancel=cancel) as stage:
        return play_leg(
            table,
            [*map(Contender, jobs)],
            stage,
            deals=[(number, deal(number)) for number in range(deals)],
            **options,
        )


def duel(job, *, sandbox=NO_SANDBOX, **limits):
    """The record of one match against a well-behaved bot, and the seat that `job` had."""
    (played,) = leg(
        division(**limits),
        [job, python(_OPPONENT)],
        sandbox=sandbox,
    ).matches
    return played.record, played.seating.index(0)


def fault_of(job, **settings):
    record, seat = duel(job, **settings)
    (fault,) = record.faults
    assert fault.seat == seat
    assert record.places[seat] == 2
    return fault


def new_tag():
    return f"tag-{os.urandom(8).hex()}"


def tagged(tag):
    """The living processes that have this tag among their arguments."""
    import psutil

    return [found for found in psutil.process_iter(["cmdline"]) if tag in (found.info["cmdline"] or [])]
