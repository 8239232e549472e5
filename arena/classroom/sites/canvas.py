"""Canvas: loose files, as `doejane_LATE_4821_99310_main.py`. The numbers are the student's and the file's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from arena.bots.fetching import SUFFIXES
from arena.bots.files import is_file_within
from arena.bots.project import Project
from arena.classroom.sites.site_file import Owner, SiteFile
from arena.model.people import Sender

NAME = "Canvas"

_ANSWER = re.compile(r"(.+_\d+|(LATE_)?anon_.+)_(text|link)\.html")
_ANONYMOUS = re.compile(r"(LATE_)?anon_(LATE_)?([A-Za-z0-9]{5})_(LATE_)?(\d{1,20})_(.+)")
_NUMBERS = re.compile(r"(?<=.)(?=_(\d{1,20})_(\d{1,20})_(.+))")
_REPEAT = re.compile(r"(.+?)-(\d{1,3})((?:\.tar)?\.[^.]+|)")


class _Reading(NamedTuple):
    who: str
    is_late: bool
    student: str
    number: str
    name: str


def site_files(folder: Path, entries: Sequence[Path]) -> Iterator[SiteFile]:
    answers = {entry for entry in entries if _ANSWER.fullmatch(entry.name)}
    files = _read([entry for entry in entries if entry not in answers])
    by_student: dict[str, dict[Path, _Reading]] = defaultdict(dict)
    for entry, file in sorted(files.items(), key=lambda item: int(item[1].number)):
        by_student[file.student][entry] = file
    # Names that are not from Canvas can hold two numbers too, such as a year and a month.
    names = [{file.who for file in own.values()} for own in by_student.values()]
    if any(len(own) > 1 for own in names) or any(entry.is_dir() for entry in files):
        return
    # Names such as "cs_101_4821_ann.py" are not from Canvas: they would all seem to be from one student.
    if len(by_student) == 1 and len(files) > 1 and all(re.fullmatch("[a-z]{1,4}", who) for who in names[0]):
        return
    # A prefix that every student shares is a course's code. Canvas puts the student's name there.
    prefixes = set().union(*names)
    if len(names) > 2 and len(prefixes) == 1 and prefixes != {"anon"}:
        return
    yield from (SiteFile(entry, is_answer=True) for entry in sorted(answers))
    for student, own in by_student.items():
        *_, last = own.values()
        sender = Sender((last.who,) if last.who != "anon" else (), (student,), has_internal_id=True)
        owner = Owner(student, f"{last.who}_{student}", (sender,))
        latest = {_as_given(entry, own): entry for entry in own}
        yield from (SiteFile(entry) for entry in own if entry not in latest.values())
        for name, entry in latest.items():
            yield SiteFile(
                entry, owner, name, serial=int(last.number), mark="late" if last.is_late else "on-time"
            )


def _read(entries: Sequence[Path]) -> dict[Path, _Reading]:
    """Return the likeliest reading of each name that has one."""
    readings = {entry: _readings(entry.name) for entry in entries}
    readings = {entry: found for entry, found in readings.items() if found}
    sure = [found[0] for found in readings.values() if len(found) == 1]
    if not sure:
        return {
            entry: max(found, key=lambda file: min(len(file.student), len(file.number)))
            for entry, found in readings.items()
        }
    # A team's name can end in a number, and a file's name can begin with one. The names that have only one
    # reading show how long the ids are.
    student_digits = median(len(file.student) for file in sure)
    number_digits = median(len(file.number) for file in sure)

    def distance(file: _Reading) -> float:
        return abs(len(file.student) - student_digits) + abs(len(file.number) - number_digits)

    return {entry: min(found, key=distance) for entry, found in readings.items()}


def _readings(name: str) -> list[_Reading]:
    found = _ANONYMOUS.fullmatch(name)
    if found:
        is_late = any(found.group(1, 2, 4))
        return [_Reading("anon", is_late, student=found[3], number=found[5], name=found[6])]
    readings = []
    for numbers in _NUMBERS.finditer(name):
        who, late = re.subn("_(LATE|late)$", "", name[: numbers.start()])
        readings.append(_Reading(who, bool(late), student=numbers[1], number=numbers[2], name=numbers[3]))
    return readings


def _as_given(entry: Path, own: dict[Path, _Reading]) -> str:
    """Return a file's name without the number that Canvas adds, as in `bot-1.py` for a second `bot.py`.

    The number stays if other files refer to it. It also stays on data files that differ only in their
    numbers: a download holds one attempt, so those are several files.
    """
    name = own[entry].name
    repeat = _REPEAT.fullmatch(name)
    if not repeat:
        return name
    stem, number, ending = repeat.groups()
    sibling = re.compile(rf"{re.escape(stem)}(-\d+)?{re.escape(ending)}")
    has_sibling = any(sibling.fullmatch(file.name) and file.name != name for file in own.values())
    if has_sibling and not name.lower().endswith(SUFFIXES):
        return name
    # Notes, and other uploads of the same program, do not run beside it.
    apart = re.compile(rf"(?i:readme.*|.*\.(md|txt|pdf))|{sibling.pattern}")
    beside = [path for path, file in own.items() if not apart.fullmatch(file.name)]
    others = Project({path.name: path for path in beside if is_file_within(path.parent, path)})
    reference = re.escape(f"{stem}-") + rf"""({number}\b|[{{%$*"'])"""
    is_referred_to = any(re.search(reference, others.text(other)) for other in others.files)
    return name if is_referred_to else stem + ending
