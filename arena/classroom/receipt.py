"""Storing work that has just arrived, checking it, and saying what became of it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from arena.base.text import listed, one_line
from arena.bots.bot import Bot
from arena.build.builder import Builder
from arena.classroom.checks import check_all, findings_in, needs_check
from arena.classroom.counting import latest_of
from arena.classroom.hand_ins import Intake, repeated_by, sent_as
from arena.classroom.joining import latest_with_work
from arena.classroom.naming import is_anonymous
from arena.match.record import Division
from arena.store import assignments, people, recipes, roster
from arena.store.assignments import LOOSE, Assignment, HandIn
from arena.store.home import Home
from arena.submissions.check import Findings
from arena.workers.listener import Listener

# A number that appears in more entries than this is a course number or a date, not a student's id.
_MOST_PER_STUDENT = 3

Outcome = Literal["new", "changed", "unchanged", "corrected", "failed", "unclear", "waiting"]


class Received(NamedTuple):
    """What became of the latest attempt of one hand-in."""

    shown_as: str
    outcome: Outcome
    findings: Findings
    hand_in: HandIn | None = None
    attempts: int = 1
    before: HandIn | None = None
    after: HandIn | None = None
    """`before` is its bot's latest working version until now, and `after` the one from now on."""
    is_anonymous: bool = False
    is_plain: bool = False

    @property
    def label(self) -> str:
        """The bot's name. If that is a pseudonym, the owner is shown too."""
        name = self.findings.name
        return f"{one_line(self.shown_as)} ({name})" if self.is_anonymous else name


class Arrival(NamedTuple):
    """One sender's or group's work, with its files taken."""

    shown_as: str
    label: str
    """The name for its bot, if it gets a new one."""
    attempts: list[list[HandIn]]
    """The oldest first. Each has a row for each sender."""
    bots: Sequence[Bot]
    is_plain: bool = False


class Receipt:
    """Stores work that has just arrived, and then checks it."""

    def __init__(self, home: Home, assignment: Assignment) -> None:
        self._home, self._assignment = home, assignment
        self.intake = Intake(home, assignment)
        # Loose hand-ins may repeat the last assignment's, and an assignment's may repeat loose ones.
        neighbour = assignments.find(home, LOOSE) if assignment.name else latest_with_work(home, but=LOOSE)
        nearby = assignments.hand_ins(home, neighbour) if neighbour else []
        self._nearby: dict[tuple[str, str], list[HandIn]] = defaultdict(list)
        for hand_in in nearby:
            self._nearby[sent_as(hand_in)].append(hand_in)
        self._earlier = assignments.hand_ins(home, assignment)
        if not assignment.name:
            self._earlier = nearby + self._earlier
        self._bot_of_key = {hand_in.key: hand_in.bot_id for hand_in in assignments.all_hand_ins(home)}
        self.with_later_time: list[str] = []
        """Those that were stored before with a later time than they came with now."""
        self._stored: list[tuple[Arrival, list[HandIn], bool]] = []
        """Each arrival, with a row for each of its attempts, and whether its last one was known."""

    def matched(self, arrivals: Sequence[Arrival]) -> list[Arrival]:
        """Return the arrivals of one download, with the owner of each row filled in."""
        rows = [row for arrival in arrivals for attempt in arrival.attempts for row in attempt]
        matched = iter(self.intake.match(rows))
        return [
            arrival._replace(attempts=[[next(matched) for _ in attempt] for attempt in arrival.attempts])
            for arrival in arrivals
        ]

    def store(self, arrivals: Sequence[Arrival], author: str = "") -> None:
        for arrival in arrivals:
            for bot in arrival.bots:
                recipes.keep(self._home, bot)
        # A team's attempts are stored in the site's order, whichever member sent each.
        attempts = [(number, rows) for number, arrival in enumerate(arrivals) for rows in arrival.attempts]
        stored = defaultdict(list)
        is_known = {}
        for number, rows in sorted(attempts, key=lambda attempt: attempt[1][0].attempt):
            arrival = arrivals[number]
            own_author = author or (arrival.bots[-1].author if arrival.bots else "")
            hand_in, is_known[number] = self._store_attempt(rows, arrival.label, own_author)
            stored[number].append(hand_in)
        self._stored = [
            (arrival, stored[number], is_known[number]) for number, arrival in enumerate(arrivals)
        ]
        self.intake.apply_worksheet()
        self._drop_emptied_loose()

    def _store_attempt(self, rows: Sequence[HandIn], label: str, author: str) -> tuple[HandIn, bool]:
        """Store one attempt, and return a row of it. Also return whether it had come before."""
        owners = {row.owner_id for row in rows}
        is_shared = len(rows) > 1 and (len(owners) > 1 or None in owners)
        submission_id = 0
        is_known = True
        for row in rows:
            stored = self.intake.repeat(row)
            nearby = repeated_by(row, self._nearby[sent_as(row)])
            if self._assignment.name:
                assignments.drop_hand_ins(self._home, nearby)
            repeated = [stored] if stored else nearby
            if any(known.is_timed and known.at > row.at for known in repeated):
                self.with_later_time.append(one_line(label))
            if stored is None and nearby:
                twin = nearby[-1]
                row = replace(
                    row,
                    submission_id=twin.submission_id,
                    is_shared=is_shared,
                    status=twin.status,
                    checked_in=twin.checked_in,
                    report=twin.report,
                    is_retired=twin.is_retired,
                )
                stored = self.intake.add(self.intake.with_owners_bot(row))
            elif stored is None:
                is_known = False
                row = replace(row, is_shared=is_shared, submission_id=submission_id)
                if not submission_id:
                    row = self.intake.new_version(row, self._bot_for(row, label), label, author)
                stored = self.intake.add(row)
                self._bot_of_key[row.key] = stored.bot_id
            submission_id = stored.submission_id
        assert stored
        return stored, is_known

    def _bot_for(self, row: HandIn, label: str) -> roster.SubmittedBot | None:
        """Return the bot that this hand-in is a new version of, if there is one yet."""
        home = self._home
        if row.bot_id:
            return roster.by_id(home, row.bot_id)
        owned = roster.of_owner(home, row.owner_id) if row.owner_id and not row.is_shared else None
        if owned:
            return owned
        earlier = roster.with_id(home, self._bot_of_key.get(row.key, 0)) if ":" in row.key else None
        if earlier and (earlier.owner_id is None or not self.intake.class_list.people):
            return earlier
        # The teacher may have tried this hand-in by itself first.
        plain = roster.find(home, label)
        if plain and not plain.is_handed_in and row.version in plain.versions:
            return plain
        return None

    def _drop_emptied_loose(self) -> None:
        home = self._home
        loose = assignments.find(home, LOOSE)
        if loose and self._assignment.name and not assignments.hand_ins(home, loose):
            same_list = people.participants(home, loose.id) == self.intake.class_list.participants
            if any(self._nearby.values()) or same_list:
                assignments.drop(home, loose)

    def checked(
        self, builder: Builder, divisions: Sequence[Division], listener: Listener
    ) -> Iterator[Received]:
        """Check what is new or has failed, and yield what became of each arrival."""
        stored = {hand_in.id: hand_in for hand_in in assignments.hand_ins(self._home, self._assignment)}
        due: dict[int, HandIn] = {}
        for _, rows, _ in self._stored:
            for row in rows:
                hand_in = stored[row.id]
                is_retried = row.id == rows[-1].id and hand_in.status == "failed" and hand_in.source_hash
                if is_retried or needs_check(hand_in, divisions):
                    due.setdefault(hand_in.submission_id, hand_in)
        results = check_all(self._home, builder, list(due.values()), divisions, listener)
        versions = defaultdict(list)
        for hand_in in self._earlier:
            versions[hand_in.bot_id].append(hand_in)
        checked: dict[int, HandIn] = {}
        for arrival, rows, is_known in self._stored:
            while any(row.submission_id in due and row.submission_id not in checked for row in rows):
                result = next(results)
                checked[result.submission_id] = result
            own = [checked.get(row.submission_id, stored[row.id]) for row in rows]
            has_passed = is_known and rows[-1].status == "passed"
            yield self._received(arrival, own, versions[own[-1].bot_id], has_passed)
        results.close()

    def _received(
        self, arrival: Arrival, own: Sequence[HandIn], earlier: Sequence[HandIn], has_passed: bool
    ) -> Received:
        last = own[-1]
        before = latest_of(hand_in for hand_in in earlier if hand_in.status == "passed")
        known = {hand_in.submission_id: hand_in for hand_in in [*own, *earlier] if hand_in.status == "passed"}
        findings = findings_in(self._home, last) or Findings("", "")
        findings.name, findings.version = last.bot, last.version
        team = self.intake.team_of(last.owner_id)
        return Received(
            shown_as=f"{arrival.shown_as}, for {team}" if team else arrival.shown_as,
            outcome=_outcome(last, before, has_passed),
            findings=findings,
            hand_in=last,
            attempts=len(own),
            before=before,
            after=latest_of(known.values()),
            is_anonymous=is_anonymous(self._home),
            is_plain=arrival.is_plain,
        )


def _outcome(last: HandIn, before: HandIn | None, has_passed: bool) -> Outcome:
    if last.status == "pending":
        return "waiting"
    if last.status != "passed":
        return last.status
    if has_passed:
        return "unchanged"
    return "changed" if before else "new"


def lookalikes(every: Sequence[Received]) -> Iterator[str]:
    """Yield warnings about playing bots that have the same files, or that may come from one student."""
    by_version: dict[str, dict[str, str]] = defaultdict(dict)
    by_mark = defaultdict(list)
    for received in every:
        hand_in = received.hand_in
        if hand_in is None or hand_in.status != "passed" or hand_in.is_retired:
            continue
        by_version[hand_in.version].setdefault(hand_in.bot, received.label)
        if received.is_plain and hand_in.owner_id is None:
            # A second download of one name gets a number in brackets.
            stem = re.sub(r" ?\(\d+\)$", "", os.path.splitext(received.shown_as)[0])
            for mark in dict.fromkeys([stem, *re.findall(r"\d{5,}", received.shown_as)]):
                by_mark[mark].append(received.label)
    for labels in by_version.values():
        if len(labels) > 1:
            yield f"{listed(labels.values())} have the same files."
    for names in dict.fromkeys(map(tuple, by_mark.values())):
        if 1 < len(names) <= _MOST_PER_STUDENT < len(every):
            yield f"{listed(names)} may be one student's. `arena retire NAME` leaves one out."
