"""Entering a bot: accept its files at once, and examine them afterwards."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

import msgspec

from arena.errors import ArenaError, BadInput, CheckFailed, MissingToolchain, StoreError
from arena.intake.check import DivisionsFor, Findings, check_bot
from arena.intake.lookup import find_bot, split_arguments, submitted
from arena.roster.bot import Bot
from arena.roster.builder import Builder
from arena.roster.files import SizeLimits
from arena.roster.names import checked_author, checked_bot_name
from arena.roster.taking import take_source
from arena.store import roster
from arena.store.damage import unreadable_as
from arena.store.home import Home
from arena.store.roster import Mark, Submission
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_builder


class SubmitOptions(NamedTuple):
    """How bots are taken in."""

    divisions: DivisionsFor
    sizes: SizeLimits
    author: str | None = None
    at: datetime | None = None
    """When they count as submitted, if not now."""


@dataclass(frozen=True)
class SubmitResult:
    """A version that was submitted. If it did not pass its check, `reason` says why."""

    name: str
    version: str
    passed: bool
    reason: str | None


class Submitted(NamedTuple):
    submission: Submission
    findings: Findings
    before: Submission | None
    after: Submission | None
    """The version that was current until then, and the one that is now."""


def submit_one(
    home: Home,
    source: str,
    name: str | None,
    options: SubmitOptions,
    run_options: RunOptions,
    listener: Listener,
) -> Submitted:
    """Take and check a path or a git URL. It is the user's own, unless the home holds strangers' code."""
    if not source:
        raise BadInput('SOURCE is empty. Give a path or a git URL, or "." for this folder.')
    is_strangers = roster.is_for_strangers(home)
    if options.at and not os.path.lexists(source) and (listing := roster.find(home, source)):
        # A hand-in that came in a download has no path of its own, and may still need another time.
        latest = max(listing.submissions, key=lambda each: (each.status == "passed", each.order))
        if not latest.source_hash:
            raise BadInput(
                f"nothing of {listing.name} could be taken. Give a path, with --name {listing.name}."
            )
        bot = submitted(home, latest)
    else:
        bot = take_source(source, home.sources, options.sizes)
    builder = open_builder(home, run_options, listener, strangers=is_strangers)
    submission = accept(home, bot, name=name, author=options.author, is_strangers=is_strangers, at=options.at)
    if (pseudonyms := roster.pseudonyms(home)) and submission.name not in pseudonyms:
        listener.note(
            f"Warning: this home's class is anonymous, but {submission.name} will be shown under its name. "
            "For a pseudonym, retire it, put it in a folder, and submit that with --each."
        )
    before = roster.get(home, submission.name).current()
    findings = examine(
        home, builder, submission, options.divisions, origin="" if is_strangers else bot.origin
    )
    return Submitted(submission, findings, before, roster.get(home, submission.name).current())


def accept(
    home: Home,
    bot: Bot,
    *,
    name: str | None = None,
    author: str | None = None,
    is_strangers: bool = True,
    at: datetime | None = None,
    mark: Mark = "",
    attempt: str = "",
) -> Submission:
    """Store a version that is in the source store as pending. It plays once `examine` has passed it."""
    name = checked_bot_name(bot.name if name is None else name)
    author = checked_author(bot.author if author is None else author)
    return roster.add(
        home, name, author, bot.source_hash, is_strangers=is_strangers, at=at, mark=mark, attempt=attempt
    )


def examine(
    home: Home, builder: Builder, submission: Submission, divisions: DivisionsFor, *, origin: str = ""
) -> Findings:
    """Build and check a version, and store what was found. If it passes, it becomes the current one.

    Where the machine is at fault, the error is raised and the version stays pending.
    """
    try:
        bot = replace(submitted(home, submission), origin=origin)
        findings = check_bot(home, builder, bot, divisions, keep=False)
    except BadInput as error:
        findings = Findings(submission.name, submission.version, problem=str(error))
    except (ArenaError, OSError) as error:
        # The version stays pending. Its author reads the report, so it names no path of this machine.
        cause = str(error) if isinstance(error, MissingToolchain) else "the machine could not check it yet."
        held = Findings(submission.name, submission.version, problem=cause)
        with suppress(StoreError), home.writing():
            roster.hold_up(home, submission, msgspec.json.encode(held).decode())
        raise
    _conclude(home, submission, findings)
    return findings


def refuse(
    home: Home, name: str, author: str, problem: str, *, at: datetime | None, mark: Mark, attempt: str
) -> None:
    """Store that something was handed in and could not be taken, so that it is accounted for."""
    with home.writing():
        submission = roster.add(
            home, name, checked_author(author), "", is_strangers=False, at=at, mark=mark, attempt=attempt
        )
        _conclude(home, submission, Findings(submission.name, "", problem=problem))


def _conclude(home: Home, submission: Submission, findings: Findings) -> None:
    roster.conclude(home, submission, passed=findings.passed, report=msgspec.json.encode(findings).decode())


def findings_of(home: Home, submission: Submission) -> Findings | None:
    """What its check found, once it has had one, or why it is held up."""
    report = roster.report(home, submission)
    with unreadable_as(home.path, f"the check of {submission.name}"):
        return msgspec.json.decode(report, type=Findings) if report else None


def bot_to_check(home: Home, given: str, note: Callable[[str], None]) -> Bot:
    """Like `find_bot`, but the name of a bot that has never passed stands for its latest version."""
    bot, args = split_arguments(given)
    return _to_check(home, bot, note).with_args(args)


def _to_check(home: Home, given: str, note: Callable[[str], None]) -> Bot:
    listing = roster.find(home, given)
    if listing is None or os.path.exists(given):
        return find_bot(home, given, copy_to=home.sources)
    last, current = listing.submissions[-1], listing.current()
    if not last.source_hash and (findings := findings_of(home, last)):
        problem = f"{listing.name} could not be taken: {findings.problem}"
        if not current:
            raise CheckFailed(problem)
        note(f"This checks the current version. The last hand-in of {problem}")
    elif current and last.status == "failed" and last.version != current.version:
        note(f"This checks the current version. A later one failed: arena check {last.name}@{last.version}")
    return find_bot(home, given, copy_to=home.sources) if current else submitted(home, last)
