"""Entering a whole class."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Literal, NamedTuple

from arena.errors import BadInput, MissingToolchain
from arena.intake.check import Findings
from arena.intake.class_list import read_class_list
from arena.intake.download import Attempt, Download, open_download, take_attempt
from arena.intake.matching import ClassList
from arena.intake.naming import Entry, gather, name_bots
from arena.intake.submission import SubmitOptions, accept, examine, refuse
from arena.process.capacity import core_count
from arena.roster.builder import Builder
from arena.roster.names import checked_author
from arena.store import people, roster
from arena.store.home import Home, timestamp
from arena.text import counted, listed, one_line, some_of
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_builder

# A number that more entries share is the course's or a date, and not a student's.
_MOST_PER_STUDENT = 3


class Taken(NamedTuple):
    """What became of an entry's latest attempt."""

    entry: Entry
    outcome: Literal["new", "changed", "unchanged", "failed", "waiting"]
    findings: Findings
    before: roster.Listing | None = None
    """What was submitted under its name until now."""
    kept: roster.Submission | None = None
    """The earlier submission that an unchanged one stands on."""
    after: roster.Submission | None = None
    """The version that is current now."""
    is_anonymous: bool = False


def submit_each(
    home: Home,
    source: Path,
    options: SubmitOptions,
    run_options: RunOptions,
    listener: Listener,
    *,
    class_file: Path | None,
    anonymous: bool,
    say: Callable[[str], None],
) -> Iterator[Taken]:
    """Enter each hand-in, several at a time. They are strangers' code."""
    everyone = read_class_list(class_file) if class_file else people.class_list(home)
    checked_author(options.author or "")
    with open_download(source, options.sizes, leave_out=[home.path, class_file or home.path]) as download:
        builder = open_builder(home, run_options, listener, strangers=True)
        say(_what_was_seen(download))
        if download.passed_over:
            listener.note(f"Left out, as no bot's files: {some_of([*map(one_line, download.passed_over)])}.")
        if not anonymous and roster.pseudonyms(home):
            anonymous = True
            listener.note("This home's class is anonymous, so these hand-ins are too.")

        def files_of(attempt: Attempt) -> str:
            try:
                return take_attempt(attempt, home.sources, options.sizes, "it").source_hash
            except BadInput as error:
                return str(error)

        entries = gather(download.hand_ins, ClassList(everyone), files_of, listener.note)
        with home.writing():
            people.set_class_list(home, everyone)
            entries = name_bots(home, entries, anonymous=anonymous, note=listener.note)

        if options.at:
            _correct_times(home, entries, options.at, listener.note)

        def submit(entry: Entry) -> Taken:
            if entry.problem:
                return Taken(entry, "failed", Findings(entry.bot, "", problem=entry.problem))
            with Home(home.path) as own:
                return _submit(own, builder, entry, options)._replace(is_anonymous=anonymous)

        # Daemon threads, so that Ctrl-C does not wait for a build. Keepers end what is running.
        with ThreadPool(core_count()) as threads:
            yield from threads.imap(submit, entries)


def _what_was_seen(download: Download) -> str:
    what = f"a download from {download.site}" if download.site else "a plain folder"
    return f"Read {what}, with {counted(len(download.hand_ins), 'hand-in')}."


def _correct_times(home: Home, entries: Sequence[Entry], at: datetime, note: Callable[[str], None]) -> None:
    """If none of a class counts as submitted by `at`, the download was first taken without its time."""
    undated = (roster.find(home, entry.bot) for entry in entries if not entry.attempts[-1].at)
    stored = [listing.submissions for listing in undated if listing]
    if len(stored) > 1 and all(each.submitted_at > timestamp(at) for own in stored for each in own):
        with home.writing():
            for own in stored:
                roster.set_time(home, own[0], at)
        note(f"The first versions of {counted(len(stored), 'bot')} now count as submitted at that time.")


def _submit(home: Home, builder: Builder, entry: Entry, options: SubmitOptions) -> Taken:
    """Earlier attempts are stored too, since a deadline may fall before the latest."""
    before = roster.find(home, entry.bot)
    options = options._replace(author=options.author or entry.author)
    stored = {each.attempt for each in before.submissions if each.status != "pending"} if before else set()
    for attempt in entry.attempts[:-1]:
        # Without a time of its own, it would count as the latest.
        if attempt.stamp not in stored and (attempt.at or attempt.stamp > max(stored, default="")):
            _submit_attempt(home, builder, entry, attempt, options)
    taken = _submit_attempt(home, builder, entry, entry.attempts[-1], options)
    if taken.outcome == "new" and before and before.current():
        taken = taken._replace(outcome="changed")
    return taken._replace(before=before, after=roster.get(home, entry.bot).current())


def _submit_attempt(
    home: Home, builder: Builder, entry: Entry, attempt: Attempt, options: SubmitOptions
) -> Taken:
    name, at = entry.bot, attempt.at or options.at
    # A time that the teacher gives says more than the lack of a mark.
    mark = "" if attempt.mark == "on-time" and options.at else attempt.mark
    try:
        bot = take_attempt(attempt, home.sources, options.sizes, entry.shown_as)
    except BadInput as error:
        problem = str(error).removeprefix(f"{one_line(entry.shown_as)}: ")
        refuse(home, name, options.author or "", problem, at=at, mark=mark, attempt=attempt.stamp)
        return Taken(entry, "failed", Findings(name, "", problem=problem))
    listing = roster.find(home, name)
    same = [each for each in listing.submissions if each.source_hash == bot.source_hash] if listing else []
    # Going back to earlier files is a new attempt. Handing in the current ones again changes nothing.
    if listing and attempt.stamp and listing.current() not in same:
        same = [each for each in same if each.attempt == attempt.stamp]
    # Extensions and late work are submitted singly, and taking the download again must not undo them.
    if any(each.status == "passed" for each in same):
        if options.author:
            roster.set_author(home, name, checked_author(options.author))
        if attempt.mark == "on-time" and same[-1].mark == "late":
            roster.set_mark(home, same[-1], "on-time")
        return Taken(entry, "unchanged", Findings(same[0].name, bot.version), kept=same[-1])
    if same:
        at, mark = datetime.fromisoformat(same[-1].submitted_at), same[-1].mark
    submission = accept(home, bot, name=name, author=options.author, at=at, mark=mark, attempt=attempt.stamp)
    try:
        findings = examine(home, builder, submission, options.divisions)
    except MissingToolchain as error:
        # One language must not hold up the class. Any other lack would meet every hand-in, and stops them.
        return Taken(entry, "waiting", Findings(name, bot.version, problem=str(error)))
    return Taken(entry, "new" if findings.passed else "failed", findings)


def lookalikes(every: Sequence[Taken]) -> Iterator[str]:
    """Sentences about those that play and may be copies, or may be one student's."""
    by_version, by_mark = defaultdict(list), defaultdict(list)
    for each in every:
        stays_retired = each.outcome == "unchanged" and each.before and each.before.is_retired
        if each.outcome in ("failed", "waiting") or stays_retired:
            continue
        name = one_line(each.entry.shown_as) if each.is_anonymous else each.findings.name
        by_version[each.findings.version].append(name)
        if (hand_in := each.entry.hand_ins[0]).is_plain:
            # A second download of one name gets a number in brackets.
            stem = re.sub(r" ?\(\d+\)$", "", re.sub(r"\.\w+$", "", hand_in.shown_as))
            for mark in dict.fromkeys([stem, *re.findall(r"\d{5,}", hand_in.shown_as)]):
                by_mark[mark].append(name)
    yield from (f"{listed(names)} have the same files." for names in by_version.values() if len(names) > 1)
    for names in dict.fromkeys(map(tuple, by_mark.values())):
        if 1 < len(names) <= _MOST_PER_STUDENT < len(every):
            yield f"{listed(names)} may be one student's. `arena retire NAME` leaves one out."
