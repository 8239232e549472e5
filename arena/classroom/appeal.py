"""How one person's grade came about, for a teacher who answers an appeal."""

from collections.abc import Iterator
from datetime import tzinfo

from arena.base.columns import table
from arena.base.text import one_line
from arena.base.timestamps import shown_in
from arena.classroom.counting import latest_of
from arena.classroom.exceptions import Finder
from arena.classroom.grades import Graded, Grades
from arena.model.tournament import Tournament
from arena.store import matches, zones
from arena.store.assignments import HandIn
from arena.store.home import Home

_MOST_LOSSES = 12


def rows_of(grades: Grades, given: str) -> list[Graded]:
    """Return the row of the person with this id or name, or the rows of this team."""
    finder = Finder([row.student for row in grades.rows])
    return [grades.rows[index] for index in finder.rows_of(given)]


def appeal_text(home: Home, tournament: Tournament, rows: list[Graded], program: str) -> str:
    row = rows[0]
    grade = row.grade
    about = ["; ".join(member.person.shown_as for member in rows)]
    if grade.team:
        about.append(f"team {grade.team}")
    if grade.bot:
        about.append(f"bot {grade.bot}")
    status = f"Status: {grade.status}"
    if grade.reason:
        status += f". Reason: {grade.reason}"
    zone = zones.shown_in(home, tournament.name)
    head = [", ".join(filter(None, about)), status, *_terms(tournament, row, zone)]
    sections = [
        [one_line(line) for line in head],
        list(_versions(row, zone)),
        mark_lines(row),
        list(_losses(home, tournament, row, program)),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def mark_lines(row: Graded) -> list[str]:
    grade = row.grade
    if not grade.parts and grade.mark is None:
        return []
    unsettled = "" if grade.settled else " (not settled: the next run could give another)"
    head = "No mark yet" if grade.mark is None else f"Mark: {grade.mark:g}{unsettled}"
    return [head, *(one_line(f"  {part}") for part in grade.parts)]


def _terms(tournament: Tournament, row: Graded, zone: tzinfo) -> Iterator[str]:
    for key, time in (("Since", tournament.since), ("Deadline", tournament.deadline)):
        if time:
            yield f"{key}: {shown_in(zone, time)}"
    for override in dict.fromkeys([row.student.work.exception, *row.student.overrides]):
        granted = []
        if override.deadline:
            granted.append(f"a deadline of {shown_in(zone, override.deadline)}")
        if override.version:
            granted.append(f"version {override.version}")
        if override.points is not None:
            granted.append(f"{override.points:+g} points")
        if override.mark is not None:
            granted.append(f"a mark of {override.mark:g}")
        if granted:
            reason = f" ({override.reason})" if override.reason else ""
            yield f"Exception: {', '.join(granted)}{reason}"


def _versions(row: Graded, zone: tzinfo) -> Iterator[str]:
    versions = row.student.work.numbered()
    cells = [
        [number, hand_in.version or "not taken", _when(hand_in, zone), _outcome(row, hand_in)]
        for number, hand_in in versions.items()
    ]
    if cells:
        yield table(cells, ["version", "files", "handed in", "outcome"])


def _when(hand_in: HandIn, zone: tzinfo) -> str:
    if hand_in.is_timed:
        return shown_in(zone, hand_in.at)
    by_mark = {"late": "unknown, marked late", "on-time": "unknown, not marked late", "": "unknown"}
    return by_mark[hand_in.site_mark]


def _outcome(row: Graded, hand_in: HandIn) -> str:
    work, counts = row.student.work, row.hand_in
    if hand_in not in work.allowed:
        return "the exception names another"
    if hand_in not in work.eligible:
        return 'before "since"'
    if hand_in.status == "failed":
        return "failed its check"
    if hand_in.status == "unclear" or hand_in in work.rivals:
        return "waits for you"
    is_graded = counts and (hand_in.source_hash, hand_in.at) == (counts.source_hash, counts.at)
    if is_graded and row.grade.status != "late":
        return "counts, as late" if row.grade.late else "counts"
    if hand_in not in work.admitted and work.is_late(hand_in):
        return "late"
    is_later = counts and latest_of([counts, hand_in]) != counts
    return "has not played" if is_later else "replaced by a later one"


def _losses(home: Home, tournament: Tournament, row: Graded, program: str) -> Iterator[str]:
    if row.entrant is None:
        return
    own = row.entrant.id
    found = []
    for division in tournament.current_divisions:
        for played in division.tables:
            if own not in played.entrants:
                continue
            others = [tournament.entrants[other] for other in played.entrants if other != own]
            if not all(other.is_current for other in others):
                continue
            where = f"against {', '.join(other.name for other in others)} in {division.terms.name}"
            for forfeit in played.forfeits:
                if forfeit.entrant_id == own:
                    found.append((forfeit.first_match, f"by {forfeit.kind}, {where}"))
            first_loss = matches.first_loss(home, played, played.entrants.index(own))
            if first_loss:
                found.append((first_loss, where))
    if found:
        yield "Lost matches, the first of each kind:"
        yield from (f"  {program} replay {match}  # {why}" for match, why in found[:_MOST_LOSSES])
        yield f"  {program} export {tournament.name} --bot {row.entrant.name}  # every match"
