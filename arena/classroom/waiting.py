"""What waits for the teacher, each with the command that settles it."""

import shlex
from collections.abc import Iterator

from arena.base.text import counted, listed, one_line, quoted, some_of
from arena.classroom.counting import Roll, Student
from arena.classroom.hand_ins import BY_ITSELF


def what_waits(roll: Roll, program: str, assignment: str | None) -> Iterator[str]:
    """Yield a paragraph for each kind of hand-in that waits. `assignment` is its file or its name."""
    for_flag = f" --for {shlex.quote(assignment)}" if assignment else ""
    unmatched = {hand_in.bot: hand_in for hand_in in roll.unmatched}
    if unmatched:
        lines = [f"{counted(len(unmatched), 'hand-in')} did not match the class list, and will not play:"]
        for bot, hand_in in unmatched.items():
            lines.append(f"  {quoted(hand_in.sender.name or hand_in.sender.id)}: {hand_in.doubt}.")
            lines.append(f"    {program} submit {bot} --name ID{for_flag}")
        lines.append(
            f"Give the person's id, or add them to the list. `{program} retire BOT` drops a hand-in."
        )
        if any(hand_in.key == BY_ITSELF for hand_in in unmatched.values()):
            lines.append("If it is a bot of your own, retire this one, and submit it with --named.")
        yield "\n".join(lines)

    with_rivals = {name_of(student): student.work.rivals for student in roll.students if student.work.rivals}
    for name, rivals in with_rivals.items():
        lines = [f"{name} has different hand-ins, and nothing says which is the latest. Choose one:"]
        for hand_in in rivals:
            sender = one_line(hand_in.sender.name or hand_in.sender.id)
            lines.append(f"  {program} submit {hand_in.bot}@{hand_in.version[:7]}{for_flag}  # from {sender}")
        yield "\n".join(lines)

    unclear = list(dict.fromkeys(name_of(student) for student in roll.students if _is_unclear(student)))
    if unclear:
        yield (
            f"It is not clear what plays for {some_of(unclear)}. Name its file, or enter a mended copy:\n"
            f"  {program} submit --each DOWNLOAD --entry FILE{for_flag}\n"
            f"  {program} submit FOLDER --name ID{for_flag}"
        )


def name_of(student: Student) -> str:
    return one_line(student.person.team or student.person.shown_as)


def _is_unclear(student: Student) -> bool:
    undecided = student.work.undecided
    return undecided is not None and undecided.status == "unclear"


def why_waiting(student: Student) -> str:
    """Return why it is not known which work counts for this person, or "" if it is."""
    work = student.work
    if work.rivals:
        versions = listed(hand_in.version[:7] for hand_in in work.rivals)
        return f"{len(work.rivals)} different hand-ins could count: {versions}"
    if _is_unclear(student):
        return "it is not clear which of its programs plays"
    if student.is_suspect and not work.eligible:
        return "a hand-in that did not match the class list may be theirs"
    return ""
