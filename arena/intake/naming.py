"""Which bot each hand-in is a version of: the one that it was before, its team's, or a new one."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from arena.errors import BadInput
from arena.intake.download import Attempt, HandIn, without_reports
from arena.intake.matching import ClassList, team_key, unmatched_text
from arena.roster.names import (
    BUILT_IN,
    HUMAN,
    checked_bot_name,
    folded,
    free_name,
    is_reserved,
    name_key,
    tidy_name,
)
from arena.store import people, roster, tournaments
from arena.store.home import Home, timestamp
from arena.store.people import StoredHandIn
from arena.text import counted, listed, one_line, some_of


class Entry(NamedTuple):
    """The hand-ins that make one bot."""

    key: str
    shown_as: str
    bot: str
    hand_ins: list[HandIn]
    attempts: list[Attempt]
    author: str | None = None
    problem: str = ""
    """Why it cannot be stored."""


def gather(
    hand_ins: Sequence[HandIn],
    class_list: ClassList,
    files_of: Callable[[Attempt], str],
    note: Callable[[str], None],
) -> list[Entry]:
    """Put each team's hand-ins together. `files_of` is equal for attempts that have the same files."""
    found = class_list.match(sender for each in hand_ins for sender in each.senders)
    if class_list.people and (lost := [each for each in found.items() if not each[1].people]):
        note(unmatched_text(lost))
    entries, teams = [], defaultdict(list)
    for each in hand_ins:
        owners = {class_list.team_of(place)[0] for sender in each.senders for place in found[sender].people}
        owner = owners.pop() if len(owners) == 1 else None
        author = None if owner is None else class_list.author(owner)
        entry = Entry(each.key, each.shown_as, each.bot, [each], each.attempts, author)
        if owner is not None and class_list.people[owner].team:
            teams[class_list.people[owner].team].append(entry)
        else:
            entries.append(entry)
    for team, own in teams.items():
        attempts = without_reports(sorted((a for each in own for a in each.attempts), key=lambda a: a.stamp))
        if len(attempts) > 1 and not all(attempt.stamp for attempt in attempts):
            if len({*map(files_of, attempts)}) > 1:
                note(
                    f"{one_line(team)} has different hand-ins, and nothing says which is the latest: "
                    f"{listed(one_line(each.shown_as) for each in own)}. Remove or retire all but one."
                )
                entries += own
                continue
            attempts = attempts[-1:]
        bot = team if folded(team).startswith(("team", "group")) else f"team-{team}"
        members = [each.hand_ins[0] for each in own]
        entries.append(Entry(f"team:{team_key(team)}", team, bot, members, attempts, own[0].author))
    return sorted(entries, key=lambda entry: entry.shown_as)


def name_bots(
    home: Home, entries: Sequence[Entry], *, anonymous: bool, note: Callable[[str], None]
) -> list[Entry]:
    """Give each entry its bot's name, and store whose it is."""
    with home.writing():
        before = people.hand_ins(home)
        named = [*_with_names(entries, before, anonymous)]
        now = timestamp()
        new = [
            StoredHandIn(hand_in.key, entry.key, entry.bot, now, hand_in.senders)
            for entry in named
            if not entry.problem
            for hand_in in entry.hand_ins
        ]
        # A hand-in that now belongs to another bot keeps its old row too, so that `forget` finds that bot.
        stored = {(each.key, each.bot): each for each in [*before, *new]}.values()
        left = _follow_moves(home, before, new)
        names = _disguise(home, [each.bot for each in stored], note) if anonymous else {}
        people.set_hand_ins(home, (each._replace(bot=names.get(each.bot, each.bot)) for each in stored))
    if left:
        which = counted(len(left), "bot") if anonymous else some_of(left)
        note(f"The teams have changed, so this retires {which}.")
    return [each if each.problem else each._replace(bot=names.get(each.bot, each.bot)) for each in named]


def _with_names(entries: Sequence[Entry], before: Sequence[StoredHandIn], anonymous: bool) -> Iterator[Entry]:
    known = {each.entered_as: each.bot for each in before}
    taken = {HUMAN, *BUILT_IN, *(name_key(each.bot) for each in before)}
    first: dict[str, Entry] = {}
    for entry in entries:
        try:
            if (other := first.setdefault(entry.key, entry)) is not entry:
                clash = f"{one_line(other.shown_as)} has the name {entry.bot} too."
                raise BadInput(f"{clash} Rename or remove one of them.")
            name = known.get(entry.key) or _new_name(entry, taken, anonymous)
        except BadInput as error:
            yield entry._replace(problem=str(error))
        else:
            taken.add(name_key(name))
            yield entry._replace(bot=name)


def _new_name(entry: Entry, taken: set[str], anonymous: bool) -> str:
    """In a plain folder, the teacher chooses the names, and an earlier bot of the same name is meant."""
    if entry.key.startswith("folder:") and not (anonymous and is_reserved(entry.bot)):
        return checked_bot_name(entry.bot)
    return free_name(tidy_name(entry.bot), taken)


def _follow_moves(home: Home, before: Sequence[StoredHandIn], new: Sequence[StoredHandIn]) -> list[str]:
    """Retire the bots that no hand-in belongs to any more, and return their names."""
    was = {each.key: each.bot for each in before}
    for each in new:
        if was.get(each.key, each.bot) != each.bot:
            roster.reinstate(home, each.bot)
    left = {*was.values()} - {*(was | {each.key: each.bot for each in new}).values()}
    return [roster.retire(home, name).name for name in sorted(left) if roster.find(home, name)]


def _disguise(home: Home, names: Sequence[str], note: Callable[[str], None]) -> dict[str, str]:
    """By present name, the pseudonym. It is drawn at random, so nothing about a person leads to it."""
    taken = roster.pseudonyms(home)
    new_names, renamed = {name: name for name in taken}, set()
    for name in names:
        while name not in new_names:
            # Without vowels or digits, it spells no name and holds no id.
            pseudonym = "bot-" + "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(6))
            if pseudonym not in taken and not roster.find(home, pseudonym):
                renamed.add(name_key(name))
                roster.make_anonymous(home, pseudonym, name)
                taken.add(pseudonym)
                new_names[name] = pseudonym
    showing = [
        each.name
        for each in (tournaments.every(home) if renamed else ())
        if not each.is_practice
        and any(name_key(entrant.name) in renamed for entrant in tournaments.entrants(home, each).values())
    ]
    if showing:
        note(
            f"Warning: these bots have played under their own names in {some_of(showing)}. "
            "Remove that with `arena delete` before you run again or publish."
        )
    return new_names
