"""How one person's grade came about, for a teacher who answers an appeal."""

from collections.abc import Iterator

from arena.base.columns import table
from arena.base.text import one_line
from arena.base.timestamps import timestamp, to_the_minute
from arena.classroom.grades import Graded, Grades
from arena.model.tournament import Tournament
from arena.store import matches, people
from arena.store.home import Home
from arena.store.roster import Submission
from arena.submissions.owners.claims import Owned
from arena.submissions.owners.exceptions import numbered_versions
from arena.submissions.owners.finding import require_owners

_MOST_LOSSES = 12


def rows_of(grades: Grades, given: str) -> list[Graded]:
    """Return the row of the person with this id or name, or the rows of this team."""
    found = require_owners([Owned(row.person, row.listing) for row in grades.rows], given)
    return [row for row in grades.rows if Owned(row.person, row.listing) in found]


def appeal_text(home: Home, tournament: Tournament, rows: list[Graded], program: str) -> str:
    row, grade = rows[0], rows[0].grade
    who = "; ".join(each.person.shown_as for each in rows)
    about = ", ".join(
        filter(None, [who, grade.team and f"team {grade.team}", grade.bot and f"bot {grade.bot}"])
    )
    lines = [about, f"Status: {grade.status}" + (f". Reason: {grade.reason}" if grade.reason else "")]
    sections = [
        [*map(one_line, [*lines, *_terms(tournament, row)])],
        [*_versions(home, tournament, row)],
        mark_lines(row),
        [*_losses(home, tournament, row, program)],
    ]
    return "\n\n".join("\n".join(each) for each in sections if each)


def mark_lines(row: Graded) -> list[str]:
    grade = row.grade
    if grade.mark is None:
        return []
    unsettled = "" if grade.settled else " (not settled: more deals could give another)"
    return [f"Mark: {grade.mark:g}{unsettled}", *(one_line(f"  {part}") for part in grade.parts)]


def _terms(tournament: Tournament, row: Graded) -> Iterator[str]:
    for key, time in (("Since", tournament.since), ("Deadline", tournament.deadline)):
        if time:
            yield f"{key}: {to_the_minute(time)} UTC"
    if excuse := row.excuse:
        granted = [
            excuse.deadline and f"a deadline of {to_the_minute(timestamp(excuse.deadline))} UTC",
            excuse.version and f"version {excuse.version}",
        ]
        yield f"Exception: {', '.join(map(str, filter(None, granted)))}" + (
            f" ({excuse.reason})" if excuse.reason else ""
        )


def _versions(home: Home, tournament: Tournament, row: Graded) -> Iterator[str]:
    if row.listing is None or row.submission is None:
        return
    # The row's own listing lacks the versions that an exception leaves out.
    stored = next(bot for bot in people.records_of(home, tournament).bots if bot.id == row.listing.id)
    as_counted = {each.id: each for each in row.listing.submissions}
    counts = row.submission.source_hash, row.submission.submitted_at

    def outcome(version: Submission) -> str:
        if version.id not in as_counted:
            return "the exception names another"
        if version.submitted_at < (tournament.since or ""):
            return 'before "since"'
        if version.status == "failed":
            return "failed its check"
        if (version.source_hash, version.submitted_at) == counts and row.grade.status != "late":
            return "counts, as late" if row.grade.late else "counts"
        if as_counted[version.id].is_late(tournament.window.deadline):
            return "late"
        return (
            "has not played"
            if row.submission and version.order > row.submission.order
            else "replaced by a later one"
        )

    marks = {"late": "unknown, marked late", "on-time": "unknown, not marked late", "untimed": "unknown"}
    cells = [
        [number, each.version or "not taken", marks.get(each.mark, each.when), outcome(each)]
        for number, each in numbered_versions(stored).items()
    ]
    yield table(cells, ["version", "files", "handed in", "outcome"])


def _losses(home: Home, tournament: Tournament, row: Graded, program: str) -> Iterator[str]:
    if row.entrant is None:
        return
    own, found = row.entrant.id, []
    for division in tournament.current_divisions:
        for each in (each for each in division.tables if own in each.entrants):
            others = [tournament.entrants[other] for other in each.entrants if other != own]
            if not all(other.is_current for other in others):
                continue
            where = f"against {', '.join(other.name for other in others)} in {division.terms.name}"
            found += [
                (lost.first_match, f"by {lost.kind}, {where}")
                for lost in each.forfeits
                if lost.entrant_id == own
            ]
            if match := matches.first_loss(home, each, each.entrants.index(own)):
                found.append((match, where))
    if found:
        yield "Lost matches, the first of each kind:"
        yield from (f"  {program} replay {match}  # {why}" for match, why in found[:_MOST_LOSSES])
        yield f"  {program} export {tournament.name} --bot {row.entrant.name}  # every match"
