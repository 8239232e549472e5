"""Entering a whole class from a folder with one entry per bot."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Literal, NamedTuple

from arena.errors import BadInput, MissingToolchain
from arena.intake.check import Findings
from arena.intake.submission import SubmitOptions, accept, examine, refuse
from arena.process.cores import core_count
from arena.roster.builder import Builder
from arena.roster.fetching import name_from
from arena.roster.files import is_clutter
from arena.roster.manifest import find_manifest
from arena.roster.names import checked_author, checked_bot_name, name_key
from arena.roster.taking import take_path
from arena.store import roster
from arena.store.home import Home
from arena.text import listed, one_line
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_builder

# A number that more entries share is the course's or a date, and not a student's.
_MOST_PER_STUDENT = 3


class HandIn(NamedTuple):
    entry: Path
    outcome: Literal["new", "changed", "unchanged", "failed", "waiting"]
    findings: Findings
    before: roster.Listing | None = None
    """What was submitted under its name until now."""
    kept: roster.Submission | None = None
    """The earlier submission that an unchanged one stands on."""
    after: roster.Submission | None = None
    """The version that is current now."""


def _entries_of(home: Home, folder: Path) -> list[Path]:
    """The entries of a class's folder, without hidden files and what file managers leave."""
    if not folder.is_dir():
        raise BadInput(
            f"{one_line(str(folder))} is not a folder. --each takes a folder with one entry per bot; "
            "unpack an archive of hand-ins first."
        )
    if find_manifest(folder):
        raise BadInput(f"{one_line(str(folder))} has a bot.toml, so it is one bot. Leave out --each.")
    entries = [entry for entry in folder.iterdir() if not is_clutter(entry.name) and entry.name[0] != "."]
    entries = sorted(entry for entry in entries if os.path.realpath(entry) != os.path.realpath(home.path))
    if not entries:
        raise BadInput(f"{one_line(str(folder))} is empty. Put one file, folder or archive per bot in it.")
    return entries


def submit_each(
    home: Home, folder: Path, options: SubmitOptions, run_options: RunOptions, listener: Listener
) -> Iterator[HandIn]:
    """Enter each hand-in under its entry's name, several at a time. They are strangers' code."""
    entries = _entries_of(home, folder)
    builder = open_builder(home, run_options, listener, strangers=True)
    first = {name_key(name_from(entry)): entry for entry in reversed(entries)}

    def submit(entry: Path) -> HandIn:
        name = name_from(entry)
        try:
            if (other := first[name_key(name)]) != entry:
                raise BadInput(
                    f"{one_line(other.name)} has the name {name} too. Rename or remove one of them."
                )
            checked_bot_name(name)
        except BadInput as error:
            return HandIn(entry, "failed", Findings(name, "", problem=str(error)))
        with Home(home.path) as own:
            return _submit(own, builder, entry, name, options)

    # Daemon threads, so that Ctrl-C does not wait for a build. Keepers end what is running.
    with ThreadPool(core_count()) as threads:
        yield from threads.imap(submit, entries)


def _submit(home: Home, builder: Builder, entry: Path, name: str, options: SubmitOptions) -> HandIn:
    before = roster.find(home, name)
    try:
        bot = take_path(entry, home.sources, options.sizes, shown_as=entry.name)
    except BadInput as error:
        problem = str(error).removeprefix(f"{one_line(entry.name)}: ")
        refuse(home, name, options.author or "", problem, at=options.at)
        return HandIn(entry, "failed", Findings(name, "", problem=problem), before)
    # Extensions and late work are submitted singly, and taking the folder again must not undo them.
    same = [each for each in before.submissions if each.source_hash == bot.source_hash] if before else []
    if any(each.status == "passed" for each in same):
        if options.author:
            roster.set_author(home, name, checked_author(options.author))
        return HandIn(entry, "unchanged", Findings(same[0].name, bot.version), before, same[-1])
    at = datetime.fromisoformat(same[-1].submitted_at) if same else options.at
    submission = accept(home, bot, name=name, author=options.author, at=at)
    try:
        findings = examine(home, builder, submission, options.divisions)
    except MissingToolchain as error:
        # One language must not hold up the class. Any other lack would meet every hand-in, and stops them.
        return HandIn(entry, "waiting", Findings(name, bot.version, problem=str(error)), before)
    passed: Literal["new", "changed"] = "changed" if before and before.current() else "new"
    return HandIn(
        entry,
        passed if findings.passed else "failed",
        findings,
        before,
        after=roster.get(home, name).current(),
    )


def lookalikes(hand_ins: Sequence[HandIn]) -> Iterator[str]:
    """Sentences about those that play and may be copies, or may be one student's."""
    by_version, by_mark = defaultdict(list), defaultdict(list)
    for entry, outcome, findings, before, *_ in hand_ins:
        if outcome not in ("failed", "waiting") and not (
            outcome == "unchanged" and before and before.is_retired
        ):
            by_version[findings.version].append(findings.name)
            # A second download of one name gets a number in brackets.
            stem = re.sub(r" ?\(\d+\)$", "", entry.name if entry.is_dir() else entry.stem)
            for mark in dict.fromkeys([stem, *re.findall(r"\d{5,}", entry.name)]):
                by_mark[mark].append(findings.name)
    yield from (f"{listed(names)} have the same files." for names in by_version.values() if len(names) > 1)
    for names in dict.fromkeys(map(tuple, by_mark.values())):
        if 1 < len(names) <= _MOST_PER_STUDENT < len(hand_ins):
            yield f"{listed(names)} may be one student's. `arena retire NAME` leaves one out."
