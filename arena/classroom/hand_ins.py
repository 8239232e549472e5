"""Entering a whole class."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from arena.base.errors import BadInput, MissingToolchain
from arena.base.text import counted, listed, one_line, some_of
from arena.base.timestamps import timestamp
from arena.bots.files import SizeLimits
from arena.bots.names import checked_author
from arena.build.builder import Builder
from arena.classroom.class_list import read_class_list
from arena.classroom.download import Attempt, Download, HandIn, open_download, take_attempt, without_reports
from arena.classroom.list_changes import Confirm, confirm_list, set_list
from arena.process.capacity import core_count, how_many_fit
from arena.store import people, roster, tournaments
from arena.store.home import Home
from arena.store.people import Person, StoredHandIn
from arena.store.roster import Arrival, Listing, Submission
from arena.submissions.check import Findings
from arena.submissions.owners.claims import match_senders
from arena.submissions.owners.grouping import Work, regroup
from arena.submissions.owners.matching import ClassList, team_key, unmatched_text
from arena.submissions.owners.naming import Namer, should_be_anonymous
from arena.submissions.submission import SubmitOptions, accept, examine, refuse
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_builder

# A check runs one stranger's process, with its scratch folder, beside built-in bots.
_CHECK_MB = 1024
# A number that appears in more entries than this is a course number or a date, not a student's id.
_MOST_PER_STUDENT = 3


class Entry(NamedTuple):
    """The hand-ins of one download that make one bot."""

    shown_as: str
    bot: str
    hand_ins: list[HandIn]
    attempts: list[Attempt]
    """The attempts, oldest first."""
    problem: str = ""
    """Why the entry cannot be stored."""
    author: str = ""


class ClassOptions(NamedTuple):
    class_file: Path | None
    anonymous: bool | None
    """None unless --anonymous or --named is given."""
    confirm: Confirm
    """Called before a new class list changes whose work counts."""


class Taken(NamedTuple):
    """The result of submitting an entry's latest attempt."""

    entry: Entry
    outcome: Literal["new", "changed", "unchanged", "failed", "waiting"]
    findings: Findings
    before: roster.Listing | None = None
    """The bot that had the entry's name before this submission."""
    kept: roster.Submission | None = None
    """If the entry is unchanged, the earlier submission that still counts."""
    after: Listing | None = None
    """The bot that has the entry's name now."""

    @property
    def shown_as(self) -> str:
        """The bot's name. If that is a pseudonym, the owner is shown too."""
        is_anonymous = self.after and self.after.is_anonymous
        return f"{one_line(self.entry.shown_as)} ({self.entry.bot})" if is_anonymous else self.entry.bot


def submit_each(
    home: Home,
    source: Path,
    options: SubmitOptions,
    run_options: RunOptions,
    listener: Listener,
    class_options: ClassOptions,
    say: Callable[[str], None],
) -> Iterator[Taken]:
    """Submit each hand-in as strangers' code, several at a time, and yield the results."""
    class_file = class_options.class_file
    everyone = read_class_list(class_file) if class_file else people.class_list(home)
    checked_author(options.author or "")
    with open_download(source, options.sizes, leave_out=[home.path, class_file or home.path]) as download:
        anonymous = should_be_anonymous(
            home, class_options.anonymous, is_class=bool(class_file or download.site)
        )
        if anonymous and options.author:
            raise BadInput("an anonymous bot has no author. Leave out --author, or add --named.")
        confirm_list(home, everyone, class_options.confirm)
        builder = open_builder(home, run_options, listener, strangers=True)
        say(_what_was_seen(download))
        if download.passed_over:
            listener.note(
                f"Skipped, as not part of a bot: {some_of([*map(one_line, download.passed_over)])}."
            )
        if anonymous and not class_options.anonymous:
            is_new = not roster.pseudonyms(home)
            listener.note(
                "The bots get pseudonyms, so that no page names a student. --named would keep their names."
                if is_new
                else "This home's class is anonymous, so these hand-ins are too."
            )
        entries = _entries(home, download.hand_ins, everyone, options.sizes, anonymous, listener.note)

        def submit(entry: Entry) -> Taken:
            if entry.problem:
                return Taken(entry, "failed", Findings(entry.bot, "", problem=entry.problem))
            with Home(home.path) as own:
                return _submit(own, builder, entry, options)

        # Daemon threads, so that Ctrl-C does not wait for a build. Keepers end what is running.
        with ThreadPool(min(core_count(), how_many_fit(_CHECK_MB))) as threads:
            for done, taken in enumerate(threads.imap(submit, entries), 1):
                yield taken
                listener.progress(done, len(entries), f"{done:,} of {counted(len(entries), 'hand-in')}")


def _entries(
    home: Home,
    hand_ins: Sequence[HandIn],
    everyone: Sequence[Person],
    sizes: SizeLimits,
    anonymous: bool,
    note: Callable[[str], None],
) -> list[Entry]:
    """Store the class list and each hand-in's senders. Return the hand-ins grouped into one entry per bot."""
    class_list = ClassList(everyone)
    entries, distinct = [], dict[str, HandIn]()
    for each in hand_ins:
        if (other := distinct.setdefault(each.key, each)) is not each:
            problem = f"{one_line(other.shown_as)} has the name {each.bot} too. Rename or remove one of them."
            entries.append(Entry(each.shown_as, each.bot, [each], each.attempts, problem))

    @cache
    def files_of(key: str) -> str:
        with suppress(BadInput):
            return take_attempt(distinct[key].attempts[-1], home.sources, sizes, "it").source_hash
        return ""

    with home.writing():
        set_list(home, everyone)
        now = timestamp()
        stored = {each.key: each for each in people.hand_ins(home)}
        known = {(each.hand_in, each.source_hash) for bot in roster.every(home) for each in bot.submissions}
        for key, each in distinct.items():
            stored[key] = StoredHandIn(key, stored[key].bot_id if key in stored else None, now, each.senders)
        people.set_hand_ins(home, stored.values())
        namer = Namer(home, anonymous=anonymous)
        arriving = {
            key: Work(each.bot, each.attempts[-1].stamp, partial(files_of, key))
            for key, each in distinct.items()
        }
        bots = regroup(home, namer, arriving, note)
        namer.disguise(note)
        names = {bot.id: bot.name for bot in roster.with_empty(home)}
        senders = match_senders(people.records(home), class_list)
    if everyone and (
        lost := [each for key in distinct for each in senders[key].items() if not each[1].people]
    ):
        note(unmatched_text(lost))

    by_bot = defaultdict(list)
    for key, each in distinct.items():
        by_bot[bots[key].id].append(each)
    teams = {team_key(person.team): person.team for person in everyone if person.team}
    for bot_id, own in by_bot.items():
        attempts = without_reports(sorted((a for each in own for a in each.attempts), key=lambda a: a.stamp))
        if len(own) > 1 and not all(attempt.stamp for attempt in attempts):
            # At most one of the attempts has new files.
            attempts = [
                max(
                    attempts,
                    key=lambda a: (bool(files := files_of(a.hand_in)), (a.hand_in, files) not in known),
                )
            ]
        rows = [row for found in senders[own[0].key].values() for row in found.people]
        author = class_list.author(rows[0]) if len({*map(class_list.team_of, rows)}) == 1 else ""
        shown_as = teams.get(bots[own[0].key].team) or own[0].shown_as
        entries.append(Entry(shown_as, names[bot_id], own, attempts, author=author))
    return sorted(entries, key=lambda entry: entry.shown_as)


def _what_was_seen(download: Download) -> str:
    what = f"a download from {download.site}" if download.site else "a plain folder"
    return f"Read {what}, with {counted(len(download.hand_ins), 'hand-in')}."


def _submit(home: Home, builder: Builder, entry: Entry, options: SubmitOptions) -> Taken:
    """Submit an entry's latest attempt. Store earlier ones too, since the latest may be after a deadline."""
    before = roster.find(home, entry.bot)
    stored = {each.attempt for each in before.submissions if each.status != "pending"} if before else set()
    for attempt in entry.attempts[:-1]:
        # An old attempt that has no time of its own would wrongly count as the latest.
        if attempt.stamp not in stored and (attempt.at or attempt.stamp > max(stored, default="")):
            _submit_attempt(home, builder, entry, attempt, options)
    taken = _submit_attempt(home, builder, entry, entry.attempts[-1], options)
    if taken.outcome == "new" and before and before.current():
        taken = taken._replace(outcome="changed")
    return taken._replace(before=before, after=roster.get(home, entry.bot))


def _arrival(attempt: Attempt, given: datetime | None) -> Arrival:
    at, mark = attempt.at or given, attempt.mark
    if mark == "on-time" and given:
        # A time that the teacher gives overrides the site's lack of a "late" mark.
        mark = ""
    return Arrival(at, mark or ("" if at else "untimed"), attempt.stamp, attempt.hand_in)


def _submit_attempt(
    home: Home, builder: Builder, entry: Entry, attempt: Attempt, options: SubmitOptions
) -> Taken:
    name, arrival = entry.bot, _arrival(attempt, options.at)
    try:
        bot = take_attempt(attempt, home.sources, options.sizes, entry.shown_as)
    except BadInput as error:
        problem = str(error).removeprefix(f"{one_line(entry.shown_as)}: ")
        refuse(home, name, options.author or "", problem, arrival)
        return Taken(entry, "failed", Findings(name, "", problem=problem))
    listing = roster.find(home, name)
    same = _taken_before(home, listing, bot.source_hash, attempt) if listing else []
    with home.writing():
        same = [_corrected(home, each, attempt, options.at) for each in same]
        if listing and options.author:
            roster.set_author(home, name, checked_author(options.author))
    # Extensions and late work are submitted one by one. Reading the download again must not undo them.
    if any(each.status == "passed" for each in same):
        return Taken(entry, "unchanged", Findings(name, bot.version), kept=same[-1])
    if same:
        arrival = arrival._replace(at=datetime.fromisoformat(same[-1].submitted_at), mark=same[-1].mark)
    # The author from the class list overrides the author in a bot.toml.
    author = options.author or entry.author or None
    submission = accept(home, bot, name=name, author=author, arrival=arrival)
    try:
        findings = examine(home, builder, submission, options.divisions)
    except MissingToolchain as error:
        # A missing toolchain for one language must not hold up the class. Any other fault of the machine
        # would affect every hand-in, so it stops them all.
        return Taken(entry, "waiting", Findings(name, bot.version, problem=str(error)))
    return Taken(entry, "new" if findings.passed else "failed", findings)


def _taken_before(home: Home, listing: Listing, source_hash: str, attempt: Attempt) -> list[Submission]:
    """Return the submissions that this attempt only repeats."""
    same = [each for each in listing.submissions if each.source_hash == source_hash]
    # Going back to earlier files is a new attempt. Handing in the current ones again changes nothing.
    if attempt.stamp and listing.current() not in same:
        return [each for each in same if each.attempt == attempt.stamp]
    repeats = [each for each in same if (each.hand_in, each.attempt) == (attempt.hand_in, attempt.stamp)]
    if repeats or not same:
        return same
    # The same files for another assignment are new work too.
    closed = (people.closed_records(home, each) for each in tournaments.every(home))
    graded = {each.id for records in closed if records for bot in records.bots for each in bot.submissions}
    return [each for each in same if each.id not in graded]


def _corrected(home: Home, stored: Submission, attempt: Attempt, given: datetime | None) -> Submission:
    """Correct a stored submission's time or late mark from a later download, and return the submission."""
    if attempt.mark == "on-time" and stored.mark == "late":
        roster.set_mark(home, stored, "on-time")
        return replace(stored, mark="on-time")
    # Work cannot have been handed in after the arena first stored it.
    if given and stored.mark == "untimed" and timestamp(given) <= stored.submitted_at:
        roster.set_time(home, stored, given)
        return replace(stored, mark="", submitted_at=timestamp(given))
    return stored


def lookalikes(every: Sequence[Taken]) -> Iterator[str]:
    """Yield warnings about playing bots that have the same files, or that may come from one student."""
    by_version, by_mark = defaultdict(list), defaultdict(list)
    for each in every:
        if each.outcome in ("failed", "waiting") or (each.after and each.after.is_retired):
            continue
        name = each.shown_as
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
