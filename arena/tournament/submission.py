"""Entering a bot: accept its files at once, and examine them afterwards."""

import os
from collections.abc import Callable, Sequence
from datetime import datetime

import msgspec

from arena.errors import BadInput, CheckFailed
from arena.match.record import Division
from arena.roster.bot import Bot
from arena.roster.names import checked_author, checked_bot_name
from arena.roster.workshop import Workshop
from arena.store import roster
from arena.store.home import Home
from arena.store.roster import Submission
from arena.tournament.check import Findings, check_bot, trial_divisions
from arena.tournament.entrants import find_bot, submitted


def accept(
    home: Home,
    bot: Bot,
    *,
    name: str | None = None,
    author: str | None = None,
    is_strangers: bool = True,
    at: datetime | None = None,
) -> Submission:
    """Store a version that is on the shelf as pending. It plays once `examine` has passed it."""
    name = checked_bot_name(bot.name if name is None else name)
    author = checked_author(bot.author if author is None else author)
    return roster.add(home, name, author, bot.files, is_strangers=is_strangers, at=at)


def examine(
    home: Home, workshop: Workshop, submission: Submission, divisions: Sequence[Division] = ()
) -> Findings:
    """Build and check a version, and store what was found. If it passes, it becomes the current one."""
    try:
        bot = submitted(home, submission)
        findings = check_bot(home, workshop, bot, divisions or trial_divisions(), keep=False)
    except BadInput as error:
        findings = Findings(submission.name, submission.version, problem=str(error))
    _conclude(home, submission, findings)
    return findings


def refuse(home: Home, name: str, author: str, problem: str, *, at: datetime | None = None) -> None:
    """Store that something was handed in and could not be taken, so that it is accounted for."""
    with home.writing():
        submission = roster.add(home, name, checked_author(author), "", is_strangers=False, at=at)
        _conclude(home, submission, Findings(submission.name, "", problem=problem))


def _conclude(home: Home, submission: Submission, findings: Findings) -> None:
    roster.conclude(home, submission, passed=findings.passed, report=msgspec.json.encode(findings).decode())


def findings_of(home: Home, submission: Submission) -> Findings | None:
    """What its check found, once it has had one."""
    report = roster.report(home, submission)
    return msgspec.json.decode(report, type=Findings) if report else None


def bot_to_check(home: Home, given: str, note: Callable[[str], None]) -> Bot:
    """Like `find_bot`, but the name of a bot that has never passed stands for its latest version."""
    listing = roster.find(home, given)
    if listing is None or os.path.exists(given):
        return find_bot(home, given)
    last, current = listing.submissions[-1], listing.current()
    if not last.files and (findings := findings_of(home, last)):
        problem = f"{listing.name} could not be taken: {findings.problem}"
        if not current:
            raise CheckFailed(problem)
        note(f"This checks the current version. The last hand-in of {problem}")
    elif current and last.status == "failed" and last.version != current.version:
        note(f"This checks the current version. A later one failed: arena check {last.name}@{last.version}")
    return find_bot(home, given) if current else submitted(home, last)
