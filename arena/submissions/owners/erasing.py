"""Finding one person in a class's records, and erasing that person from them."""

import secrets
from typing import NamedTuple

from msgspec.structs import replace

from arena.base.errors import BadInput
from arena.base.text import listed, one_line, quoted
from arena.bots.names import folded, name_key
from arena.store import people, roster, tournaments
from arena.store.home import Home
from arena.store.people import ClassRecords, Sender, StoredHandIn
from arena.submissions.owners.claims import claims, match_senders, owners
from arena.submissions.owners.matching import ClassList, Found


class InClass(NamedTuple):
    """What a class's records hold about one person. Each dict maps the id of a bot to its name."""

    names: set[str]
    """The person's names, as an author and on the class list."""
    bots: dict[int, str]
    """The bots that belong to this person alone."""
    shared: dict[int, str]
    """The bots that other people are also graded by."""
    doubtful: dict[int, str]
    """The bots that did not match the class list, and may belong to this person."""
    is_listed: bool
    has_handed_in: bool


def find_in_class(home: Home, given: str) -> InClass:
    """Find a person in the current class records, and in the records kept with each closed tournament.

    `given` is a name or an id on the class list or in a download, or a team's name.
    """
    closed = (people.closed_records(home, each) for each in tournaments.every(home))
    found = [_find(records, given) for records in (people.records(home), *closed) if records]
    shared = {bot: name for each in found for bot, name in each.shared.items()}
    return InClass(
        {name for each in found for name in each.names},
        {bot: name for each in found for bot, name in each.bots.items() if bot not in shared},
        shared,
        found[0].doubtful,
        any(each.is_listed for each in found),
        any(each.has_handed_in for each in found),
    )


def _rows_of(class_list: ClassList, given: str) -> list[int]:
    rows = class_list.called(given.strip())
    if len(rows) > 1:
        ids = listed((one_line(class_list.people[row].id) for row in rows), "or")
        raise BadInput(
            f"{len(rows)} people on the class list are called {quoted(given)}. Give the id: {ids}."
        )
    every = range(len(class_list.people))
    return rows or [row for row in every if name_key(class_list.author(row)) == name_key(given)]


def _find(records: ClassRecords, given: str) -> InClass:
    class_list = ClassList(records.people)
    rows, every = _rows_of(class_list, given), claims(records, class_list)
    if rows:
        team = set(class_list.team_of(rows[0]))
        theirs = [claim for claim in every if team.intersection(claim.found.people)]
        is_alone = team.issubset(rows)
    else:
        theirs = [claim for claim in every if _is_called(claim.sender, given) and not claim.found.people]
        ids_sent = sorted({claim.sender.id for claim in theirs if claim.sender.id != claim.sender.name})
        if len(ids_sent) > 1:
            raise BadInput(
                f"several hand-ins are from {quoted(given)}. Give the id: {listed(ids_sent, 'or')}."
            )
        is_alone = True
    bots = {claim.bot.id for claim in theirs}
    shared = {claim.bot.id for claim in every if claim not in theirs}
    if not is_alone:
        # A bot is erased with the person if only they sent it and the team is not graded by it.
        going = [class_list.people[row] for row in rows]
        shared |= {each.bot.id for each in owners(records)[0] if each.bot and each.person not in going}
        shared |= {claim.bot.id for claim in theirs if claim.found.people != tuple(rows)}
    doubtful = {claim.bot.id for claim in every if set(claim.found.suspects).intersection(rows)}
    names = {class_list.people[row].name for row in rows}
    if rows and is_alone:
        names.add(class_list.author(rows[0]))

    def named(ids: set[int]) -> dict[int, str]:
        return {bot.id: bot.name for bot in records.bots if bot.id in ids}

    has_handed_in = any(claim.bot.hand_ins for claim in theirs)
    found = named(bots - shared), named(bots & shared), named(doubtful - bots)
    return InClass(names - {""}, *found, bool(rows), has_handed_in)


def _is_called(sender: Sender, given: str) -> bool:
    return bool(folded(given)) and folded(given) in map(folded, (sender.name, sender.id))


def erase_from_class(home: Home, given: str, gone: set[int]) -> None:
    """Remove a person from the class list and from each hand-in, also in closed tournaments.

    `gone` has the ids of the bots that are erased with the person.
    """
    for tournament in tournaments.every(home):
        if records := people.closed_records(home, tournament):
            people.set_closed_records(home, tournament, _without(records, given, gone))
    left = _without(people.records(home), given, gone)
    people.set_class_list(home, left.people)
    people.set_hand_ins(home, left.hand_ins)
    for submission in (each for bot in left.bots for each in bot.submissions):
        roster.set_hand_in(home, submission, submission.hand_in)


def _without(records: ClassRecords, given: str, gone: set[int]) -> ClassRecords:
    class_list = ClassList(records.people)
    rows, senders = _rows_of(class_list, given), match_senders(records, class_list)
    bots = [bot for bot in records.bots if bot.id not in gone]
    in_use = {key for bot in bots for key in bot.hand_ins}

    def is_theirs(sender: Sender, found: Found) -> bool:
        return bool(set(found.people).intersection(rows) if found.people else _is_called(sender, given))

    hand_ins: list[StoredHandIn] = []
    new_keys = {}
    for hand_in in records.hand_ins:
        sent_by = senders[hand_in.key]
        if not any(is_theirs(*each) for each in sent_by.items()):
            if hand_in.key in in_use or hand_in.bot_id not in gone:
                hand_ins.append(hand_in)
        elif hand_in.key in in_use:
            # The team's other members become the hand-in's senders. Its key may hold an id, so it gets a new
            # key.
            members = {
                each for found in sent_by.values() for one in found.people for each in class_list.team_of(one)
            }
            staying = [class_list.people[row] for row in sorted(members.difference(rows))]
            others = [
                sender for sender, found in sent_by.items() if not (found.people or is_theirs(sender, found))
            ]
            new_senders = (*(Sender((each.name,), (each.id,)) for each in staying), *others)
            new_keys[hand_in.key] = f"kept:{secrets.token_hex(8)}"
            hand_ins.append(replace(hand_in, key=new_keys[hand_in.key], senders=new_senders))
    return ClassRecords(
        [person for row, person in enumerate(records.people) if row not in rows],
        [replace(each, bot_id=None) if each.bot_id in gone else each for each in hand_ins],
        [
            replace(
                bot,
                submissions=[
                    replace(each, hand_in=new_keys.get(each.hand_in, each.hand_in))
                    for each in bot.submissions
                ],
            )
            for bot in bots
        ],
    )
