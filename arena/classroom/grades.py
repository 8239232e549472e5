"""Grades: one row for each person of a class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Literal, NamedTuple

from arena.base.errors import BadInput, located
from arena.base.text import counted, listed, one_line, some_of
from arena.boards.against import Key, shares_against_one
from arena.boards.rated import Rated, Row, tournament_boards
from arena.bots.names import name_key
from arena.classroom.marks import (
    Marked,
    Part,
    advice_on_deals,
    growth_for_verdict,
    mark_working_bot,
    verdict_of,
)
from arena.model.grading import Excuse, Scheme, opponent_named
from arena.model.parts import Disqualification, Entrant
from arena.model.tournament import Tournament
from arena.rating.score import Score
from arena.rating.sequential import Verdict
from arena.store import grading, people
from arena.store.home import Home
from arena.store.people import Person
from arena.store.roster import Listing, Submission
from arena.submissions.owners.claims import Owned, owners
from arena.submissions.owners.exceptions import Counted, count_work
from arena.submissions.owners.matching import unmatched_text
from arena.submissions.submission import findings_of

Status = Literal["ok", "missing", "failed", "late", "disqualified", "retired"]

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
    person: Person
    listing: Listing | None = None
    submission: Submission | None = None
    """The version that played, or else the latest."""
    entrant: Entrant | None = None
    disqualified: Disqualification | None = None
    is_waiting: bool = False
    """Whether the person's latest work has not played yet."""
    excuse: Excuse | None = None
    is_in_doubt: bool = False
    """Whether the person has no bot, although one may be theirs."""


class Grades(NamedTuple):
    rows: list[Graded]
    boards: list[Rated]
    against: str | None
    remarks: list[str]
    scheme: Scheme | None


def grade_class(home: Home, tournament: Tournament, against: str | None = None) -> Grades:
    with home.reading():
        boards = tournament_boards(tournament)
        entrants = tournament.current_entrants
        terms = grading.of_tournament(home, tournament)
        work = count_work(people.records_of(home, tournament), terms, tournament.window)
        owned, unmatched = owners(work.records, *tournament.window)
        if not owned:
            raise BadInput(f"{home.path} holds no class. Enter one with `arena submit --each`.")
        standings = {_key(row.bot, row.version): row for row in boards[-1].board.rows}
        rows = [_with_terms(_grade(home, tournament, each, entrants, standings), work) for each in owned]
    missing = tournament.missing
    remarks = [unmatched_text([(claim.sender, claim.found) for claim in unmatched])] if unmatched else []
    if missing:
        remarks.append(
            f"{tournament.name} is missing {counted(missing, 'match')}, so these grades are not final."
        )
    if unclear := [one_line(row.person.name or row.person.id) for row in rows if row.is_in_doubt]:
        remarks.append(f"It is not clear which hand-in counts for {some_of(unclear)}. Their rows say why.")
    waiting = sum(row.is_waiting for row in rows)
    if waiting:
        hint = "Play it in a new tournament." if tournament.closed_at else "Run again."
        remarks.append(f"The latest work of {counted(waiting, 'person', 'people')} has not played. {hint}")
    scores = _Scores(tournament, boards, standings, work.records.bots)
    opponent = None
    if against is not None:
        with located("--against"):
            opponent = scores.opponent(against)
        rows = [_judged(row, scores.of(row, opponent), opponent) for row in rows]
        remarks.append(_undecided(rows, scores, opponent))
    if terms.marks:
        with located("[marks]"):
            opponents = {given: scores.opponent(given) for given in terms.marks.opponents}
        marked = [_marked(row, terms.marks, scores, opponents) for row in rows]
        rows = [
            row._replace(grade=replace(row.grade, mark=each.mark, parts=each.parts, settled=each.settled))
            for row, each in zip(rows, marked, strict=True)
        ]
        unsettled = [each for each in marked if not each.settled]
        advice = scores.advice([each.growth for each in unsettled if each.growth], opponents.values())
        remarks.append(f"Not settled: {len(unsettled)} of {counted(len(rows), 'mark')}.{advice}")
    return Grades(rows, boards, opponent.name if opponent else None, remarks, terms.marks)


def _key(name: str, version: str) -> Key:
    return name_key(name), version


class _Scores:
    """Each bot's score against the teacher's bots."""

    def __init__(
        self,
        tournament: Tournament,
        boards: Sequence[Rated],
        standings: dict[Key, Row],
        bots: Sequence[Listing],
    ) -> None:
        self._tournament, self._standings = tournament, standings
        self._strangers = {bot.id for bot in bots if bot.is_sent_in}
        divisions = [each.results for each in boards if each.results]
        self._shares = cache(lambda name, version: shares_against_one(divisions, _key(name, version)))

    def opponent(self, given: str) -> Entrant:
        entrants = self._tournament.current_entrants
        name, _, version = given.partition("@")
        possible = [each for each in entrants if each.is_opponent]
        if not possible:
            possible = entrants if version else self._without_strangers(entrants, name)
        by_name = {each.name: each for each in possible if each.version.startswith(version.lower())}
        found = by_name[opponent_named(name, by_name)]
        if (row := self._standings[_key(found.name, found.version)]).status == "disqualified":
            raise BadInput(f"{found.name} is disqualified ({row.reason}). Fix it, and run again.")
        return found

    def _without_strangers(self, entrants: Sequence[Entrant], name: str) -> list[Entrant]:
        """Students choose their bots' names, so a name alone never means a hand-in or an upload."""
        named = [each for each in entrants if name_key(each.name) == name_key(name)]
        if named and all(each.bot_id in self._strangers for each in named):
            raise BadInput(
                f"{named[0].name} is a hand-in or an upload. If you mean it, name its version: "
                f"{named[0].name}@{named[0].version[:7]}."
            )
        return [each for each in entrants if each.bot_id not in self._strangers]

    def of(self, row: Graded, opponent: Entrant) -> Score | None:
        shares = self._shares(opponent.name, opponent.version)
        own = shares.get(_key(row.entrant.name, row.entrant.version)) if row.entrant else None
        return own.score() if own else None

    def advice(self, growths: Sequence[float], opponents: Iterable[Entrant]) -> str:
        """Return a sentence on how many deals would settle these results, or ""."""
        shares = (share for each in opponents for share in self._shares(each.name, each.version).values())
        if any(each.has_repeats for each in shares):
            return " Some bots played the same match again and again, and that counts once."
        deals = min(each.deals for each in self._tournament.current_divisions)
        return "" if self._tournament.closed_at else advice_on_deals(growths, deals)


def _with_terms(row: Graded, work: Counted) -> Graded:
    """Return the row with its exception, and as late if it played only by the terms for late work."""
    if row.listing is None:
        return row
    excuse, grade = work.excuses.get(row.listing.id), row.grade
    reason = grade.reason or (
        f"version {excuse.version} counts, by an exception" if excuse and excuse.version else None
    )
    late = grade.late or row.listing.id in work.late
    return row._replace(grade=replace(grade, reason=reason, late=late), excuse=excuse)


def _marked(row: Graded, scheme: Scheme, scores: _Scores, opponents: dict[str, Entrant]) -> Marked:
    grade, is_pending = row.grade, row.submission is not None and row.submission.status == "pending"
    if row.is_in_doubt:
        return Marked([Part("waiting", 0, "it is not clear which hand-in counts")], settled=False)
    if is_pending and grade.status == "ok":
        return Marked([Part("waiting", 0, "its check has not ended")], settled=False)
    if grade.status != "ok":
        return Marked([Part(grade.status, 0, "only a bot that takes part gets points")])
    met = {given: score for given, each in opponents.items() if (score := scores.of(row, each))}
    marked = mark_working_bot(scheme, met, is_late=grade.late)
    return marked._replace(settled=marked.settled and not row.is_waiting)


def _grade(
    home: Home, tournament: Tournament, owned: Owned, entrants: list[Entrant], standings: dict[Key, Row]
) -> Graded:
    person, listing, doubt = owned
    grade = Grade(person.id or None, person.name, person.team or None)
    if listing is None:
        return Graded(
            replace(grade, reason=doubt or "no file was handed in"), person, is_in_doubt=bool(doubt)
        )
    deadline, since = tournament.window
    latest, entrant = max(listing.submissions, key=lambda each: each.order), _entrant_of(listing, entrants)
    played = [each for each in listing.submissions if entrant and each.source_hash == entrant.source_hash]
    seeded = tournament.seeds
    # The same files may have come both in time and late.
    counts = max(played, key=lambda each: (not each.is_late(deadline), each.order), default=latest)
    grade = replace(grade, bot=listing.name, late=counts.is_late(deadline))
    if listing.is_retired and not (played and tournament.closed_at):
        grade = replace(grade, status="retired", reason="it is retired")
    elif entrant and played:
        row = standings[_key(entrant.name, entrant.version)]
        may_change = not (tournament.closed_at or entrant.id in seeded)
        reason = row.reason if row.status == "disqualified" else _sat_out(tournament, entrant) or row.reason
        later, is_waiting = _about_later(home, latest, counts, deadline, is_open=may_change)
        out = (each.disqualified.get(entrant.id) for each in tournament.current_divisions)
        status: Status = "disqualified" if row.status == "disqualified" else "ok"
        grade = replace(grade, status=status, reason=reason or later, forfeits=row.forfeits, mu=row.mu)
        return Graded(
            grade, person, listing, counts, entrant, next(filter(None, out), None), is_waiting and not reason
        )
    elif due := listing.current(deadline, since) or listing.latest("pending", deadline, since):
        reason = _NOT_PLAYED if due.status == "passed" else f"its check has not ended, so {_NOT_PLAYED}"
        is_waiting = tournament.admits != "listed" and not (tournament.format.is_seeded and seeded)
        if tournament.source_id and tournament.admits == "listed":
            reason = "it did not qualify"
        elif tournament.closed_at or not is_waiting:
            reason = f"it is not among the entrants of {tournament.name}"
        return Graded(
            replace(grade, status="ok", reason=reason, late=due.is_late(deadline)),
            person,
            listing,
            due,
            is_waiting=is_waiting,
        )
    elif late := listing.current(None, since):
        came, due_at = (
            f"{at[:19].replace('T', ' ')} UTC" for at in (late.submitted_at, tournament.deadline or "")
        )
        reason = "it is marked late" if late.mark else f"it came at {came}, after the deadline of {due_at}"
        return Graded(replace(grade, status="late", reason=reason, late=True), person, listing, late)
    elif since and datetime.fromisoformat(latest.submitted_at) < since:
        return Graded(replace(grade, bot=None, reason='nothing was handed in from "since" on'), person)
    else:
        grade = replace(grade, status="failed", reason=_failure(home, latest))
    return Graded(grade, person, listing, latest)


def _entrant_of(listing: Listing, entrants: Sequence[Entrant]) -> Entrant | None:
    """Return the bot's entrant, or None. If it is entered several times, prefer the entrant with its name."""
    own = [each for each in entrants if each.bot_id == listing.id]
    return max(own, key=lambda each: name_key(each.name) == name_key(listing.name), default=None)


def _sat_out(tournament: Tournament, entrant: Entrant) -> str:
    divisions = [each.terms for each in tournament.current_divisions]
    skipped = [terms.name for terms in divisions if not entrant.plays(terms.game, terms.seats)]
    return f"its bot.toml leaves out {listed(skipped)}, and all of that counts as lost" if skipped else ""


def _failure(home: Home, submission: Submission) -> str:
    findings = findings_of(home, submission)
    return findings.summary if findings else "its check has not ended"


def _about_later(
    home: Home, latest: Submission, counts: Submission, deadline: datetime | None, *, is_open: bool
) -> tuple[str | None, bool]:
    """Return why the latest version is not the one that played, and whether the next run will play it."""
    if latest.source_hash == counts.source_hash:
        return None, False
    if deadline and latest.is_late(deadline):
        return "an earlier version played, since the latest came late", False
    if latest.status == "failed":
        return f"an earlier version played, since a later one failed: {_failure(home, latest)}", False
    return (
        f"there is a later version, and {_NOT_PLAYED}" if is_open else "a later version did not play",
        is_open,
    )


def _judged(row: Graded, score: Score | None, opponent: Entrant) -> Graded:
    if row.grade.status != "ok":
        return row
    if score is None:
        reason = row.grade.reason or f"it has no match against {opponent.name}"
        return row._replace(grade=replace(row.grade, verdict="undecided", reason=reason))
    interval = round(score.interval[0], 6), round(score.interval[1], 6)
    judged = replace(row.grade, score=round(score.score, 6), interval=interval, verdict=verdict_of(score))
    return row._replace(grade=judged)


def _undecided(rows: Sequence[Graded], scores: _Scores, opponent: Entrant) -> str:
    judged = [row for row in rows if row.grade.verdict]
    undecided = [scores.of(row, opponent) for row in judged if row.grade.verdict == "undecided"]
    advice = scores.advice([growth_for_verdict(each) for each in undecided if each], [opponent])
    return f"Undecided: {len(undecided)} of {counted(len(judged), 'verdict')}.{advice}"
