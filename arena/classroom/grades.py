"""Grades: one row for each person of a class."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from typing import Literal, NamedTuple

from arena.base.columns import as_csv, table
from arena.base.errors import BadInput
from arena.base.text import counted, listed, quoted, suggestion
from arena.boards.against import Key, shares_against_one
from arena.boards.rated import Rated, Row, tournament_boards
from arena.bots.names import folded, name_key
from arena.classroom.class_list import LAST_COLUMN
from arena.model.parts import Disqualification, Entrant
from arena.model.tournament import Tournament
from arena.rating.score import Shares
from arena.rating.sequential import DEFAULT_MARGIN, Verdict
from arena.store import people
from arena.store.home import Home
from arena.store.people import Person
from arena.store.roster import Listing, Submission
from arena.submissions.owners.claims import Owned, owners
from arena.submissions.owners.matching import unmatched_text
from arena.submissions.submission import findings_of

Status = Literal["ok", "missing", "failed", "late", "disqualified", "retired"]

_NOT_PLAYED = "it has not played yet"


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


class Grades(NamedTuple):
    rows: list[Graded]
    boards: list[Rated]
    against: str | None
    remarks: list[str]


def grade_class(home: Home, tournament: Tournament, against: str | None = None) -> Grades:
    with home.reading():
        boards = tournament_boards(tournament)
        entrants = tournament.current_entrants
        owned, unmatched = owners(
            people.closed_records(home, tournament) or people.records(home), *tournament.window
        )
        if not owned:
            raise BadInput(f"{home.path} holds no class. Enter one with `arena submit --each`.")
        standings = {_key(row.bot, row.version): row for row in boards[-1].board.rows}
        rows = [_grade(home, tournament, each, entrants, standings) for each in owned]
    missing, deals = tournament.missing, min(each.deals for each in tournament.current_divisions)
    remarks = [unmatched_text([(claim.sender, claim.found) for claim in unmatched])] if unmatched else []
    if missing:
        remarks.append(
            f"{tournament.name} is missing {counted(missing, 'match')}, so these grades are not final."
        )
    waiting = sum(row.is_waiting for row in rows)
    if waiting:
        hint = "Play it in a new tournament." if tournament.closed_at else "Run again."
        remarks.append(f"The latest work of {counted(waiting, 'person', 'people')} has not played. {hint}")
    if against is None:
        return Grades(rows, boards, None, remarks)
    opponent = _opponent(entrants, against, standings)
    divisions = [each.results for each in boards if each.results]
    shares = shares_against_one(divisions, _key(opponent.name, opponent.version))
    rows = [_judged(row, shares, opponent) for row in rows]
    return Grades(rows, boards, opponent.name, [*remarks, *_undecided(rows, deals, shares)])


def _key(name: str, version: str) -> Key:
    return name_key(name), version


def _opponent(entrants: Sequence[Entrant], given: str, standings: dict[Key, Row]) -> Entrant:
    """Return the opponent that `given` names: by its name, or by its path in the tournament file."""
    possible = [each for each in entrants if each.is_opponent] or entrants
    names = (name_key(given), name_key(given.rstrip("/").rpartition("/")[2].partition(".")[0]))
    found = next((each for name in names for each in possible if name_key(each.name) == name), None)
    if found is None:
        hint = suggestion(given, (each.name for each in possible))
        raise BadInput(f"--against: nobody played against {quoted(given)} here. {hint}")
    if (row := standings[_key(found.name, found.version)]).status == "disqualified":
        raise BadInput(f"--against: {found.name} is disqualified ({row.reason}). Fix it, and run again.")
    return found


def _grade(
    home: Home, tournament: Tournament, owned: Owned, entrants: list[Entrant], standings: dict[Key, Row]
) -> Graded:
    person, listing, doubt = owned
    grade = Grade(person.id or None, person.name, person.team or None)
    if listing is None:
        return Graded(replace(grade, reason=doubt or "no file was handed in"), person)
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
        elif not is_waiting:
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


def _judged(row: Graded, shares: dict[Key, Shares], opponent: Entrant) -> Graded:
    if row.grade.status != "ok":
        return row
    own = shares.get(_key(row.entrant.name, row.entrant.version)) if row.entrant else None
    if own is None:
        reason = row.grade.reason or f"it has no match against {opponent.name}"
        return row._replace(grade=replace(row.grade, verdict="undecided", reason=reason))
    score, (low, high), _ = own.score()
    verdict: Verdict = (
        "stronger" if low > 0.5 else "not-stronger" if high < 0.5 + DEFAULT_MARGIN else "undecided"
    )
    interval = round(low, 6), round(high, 6)
    return row._replace(grade=replace(row.grade, score=round(score, 6), interval=interval, verdict=verdict))


def _undecided(rows: Sequence[Graded], deals: int, shares: dict[Key, Shares]) -> Iterator[str]:
    judged = [row.grade for row in rows if row.grade.verdict]
    undecided = [grade for grade in judged if grade.verdict == "undecided"]
    sentence = f"Undecided: {len(undecided)} of {counted(len(judged), 'verdict')}."
    # An interval shrinks with the square root of the number of deals. The verdict is decided once the
    # interval is above 0.5, or below 0.5 plus the margin.
    factors = sorted(
        ((each.interval[1] - each.interval[0]) / 2 / max(each.score - 0.5, 0.5 + DEFAULT_MARGIN - each.score))
        ** 2
        for each in undecided
        if each.interval and each.score is not None
    )
    if any(each.has_repeats for each in shares.values()):
        sentence += " Some bots played the same match again and again, and that counts once."
    elif factors:
        needed = deals * max(1.5, factors[len(factors) * 2 // 3])
        step = 10 ** max(0, int(math.log10(needed)) - 1)
        sentence += (
            f" If their scores hold, about {math.ceil(needed / step) * step:,} deals in place of {deals:,}"
            " would settle most of them: raise `deals`, and run again."
        )
    yield sentence


def grades_csv(rows: Sequence[Graded]) -> str:
    """Return the grades as CSV. The class list's columns come first, so that a gradebook knows each row."""
    theirs = list(rows[0].person.columns)
    ours = [each.name for each in fields(Grade) if each.name not in map(folded, theirs)]
    headers = sorted([*theirs, *ours], key=lambda header: folded(header) == LAST_COLUMN)
    cells = [{**asdict(row.grade), "late": str(row.grade.late).lower(), **row.person.columns} for row in rows]
    return as_csv([[each.get(header) for header in headers] for each in cells], headers)


def grades_table(grades: Grades) -> str:
    rows = []
    for grade, *_ in grades.rows:
        score = "" if grade.score is None else f"{grade.score:.1%}"
        rows.append(
            {
                "id": grade.id or "",
                "name": grade.name,
                "team": grade.team or "",
                "bot": grade.bot or "",
                "status": grade.status + (", late" if grade.late and grade.status != "late" else ""),
                "forfeits": grade.forfeits or "",
                "mu": "" if grade.mu is None else f"{grade.mu:.1f}",
                f"against {grades.against}": score,
                "interval": listed((f"{end:.1%}" for end in grade.interval or ()), "to"),
                "verdict": grade.verdict or "",
                "reason": textwrap.shorten(grade.reason or "", 110, placeholder="…"),
            }
        )
    headers = [header for header in rows[0] if any(row[header] for row in rows)]
    right = ["forfeits", "mu", f"against {grades.against}"]
    return table([[row[header] for header in headers] for row in rows], headers, right=right)
