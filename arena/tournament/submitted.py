"""Adding every submitted bot to a tournament's lineup."""

from collections.abc import Sequence
from dataclasses import replace

from arena.base.errors import BadInput, located
from arena.base.text import counted, listed, some_of
from arena.bots.bot import Bot
from arena.bots.names import free_name, name_key
from arena.model.tournament import Admits
from arena.store import people, tournaments
from arena.store.home import Home
from arena.store.loading import load
from arena.submissions.lookup import every_submitted
from arena.submissions.owners.exceptions import counted_bots
from arena.tournament.plan import Lineup, Plan


def with_submitted_bots(home: Home, plan: Plan, shown_as: str, admits: Admits) -> Lineup:
    """Return the plan's lineup with each submitted bot, unless a listed bot has taken its name."""
    lineup = plan.lineup
    taken = {name_key(bot.name) for bot in lineup.bots}
    bots, late, old = every_submitted(home, plan.window, plan.grading)
    # An opponent or a built-in bot replaces nobody, so a submitted bot with the same name gets another.
    others = {name_key(bot.name): bot for bot in lineup.bots if bot.built_in or bot.name in lineup.opponents}
    every_name = taken | {name_key(bot.name) for bot in bots}
    added, notes = [], [*lineup.notes]
    for bot in bots:
        namesake = others.get(name_key(bot.name))
        if namesake and namesake.submitted_id != bot.submitted_id and namesake.source_hash != bot.source_hash:
            added.append(replace(bot, name=free_name(bot.name, every_name)))
            notes.append(f"The submitted bot {bot.name} plays as {added[-1].name}, since its name is taken.")
        elif name_key(bot.name) not in taken:
            added.append(bot)
    with located(shown_as):
        _require_new_work(home, plan, added)

    # A ladder waits for more bots, so having too few is not an error there.
    old, late = (
        [name for name in names if name_key(name) not in taken and admits != "uploads"]
        for names in (old, late)
    )
    if old:
        notes.append(f'Left out, with no version from "since" on: {some_of(old)}.')
    if late:
        notes.append(f"Left out, with no version by the deadline: {listed(late)}.")
        if len(lineup.bots) + len(added) < 2 or not bots:
            with located(shown_as and f"{shown_as}, deadline"):
                raise BadInput(
                    f"{counted(len(late), 'bot')} came after it, which leaves too few. Give each its real "
                    "time with `arena submit NAME --submitted-at TIME`, or move the deadline."
                )
    return replace(lineup, bots=[*lineup.bots, *added], admits=admits, notes=notes)


def _require_new_work(home: Home, plan: Plan, bots: Sequence[Bot]) -> None:
    """Raise BadInput if a class's bot would enter with work from an earlier, closed assignment.

    A student who hands in nothing for a new assignment must not be graded on the previous assignment.
    """
    if plan.window.since or not people.class_list(home):
        return
    stored = tournaments.find(home, plan.name)
    if stored and load(home, stored, each_deal=False).has_begun:
        return
    entering = {bot.submitted_id for bot in bots}
    listings = counted_bots(home, plan.grading, plan.window)
    versions = (listing.current(plan.window.deadline) for listing in listings if listing.id in entering)
    current = {each.id for each in versions if each}
    for closed in reversed(tournaments.every(home)):
        records = people.closed_records(home, closed)
        if records and closed.purpose == "event":
            old = [bot.name for bot in records.bots if any(each.id in current for each in bot.submissions)]
            if old:
                raise BadInput(
                    f"{counted(len(old), 'bot')} would enter with work that was handed in before "
                    f"{closed.name} was closed: {some_of(old, 5)}. For a new assignment, set "
                    f"since = {closed.closed_at}, or use a new --home. To play that work again, "
                    'set "since" to a day before it came.'
                )
