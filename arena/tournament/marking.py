"""Checking a marking scheme, and replacing that of a closed tournament."""

from collections.abc import Collection

from msgspec.structs import replace

from arena.base.errors import located
from arena.base.text import one_line
from arena.model.grading import Scheme, opponent_named
from arena.model.tournament import Window
from arena.store import grading, tournaments
from arena.store.home import Home
from arena.tournament.file import find_file, read_file


def check_marks(scheme: Scheme | None, opponents: Collection[str], shown_as: str) -> None:
    with located(f"{shown_as}, marks" if shown_as else "marks"):
        for given in scheme.opponents if scheme else ():
            opponent_named(given.partition("@")[0], opponents)


def revise_closed_marks(home: Home, given: str, name: str | None) -> str:
    """If the file's tournament is closed and its [marks] have changed, store them and return its name."""
    path = find_file(given)
    settings = read_file(path)
    stored = tournaments.find(home, name or settings.name or "")
    # With other dates, this is the next assignment's file, and must not change the marks of the last one.
    if not (stored and stored.closed_at and stored.window == Window(settings.deadline, settings.since)):
        return ""
    before, scheme = grading.of_tournament(home, stored), settings.grading.marks
    if scheme in (None, before.marks):
        return ""
    entrants = [each for each in tournaments.entrants(home, stored).values() if each.is_current]
    opponents = [each for each in entrants if each.is_opponent] or entrants
    check_marks(scheme, [each.name for each in opponents], one_line(str(path)))
    grading.keep(home, stored, replace(before, marks=scheme))
    return stored.name
