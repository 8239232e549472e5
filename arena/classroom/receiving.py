"""Taking a class's download or its list."""

import os
from collections.abc import Callable, Iterator, Sequence
from datetime import tzinfo
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from arena.base.errors import BadInput
from arena.base.text import counted, one_line, some_of
from arena.base.timestamps import local_zone, placed_in, timestamp
from arena.bots.names import checked_author
from arena.bots.project import Unclear
from arena.classroom.changes import Confirm, change_after_asking
from arena.classroom.class_list import read_class_list
from arena.classroom.commits import last_commit_time
from arena.classroom.counting import Terms, read_roll, stored_terms
from arena.classroom.download import Attempt, Delivery, open_download, take_attempt
from arena.classroom.joining import is_closed, latest_with_work, open_for_work, replace_list
from arena.classroom.lists import as_participants
from arena.classroom.naming import decide_naming, disguise, is_anonymous
from arena.classroom.receipt import Arrival, Receipt, Received
from arena.classroom.waiting import what_waits
from arena.match.record import Division
from arena.model.people import Person
from arena.process.capacity import core_count
from arena.process.job import Sandbox
from arena.store import assignments, tournaments, zones
from arena.store.assignments import LOOSE, Assignment, HandIn
from arena.store.home import Home
from arena.submissions.check import Findings
from arena.submissions.submission import SubmitOptions
from arena.tournament.enrol import require_same_terms
from arena.tournament.file import find_file, read_file
from arena.tournament.planning import plan_without_bots
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_builder


def _agree(warnings: list[str]) -> None:
    """Agree to any change."""


class ClassOptions(NamedTuple):
    for_file: str | None = None
    """The assignment's tournament file, or the name of a tournament that has run."""
    class_file: Path | None = None
    anonymous: bool | None = None
    """None unless --anonymous or --named is given."""
    confirm: Confirm = _agree
    is_agreed: bool = False
    """Whether --yes is given."""
    program: str = "arena"
    """How the commands in messages begin."""


class Target(NamedTuple):
    """The assignment that work is for."""

    name: str
    divisions: Sequence[Division]
    """Those in which its hand-ins are checked. There are none while its terms are unknown."""
    terms: Terms
    zone: tzinfo
    keeps_zone: bool = False


def target_of(home: Home, for_file: str | None, options: SubmitOptions | None = None) -> Target:
    if for_file is None:
        latest = latest_with_work(home, but=LOOSE)
        zone = zones.find(home, latest.name) if latest else None
        divisions = options.default_tables if options else []
        return Target(LOOSE, divisions, Terms(), zone or local_zone())
    stored = tournaments.find(home, for_file)
    if stored and not os.path.isfile(for_file) and not stored.closed_at:
        current = [division for division in tournaments.divisions(home, stored) if division.is_current]
        divisions = [division.terms.as_planned() for division in current]
        zone = zones.find(home, stored.name) or local_zone()
        return Target(stored.name, divisions, stored_terms(home, stored.name), zone)
    path = find_file(for_file)
    plan = plan_without_bots(home, read_file(path), one_line(str(path)), path.parent)
    require_same_terms(home, plan)
    terms = stored_terms(home, plan.name)._replace(window=plan.window)
    divisions = [division.terms for division in plan.divisions]
    return Target(plan.name, divisions, terms, plan.zone or local_zone(), keeps_zone=bool(plan.zone))


def prepare(
    home: Home, target: Target, rows: Sequence[Person], options: ClassOptions
) -> tuple[Assignment, list[str]]:
    """Make the target ready for hand-ins, with this class list if there is one.

    Return it, and what the teacher has to agree to.
    """
    assignment = open_for_work(home, target.name)
    if target.keeps_zone:
        zones.keep(home, target.name, target.zone)
    if not rows:
        return assignment, []
    warnings = replace_list(home, assignment, as_participants(home, rows), target.terms)
    if target.name == LOOSE:
        new_list: Literal["agreed", "given"] = "agreed" if options.is_agreed else "given"
        assignment = assignments.update(home, replace(assignment, new_list=new_list))
    else:
        _drop_loose_list(home)
    return assignment, warnings


def store_list(home: Home, options: ClassOptions, note: Callable[[str], None]) -> tuple[Assignment, str]:
    """Store a class list without a download. Return its assignment, and a report on it."""
    assert options.class_file
    target = target_of(home, options.for_file)
    latest = latest_with_work(home)
    if options.for_file is None and latest and not is_closed(home, latest):
        target = target._replace(name=latest.name, terms=stored_terms(home, latest.name))
    rows = read_class_list(options.class_file, target.zone)
    notes: list[str] = []

    def change() -> list[str]:
        notes.clear()
        decide_naming(home, options.anonymous, is_class=True, note=notes.append)
        _, warnings = prepare(home, target, rows, options)
        disguise(home, notes.append)
        if warnings and target.name and options.for_file is None:
            warnings.append("If it is the list of another assignment, name that one's file with --for.")
        return warnings

    change_after_asking(home, change, options.confirm)
    for sentence in notes:
        note(sentence)
    assignment = assignments.find(home, target.name)
    assert assignment
    roll = read_roll(home, assignment, target.terms)
    with_work = sum(bool(student.work.hand_ins) for student in roll.students)
    where = f" for {target.name}" if target.name else ""
    size = counted(len(rows), "person", "people")
    report = f"Stored a class list of {size}{where}, {with_work} of them with work."
    waiting = what_waits(roll, options.program, options.for_file or target.name)
    return assignment, "\n".join([report, *waiting])


def _drop_loose_list(home: Home) -> None:
    """Keep a list that waits for the next run from replacing a newer one. Hand-ins that came with it stay."""
    loose = assignments.find(home, LOOSE)
    if loose is None:
        return
    if assignments.hand_ins(home, loose):
        assignments.update(home, replace(loose, new_list=""))
    else:
        assignments.drop(home, loose)


def submit_each(
    home: Home,
    source: Path,
    options: SubmitOptions,
    run_options: RunOptions,
    listener: Listener,
    class_options: ClassOptions,
    say: Callable[[str], None],
) -> Iterator[Received]:
    """Store each hand-in of a download, check them as strangers' code, and yield the results."""
    target = target_of(home, class_options.for_file, options)
    class_file = class_options.class_file
    rows = read_class_list(class_file, target.zone) if class_file else []
    checked_author(options.author or "")
    left_out = [home.path, class_file or home.path]
    with open_download(source, options.sizes, target.zone, leave_out=left_out) as download:

        def begin(note: Callable[[str], None]) -> tuple[Assignment, list[str]]:
            is_class = bool(rows or download.site or assignments.with_latest_list(home))
            decide_naming(home, class_options.anonymous, is_class=is_class, note=note)
            if options.author and is_anonymous(home):
                raise BadInput("an anonymous bot has no author. Leave out --author, or add --named.")
            return prepare(home, target, rows, class_options)

        with home.writing(keep=False):
            _, warnings = begin(lambda sentence: None)
        if warnings:
            class_options.confirm(warnings)
        builder = open_builder(home, run_options, listener, strangers=True)
        what = f"a download from {download.site}" if download.site else "a plain folder"
        say(f"Read {what}, with {counted(len(download.hand_ins), 'hand-in')}.")
        if download.passed_over:
            skipped = some_of([one_line(name) for name in download.passed_over])
            listener.note(f"Skipped, as not part of a bot: {skipped}.")
        deliveries, doubled = _without_doubles(download.hand_ins)
        deliveries = _with_commit_times(deliveries, builder.sandbox, listener)
        arrivals = _take_all(home, deliveries, target, options, listener)

    with home.writing():
        assignment, _ = begin(listener.note)
        receipt = Receipt(home, assignment)
        receipt.store(receipt.matched(arrivals), options.author or "")
        disguise(home, listener.note)
    yield from receipt.checked(builder, target.divisions, listener)
    yield from doubled
    if options.at and receipt.with_later_time:
        listener.note(
            f"Stored before with a later time, which stays: {some_of(receipt.with_later_time)}. "
            "To change a time, submit that hand-in by itself with --submitted-at."
        )
    roll = read_roll(home, assignment, target.terms)
    for sentence in what_waits(roll, class_options.program, class_options.for_file):
        listener.note(sentence)


def _without_doubles(deliveries: Sequence[Delivery]) -> tuple[list[Delivery], list[Received]]:
    distinct: dict[str, Delivery] = {}
    doubled = []
    for delivery in deliveries:
        first = distinct.setdefault(delivery.key, delivery)
        if first is not delivery:
            problem = (
                f"{one_line(first.shown_as)} has the name {delivery.bot} too. Rename or remove one of them."
            )
            doubled.append(Received(delivery.shown_as, "failed", Findings(delivery.bot, "", problem=problem)))
    return list(distinct.values()), doubled


def _with_commit_times(
    deliveries: Sequence[Delivery], sandbox: Sandbox, listener: Listener
) -> list[Delivery]:
    def timed(delivery: Delivery) -> Delivery:
        attempt = delivery.attempts[-1]
        at = last_commit_time(attempt.clone, sandbox) if attempt.clone else None
        return delivery._replace(attempts=[attempt._replace(at=at)]) if at else delivery

    with ThreadPool(core_count()) as threads:
        found = threads.map(timed, deliveries)
    if found != list(deliveries):
        listener.note("A clone's time is that of its last commit. Its author can backdate that.")
    return found


def _take_all(
    home: Home, deliveries: Sequence[Delivery], target: Target, options: SubmitOptions, listener: Listener
) -> list[Arrival]:
    """Copy the files of every attempt into the home."""
    now = timestamp()
    given = options.at and placed_in(target.zone, options.at)
    # What the teacher has said should play holds for the assignment's later downloads too.
    same = assignments.find(home, target.name) if target.name else latest_with_work(home)
    earlier = assignments.hand_ins(home, same) if same else []
    entries = {hand_in.key: hand_in.entry for hand_in in earlier if hand_in.entry}

    def row_of(delivery: Delivery, attempt: Attempt) -> HandIn:
        at = attempt.at or given
        return HandIn(
            key=delivery.key,
            sender=delivery.senders[0],
            taken_at=now,
            at=timestamp(at) if at else now,
            # A site's late mark says more than one time that the teacher gives to everyone.
            is_timed=bool(attempt.at or (given and attempt.mark != "late")),
            site_mark=attempt.mark,
            attempt=attempt.stamp,
            entry=options.entry or entries.get(delivery.key, ""),
        )

    def take(delivery: Delivery) -> Arrival:
        attempts, bots = [], []
        for attempt in delivery.attempts:
            row = row_of(delivery, attempt)
            try:
                bots.append(take_attempt(attempt, home.sources, options.sizes, delivery.shown_as, row.entry))
                row = replace(row, source_hash=bots[-1].source_hash)
            except BadInput as error:
                row = _not_taken(row, error, delivery.shown_as)
            attempts.append([replace(row, sender=sender) for sender in delivery.senders])
        return Arrival(delivery.shown_as, delivery.bot, attempts, bots, delivery.is_plain)

    arrivals = []
    with ThreadPool(core_count()) as threads:
        for arrival in threads.imap(take, deliveries):
            arrivals.append(arrival)
            listener.progress(len(arrivals), len(deliveries), "copying the hand-ins")
    return arrivals


def _not_taken(row: HandIn, error: BadInput, shown_as: str) -> HandIn:
    problem = str(error).removeprefix(f"{one_line(shown_as)}: ")
    storable = problem.encode(errors="replace").decode()
    report = msgspec.json.encode(Findings("", "", problem=storable)).decode()
    return replace(row, status="unclear" if isinstance(error, Unclear) else "failed", report=report)
