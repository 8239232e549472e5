"""What closing a tournament means for its class, and what may still change afterwards."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from arena.base.errors import BadInput
from arena.base.text import one_line, some_of
from arena.classroom.counting import assignment_of, plain_bots, roll_of, stored_terms
from arena.classroom.exceptions import read_exceptions
from arena.classroom.hand_ins import repeated_by, sent_as
from arena.classroom.joining import borrow, latest_with_work
from arena.classroom.scheme import keep_scheme, require_opponents, scheme_in
from arena.model.tournament import Tournament
from arena.store import assignments, people, tournaments
from arena.store.assignments import LOOSE, Override
from arena.store.home import Home
from arena.tournament.file import find_file, read_file
from arena.tournament.planning import plan_without_bots


def outstanding(home: Home, tournament: Tournament) -> Iterator[str]:
    """Yield a short description of each hand-in that came in time, and that closing would leave out."""
    assignment = assignments.find(home, tournament.name)
    if assignment is None or assignment.is_borrowing or tournament.format.is_seeded:
        return
    entered = {(entrant.bot_id, entrant.source_hash) for entrant in tournament.current_entrants}
    is_for_all = tournament.admits != "listed"
    works = {id(student.work.hand_ins): student.work for student in roll_of(home, tournament).students}
    for work in works.values():
        undecided, counts = work.undecided, work.counts
        if undecided and undecided.key and undecided.status == "pending":
            yield f"{undecided.bot}@{undecided.version} is still being checked"
        elif counts and counts.key and is_for_all and (counts.bot_id, counts.source_hash) not in entered:
            yield f"{counts.bot}@{counts.version} has passed its check, and has not been entered"

    loose = assignments.find(home, LOOSE)
    if loose and tournament.deadline and assignment == latest_with_work(home, but=LOOSE):
        stored = assignments.hand_ins(home, assignment)
        for hand_in in assignments.hand_ins(home, loose):
            own = [known for known in stored if sent_as(known) == sent_as(hand_in)]
            if not (repeated_by(hand_in, own) or hand_in.is_late(tournament.window.deadline)):
                yield f"{hand_in.bot}@{hand_in.version} came without --for, and no run has taken it"


def require_settled(home: Home, tournament: Tournament) -> None:
    if stored_terms(home, tournament.name).scheme is None or not roll_of(home, tournament).students:
        return
    from arena.classroom.grades import grade_class

    unsettled = grade_class(home, tournament).unsettled
    if unsettled:
        raise BadInput(
            f"the marks of {some_of(unsettled)} are not settled. `arena grades {tournament.name}` says what "
            "they wait for. To close it as it is, add --force."
        )


def fix_class(home: Home, tournament: Tournament) -> None:
    """Store all that the tournament's grades rest on, so that nothing that comes later changes them."""
    graded = assignment_of(home, tournament)
    own = assignments.find(home, tournament.name)
    has_list = graded and people.participants(home, graded.id)
    plain = [] if has_list else plain_bots(home)
    if not (graded or plain):
        return
    own = own or assignments.create(home, tournament.name)
    if graded and graded != own:
        own = borrow(home, own, graded)
    for version in plain:
        assignments.add_hand_in(home, replace(version, assignment_id=own.id))
    assignments.fix_at_close(home, own)


def revise_closed_marks(home: Home, given: str, name: str | None) -> str:
    """If the file's tournament is closed and its marks have changed, store them and return its name.

    Those are [marks], and the `points` and the `mark` of each exception.
    """
    path = find_file(given)
    settings = read_file(path)
    shown_as = one_line(str(path))
    stored = tournaments.find(home, name or settings.name or "")
    assignment = assignments.find(home, stored.name) if stored else None
    if not (stored and stored.closed_at and assignment and settings.marks):
        return ""
    plan = plan_without_bots(home, settings.model_copy(update={"name": stored.name}), shown_as, path.parent)
    # With other dates, this is the next assignment's file, and must not change the marks of the last one.
    if stored.window != plan.window:
        return ""
    before = stored_terms(home, stored.name)
    scheme = scheme_in(settings, plan)
    assert scheme
    scheme = replace(scheme, max_deals=before.scheme.max_deals if before.scheme else {})
    settings.exceptions = {
        who: table.model_copy(update={"deadline": None, "version": None})
        for who, table in settings.exceptions.items()
        if table.points is not None or table.mark is not None
    }
    decided = read_exceptions(roll_of(home, stored).students, settings, plan, shown_as)
    granted = [
        replace(override, points=None, mark=None)
        for override in before.overrides
        if override.deadline or override.version
    ]
    if scheme == before.scheme and _decisions(decided) == _decisions(before.overrides):
        return ""
    entrants = [entrant for entrant in tournaments.entrants(home, stored).values() if entrant.is_current]
    opponents = [entrant for entrant in entrants if entrant.is_opponent] or entrants
    require_opponents(scheme, [entrant.name for entrant in opponents], shown_as)
    with home.writing():
        keep_scheme(home, assignment, scheme)
        assignments.set_overrides(home, assignment, [*granted, *decided])
    return stored.name


def _decisions(overrides: Sequence[Override]) -> set[object]:
    deciding = [
        override for override in overrides if override.points is not None or override.mark is not None
    ]
    return {(override.owner_id, override.bot_id, override.points, override.mark) for override in deciding}
