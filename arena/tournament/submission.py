"""Entering a bot: accept its files at once, and examine them afterwards."""

import os
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path

import msgspec

from arena.errors import BadInput
from arena.match.record import Division
from arena.process.cores import core_count
from arena.roster.bot import Bot
from arena.roster.files import SizeLimits, is_clutter
from arena.roster.manifest import find_manifest
from arena.roster.names import checked_author, checked_bot_name, name_key
from arena.roster.sources import name_from, take_path
from arena.roster.workshop import Workshop
from arena.store import roster
from arena.store.home import Home
from arena.store.roster import Submission
from arena.text import one_line
from arena.tournament.check import Findings, check_bot, trial_divisions
from arena.tournament.entrants import submitted


def accept(
    home: Home, bot: Bot, *, name: str | None = None, author: str | None = None, is_strangers: bool = True
) -> Submission:
    """Store a version that is on the shelf as pending. It plays once `examine` has passed it."""
    name = checked_bot_name(bot.name if name is None else name)
    author = checked_author(bot.author if author is None else author)
    return roster.add(home, name, author, bot.files, is_strangers=is_strangers)


def examine(
    home: Home, workshop: Workshop, submission: Submission, divisions: Sequence[Division] = ()
) -> Findings:
    """Build and check a version, and store what was found. If it passes, it becomes the current one."""
    try:
        bot = submitted(home, submission)
        findings = check_bot(home, workshop, bot, divisions or trial_divisions(), keep=False)
    except BadInput as error:
        findings = Findings(submission.name, submission.version, problem=str(error))
    roster.conclude(home, submission, passed=findings.passed, report=msgspec.json.encode(findings).decode())
    return findings


def findings_of(home: Home, submission: Submission) -> Findings | None:
    """What its check found, once it has had one."""
    report = roster.report(home, submission)
    return msgspec.json.decode(report, type=Findings) if report else None


def hand_ins(home: Home, folder: Path) -> list[Path]:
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
    home: Home,
    workshop: Workshop,
    entries: Sequence[Path],
    divisions: Sequence[Division],
    *,
    author: str | None,
    sizes: SizeLimits,
) -> Iterator[tuple[Path, Findings | str]]:
    """Enter each hand-in under its entry's name, several at a time. A text is why one could not be taken."""
    first = {name_key(name_from(entry)): entry for entry in reversed(entries)}

    def submit(entry: Path) -> Findings | str:
        name = name_from(entry)
        if (other := first[name_key(name)]) != entry:
            return f"{one_line(other.name)} has the name {name} too. Rename or remove one of them."
        with Home(home.path) as own:
            try:
                bot = take_path(entry, own.shelf, sizes, shown_as=entry.name)
                submission = accept(own, bot, name=name, author=author)
            except BadInput as error:
                return str(error).removeprefix(f"{one_line(entry.name)}: ")
            return examine(own, workshop, submission, divisions)

    # Daemon threads, so that Ctrl-C does not wait for a build. Keepers end what is running.
    with ThreadPool(core_count()) as threads:
        yield from zip(entries, threads.imap(submit, entries), strict=True)
