"""A bot's version: its files, how they are built and run, and its arguments."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256

from arena.bots.names import numbered_names

OWN_PYTHON = "{python}"


@dataclass(frozen=True)
class Recipe:
    run: tuple[str, ...]
    build: tuple[str, ...] = ()
    games: tuple[str, ...] | None = None
    """The games that the bot plays. None means all games."""
    rename: tuple[str, str] | None = None
    """The old and new path of a source file whose name its toolchain would refuse."""
    seats: tuple[int, ...] | None = None
    cache: tuple[str, ...] = ()
    """The folders that are kept for the next build of the same path."""
    python_path: tuple[str, ...] = ()
    title: str = "a bot.toml"
    """The kind of project that was recognised, in words."""
    entry: str = ""
    """Where the program starts, in the project's own terms: a file, a class or a target, for example."""
    start: str = ""
    """The source file in which the program starts, where that is known before the build."""
    kind: str = ""
    """The module in `arena.build.languages` that builds the bot. If it is "", the `build` command is used."""
    languages: tuple[str, ...] = ()
    """The toolchains that this kind of project needs."""
    script: str = ""
    """A main.py that lies beside the program. A game's wrapper runs that in its place, as Kaggle does."""
    wrapper: str = ""
    """The hash of the game whose wrapper runs the bot. This is never stored."""


@dataclass(frozen=True)
class Bot:
    name: str
    author: str
    source_hash: str
    """The hash of its files' paths and contents, under which the source store keeps them."""
    recipe: Recipe
    args: tuple[str, ...] = ()
    origin: str = field(default="", compare=False)
    """The path that the user gave for the bot, used to find its cache. It is "" for a stranger's bot."""
    submitted_id: int | None = field(default=None, compare=False)
    """The store's id of the submitted bot that it is a version of."""
    built_in: str = field(default="", compare=False)
    """The name of the built-in bot that it is, if it is one."""
    note: str = field(default="", compare=False)
    """The label of the submitted version."""
    is_named: bool = field(default=False, compare=False)
    """Whether a tournament file gave it its name, which sets it apart from the same bot under another."""

    @cached_property
    def version(self) -> str:
        return version_of(self.source_hash, self.args)

    def with_args(self, more: tuple[str, ...]) -> "Bot":
        return replace(self, args=self.args + more)

    def plays(self, game: str, seats: int) -> bool:
        return is_among(game, self.recipe.games) and is_among(seats, self.recipe.seats)


def is_among(value: object, allowed: Sequence[object] | None) -> bool:
    return allowed is None or value in allowed


def version_of(source_hash: str, args: tuple[str, ...] = ()) -> str:
    digest = sha256(json.dumps([source_hash, *args]).encode()).hexdigest()
    # A version begins with a letter, so that a spreadsheet never reads it as a number.
    return digest.lstrip("0123456789")[:12]


def numbered(bots: Sequence[Bot]) -> list[Bot]:
    """Return the same bots, with a number added to each name that an earlier bot already has."""
    names = numbered_names([bot.name for bot in bots])
    return [replace(bot, name=name) for bot, name in zip(bots, names, strict=True)]
