"""Which hand-in counts for each person of an assignment."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from arena.base.timestamps import timestamp
from arena.bots.names import name_key
from arena.classroom.hand_ins import BY_ITSELF
from arena.classroom.matching import sender_of
from arena.classroom.scheme import Scheme, stored_scheme
from arena.model.people import Participant, Person
from arena.model.tournament import TournamentInfo, Window
from arena.store import assignments, people, roster, tournaments
from arena.store.assignments import Assignment, HandIn, Override
from arena.store.home import Home


class Terms(NamedTuple):
    """What decides whose work counts."""

    window: Window = Window()
    scheme: Scheme | None = None
    overrides: Sequence[Override] = ()


def stored_terms(home: Home, name: str) -> Terms:
    """Return the terms of the tournament's last run."""
    tournament = tournaments.find(home, name)
    assignment = assignments.find(home, name)
    overrides = assignments.overrides(home, assignment) if assignment else []
    window = tournament.window if tournament else Window()
    return Terms(window, stored_scheme(home, assignment), overrides)


def latest_of(hand_ins: Iterable[HandIn]) -> HandIn | None:
    given = list(hand_ins)
    standing = [hand_in for hand_in in given if not _is_replaced(hand_in, given)]
    return max(standing, key=lambda hand_in: hand_in.order, default=None)


def _is_replaced(hand_in: HandIn, others: Sequence[HandIn]) -> bool:
    """Return whether it has no known time, and its sender or the teacher has brought other work since.

    The time of its import says nothing against a time that is known.
    """
    if hand_in.is_timed:
        return False
    later = [other for other in others if other.taken_at > hand_in.taken_at]
    return any(other.key in (hand_in.key, BY_ITSELF) for other in later)


class Work:
    """All that one person or team has handed in for an assignment, as its terms count it."""

    def __init__(self, hand_ins: Sequence[HandIn], terms: Terms, overrides: Sequence[Override]) -> None:
        self.hand_ins = hand_ins
        granted = [override for override in overrides if override.deadline or override.version]
        self.exception = granted[0] if granted else Override()
        self._deadline = terms.window.deadline

        since = timestamp(terms.window.since) if terms.window.since else ""
        chosen = self.numbered().get(self.exception.version or 0)
        self.allowed = [chosen] if chosen else hand_ins
        """Those that the exception leaves."""
        self.eligible = [hand_in for hand_in in self.allowed if hand_in.at >= since]
        in_use = [hand_in for hand_in in self.eligible if not hand_in.is_retired]
        self.admitted = [hand_in for hand_in in in_use if not (self._deadline and self.is_late(hand_in))]
        """Those that may play if they pass their check."""
        takes_late_work = terms.scheme is not None and terms.scheme.late is not None
        if takes_late_work and not any(hand_in.status == "passed" for hand_in in self.admitted):
            self.admitted = in_use

        passed = [hand_in for hand_in in self.admitted if hand_in.status == "passed"]
        self.rivals = _rivals(passed)
        """The latest hand-ins, if they differ and nothing puts them in order."""
        self.counts = None if self.rivals else latest_of(passed)

    @property
    def deadline(self) -> datetime | None:
        return self.exception.deadline or self._deadline

    def is_late(self, hand_in: HandIn) -> bool:
        if self.exception.deadline and not hand_in.is_timed:
            # A site's late mark is about the class's deadline.
            return False
        return hand_in.is_late(self.deadline)

    def numbered(self) -> dict[int, HandIn]:
        """Number the versions in the order of their storing, so that later ones never change a number."""
        distinct = {(hand_in.source_hash, hand_in.at): hand_in for hand_in in self.hand_ins}
        return dict(enumerate(distinct.values(), 1))

    @property
    def undecided(self) -> HandIn | None:
        """The latest hand-in that may yet count, once it is checked or its program is named."""
        waiting = latest_of(hand_in for hand_in in self.admitted if hand_in.status in ("pending", "unclear"))
        if waiting and self.counts and latest_of([waiting, self.counts]) == self.counts:
            return None
        return waiting

    @property
    def graded(self) -> HandIn | None:
        """The hand-in that the grade is about, whether or not it plays."""
        retired = [hand_in for hand_in in self.eligible if hand_in.is_retired and not self.is_late(hand_in)]
        in_use = [hand_in for hand_in in self.eligible if not hand_in.is_retired]
        return self.counts or self.undecided or latest_of(in_use or retired or self.eligible)

    @property
    def playing(self) -> list[HandIn]:
        """The hand-in that counts, and the latest of any other bot that its owner has uploaded."""
        uploads = [hand_in for hand_in in self.admitted if hand_in.is_upload and hand_in.status == "passed"]
        by_bot = {upload.bot_id: upload for upload in sorted(uploads, key=lambda upload: upload.order)}
        if self.counts:
            by_bot[self.counts.bot_id] = self.counts
        return list(by_bot.values())


def _rivals(passed: Sequence[HandIn]) -> list[HandIn]:
    last = latest_of(passed)
    if last is None:
        return []
    moment = last.taken_at, last.at, last.attempt
    together = {}
    for hand_in in passed:
        if (hand_in.taken_at, hand_in.at, hand_in.attempt) == moment:
            together[hand_in.source_hash] = hand_in
    return list(together.values()) if len(together) > 1 else []


class Student(NamedTuple):
    """A row of the grades: a person on the class list, or a bot if there is no list."""

    participant: Participant
    work: Work
    overrides: Sequence[Override]
    is_suspect: bool = False
    """Whether a hand-in that matched nobody may be theirs."""

    @property
    def person(self) -> Person:
        return self.participant.row


class Roll(NamedTuple):
    students: list[Student]
    unmatched: list[HandIn]
    has_list: bool


def read_roll(home: Home, assignment: Assignment | None, terms: Terms, *, is_closed: bool = False) -> Roll:
    participants = people.participants(home, assignment.id) if assignment else []
    hand_ins = assignments.hand_ins(home, assignment) if assignment else []
    if participants:
        return _by_person(participants, hand_ins, terms)
    return _by_bot(hand_ins if is_closed else [*hand_ins, *plain_bots(home)], terms)


def _by_person(participants: Sequence[Participant], hand_ins: Sequence[HandIn], terms: Terms) -> Roll:
    by_owner: dict[int | None, list[HandIn]] = defaultdict(list)
    for hand_in in hand_ins:
        by_owner[hand_in.owner_id].append(hand_in)
    unmatched = [hand_in for hand_in in by_owner[None] if not hand_in.is_retired]
    suspects = {suspect for hand_in in unmatched for suspect in hand_in.suspects}
    suspected_owners = {member.owner_id for member in participants if member.person_id in suspects}

    # An extension for one member is one for the team.
    owner_of: dict[int | None, int] = {member.person_id: member.owner_id for member in participants}
    of_owner = defaultdict(list)
    for override in terms.overrides:
        of_owner[owner_of.get(override.owner_id, override.owner_id)].append(override)

    students = []
    for member in participants:
        shared = of_owner[member.owner_id]
        own = [override for override in shared if override.owner_id in (member.person_id, member.owner_id)]
        work = Work(by_owner[member.owner_id], terms, shared)
        students.append(Student(member, work, own, member.owner_id in suspected_owners))
    return Roll(students, unmatched, has_list=True)


def _by_bot(hand_ins: Sequence[HandIn], terms: Terms) -> Roll:
    by_bot = defaultdict(list)
    for hand_in in hand_ins:
        by_bot[hand_in.bot_id].append(hand_in)
    students = []
    for bot_id, own in by_bot.items():
        senders = [hand_in.sender for hand_in in own]
        ids = dict.fromkeys(sender.id for sender in senders if sender.id != sender.name)
        names = dict.fromkeys(sender.name or sender.id for sender in senders)
        overrides = [override for override in terms.overrides if override.bot_id == bot_id]
        row = Person(", ".join(ids), ", ".join(names))
        students.append(Student(Participant(row), Work(own, terms, overrides), overrides))
    students.sort(key=lambda student: name_key(student.person.name))
    return Roll(students, unmatched=[], has_list=False)


def plain_bots(home: Home) -> list[HandIn]:
    """Return the versions of the submitted bots that are no part of a class, each as a hand-in."""
    return [
        HandIn(
            id=submission.id,
            submission_id=submission.id,
            sender=sender_of(bot.name, bot.author),
            taken_at=submission.submitted_at,
            at=submission.submitted_at,
            is_timed=True,
            attempt=str(submission.id),
            status=submission.status,
            report=roster.report(home, submission) or "",
            bot_id=bot.id,
            bot=bot.name,
            source_hash=submission.source_hash,
            is_retired=bot.is_retired,
            is_upload=bool(submission.file_name),
        )
        for bot in roster.every(home)
        if not bot.is_handed_in
        for submission in bot.submissions
    ]


def assignment_of(home: Home, tournament: TournamentInfo) -> Assignment | None:
    """Return the assignment whose people and hand-ins this tournament grades."""
    own = assignments.find(home, tournament.name)
    if tournament.closed_at:
        return own
    if own and (people.participants(home, own.id) or assignments.hand_ins(home, own)):
        return own
    with_work = assignments.with_own_work(home)
    return with_work[-1] if with_work else assignments.with_latest_list(home)


def roll_of(home: Home, tournament: TournamentInfo) -> Roll:
    terms = stored_terms(home, tournament.name)
    return read_roll(home, assignment_of(home, tournament), terms, is_closed=bool(tournament.closed_at))
