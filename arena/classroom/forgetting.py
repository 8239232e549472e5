"""Finding one person in every assignment, and erasing them there."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from arena.base.errors import BadInput
from arena.base.text import listed, one_line, quoted
from arena.bots.names import folded, id_key, name_key, orders_of
from arena.classroom.matching import ClassList, team_key
from arena.model.people import Known, Participant, Sender
from arena.store import assignments, people, roster, tokens
from arena.store.assignments import HandIn
from arena.store.home import Home


class InClass(NamedTuple):
    """What the class holds about one person, or one team's members. Each dict has bots' names by id."""

    names: set[str]
    people: set[int]
    owners: set[int]
    """The people, and the teams that have no other member."""
    hand_ins: list[HandIn]
    """Those that count for nobody else."""
    bots: dict[int, str]
    shared: dict[int, str]
    """The bots that they have sent or share, and that others are graded by."""
    doubtful: dict[int, str]
    """The bots that did not match the class list, and may be theirs."""
    sent: set[tuple[int, str]]
    """Each version that they have sent, as its bot's id and its files' hash."""


def find_in_class(home: Home, given: str) -> InClass:
    """Find a person by any id or name that a list or a download has given them, or a team by its name."""
    every_list = [people.participants(home, assignment.id) for assignment in assignments.every(home)]
    found = _people_called(home, given.strip(), every_list)
    stored = assignments.all_hand_ins(home)
    person_ids = {person.id for person in found}
    members = [member for listed_people in every_list for member in listed_people]
    their_teams = {member.owner_id for member in members if member.person_id in person_ids}
    their_teams |= {hand_in.owner_id or 0 for hand_in in stored if hand_in.person_id in person_ids}
    staying = {member.owner_id for member in members if member.person_id not in person_ids}
    emptied_teams = (their_teams & people.teams(home).keys()) - staying
    owners = person_ids | emptied_teams

    submitted_bots = roster.every(home)
    owned = {bot.id for bot in submitted_bots if bot.owner_id in owners}
    unowned = [hand_in for hand_in in stored if hand_in.owner_id is None]
    theirs = [hand_in for hand_in in stored if hand_in.owner_id in owners]
    theirs += [hand_in for hand_in in unowned if hand_in.bot_id in owned]
    theirs += _sent_by(found, unowned) if found else _sent_as(given, unowned)
    their_rows = {hand_in.id for hand_in in theirs}
    in_use = {hand_in.bot_id for hand_in in stored if hand_in.id not in their_rows}
    bots = owned | {hand_in.bot_id for hand_in in theirs}
    teams_that_stay = their_teams - owners
    shared = bots & in_use
    shared |= {hand_in.bot_id for hand_in in stored if hand_in.owner_id in teams_that_stay}
    doubtful = {hand_in.bot_id for hand_in in unowned if person_ids.intersection(hand_in.suspects)}

    def named(ids: set[int]) -> dict[int, str]:
        return {bot.id: bot.name for bot in submitted_bots if bot.id in ids}

    names = {name for person in found for name in person.names}
    names |= {token.author for token in tokens.every(home) if token.owner_id in owners}
    names |= {name for team, name in people.teams(home).items() if team in owners}
    return InClass(
        names=names,
        people=person_ids,
        owners=owners,
        hand_ins=theirs,
        bots=named(bots - in_use),
        shared=named(shared),
        doubtful=named(doubtful - bots),
        sent={(hand_in.bot_id, hand_in.source_hash) for hand_in in stored if hand_in.person_id in person_ids},
    )


def _people_called(home: Home, given: str, every_list: Sequence[Sequence[Participant]]) -> list[Known]:
    everyone = people.everyone(home)
    with_id = [person for person in everyone if id_key(given) in map(id_key, person.ids)]
    with_name = [person for person in everyone if _has_name(person, given)]
    found = with_id or with_name
    if len(found) > 1:
        choices = listed((one_line(person.row.name if with_id else person.row.id) for person in found), "or")
        other = "name" if with_id else "id"
        raise BadInput(f"{len(found)} people are known as {quoted(given)}. Give the {other}: {choices}.")
    if found:
        return found
    owners = {token.owner_id for token in tokens.every(home) if name_key(token.author) == name_key(given)}
    owners |= {team for team, name in people.teams(home).items() if team_key(name) == team_key(given)}
    # A team's members are those of the latest list that has it.
    for members in reversed(every_list):
        ids = {member.person_id for member in members if owners & {member.owner_id, member.person_id}}
        ids |= {member.person_id for member in members if id_key(given) in map(id_key, member.aliases)}
        if ids:
            return [person for person in everyone if person.id in ids]
    return []


def _has_name(person: Known, given: str) -> bool:
    wanted = folded(given)
    orders = [order for name in person.names for order in orders_of(name)]
    return bool(wanted) and wanted in map(folded, orders)


def _sent_by(found: Sequence[Known], unowned: Sequence[HandIn]) -> list[HandIn]:
    """Return what these people sent for an assignment that had no list, or whose list lacked them."""
    class_list = ClassList([Participant(person.row, ids=tuple(person.ids)) for person in found])
    ids = {person.id for person in found}
    theirs = []
    for hand_in in unowned:
        is_in_doubt = bool(ids.intersection(hand_in.suspects))
        if not is_in_doubt and class_list.match([hand_in.sender])[hand_in.sender].people:
            theirs.append(hand_in)
    return theirs


def _sent_as(given: str, unowned: Sequence[HandIn]) -> list[HandIn]:
    wanted = folded(given)
    theirs = [
        hand_in
        for hand_in in unowned
        if wanted and wanted in map(folded, (hand_in.sender.name, hand_in.sender.id, hand_in.bot))
    ]
    ids = sorted({hand_in.sender.id for hand_in in theirs if hand_in.sender.id != hand_in.sender.name})
    if len(ids) > 1 and len({hand_in.bot_id for hand_in in theirs}) > 1:
        raise BadInput(f"several hand-ins are from {quoted(given)}. Give the id: {listed(ids, 'or')}.")
    return theirs


def erase_from_class(home: Home, in_class: InClass) -> None:
    """Remove people from every list, with their own hand-ins, their tokens and their exceptions."""
    for assignment in assignments.every(home):
        # What a member was granted stays for the team, without the reason.
        teams = {member.person_id: member.owner_id for member in people.participants(home, assignment.id)}
        kept = []
        for override in assignments.overrides(home, assignment):
            if override.owner_id not in in_class.people:
                kept.append(override)
            elif override.deadline or override.version:
                team = teams.get(override.owner_id or 0, override.owner_id)
                kept.append(replace(override, owner_id=team, points=None, mark=None, reason=""))
        assignments.set_overrides(home, assignment, kept)

    assignments.drop_hand_ins(home, in_class.hand_ins)
    stored = assignments.all_hand_ins(home)
    # A key may hold a name or an id.
    their_keys = {hand_in.key for hand_in in in_class.hand_ins}
    their_keys |= {hand_in.key for hand_in in stored if hand_in.person_id in in_class.people}
    new_keys: dict[str, str] = defaultdict(lambda: f"kept:{secrets.token_hex(8)}")
    for hand_in in stored:
        kept_row = hand_in
        if hand_in.key in their_keys and ":" in hand_in.key:
            kept_row = replace(kept_row, key=new_keys[hand_in.key])
        if hand_in.person_id in in_class.people:
            kept_row = replace(kept_row, sender=Sender(), person_id=None)
        if in_class.people.intersection(hand_in.suspects):
            kept_row = replace(kept_row, doubt="it matches nobody on the list for certain")
        if kept_row != hand_in:
            assignments.update_hand_in(home, kept_row)
    people.drop_owners(home, [*in_class.people, *(in_class.owners - in_class.people)])
