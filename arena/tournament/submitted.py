"""Adding every submitted bot to a tournament's lineup."""

from dataclasses import replace

from arena.base.errors import BadInput, located
from arena.base.text import counted, listed, some_of
from arena.bots.names import free_name, name_key, without_number
from arena.model.tournament import Admits
from arena.store import roster
from arena.store.home import Home
from arena.submissions.lookup import Choose, submitted
from arena.tournament.plan import Lineup


def with_submitted_bots(
    home: Home, lineup: Lineup, choose: Choose, shown_as: str, admits: Admits = "submitted"
) -> Lineup:
    """Return the lineup with each submitted bot, unless a listed bot has taken its name."""
    taken = {name_key(without_number(bot.name)) for bot in lineup.bots}
    choices = {known.name: choose(known) for known in roster.every(home)}
    bots = [submitted(home, choice) for choice in choices.values() if isinstance(choice, roster.Submission)]
    # An opponent or a built-in bot replaces nobody, so a submitted bot with the same name gets another.
    others = {name_key(bot.name): bot for bot in lineup.bots if bot.built_in or bot.name in lineup.opponents}
    every_name = taken | {name_key(bot.name) for bot in bots}
    added = []
    notes = list(lineup.notes)
    for bot in bots:
        namesake = others.get(name_key(bot.name))
        if namesake and namesake.submitted_id != bot.submitted_id and namesake.source_hash != bot.source_hash:
            added.append(replace(bot, name=free_name(bot.name, every_name)))
            notes.append(f"The submitted bot {bot.name} plays as {added[-1].name}, since its name is taken.")
        elif name_key(bot.name) not in taken:
            added.append(bot)

    # A ladder waits for more bots, so having too few is not an error there.
    left_out = [] if admits == "uploads" else [name for name in choices if name_key(name) not in taken]
    early = [name for name in left_out if choices[name] == "early"]
    late = [name for name in left_out if choices[name] == "late"]
    if early:
        notes.append(f'Left out, with no version from "since" on: {some_of(early)}.')
    if late:
        notes.append(f"Left out, with no version by the deadline: {listed(late)}.")
        if len(lineup.bots) + len(added) < 2 or not bots:
            with located(shown_as and f"{shown_as}, deadline"):
                raise BadInput(
                    f"{counted(len(late), 'bot')} came after it, which leaves too few. Give each its real "
                    "time with `arena submit NAME --submitted-at TIME`, or move the deadline."
                )
    return replace(lineup, bots=[*lineup.bots, *added], admits=admits, notes=notes)
