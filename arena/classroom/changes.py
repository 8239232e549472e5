"""Showing whose work a change would replace, and asking before it is made."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

from arena.base.text import one_line
from arena.classroom.counting import Student
from arena.store.assignments import HandIn
from arena.store.home import Home

Confirm = Callable[[list[str]], None]
"""A function that is given sentences about what would change. It raises unless the user agrees."""


def change_after_asking(home: Home, change: Callable[[], list[str]], confirm: Confirm) -> None:
    """Make a change. If it returns sentences, it is made only once the user has agreed to those."""
    with home.writing(keep=False):
        warnings = change()
    if warnings:
        confirm(warnings)
    with home.writing():
        change()


def _key(student: Student) -> tuple[int, int]:
    """Return what identifies a student from one roll to the next: the person, or else the bot."""
    person_id = student.participant.person_id
    if person_id:
        return person_id, 0
    return person_id, student.work.hand_ins[0].bot_id


def _has_list(students: Sequence[Student]) -> bool:
    return any(student.participant.person_id for student in students)


def _graded(student: Student | None) -> HandIn | None:
    return student.work.graded if student else None


def _described(student: Student | None) -> str:
    if student is None:
        return "not on the list"
    hand_in = student.work.graded
    if hand_in is None:
        return "no work"
    whose = f"the work of {student.person.team}" if student.person.team else "their own work"
    facts = [hand_in.version[:7] or "not taken"]
    if student.work.is_late(hand_in):
        facts.append("late")
    if hand_in.is_retired:
        facts.append("retired")
    if student.work.rivals:
        facts.append("or another")
    return f"{whose} ({', '.join(facts)})"


def _state(student: Student | None) -> object:
    hand_in = _graded(student)
    if student is None or hand_in is None:
        return None
    return hand_in.source_hash, hand_in.is_retired, student.work.is_late(hand_in), bool(student.work.rivals)


def _changed(before: Sequence[Student], after: Sequence[Student]) -> Iterator[tuple[Student, Student | None]]:
    now = {_key(student): student for student in after}
    for old in before:
        new = now.get(_key(old))
        if _state(old) != _state(new):
            yield old, new


def _line(old: Student, new: Student | None) -> str:
    return "  " + one_line(f"{old.person.shown_as}: {_described(old)} until now, then {_described(new)}")


def changes_by_list(before: Sequence[Student], after: Sequence[Student]) -> list[str]:
    """Return a line for each person for whom a new list changes what counts."""
    if not _has_list(before):
        return []
    owned = {hand_in.source_hash for student in before for hand_in in student.work.hand_ins}
    lines = []
    for old, new in _changed(before, after):
        gained = _graded(new)
        # Nobody loses when a person gains a hand-in that matched nobody until now.
        if _graded(old) or (gained and gained.source_hash in owned):
            lines.append(_line(old, new))
    return lines


def is_other_worksheet(before: Sequence[Student], after: Sequence[Student]) -> bool:
    """Return whether both lists are Moodle's worksheets, with other numbers for the same participants."""
    # A worksheet that was taken over from an earlier assignment has no column for the grade.
    numbers = {_key(student): student.person.id for student in before if student.person.form.grade_header}
    for student in after:
        number = numbers.get(_key(student))
        if number is not None and number != student.person.id and student.person.is_from_worksheet:
            return True
    return False


def changes_by_work(before: Sequence[Student], after: Sequence[Student]) -> list[str]:
    """Return a line for each person whose work is taken away, or replaced by work that may be late."""
    if _has_list(before) != _has_list(after):
        return []
    lines = []
    for old, new in _changed(before, after):
        if not _graded(old):
            continue
        replacement = _graded(new)
        deadline = old.work.deadline
        is_past = deadline is not None and deadline < datetime.now(UTC)
        if replacement is None or (is_past and not replacement.is_timed):
            lines.append(_line(old, new))
    return lines
