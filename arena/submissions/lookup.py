"""Finding the version of a bot that a user means by a name or a path."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from arena.base.errors import BadInput, StoreError, located
from arena.base.text import listed, one_line, quoted, suggestion
from arena.bots import fetching
from arena.bots.bot import Bot
from arena.bots.manifest import split_words
from arena.bots.names import (
    BUILT_IN,
    HUMAN,
    is_reserved,
    name_and_hash,
    name_key,
    name_with_number,
    without_number,
)
from arena.bots.source_store import SourceStore
from arena.build import taking
from arena.model.parts import Entrant
from arena.model.tournament import Window
from arena.referees.kaggle import is_kaggles, kaggle_agent
from arena.store import recipes, roster, tournaments
from arena.store.home import Home

_LONGEST_PATH = 4096
ALL_VERSIONS = "*"
# No version's hash has a v.
_NUMBER = re.compile(r"[vV][0-9]{1,6}")

Choice = roster.Submission | Literal["late", "early", "none"]
"""The version of a submitted bot that plays, or else why none does."""

Choose = Callable[[roster.SubmittedBot], Choice]


def latest_within(window: Window, bot: roster.SubmittedBot) -> Choice:
    """Choose the latest version that passed its check and was submitted within these times."""
    if bot.is_retired or not bot.current():
        return "none"
    within = bot.current(*window)
    if within:
        return within
    return "late" if bot.current(None, window.since) else "early"


def latest(bot: roster.SubmittedBot) -> Choice:
    return latest_within(Window(), bot)


def split_arguments(given: str, folder: Path = Path()) -> tuple[str, tuple[str, ...]]:
    """Split './mine --depth 3' into the bot and its arguments. A path that exists is not split."""

    def exists(text: str) -> bool:
        return os.path.exists(folder / os.path.expanduser(text.replace("\\", "/")))

    text = given.strip()
    cuts = [space.start() for space in re.finditer(r"\s+", text[:_LONGEST_PATH])]
    if not cuts or exists(text) or os.path.exists(folder / given):
        return given, ()
    for cut in reversed(cuts):
        if exists(text[:cut]):
            return text[:cut], split_words(text[cut:])
    if text[0] in "'\"":
        bot, *args = split_words(text)
        return bot, tuple(args)
    before_flags = [cut for cut in cuts if text[cut:].lstrip().startswith("-")]
    # Without a flag, "old bots/ann.py" is more likely a mistyped path than a bot with an argument.
    if not before_flags and re.search(r"[/\\]|\.\w+$", text):
        return given, ()
    cut = (before_flags or cuts)[0]
    return text[:cut], split_words(text[cut:])


def find_bot(
    home: Home,
    given: str,
    *,
    copy_to: SourceStore,
    folder: Path = Path(),
    choose: Choose = latest,
    name: str | None = None,
) -> Bot:
    """Return the bot that `given` refers to.

    It is tried as a built-in name, a path from `folder`, a submitted name and any `name@version`, in that
    order. The files of a built-in bot or a path are copied to `copy_to`, so that later edits do no harm.
    """
    bot = recipes.with_proven_recipe(home, _find(home, given, copy_to, folder, choose))
    bot = replace(bot, name=name or bot.name, is_named=bool(name))
    key = name_key(bot.name)
    if not is_reserved(key):
        return bot
    # A bot may have had its name before that was reserved. NAME@VERSION still finds it.
    has_version = given.strip().casefold().startswith(f"{key}@")
    is_from_a_board = name is None and has_version and not (folder / given).exists()
    if key == HUMAN or not (is_from_a_board or bot.source_hash == taking.built_in(key, copy_to).source_hash):
        raise BadInput(
            f"{one_line(given)}: the name {quoted(bot.name)} is reserved. Rename the file or folder, "
            "or give it another name in bot.toml."
        )
    return bot


def _find(home: Home, given: str, copy_to: SourceStore, folder: Path, choose: Choose) -> Bot:
    text = given.strip()
    if name_key(text) in BUILT_IN:
        return taking.built_in(text, copy_to)
    if name_key(text) == HUMAN:
        raise BadInput("human can take a seat only in `arena play`. Name a bot.")
    if is_kaggles(text):
        return kaggle_agent(text, copy_to)
    if not text:
        raise BadInput("a bot's name is empty. Give a path, a submitted name or a built-in name.")
    # A file written on Windows has backslashes in its paths.
    with_slashes = folder / os.path.expanduser(text.replace("\\", "/"))
    for path in (folder / os.path.expanduser(given), with_slashes):
        if os.path.exists(path):
            return taking.take_path(path, copy_to, shown_as=given)
    stored = _find_stored(home, text, choose)
    if stored:
        return stored

    if fetching.is_git_url(text):
        raise BadInput(
            "a git URL cannot play as it is. Enter it with `arena submit`, and give its name here."
        )
    if "/" in text or "\\" in text or text.lower().endswith(fetching.SUFFIXES):
        # This fails, and says what is wrong with the path.
        return taking.take_path(with_slashes, copy_to)
    known = [*BUILT_IN, *(bot.name for bot in roster.every(home))]
    hint = suggestion(without_number(text), known)
    raise BadInput(f"unknown bot {quoted(given)}: it is not a path or a bot's name. {hint}")


def _find_stored(home: Home, text: str, choose: Choose) -> Bot | None:
    """Return the submitted bot or the entrant that mine, mine@v3 or mine@3f9 means, or None."""
    numbered_name, start = name_and_hash(roster.name_for(home, text))
    name, _, number = map(str.strip, numbered_name.partition("@"))
    version = start.strip() or number
    bot = roster.find(home, name)
    if not version:
        return submitted(home, _chosen(bot, choose)) if bot else None
    if bot and version == ALL_VERSIONS:
        raise BadInput(f"{one_line(text)} is every version, and this needs one. Name one, such as {name}@v1.")
    if bot and _NUMBER.fullmatch(number):
        submission = version_named(bot, version)
        name = name_with_number(bot.name, bot.number_of(submission.version))
        return replace(submitted(home, submission), name=name)

    # A version that was never submitted may have played from a path, or with arguments.
    is_submitted = bot and any(known.startswith(version.lower()) for known in bot.versions)
    entrant = None if is_submitted else _entrant_with_version(home, name, version.lower())
    if entrant:
        is_former_name = name_key(name) != name_key(entrant.name)
        return entered(home, entrant._replace(name=name) if is_former_name else entrant)
    return submitted(home, version_named(bot, version)) if bot else None


def version_named(bot: roster.SubmittedBot, start: str) -> roster.Submission:
    """Return the bot's version such as v3, or the one that begins with `start`. Raises BadInput if none."""
    if _NUMBER.fullmatch(start):
        number, count = int(start[1:]), len(bot.versions)
        if not 1 <= number <= count:
            raise BadInput(f"{bot.name} has no version v{number}. `arena bots {bot.name}` lists them.")
        start = bot.versions[number - 1]
    by_version = {submission.version: submission for submission in bot.submissions}
    found = [version for version in by_version if version.startswith(start.lower())]
    if len(found) == 1:
        return by_version[found[0]]
    problem = "several versions that begin with" if found else "no version"
    known = listed(bot.versions[-8:]) or "none"
    raise BadInput(f"{bot.name} has {problem} {quoted(start)}. It has {known}.")


def each_version(home: Home, given: str) -> list[str]:
    """Return `mine@*` as each version that passed its check, with any arguments.

    Other text stays as it is.
    """
    found = re.fullmatch(r"\s*([^\s/@]+)@\*(\s.*)?", given, re.DOTALL)
    if not found or os.path.lexists(given):
        return [given]
    name, arguments = found[1], found[2] or ""
    bot = roster.get(home, roster.name_for(home, name))
    if bot.is_retired:
        raise BadInput(f"{bot.name} is retired. Submit it again, or name its versions one by one.")
    numbers = sorted(map(bot.number_of, passed_versions(bot)))
    if not numbers:
        raise BadInput(f"no version of {bot.name} has passed its check. `arena check {bot.name}` says why.")
    return [name_with_number(bot.name, number) + arguments for number in numbers]


def passed_versions(bot: roster.SubmittedBot) -> set[str]:
    """Return the versions that have ever passed their check."""
    return {submission.version for submission in bot.submissions if submission.status == "passed"}


def _chosen(bot: roster.SubmittedBot, choose: Choose) -> roster.Submission:
    name, choice = bot.name, choose(bot)
    if isinstance(choice, roster.Submission):
        return choice
    if bot.is_retired:
        raise BadInput(f"{name} is retired. Submit it again, or name a version: {name}@VERSION.")
    if choice == "early":
        raise BadInput(f'{name} has no version from "since" on. Move that time, or leave it out.')
    if choice == "late":
        raise BadInput(f"{name} was submitted after the deadline. Move the deadline, or leave it out.")
    if bot.is_handed_in:
        raise BadInput(f"no hand-in of {name} counts here. `arena grades` says why.")
    raise BadInput(f"no version of {name} has passed its check. `arena check {name}` says why.")


def stored_bot(home: Home, name: str, author: str, source_hash: str) -> Bot:
    """Return a bot whose files are already stored. Raises StoreError if they are damaged."""
    try:
        home.sources.require_intact(source_hash)
    except StoreError as error:
        raise StoreError(f"{name}: {error}") from None
    recipe = recipes.of_version(home, source_hash) or taking.stored_recipe(
        source_hash, home.sources, shown_as=name
    )
    return Bot(name, author, source_hash, recipe)


def submitted(home: Home, submission: roster.Submission) -> Bot:
    with located(f"the submitted bot {submission.name}"):
        bot = stored_bot(home, submission.name, submission.author, submission.source_hash)
    return replace(bot, submitted_id=submission.bot_id, note=submission.note)


def find_bot_or_entrant(home: Home, given: str) -> Bot:
    """Return the bot that `find_bot` finds, or else the entrant of that name on a leaderboard.

    So the commands that a leaderboard suggests always work. Arguments may follow the bot in `given`.
    """
    given, args = split_arguments(given)
    name = name_key(given).removesuffix("@")
    is_known = name in BUILT_IN or roster.find(home, without_number(name)) or os.path.lexists(given)
    entrant = None if is_known else _latest_entrant(home, name)
    bot = entered(home, entrant) if entrant else find_bot(home, given, copy_to=home.sources)
    return bot.with_args(args)


def _latest_entrant(home: Home, name: str) -> Entrant | None:
    """Return the current entrant of the latest tournament that has this name, or None."""
    for tournament in reversed(tournaments.every(home)):
        if tournament.purpose == "tuning":
            continue
        for entrant in tournaments.entrants(home, tournament).values():
            if entrant.source_hash and entrant.is_current and name_key(entrant.name) == name_key(name):
                return entrant
    return None


def _entrant_with_version(home: Home, name: str, start: str) -> Entrant | None:
    """Return the latest entrant that has had this name and whose version begins so, or None."""
    by_version: dict[str, Entrant] = {}
    for tournament in reversed(tournaments.every(home)):
        for entrant in tournaments.entrants(home, tournament).values():
            if entrant.source_hash and name_key(name) in entrant.names and entrant.version.startswith(start):
                by_version.setdefault(entrant.version, entrant)
    if len(by_version) > 1:
        versions = listed(list(by_version)[:8])
        raise BadInput(f"{name} has several versions that begin with {quoted(start)}: {versions}.")
    return next(iter(by_version.values()), None)


def reference(home: Home, name: str, version: str) -> str:
    """Return the shortest text for which `find_bot_or_entrant` is sure to find this version."""
    return name if _version_meant_by(home, name) == version else f"{name}@{version[:7]}"


def _version_meant_by(home: Home, name: str) -> str | None:
    if name_key(name) in BUILT_IN:
        return taking.built_in_version(name)
    if os.path.lexists(name):
        return None
    bot = roster.find(home, name)
    if bot:
        current = bot.current()
        return current.version if current and not bot.is_retired else None
    entrant = _latest_entrant(home, name)
    return entrant.version if entrant else None


def entered(home: Home, entrant: Entrant) -> Bot:
    """Return the bot that played as this entrant."""
    if entrant.is_forgotten:
        raise BadInput("that bot's author has been forgotten, so its files are gone. Name another bot.")
    bot = stored_bot(home, entrant.name, entrant.author, entrant.source_hash)
    return replace(
        bot, args=entrant.args, submitted_id=entrant.bot_id, built_in=entrant.built_in, note=entrant.note
    )


def every_submitted(home: Home) -> list[Bot]:
    """Return the current version of each submitted bot."""
    choices = map(latest, roster.every(home))
    return [submitted(home, choice) for choice in choices if isinstance(choice, roster.Submission)]
