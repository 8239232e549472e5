"""Grades: one row for each person of a class."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from arena.base.errors import BadInput, located
from arena.base.text import counted, listed, one_line, some_of
from arena.base.timestamps import shown_in
from arena.boards.rated import Rated, tournament_boards
from arena.bots.names import name_key
from arena.classroom.checks import findings_in
from arena.classroom.counting import Student, Work, latest_of, roll_of, stored_terms
from arena.classroom.joining import source_of_work
from arena.classroom.marks import (
    Evidence,
    Marked,
    Part,
    mark_working_bot,
    verdict_of,
    waiting,
    with_decisions,
)
from arena.classroom.scheme import Scheme
from arena.classroom.settling import Scores
from arena.classroom.waiting import what_waits, why_waiting
from arena.model.parts import Disqualification, Entrant
from arena.model.people import Person
from arena.model.tournament import Tournament
from arena.rating.sequential import Verdict
from arena.store import assignments, zones
from arena.store.assignments import LOOSE, HandIn
from arena.store.home import Home

Status = Literal["ok", "missing", "waiting", "failed", "late", "disqualified", "retired"]

_NOT_PLAYED = "it has not played yet"


@dataclass(frozen=True)
class Similar:
    """Whom a bot is like, and how much, from 0 to 1. A figure is None if there was too little to compare."""

    to: str
    source: float | None
    play: float | None


@dataclass(frozen=True)
class Grade:
    """One person's grade. The fields are the keys of its JSON."""

    id: str | None
    name: str
    team: str | None
    bot: str | None = None
    status: Status = "missing"
    reason: str | None = None
    late: bool = False
    forfeits: int = 0
    mu: float | None = None
    score: float | None = None
    interval: tuple[float, float] | None = None
    verdict: Verdict | None = None
    mark: float | None = None
    parts: Sequence[Part] = ()
    settled: bool | None = None
    similar: Sequence[Similar] = ()


class Graded(NamedTuple):
    """A grade, with the records that it is based on."""

    grade: Grade
    student: Student
    hand_in: HandIn | None = None
    """The version that played, or else the one that the status is about."""
    entrant: Entrant | None = None
    disqualified: Disqualification | None = None
    needs_run: bool = False
    """Whether the next run will play other work for this person."""

    @property
    def person(self) -> Person:
        return self.student.person


class Grades(NamedTuple):
    rows: list[Graded]
    boards: list[Rated]
    against: str | None
    remarks: list[str]
    scheme: Scheme | None

    @property
    def unsettled(self) -> list[str]:
        """The people whose marks are not settled."""
        return [one_line(row.person.shown_as) for row in self.rows if row.grade.settled is False]


def grade_class(
    home: Home, tournament: Tournament, against: str | None = None, program: str = "arena"
) -> Grades:
    with home.reading():
        roll = roll_of(home, tournament)
        scheme = stored_terms(home, tournament.name).scheme
        if not roll.students:
            raise BadInput(f"{home.path} holds no class. Enter one with `arena submit --each`.")
        grader = _Grader(home, tournament, scheme)
        rows = [grader.grade(student) for student in roll.students]
        remarks: list[str] = []
        if not tournament.closed_at:
            remarks += what_waits(roll, program, source_of_work(home, tournament.name))
        remarks += _about_next_run(home, tournament, rows)
    opponent = None
    if against is not None:
        with located("--against"):
            opponent = grader.opponent(against)
        rows = [grader.judged(row, opponent) for row in rows]
        verdicts = [row.grade.verdict for row in rows if row.grade.verdict]
        remarks.append(f"Undecided: {verdicts.count('undecided')} of {counted(len(verdicts), 'verdict')}.")
    if scheme:
        with located("[marks]"):
            opponents = {given: grader.opponent(given) for given in scheme.opponents}
        rows = [grader.marked(row, scheme, opponents) for row in rows]
    grades = Grades(rows, grader.boards, opponent.name if opponent else None, remarks, scheme)
    if grades.unsettled:
        needs_deals = any(row.grade.settled is False and row.grade.mark is not None for row in rows)
        hint = f" Run {tournament.name} again to play what they need." if needs_deals else ""
        remarks.append(f"Not settled: the marks of {some_of(grades.unsettled, 30)}.{hint}")
    return grades


def _about_next_run(home: Home, tournament: Tournament, rows: Sequence[Graded]) -> Iterator[str]:
    if tournament.missing:
        missing = counted(tournament.missing, "match")
        yield f"{tournament.name} is missing {missing}, so these grades are not final."
    unplayed = sum(row.needs_run for row in rows)
    if unplayed:
        hint = "Play it in a new tournament." if tournament.closed_at else "Run again."
        yield f"The latest work of {counted(unplayed, 'person', 'people')} has not played. {hint}"
    loose = None if tournament.closed_at else assignments.find(home, LOOSE)
    if loose is None:
        return
    known = {hand_in.submission_id for row in rows for hand_in in row.student.work.hand_ins}
    new = {hand_in.submission_id for hand_in in assignments.hand_ins(home, loose)} - known
    if new:
        yield (
            f"{counted(len(new), 'hand-in')} came without --for, and will join the next run. "
            f"If that should be {tournament.name}, run it again."
        )


class _Grader:
    def __init__(self, home: Home, tournament: Tournament, scheme: Scheme | None) -> None:
        self._home, self._tournament = home, tournament
        self.boards = tournament_boards(tournament)
        self._standings = {(name_key(row.bot), row.version): row for row in self.boards[-1].board.rows}
        self._scores = Scores(home, tournament, scheme)
        self._zone = zones.shown_in(home, tournament.name)
        self._entrants: dict[int | None, list[Entrant]] = {}
        for entrant in tournament.current_entrants:
            self._entrants.setdefault(entrant.bot_id, []).append(entrant)

    def opponent(self, given: str) -> Entrant:
        found = self._scores.opponent(given)
        row = self._standings[name_key(found.name), found.version]
        if row.status == "disqualified":
            raise BadInput(f"{found.name} is disqualified ({row.reason}). Fix it, and run again.")
        return found

    def grade(self, student: Student) -> Graded:
        person, work = student.person, student.work
        grade = Grade(id=person.id or None, name=person.name, team=person.team or None)
        doubt = why_waiting(student)
        about = work.graded or latest_of(work.allowed)
        if about is None or (doubt and not work.eligible):
            return Graded(replace(grade, reason=doubt or "no file was handed in"), student)
        grade = replace(grade, bot=about.bot, late=work.is_late(about))
        if doubt:
            reason = doubt if work.rivals else self._failure(work.undecided or about)
            return Graded(replace(grade, status="waiting", reason=reason), student, about)
        row = self._as_played(grade, student, about) or self._as_unplayed(grade, student, about)
        if work.exception.version and not row.grade.reason:
            reason = f"version {work.exception.version} counts, by an exception"
            return row._replace(grade=replace(row.grade, reason=reason))
        return row

    def _as_played(self, grade: Grade, student: Student, about: HandIn) -> Graded | None:
        """Return the grade of a person for whom a bot has played, or None if none has."""
        tournament, work = self._tournament, student.work
        entrants = self._entrants.get(about.bot_id, [])
        if not entrants or (about.is_retired and not tournament.closed_at):
            return None
        # If a bot is entered several times, the entrant with its own name is meant.
        namesakes = [entrant for entrant in entrants if name_key(entrant.name) == name_key(about.bot)]
        entrant = (namesakes or entrants)[0]
        played = [hand_in for hand_in in work.allowed if hand_in.source_hash == entrant.source_hash]
        if not played:
            return None
        # The same files may have come both in time and late.
        counts = max(played, key=lambda hand_in: (not work.is_late(hand_in), hand_in.order))
        standing = self._standings[name_key(entrant.name), entrant.version]
        is_out = standing.status == "disqualified"
        reason = standing.reason
        if not is_out:
            reason = _sat_out(tournament, entrant) or reason
        due = work.undecided or work.counts
        has_due_played = due is not None and due.source_hash == counts.source_hash
        needs_run = not has_due_played and self._would_change(entrant, due)
        grade = replace(
            grade,
            status="disqualified" if is_out else "ok",
            reason=reason or self._about_later(work, counts, needs_run=needs_run),
            late=work.is_late(counts),
            forfeits=standing.forfeits,
            mu=standing.mu,
        )
        rulings = [division.disqualified.get(entrant.id) for division in tournament.current_divisions]
        disqualified = next(filter(None, rulings), None)
        return Graded(
            grade, student, hand_in=counts, entrant=entrant, disqualified=disqualified, needs_run=needs_run
        )

    def _would_change(self, entrant: Entrant, due: HandIn | None) -> bool:
        tournament = self._tournament
        if tournament.closed_at or entrant.id in tournament.seeds:
            return False
        # A file that lists its bots may have named this very version.
        return tournament.admits != "listed" or (due is not None and due.taken_at > tournament.ran_at)

    def _about_later(self, work: Work, counts: HandIn, *, needs_run: bool) -> str | None:
        """Return why the latest version is not the one that played."""
        latest = latest_of(work.allowed) or counts
        if latest.source_hash == counts.source_hash:
            return None
        if latest not in work.admitted and work.is_late(latest):
            return "an earlier version played, since the latest came late"
        if latest.status == "failed":
            return f"an earlier version played, since a later one failed: {self._failure(latest)}"
        return f"there is a later version, and {_NOT_PLAYED}" if needs_run else "a later version did not play"

    def _as_unplayed(self, grade: Grade, student: Student, about: HandIn) -> Graded:
        tournament, work = self._tournament, student.work
        if about.is_retired:
            return Graded(replace(grade, status="retired", reason="it is retired"), student, about)
        if work.counts or work.undecided:
            reason = _NOT_PLAYED if work.counts else f"its check has not ended, so {_NOT_PLAYED}"
            has_fixed_bracket = tournament.format.is_seeded and tournament.seeds
            needs_run = tournament.admits != "listed" and not has_fixed_bracket
            if tournament.source_id and tournament.admits == "listed":
                reason = "it did not qualify"
            elif tournament.closed_at or not needs_run:
                reason = f"it is not among the entrants of {tournament.name}"
            return Graded(replace(grade, status="ok", reason=reason), student, about, needs_run=needs_run)
        late = latest_of(hand_in for hand_in in work.eligible if hand_in.status == "passed")
        if late:
            grade = replace(grade, status="late", reason=self._why_late(work, late), late=True)
            return Graded(grade, student, late)
        if not work.eligible:
            return Graded(replace(grade, bot=None, reason='nothing was handed in from "since" on'), student)
        return Graded(replace(grade, status="failed", reason=self._failure(about)), student, about)

    def _why_late(self, work: Work, hand_in: HandIn) -> str:
        if not (hand_in.is_timed and work.deadline):
            return "it is marked late"
        came = shown_in(self._zone, hand_in.at, seconds=True)
        due = shown_in(self._zone, work.deadline, seconds=True)
        return f"it came at {came}, after the deadline of {due}"

    def _failure(self, hand_in: HandIn) -> str:
        findings = findings_in(self._home, hand_in)
        return findings.summary if findings else "its check has not ended"

    def judged(self, row: Graded, opponent: Entrant) -> Graded:
        if row.grade.status != "ok":
            return row
        score = self._scores.score(row.entrant, opponent) if row.entrant else None
        if score is None:
            reason = row.grade.reason or f"it has no match against {opponent.name}"
            return row._replace(grade=replace(row.grade, verdict="undecided", reason=reason))
        interval = round(score.interval[0], 6), round(score.interval[1], 6)
        grade = replace(row.grade, score=round(score.score, 6), interval=interval, verdict=verdict_of(score))
        return row._replace(grade=grade)

    def marked(self, row: Graded, scheme: Scheme, opponents: Mapping[str, Entrant]) -> Graded:
        marked = self._by_scheme(row, scheme, opponents)
        if not marked.is_waiting:
            is_final = marked.settled and not row.needs_run
            marked = marked._replace(settled=bool(self._tournament.closed_at) or is_final)
        # A decision about one member comes after one about the team.
        person_id = row.student.participant.person_id
        overrides = sorted(row.student.overrides, key=lambda override: override.owner_id == person_id)
        marked = with_decisions(marked, overrides)
        grade = replace(row.grade, mark=marked.mark, parts=marked.parts, settled=marked.settled)
        return row._replace(grade=grade)

    def _by_scheme(self, row: Graded, scheme: Scheme, opponents: Mapping[str, Entrant]) -> Marked:
        if row.grade.status == "waiting" and not row.student.work.rivals:
            return waiting("it is not clear which of its programs plays")
        if why_waiting(row.student):
            return waiting("it is not clear which hand-in counts")
        if row.grade.status != "ok":
            return Marked([Part(row.grade.status, 0, "only a bot that takes part gets points")])
        if row.hand_in and row.hand_in.status == "pending":
            return waiting("its check has not ended")
        evidence = {}
        for given, opponent in opponents.items():
            if row.entrant:
                evidence[given] = self._scores.evidence(row.entrant, opponent)
            else:
                evidence[given] = Evidence(None, is_last=True)
        return mark_working_bot(scheme, evidence, is_late=row.grade.late)


def _sat_out(tournament: Tournament, entrant: Entrant) -> str:
    divisions = [division.terms for division in tournament.current_divisions]
    skipped = [terms.name for terms in divisions if not entrant.plays(terms.game, terms.seats)]
    return f"its bot.toml leaves out {listed(skipped)}, and all of that counts as lost" if skipped else ""
