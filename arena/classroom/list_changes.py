"""Replacing the class list, and asking first if that changes whose work counts."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from arena.base.text import counted, one_line
from arena.classroom.class_list import read_class_list
from arena.store import people, roster
from arena.store.home import Home
from arena.store.people import Person
from arena.submissions.owners.claims import Owned, owners
from arena.submissions.owners.grouping import regroup
from arena.submissions.owners.matching import unmatched_text
from arena.submissions.owners.naming import Namer

Confirm = Callable[[list[str]], None]
"""A function that is given sentences about what would change. It raises unless the user agrees."""


def replace_list(home: Home, path: Path, confirm: Confirm) -> str:
    """Store a class list without a download, and return a report on it."""
    everyone = read_class_list(path)
    confirm_list(home, everyone, confirm)
    set_list(home, everyone)
    owned, unmatched = owners(people.records(home))
    with_work = sum(each.bot is not None for each in owned)
    lines = [
        f"Stored a class list of {counted(len(owned), 'person', 'people')}, {with_work} of them with work."
    ]
    if unmatched:
        lines.append(unmatched_text([(claim.sender, claim.found) for claim in unmatched]))
    return "\n".join(lines)


def confirm_list(home: Home, everyone: Sequence[Person], confirm: Confirm) -> None:
    """Ask for confirmation if this class list would change whose work counts. Nothing is stored."""
    if people.class_list(home) in ([], everyone):
        return
    with home.writing(keep=False):
        before, _ = owners(people.records(home))
        set_list(home, everyone)
        after, _ = owners(people.records(home))
    if changes := [*_changes(before, after)]:
        confirm(["The new class list changes whose work counts:", *changes])


def set_list(home: Home, everyone: Sequence[Person]) -> None:
    """Store the class list, and assign the hand-ins to bots according to it."""
    with home.writing():
        people.set_class_list(home, everyone)
        regroup(home, Namer(home, anonymous=bool(roster.pseudonyms(home))), {}, lambda text: None)


def _changes(before: Sequence[Owned], after: Sequence[Owned]) -> Iterator[str]:
    counted_before = {*map(_files, before)}
    gone = list(before)
    for new in after:
        old = _same_person(new.person, gone)
        if old:
            gone.remove(old)
        was, now = _files(old) if old else None, _files(new)
        # No warning is needed when a person gains a hand-in that matched nobody until now.
        is_found = was is None and now not in counted_before
        if was != now and not is_found:
            yield (
                f"  {_shown(new.person)}: {_described(old, before)} until now, then {_described(new, after)}"
            )
    for old in gone:
        if old.bot:
            yield f"  {_shown(old.person)}: {_described(old, before)} until now, then not on the list"


def _same_person(person: Person, among: Sequence[Owned]) -> Owned | None:
    """Return the item of `among` that is the same person, or None.

    A unique name is tried first, because two exports of one class may use different ids.
    """
    ids = {person.id, *person.other_ids} - {""}
    by_id = [each for each in among if not ids.isdisjoint({each.person.id, *each.person.other_ids})]
    by_name = [each for each in among if person.name and each.person.name == person.name]
    if len(by_name) == 1:
        return by_name[0]
    return by_id[0] if by_id else None


def _files(owned: Owned) -> str | None:
    """Return the hash of the work that counts for this person."""
    if owned.bot is None:
        return None
    files = (owned.bot.current() or owned.bot.submissions[-1]).source_hash
    return f"{files}, retired" if owned.bot.is_retired else files


def _described(owned: Owned | None, everyone: Sequence[Owned]) -> str:
    if owned is None or owned.bot is None:
        return "no work"
    version = (owned.bot.current() or owned.bot.submissions[-1]).version[:7] or "not taken"
    is_shared = owned.bot.team or sum(each.bot == owned.bot for each in everyone) > 1
    whose = f"the work of {owned.person.team or 'their group'}" if is_shared else "their own work"
    return one_line(f"{whose} ({version}{', retired' if owned.bot.is_retired else ''})")


def _shown(person: Person) -> str:
    return one_line(person.shown_as)
