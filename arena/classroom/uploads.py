"""A class that uploads: its tokens, and each upload as a hand-in."""

from collections.abc import Sequence

from arena.bots.names import AUTHOR_LIMIT, name_key
from arena.classroom.hand_ins import Intake
from arena.classroom.joining import open_for_work
from arena.classroom.lists import adopt_tokens
from arena.classroom.matching import ClassList
from arena.classroom.naming import is_anonymous
from arena.match.record import Division
from arena.model.people import Sender
from arena.store import assignments, people, roster, tokens
from arena.store.assignments import Assignment, HandIn
from arena.store.home import Home
from arena.store.roster import Submission

TOKEN_HEADERS = ["author", "id", "name", "team", "token"]


def add_token(home: Home, author: str) -> str:
    """Make a token and return it. If its author is on the class list, it belongs to that person or team."""
    with home.writing():
        secret = tokens.add(home, author)
        assignment = assignments.with_latest_list(home)
        if assignment:
            adopt_tokens(home, ClassList(people.participants(home, assignment.id)))
    return secret


def add_tokens(home: Home, assignment: Assignment) -> list[list[str]]:
    """Make a token for each person or team on the assignment's list, and return a row for each."""
    class_list = ClassList(people.participants(home, assignment.id))
    rows = []
    with home.writing():
        known = tokens.every(home)
        authors = {token.owner_id: token.author for token in known}
        taken = {name_key(token.author) for token in known}
        teams = dict.fromkeys(class_list.team_of(row) for row in range(len(class_list.people)))
        for team in teams:
            owner_id = class_list.participants[team[0]].owner_id
            author = class_list.author(team[0])
            # A token's author decides what its holder may see, so no two owners share one.
            if owner_id not in authors and name_key(author) in taken:
                author = f"{author[: AUTHOR_LIMIT - 12]} #{owner_id}"
            author = authors.get(owner_id, author)
            taken.add(name_key(author))
            members = [class_list.people[row] for row in team]
            ids = " / ".join(member.id for member in members)
            names = " / ".join(member.name for member in members)
            rows.append([author, ids, names, members[0].team, tokens.add(home, author, owner_id)])
    return rows


def take_as_hand_in(
    home: Home, upload: Submission, author: str, ladder: str, divisions: Sequence[Division]
) -> None:
    """If the author's token is a person's or a team's, store the upload as their hand-in for this ladder."""
    owners = [token.owner_id for token in tokens.every(home) if token.author == author and token.owner_id]
    if not owners:
        return
    roster.set_owner(home, upload.bot_id, owners[-1])
    if is_anonymous(home):
        roster.make_anonymous(home, upload.bot_id, upload.name)
    intake = Intake(home, open_for_work(home, ladder))
    hand_in = HandIn(
        submission_id=upload.id,
        key=f"upload:{upload.bot_id}",
        sender=Sender((author,)),
        person_id=None if owners[-1] in people.teams(home) else owners[-1],
        owner_id=owners[-1],
        taken_at=upload.submitted_at,
        at=upload.submitted_at,
        is_timed=True,
        checked_in=tuple(divisions),
        is_upload=True,
    )
    members = [member for member in intake.class_list.participants if member.person_id == hand_in.person_id]
    intake.add(intake.from_person(hand_in, members[0]) if members else hand_in)
