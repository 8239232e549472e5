"""Storing hand-ins: each is matched to its owner once, and becomes a version of that owner's bot."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from arena.base.timestamps import timestamp
from arena.bots.names import id_key, name_key
from arena.classroom.matching import ClassList, Found
from arena.classroom.naming import Namer
from arena.model.people import Participant, Sender
from arena.store import assignments, people, roster
from arena.store.assignments import Assignment, HandIn
from arena.store.home import Home
from arena.store.roster import SubmittedBot

BY_ITSELF = "alone"
"""The key of work that came outside a download."""


def sent_as(hand_in: HandIn) -> tuple[str, str]:
    """Return what a sender's hand-ins have in common from one download to the next."""
    if hand_in.key == BY_ITSELF:
        return hand_in.key, str(hand_in.bot_id)
    return hand_in.key, id_key(hand_in.sender.id)


def repeated_by(new: HandIn, stored: Sequence[HandIn]) -> list[HandIn]:
    """Return those of a sender's stored hand-ins that `new` only repeats."""
    last = max(stored, key=lambda hand_in: hand_in.id, default=None)
    same = [hand_in for hand_in in stored if hand_in.source_hash == new.source_hash]
    if not new.source_hash:
        same = [hand_in for hand_in in same if hand_in.report == new.report]
    if new.key == BY_ITSELF:
        return same if new.is_timed or last in same else []
    # Going back to earlier files is a new attempt. Handing in the latest ones again changes nothing.
    if last in same:
        return same
    if not (new.attempt or new.source_hash):
        return []
    return [hand_in for hand_in in same if hand_in.attempt == new.attempt]


def _corrected(stored: HandIn, new: HandIn) -> HandIn:
    """Return a stored hand-in with the time or the site's mark that its repeat brings."""
    if new.key == BY_ITSELF and new.is_timed:
        return replace(stored, at=new.at, is_timed=True, site_mark="")
    if new.site_mark == "on-time" and stored.site_mark == "late":
        stored = replace(stored, site_mark="on-time")
    # Work cannot have been handed in after the arena first stored it.
    if new.is_timed and not (stored.is_timed or stored.site_mark) and new.at <= stored.taken_at:
        stored = replace(stored, at=new.at, is_timed=True, site_mark=new.site_mark)
    return stored


class Intake:
    """Adds to one assignment's hand-ins, inside the caller's transaction."""

    def __init__(self, home: Home, assignment: Assignment) -> None:
        self._home, self.assignment = home, assignment
        self.class_list = ClassList(people.participants(home, assignment.id))
        self._members = {member.person_id: member for member in self.class_list.participants}
        self._rows = {member.owner_id: row for row, member in enumerate(self.class_list.participants)}
        self._namer = Namer(home)
        self._stored: dict[tuple[str, str], list[HandIn]] = defaultdict(list)
        for hand_in in assignments.hand_ins(home, assignment):
            self._stored[sent_as(hand_in)].append(hand_in)

    def match(self, hand_ins: Sequence[HandIn]) -> list[HandIn]:
        """Return the hand-ins of one download, each with its owner, or else with the reason why it waits."""
        if not self._members:
            return list(hand_ins)
        found = self.class_list.match(hand_in.sender for hand_in in hand_ins)
        return [self._matched(hand_in, found[hand_in.sender]) for hand_in in hand_ins]

    def _matched(self, hand_in: HandIn, found: Found) -> HandIn:
        earlier = self._stored[sent_as(hand_in)] if hand_in.key != BY_ITSELF else []
        for known in reversed(earlier):
            if known.person_id in self._members:
                return self.from_person(hand_in, self._members[known.person_id])
        members = [self.class_list.participants[row] for row in found.people]
        if len(members) == 1:
            return self.from_person(hand_in, members[0])
        if members:
            return replace(hand_in, owner_id=members[0].owner_id, doubt="", suspects=())
        rows = self._suspects(hand_in.sender, found)
        suspects = tuple(self.class_list.participants[row].person_id for row in rows)
        return replace(hand_in, person_id=None, owner_id=None, doubt=found.problem, suspects=suspects)

    def _suspects(self, sender: Sender, found: Found) -> Iterable[int]:
        resembling = found.suspects or self.class_list.resembling(sender)
        # A course site gives a real name. The name of a file may be anyone's.
        if resembling or sender.has_internal_id:
            return resembling
        return range(len(self._members))

    @staticmethod
    def from_person(hand_in: HandIn, member: Participant) -> HandIn:
        return replace(hand_in, person_id=member.person_id, owner_id=member.owner_id, doubt="", suspects=())

    def under_this_list(self, hand_in: HandIn) -> HandIn:
        """Return a hand-in that was matched under another list, with the owner that it has under this one."""
        if hand_in.person_id in self._members:
            return self.from_person(hand_in, self._members[hand_in.person_id])
        if hand_in.owner_id in self._rows:
            return hand_in
        return self.match([hand_in])[0]

    def repeat(self, new: HandIn) -> HandIn | None:
        """If the assignment has this hand-in already, correct that by it and return it."""
        stored = self._stored[sent_as(new)]
        if new.key == BY_ITSELF:
            stored = [known for own in self._stored.values() for known in own if known.bot_id == new.bot_id]
        found = None
        for known in repeated_by(new, stored):
            found = _corrected(known, new)
            if found != known:
                self._forget(known)
                found = self._remember(assignments.update_hand_in(self._home, found))
                roster.set_time(self._home, found.submission_id, found.at)
        return found

    def _remember(self, hand_in: HandIn) -> HandIn:
        self._stored[sent_as(hand_in)].append(hand_in)
        return hand_in

    def _forget(self, hand_in: HandIn) -> None:
        self._stored[sent_as(hand_in)].remove(hand_in)

    def add(self, hand_in: HandIn) -> HandIn:
        """Store a hand-in whose submission is stored."""
        own = replace(hand_in, assignment_id=self.assignment.id)
        return self._remember(assignments.add_hand_in(self._home, own))

    def new_version(self, hand_in: HandIn, bot: SubmittedBot | None, label: str, author: str = "") -> HandIn:
        """Store the hand-in's files as a version of `bot`, or of a new bot. Return it with its submission."""
        name = bot.name if bot else self._namer.new_name(self._label(hand_in.owner_id, label))
        submission = roster.add(self._home, name, "", hand_in.source_hash, is_strangers=True)
        roster.set_time(self._home, submission.id, hand_in.at)
        if not hand_in.source_hash:
            roster.conclude(self._home, submission, passed=False, report=hand_in.report)
        self._claim(submission, None if hand_in.is_shared else hand_in.owner_id, author, is_new=bot is None)
        return replace(hand_in, submission_id=submission.id)

    def _claim(
        self, submission: roster.Submission, owner_id: int | None, author: str, *, is_new: bool
    ) -> None:
        roster.set_owner(self._home, submission.bot_id, owner_id)
        if owner_id in self._rows:
            author = self.class_list.author(self._rows[owner_id])
        if is_new:
            self._namer.sign(submission.bot_id, submission.name, author)
        elif author:
            roster.set_author(self._home, submission.name, author)

    def team_of(self, owner_id: int | None) -> str:
        """Return the owner's name if it is a team, or else ""."""
        return self.class_list.people[self._rows[owner_id]].team if owner_id in self._rows else ""

    def _label(self, owner_id: int | None, otherwise: str) -> str:
        team = self.team_of(owner_id)
        if not team:
            return otherwise
        return team if name_key(team).startswith(("team", "group")) else f"team-{team}"

    def with_owners_bot(self, hand_in: HandIn) -> HandIn:
        """Return a hand-in that has another owner now, as a version of that owner's bot."""
        home = self._home
        submission = roster.submission_by_id(home, hand_in.submission_id)
        bot = roster.by_id(home, submission.bot_id)
        if hand_in.owner_id in (None, bot.owner_id) or hand_in.is_upload or hand_in.is_shared:
            return hand_in
        target = roster.of_owner(home, hand_in.owner_id or 0)
        if target is None and bot.owner_id is None and not self.team_of(hand_in.owner_id):
            self._claim(submission, hand_in.owner_id, "", is_new=False)
            return hand_in
        label = f"{hand_in.sender.name}_{hand_in.sender.id}"
        name = target.name if target else self._namer.new_name(self._label(hand_in.owner_id, label))
        if assignments.is_used_elsewhere(home, hand_in):
            submission = roster.copy_to(home, name, submission.id)
        else:
            submission = roster.move_to(home, name, submission.id)
        self._claim(submission, hand_in.owner_id, "", is_new=target is None)
        return replace(hand_in, submission_id=submission.id, bot_id=submission.bot_id)

    def reassign(self, hand_in: HandIn) -> HandIn:
        """Store a new owner for one of the assignment's hand-ins."""
        return assignments.update_hand_in(self._home, self.with_owners_bot(hand_in))

    def apply_worksheet(self) -> None:
        """Give the times and the late marks of Moodle's worksheet to the hand-ins that they are about."""
        hand_ins = assignments.hand_ins(self._home, self.assignment)
        by_owner = defaultdict(list)
        for hand_in in hand_ins:
            if hand_in.key.startswith("Moodle:"):
                by_owner[hand_in.owner_id].append(hand_in)
        for member in self._members.values():
            own = [hand_in for hand_in in by_owner[member.owner_id] if _is_in_worksheet(hand_in, member)]
            timed = _timed_by_worksheet(own, member)
            if timed:
                self._store_time(timed)
        self._keep_times_of_named_entries()

    def _keep_times_of_named_entries(self) -> None:
        """Keep a hand-in's time when naming the file that plays makes another version of it."""
        last: dict[tuple[tuple[str, str], str], HandIn] = {}
        hand_ins = assignments.hand_ins(self._home, self.assignment)
        for hand_in in sorted(hand_ins, key=lambda hand_in: hand_in.id):
            earlier = last.get((sent_as(hand_in), hand_in.attempt))
            if earlier and earlier.entry != hand_in.entry and not hand_in.is_timed:
                hand_in = replace(hand_in, site_mark=hand_in.site_mark or earlier.site_mark)
                if earlier.is_timed:
                    hand_in = replace(hand_in, at=earlier.at, is_timed=True)
                self._store_time(hand_in)
            last[sent_as(hand_in), hand_in.attempt] = hand_in

    def _store_time(self, hand_in: HandIn) -> None:
        assignments.update_hand_in(self._home, hand_in)
        roster.set_time(self._home, hand_in.submission_id, hand_in.at)


def _is_in_worksheet(hand_in: HandIn, member: Participant) -> bool:
    """Return whether the member's row of the worksheet is about this hand-in.

    Moodle numbers its participants afresh for each assignment, so a number fits only one worksheet.
    """
    is_the_groups = hand_in.person_id is None
    return is_the_groups or id_key(hand_in.sender.id) == id_key(member.row.id)


def _timed_by_worksheet(own: Sequence[HandIn], member: Participant) -> HandIn | None:
    """Return the sender's last hand-in with what the worksheet says of it, or None if that is nothing new."""
    row = member.row
    last = max(own, key=lambda hand_in: hand_in.id, default=None)
    if last is None or last.is_timed or any(hand_in.at == row.handed_in_at for hand_in in own):
        return None
    # A worksheet that is newer than the download may tell of a later upload than the one that is stored.
    if last.taken_at < row.handed_in_at <= timestamp():
        return None
    if row.is_marked_late:
        last = replace(last, site_mark="late")
    return replace(last, at=row.handed_in_at, is_timed=True) if row.handed_in_at else last
