"""Storing a class list: knowing its people again, and giving the hand-ins that wait their owners."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from arena.classroom.counting import plain_bots
from arena.classroom.hand_ins import BY_ITSELF, Intake, sent_as
from arena.classroom.matching import ClassList, recognise, sender_of, team_key
from arena.classroom.naming import is_anonymous
from arena.model.people import Participant, Person, Sender
from arena.store import assignments, people, roster, tokens
from arena.store.assignments import Assignment, HandIn
from arena.store.home import Home


def as_participants(home: Home, rows: Sequence[Person]) -> list[Participant]:
    """Store a list's people and teams, and return its rows with their ids."""
    found = []
    for row, known in zip(rows, recognise(rows, people.everyone(home)), strict=True):
        person_id = people.keep_person(home, known, row)
        owner_id = people.keep_team(home, row.team, team_key(row.team)) if row.team else person_id
        found.append(Participant(row, person_id, owner_id))
    return found


def set_list(home: Home, assignment: Assignment, participants: Sequence[Participant]) -> None:
    """Make this the assignment's class list. A hand-in that has an owner is not matched again."""
    before = people.participants(home, assignment.id)
    people.set_participants(home, assignment.id, participants)
    intake = Intake(home, assignment)
    _follow_teams(home, intake, before)
    _match_waiting(home, intake)
    _adopt_plain_bots(home, intake, is_first_list=not before)
    adopt_tokens(home, intake.class_list)
    intake.apply_worksheet()


def _follow_teams(home: Home, intake: Intake, before: Sequence[Participant]) -> None:
    """Give each person or team that has no work what its members have sent."""
    hand_ins = assignments.hand_ins(home, intake.assignment)
    members = intake.class_list.participants
    with_work = {hand_in.owner_id for hand_in in hand_ins}
    without_work = [member for member in members if member.owner_id not in with_work]
    heirs = {member.person_id: member.owner_id for member in without_work}
    # What came under a team's name follows the team when it gets another name.
    earlier_owner = {member.person_id: member.owner_id for member in before}
    new_teams = defaultdict(set)
    for member in without_work:
        if member.row.team and member.person_id in earlier_owner:
            new_teams[earlier_owner[member.person_id]].add(member.owner_id)

    owners = {member.owner_id for member in members}
    seen = set()
    for hand_in in hand_ins:
        if hand_in.owner_id is None or hand_in.is_retired:
            continue
        is_left_behind = hand_in.owner_id not in owners
        if hand_in.person_id in heirs:
            new_owners = {heirs[hand_in.person_id]}
        elif is_left_behind and not hand_in.person_id:
            new_owners = new_teams[hand_in.owner_id]
        else:
            continue
        if new_owners and is_left_behind:
            assignments.drop_hand_ins(home, [hand_in])
        for owner_id in sorted(new_owners):
            identity = owner_id, sent_as(hand_in), hand_in.source_hash, hand_in.at
            if identity not in seen:
                seen.add(identity)
                intake.add(intake.with_owners_bot(replace(hand_in, id=0, owner_id=owner_id)))


def _match_waiting(home: Home, intake: Intake) -> None:
    downloads: dict[str, list[HandIn]] = defaultdict(list)
    for hand_in in assignments.hand_ins(home, intake.assignment):
        # A retired hand-in must not keep a namesake's from being matched.
        if hand_in.owner_id or not hand_in.is_retired:
            downloads[hand_in.taken_at].append(hand_in)
    for together in downloads.values():
        if all(hand_in.owner_id for hand_in in together):
            continue
        for stored, matched in zip(together, intake.match(together), strict=True):
            if stored.owner_id is None:
                intake.reassign(matched)


def _adopt_plain_bots(home: Home, intake: Intake, *, is_first_list: bool) -> None:
    """Make hand-ins of the bots that were submitted before the list came, under a listed person's name.

    In an anonymous class, one that has only a word of such a name waits for the teacher.
    """
    # After the first list, a bot stays outside an anonymous class only if the teacher has said --named.
    hides_names = is_first_list and is_anonymous(home)
    for version in plain_bots(home):
        (hand_in,) = intake.match([replace(version, key=BY_ITSELF, attempt="")])
        called = Sender((version.bot, *version.sender.names))
        may_be_students = not version.is_upload and intake.class_list.resembling(called)
        if hand_in.owner_id or (hides_names and may_be_students):
            roster.set_owner(home, hand_in.bot_id, hand_in.owner_id)
            intake.add(hand_in)


def adopt_tokens(home: Home, class_list: ClassList) -> None:
    """Give each token that has no owner to the person or the team that its author names."""
    for token in tokens.every(home):
        if token.owner_id is None:
            sender = sender_of("", token.author)
            rows = class_list.match([sender])[sender].people
            if rows:
                member = class_list.participants[rows[0]]
                tokens.set_owner(home, token, member.person_id if len(rows) == 1 else member.owner_id)
