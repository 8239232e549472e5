"""Entering a bot: accept its files at once, and examine them afterwards."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

import msgspec

from arena.base.errors import ArenaError, BadInput, CheckFailed, MissingToolchain, StoreError
from arena.bots.bot import Bot
from arena.bots.files import SizeLimits
from arena.bots.names import checked_author, checked_bot_name, checked_note
from arena.build.builder import Builder
from arena.build.taking import take_source
from arena.match.record import Division
from arena.protocol.wire import Limits
from arena.referees.finding import find_games
from arena.store import recipes, roster, tournaments
from arena.store.damage import unreadable_as
from arena.store.home import Home
from arena.store.roster import Submission
from arena.submissions.check import (
    DivisionsFor,
    Findings,
    check_bot,
    check_build,
    trial_divisions,
)
from arena.submissions.lookup import find_bot, split_arguments, submitted
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_builder


class SubmitOptions(NamedTuple):
    """The options for submitting bots."""

    games: Sequence[str]
    """The games whose defaults a bot is checked in. Without any, those that it usually plays are tried."""
    limits: Mapping[str, int]
    """Those that are not the game's."""
    sizes: SizeLimits
    author: str | None = None
    at: datetime | None = None
    """The time at which the bots count as submitted. None means now."""
    entry: str | None = None
    """The file that plays."""
    note: str | None = None
    """The version's label. With None, files that were submitted before keep theirs."""

    @property
    def default_tables(self) -> list[Division]:
        """A division for each of `games`, with that game's usual seats and rules."""
        return [Division.of(game, limits=self.limits) for game in find_games(self.games)]

    @property
    def divisions(self) -> DivisionsFor:
        return trial_divisions(self.games, limits=self.limits, only_defaults=bool(self.games))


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
    """`before` is the version that was current before this submission. `after` is the current one now."""
    left_out: list[str]
    """A sentence for each open tournament that this version is too late or too early for."""
    number: int


def take_bot(home: Home, source: str, name: str | None, options: SubmitOptions) -> Bot:
    """Copy the bot at a path or a git URL into the home, and return it under the name that it will have.

    `source` may also be a submitted bot, which is to get another time or another name.
    """
    if not source:
        raise BadInput('SOURCE is empty. Give a path or a git URL, or "." for this folder.')
    known = None if os.path.lexists(source) else roster.find(home, source)
    if known and (options.at or name):
        bot = submitted(home, known.current() or known.submissions[-1])
    else:
        bot = take_source(source, home.sources, options.sizes, entry=options.entry)
    return replace(bot, name=bot.name if name is None else name)


def submit_bot(
    home: Home,
    bot: Bot,
    options: SubmitOptions,
    divisions: DivisionsFor,
    run_options: RunOptions,
    listener: Listener,
) -> Submitted:
    """Store and check a bot. It is treated as the user's own code, unless the home holds strangers' code."""
    is_strangers = roster.is_for_strangers(home)
    builder = open_builder(home, run_options, listener, strangers=is_strangers)
    submission = accept(
        home, bot, author=options.author, is_strangers=is_strangers, at=options.at, note=options.note
    )
    before = roster.get(home, submission.name).current()
    findings = examine(home, builder, submission, divisions, origin="" if is_strangers else bot.origin)
    after = roster.get(home, submission.name)
    return Submitted(
        submission=submission,
        findings=findings,
        before=before,
        after=after.current(),
        left_out=list(_left_out_by(home, submission)),
        number=after.number_of(submission.version),
    )


def _left_out_by(home: Home, submission: Submission) -> Iterator[str]:
    """Yield a sentence for each open tournament that this version is too late or too early to play in."""
    bot = roster.by_id(home, submission.bot_id)
    for tournament in tournaments.every(home):
        if tournament.closed_at:
            continue
        deadline, since = tournament.window
        if submission.is_late(deadline):
            when = "after the deadline"
        elif submission.submitted_at < (tournament.since or ""):
            when = 'before the "since"'
        else:
            continue
        if tournament.admits == "listed":
            entrants = tournaments.entrants(home, tournament).values()
            if not any(entrant.bot_id == bot.id for entrant in entrants):
                continue
        playing = bot.current(deadline, since)
        if playing and playing.version == submission.version:
            continue
        instead = f"Version {playing.version} does." if playing else f"No version of {bot.name} does."
        yield f"That is {when} of {tournament.name}, so it does not play there and is not graded. {instead}"


def accept(
    home: Home,
    bot: Bot,
    *,
    name: str | None = None,
    author: str | None = None,
    is_strangers: bool = True,
    at: datetime | None = None,
    note: str | None = None,
) -> Submission:
    """Record a pending submission of a bot whose files are in the source store.

    The bot plays once `examine` has passed it.
    """
    name = bot.name if name is None else name
    # An existing bot keeps its name, even if that name is now reserved.
    name = name if roster.find(home, name) else checked_bot_name(name)
    author = checked_author(bot.author if author is None else author)
    note = None if note is None else checked_note(note)
    with home.writing():
        recipes.keep(home, bot)
        return roster.add(home, name, author, bot.source_hash, is_strangers=is_strangers, at=at, note=note)


def examine(
    home: Home, builder: Builder, submission: Submission, divisions: DivisionsFor, *, origin: str = ""
) -> Findings:
    """Build and check a version, and store what was found. If it passes, it becomes the current one."""
    findings = try_out(home, builder, submission, divisions, origin=origin)
    conclude(home, submission, findings)
    return findings


def try_out(
    home: Home, builder: Builder, submission: Submission, divisions: DivisionsFor | None, *, origin: str = ""
) -> Findings:
    """Check a version, or without `divisions` only build it, and return what was found.

    Where the machine is at fault, the error is raised and the version stays pending.
    """
    try:
        bot = replace(submitted(home, submission), origin=origin)
        if divisions is None:
            return check_build(home, builder, bot, Limits())
        return check_bot(home, builder, bot, divisions, keep=False)
    except BadInput as error:
        return Findings(submission.name, submission.version, problem=str(error))
    except (ArenaError, OSError) as error:
        # The version stays pending. Its author reads the report, so it names no path of this machine.
        cause = str(error) if isinstance(error, MissingToolchain) else "the machine could not check it yet."
        held = Findings(submission.name, submission.version, problem=cause)
        with suppress(StoreError), home.writing():
            roster.hold_up(home, submission, msgspec.json.encode(held).decode())
        raise


def turn_away(home: Home, submission: Submission, problem: str) -> None:
    """Record that a version has failed, without checking it."""
    conclude(home, submission, Findings(submission.name, submission.version, problem=problem))


def conclude(home: Home, submission: Submission, findings: Findings) -> None:
    roster.conclude(home, submission, passed=findings.passed, report=msgspec.json.encode(findings).decode())


def findings_of(home: Home, submission: Submission) -> Findings | None:
    """Return what the submission's check found or why the check is held up, or None if there is no report."""
    report = roster.report(home, submission)
    with unreadable_as(home.path, f"the check of {submission.name}"):
        return msgspec.json.decode(report, type=Findings) if report else None


def bot_to_check(home: Home, given: str, note: Callable[[str], None]) -> Bot:
    """Return the bot as `find_bot` does, except that a bot that has never passed gives its latest version."""
    bot, args = split_arguments(given)
    return _to_check(home, bot, note).with_args(args)


def _to_check(home: Home, given: str, note: Callable[[str], None]) -> Bot:
    bot = roster.find(home, roster.name_for(home, given))
    if bot is None or os.path.exists(given):
        return find_bot(home, given, copy_to=home.sources)
    last, current = bot.submissions[-1], bot.current()
    refusal = None if last.source_hash else findings_of(home, last)
    if refusal:
        problem = f"{bot.name} could not be taken: {refusal.problem}"
        if not current:
            raise CheckFailed(problem)
        note(f"This checks the current version. The last hand-in of {problem}")
    elif current and last.status == "failed" and last.version != current.version:
        note(f"This checks the current version. A later one failed: arena check {last.name}@{last.version}")
    return find_bot(home, given, copy_to=home.sources) if current else submitted(home, last)
