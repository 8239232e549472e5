"""From what a user writes for a bot to the version that plays."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from arena.errors import BadInput, located
from arena.roster import sources
from arena.roster.bot import Bot
from arena.roster.names import BUILT_IN, HUMAN, NAME_LIMIT, is_reserved, name_key
from arena.store import roster, tournaments
from arena.store.home import Home
from arena.store.tournaments import Entrant
from arena.text import listed, one_line, quoted, suggestion


def find_bot(
    home: Home,
    given: str,
    *,
    folder: Path = Path(),
    deadline: datetime | None = None,
    name: str | None = None,
) -> Bot:
    """A built-in name, a path from `folder`, or a submitted `name` or `name@version`, in that order."""
    bot = _find(home, given, folder, deadline)
    bot = replace(bot, name=name or bot.name)
    key = name_key(bot.name)
    if key == HUMAN or (is_reserved(key) and bot.files != sources.built_in(key, home.shelf).files):
        raise BadInput(
            f"{one_line(given)}: the name {quoted(bot.name)} is reserved. Rename the file or folder, "
            "or give it another name in bot.toml."
        )
    return bot


def _find(home: Home, given: str, folder: Path, deadline: datetime | None) -> Bot:
    text = given.strip()
    if name_key(text) in BUILT_IN:
        return sources.built_in(text, home.shelf)
    if name_key(text) == HUMAN:
        raise BadInput("human can take a seat only in `arena play`. Name a bot.")
    if not text:
        raise BadInput("a bot's name is empty. Give a path, a submitted name or a built-in name.")
    # A file written on Windows has backslashes in its paths.
    for path in (folder / os.path.expanduser(form) for form in (given, text.replace("\\", "/"))):
        if os.path.exists(path):
            return sources.take_path(path, home.shelf, shown_as=given)
    name, _, version = (part.strip() for part in text.partition("@"))
    if listing := roster.find(home, name):
        return submitted(home, _version(listing, version.lower(), deadline))
    if sources.is_git_url(text):
        raise BadInput(
            "a git URL cannot play as it is. Enter it with `arena submit`, and give its name here."
        )
    if "/" in text or "\\" in text or text.lower().endswith(sources.SUFFIXES):
        return sources.take_path(folder / os.path.expanduser(text.replace("\\", "/")), home.shelf)
    known = [*BUILT_IN, *(bot.name for bot in roster.every(home))]
    raise BadInput(f"unknown bot {quoted(given)}: it is no path and no bot's name. {suggestion(name, known)}")


def _version(listing: roster.Listing, version: str, deadline: datetime | None) -> roster.Submission:
    if version:
        found = {each.version: each for each in listing.submissions if each.version.startswith(version)}
        if len(found) == 1:
            return found.popitem()[1]
        problem = "several versions that begin with" if found else "no version"
        known = listed(listing.versions[-8:]) or "none"
        raise BadInput(f"{listing.name} has {problem} {quoted(version)}. It has {known}.")
    if listing.is_retired:
        raise BadInput(
            f"{listing.name} is retired. Submit it again, or name a version: {listing.name}@VERSION."
        )
    if current := listing.current(deadline):
        return current
    if listing.current():
        raise BadInput(
            f"{listing.name} was submitted after the deadline. Move the deadline, or leave it out."
        )
    raise BadInput(
        f"no version of {listing.name} has passed its check. `arena check {listing.name}` says why."
    )


def submitted(home: Home, submission: roster.Submission) -> Bot:
    with located(f"the submitted bot {submission.name}"):
        return sources.shelved(submission.name, submission.author, submission.files, (), home.shelf)


def find_bot_or_entrant(home: Home, given: str) -> Bot:
    """Like `find_bot`, and failing that a name on a leaderboard, so that a board's hints always work."""
    name, _, version = name_key(given).partition("@")
    if not (name in BUILT_IN or roster.find(home, name) or os.path.lexists(given)):
        for tournament in reversed(tournaments.every(home)):
            for entrant in tournaments.entrants(home, tournament).values():
                fits = entrant.version.startswith(version) if version else entrant.is_current
                if fits and entrant.files and name_key(entrant.name) == name:
                    return entered(home, entrant)
    return find_bot(home, given)


def entered(home: Home, entrant: Entrant) -> Bot:
    return sources.shelved(entrant.name, entrant.author, entrant.files, entrant.args, home.shelf)


def has_strangers(home: Home, bots: Sequence[Bot]) -> bool:
    """Whether one of these came as an upload or a hand-in, and so must not fall back to no sandbox."""
    return not roster.strangers_files(home).isdisjoint(bot.files for bot in bots)


def every_submitted(home: Home, deadline: datetime | None = None) -> tuple[list[Bot], list[str]]:
    """The current version of each submitted bot, and the names of those that came after the deadline."""
    active = [listing for listing in roster.every(home) if not listing.is_retired and listing.current()]
    bots = [submitted(home, current) for listing in active if (current := listing.current(deadline))]
    return bots, [listing.name for listing in active if not listing.current(deadline)]


def numbered(bots: Sequence[Bot]) -> list[Bot]:
    """The same bots, with a number after each name that an earlier one has."""
    taken: set[str] = set()
    result = []
    for bot in bots:
        name, number = bot.name, 1
        while name_key(name) in taken:
            number += 1
            name = f"{bot.name[: NAME_LIMIT - 4]}-{number}"
        taken.add(name_key(name))
        result.append(replace(bot, name=name))
    return result
