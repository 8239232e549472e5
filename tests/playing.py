"""Tournaments in process, with real workers and bots."""

import json
import shutil
from pathlib import Path

from arena.boards.export import match_lines
from arena.store import matches, tournaments
from arena.store.home import Home
from arena.store.loading import load
from arena.tournament.planning import plan_flags
from arena.tournament.run import run_tournament
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_pool

TESTS = Path(__file__).parent
MISBEHAVING = TESTS / "misbehaving_bot.py"


class Notes(Listener):
    def __init__(self):
        self.said = []

    def note(self, text):
        self.said.append(text)

    def refused(self, name, divisions, result):
        self.said.append(f"{name}: {result.reason}")

    def __contains__(self, text):
        return any(text in note for note in self.said)


def misbehaving(name, *flags):
    return {"name": name, "bot": str(MISBEHAVING), "args": list(map(str, flags))}


def copy_of_greedy(folder):
    return shutil.copytree(TESTS.parent / "bots" / "greedy", folder)


def play(path, *, workers=1, sandbox="none", cluster=None, listener=None, stop=None, **settings):
    """Run a tournament named `t`, and return what it said."""
    listener = Notes() if listener is None else listener
    with Home(path) as home:
        plan = plan_flags(
            home,
            {"name": "t", "deals": 3, "division": {"game": "down-under"}, **settings},
            copy_to=home.sources,
        )
        with open_pool(
            home, RunOptions(sandbox, workers=workers, cluster=cluster), plan.lineup.bots, listener
        ) as pool:
            run_tournament(home, plan, pool, listener, stop=stop)
    return listener


def stored(path, name="t", *, ids=False):
    """Its matches as `export` gives them. Ids follow the order of arrival, so they are left out."""
    with Home(path, create=False) as home:
        tournament = tournaments.find(home, name)
        played = matches.of_tournament(home, load(home, tournament)) if tournament else []
        found = [json.loads(line) for line in match_lines(played)]
    return found if ids else [{**match, "id": None} for match in found]


def match_count(path):
    with Home(path, create=False) as home:
        return sum(tournaments.match_count(home, each) for each in tournaments.every(home))
