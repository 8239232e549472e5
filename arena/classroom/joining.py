"""Which assignment hand-ins go to: the one that `--for` names, or the first that runs after them."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from arena.base.text import counted
from arena.classroom.changes import changes_by_list, changes_by_work, is_other_worksheet
from arena.classroom.counting import Terms, read_roll
from arena.classroom.hand_ins import Intake, sent_as
from arena.classroom.lists import set_list
from arena.model.people import Participant
from arena.store import assignments, people, roster, tournaments
from arena.store.assignments import LOOSE, Assignment, HandIn
from arena.store.home import Home


def is_closed(home: Home, assignment: Assignment) -> bool:
    tournament = tournaments.find(home, assignment.name)
    return bool(tournament and tournament.closed_at)


def latest_with_work(home: Home, *, but: str | None = None) -> Assignment | None:
    """Return the newest assignment that has hand-ins of its own."""
    others = [assignment for assignment in assignments.with_own_work(home) if assignment.name != but]
    return others[-1] if others else None


def open_for_work(home: Home, name: str) -> Assignment:
    """Return the assignment of this name, ready for hand-ins of its own. A new one gets the latest list."""
    latest = assignments.with_latest_list(home)
    assignment = assignments.find(home, name) or assignments.create(home, name)
    if assignment.is_borrowing:
        assignments.drop_hand_ins(home, assignments.hand_ins(home, assignment))
        people.set_participants(home, assignment.id, [])
        assignment = assignments.update(home, replace(assignment, is_borrowing=False, source_id=None))
    has_begun = people.participants(home, assignment.id) or assignments.hand_ins(home, assignment)
    if latest and not has_begun:
        listed = people.participants(home, latest.id)
        if latest.name != LOOSE:
            listed = _without_news(listed)
        people.set_participants(home, assignment.id, listed)
    return assignment


def _without_news(listed: Sequence[Participant]) -> list[Participant]:
    """Return a list without what it says about one assignment's hand-ins and grades."""
    kept = []
    for member in listed:
        form = replace(member.row.form, grade_header="")
        row = replace(member.row, handed_in_at="", is_marked_late=False, form=form)
        kept.append(member._replace(row=row))
    return kept


def replace_list(
    home: Home, assignment: Assignment, listed: Sequence[Participant], terms: Terms
) -> list[str]:
    """Give an assignment a new class list. Return what the teacher has to agree to."""
    before = read_roll(home, assignment, terms).students
    set_list(home, assignment, listed)
    after = read_roll(home, assignment, terms).students
    changes = changes_by_list(before, after)
    where = f" in {assignment.name}" if assignment.name else ""
    warnings = [f"The new class list changes whose work counts{where}:", *changes] if changes else []
    if any(student.work.hand_ins for student in before) and is_other_worksheet(before, after):
        warnings.append(
            f"Its participants have other numbers{where}, so it may be another assignment's worksheet."
        )
    return warnings


def join_loose(home: Home, name: str, terms: Terms, note: Callable[[str], None]) -> list[str]:
    """Give this assignment what was submitted without `--for`. Return what the teacher has to agree to."""
    loose = assignments.find(home, LOOSE)
    existing = assignments.find(home, name)
    if loose is None:
        return []
    arrived = assignments.hand_ins(home, loose)
    has_own_work = existing in assignments.with_own_work(home)
    if not (arrived or has_own_work) and latest_with_work(home):
        # A list alone is for a tournament that will have hand-ins of its own.
        return []
    listed = people.participants(home, loose.id)
    before = read_roll(home, existing, terms).students if existing else []
    has_own_list = existing and not existing.is_borrowing and people.participants(home, existing.id)
    assignment = open_for_work(home, name)
    warnings = []
    if not (has_own_work or has_own_list):
        people.set_participants(home, assignment.id, listed)
    elif loose.new_list:
        changes = replace_list(home, assignment, listed, terms)
        if loose.new_list != "agreed":
            warnings += changes
        before = read_roll(home, assignment, terms).students

    if has_own_work and _is_other_download(assignments.hand_ins(home, assignment), arrived, terms):
        warnings.append(
            f"The hand-ins that came without --for are all late for {name}, and repeat none of its own."
        )
    assignments.drop(home, loose)
    added = _add_all(home, Intake(home, assignment), arrived)
    if added:
        note(f"{counted(added, 'hand-in')} that came without --for joined {name}.")
    changes = changes_by_work(before, read_roll(home, assignment, terms).students)
    if changes:
        warnings += [
            f"Hand-ins that came without --for would replace work in {name}, and may be late:",
            *changes,
        ]
    if warnings:
        warnings.append(
            "If they are for another assignment, run that first, or submit them again with --for."
        )
    return warnings


def _is_other_download(stored: Sequence[HandIn], arrived: Sequence[HandIn], terms: Terms) -> bool:
    """Return whether these look like the next assignment's. A later download would repeat the earlier one."""
    deadline = terms.window.deadline
    senders_again = set(map(sent_as, arrived)) & set(map(sent_as, stored))
    if deadline is None or len(senders_again) <= 1:
        return False
    known = {hand_in.source_hash for hand_in in stored}
    return all(hand_in.is_late(deadline) and hand_in.source_hash not in known for hand_in in arrived)


def _add_all(home: Home, intake: Intake, arrived: Sequence[HandIn]) -> int:
    """Add the hand-ins that the assignment lacks, and return how many different ones those are."""
    added = set()
    for hand_in in arrived:
        stored = intake.repeat(hand_in)
        if stored is None:
            own = intake.with_owners_bot(replace(intake.under_this_list(hand_in), id=0))
            added.add(intake.add(own).submission_id)
        elif stored.status == "failed" and hand_in.status == "passed":
            # Submitting it again asks for another check.
            assignments.set_check(home, replace(stored, status="pending"))
    intake.apply_worksheet()
    return len(added)


def borrow(home: Home, assignment: Assignment, source: Assignment) -> Assignment:
    """Give an assignment copies of another's list and hand-ins. The checks that it has made itself stay."""
    earlier = assignments.hand_ins(home, assignment)
    checks = {hand_in.submission_id: hand_in for hand_in in earlier if hand_in.status != "pending"}
    retired = {bot.id for bot in roster.every(home) if bot.is_retired}
    assignments.drop_hand_ins(home, earlier)
    people.set_participants(home, assignment.id, people.participants(home, source.id))
    for hand_in in assignments.hand_ins(home, source):
        if hand_in.key:
            checked = checks.get(hand_in.submission_id, hand_in)
            copy = replace(
                hand_in,
                assignment_id=assignment.id,
                is_retired=hand_in.is_retired or hand_in.bot_id in retired,
                status=checked.status,
                checked_in=checked.checked_in,
                report=checked.report,
            )
            assignments.add_hand_in(home, copy)
    return assignments.update(home, replace(assignment, is_borrowing=True, source_id=source.id))


def release(home: Home, name: str) -> None:
    """Let go of a deleted tournament's marking. Its own hand-ins stay, as submitted bots do."""
    assignment = assignments.find(home, name)
    if assignment is None:
        return
    if assignment.is_borrowing:
        assignments.drop(home, assignment)
        return
    hand_ins = assignments.hand_ins(home, assignment)
    assignments.drop_hand_ins(home, [hand_in for hand_in in hand_ins if not hand_in.key])
    assignments.set_overrides(home, assignment, [])
    assignments.reopen(home, assignments.update(home, replace(assignment, scheme="")))


def source_of_work(home: Home, name: str) -> str | None:
    """Return the name of the assignment in which a tournament's hand-ins are corrected."""
    assignment = assignments.find(home, name)
    if assignment is None:
        return None
    if not assignment.is_borrowing:
        return name
    for source in assignments.every(home):
        if source.id == assignment.source_id:
            return source.name
    return None
