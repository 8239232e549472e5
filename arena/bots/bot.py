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
    """None stands for all."""
    rename: tuple[str, str] | None = None
    """For a source file under a name that its toolchain would refuse."""
    seats: tuple[int, ...] | None = None
    cache: tuple[str, ...] = ()
    """Folders that the next build of the same path finds again."""
    python_path: tuple[str, ...] = ()
    title: str = "a bot.toml"
    """What was recognised."""
    entry: str = ""
    """Where the program starts, as its project would name that."""
    start: str = ""
    """The file that holds `entry`, where that is no path."""
    kind: str = ""
    """The module of `languages` that builds it. Without one, `build` does."""
    languages: tuple[str, ...] = ()
    """The toolchains that its kind needs."""
    compiled: "Recipe | None" = None
    """Plays where this machine lacks the tool or the dependencies to build the project."""
    otherwise: "Recipe | None" = None
    """Is tried if the project's own build fails."""


@dataclass(frozen=True)
class Bot:
    name: str
    author: str
    source_hash: str
    """The hash of its files' paths and contents, under which the source store keeps them."""
    recipe: Recipe
    args: tuple[str, ...] = ()
    origin: str = field(default="", compare=False)
    """The path that the user gave for it, by which its cache is found. A stranger's bot has none."""
    submitted_id: int | None = field(default=None, compare=False)
    """The store's id of the submitted bot that it is a version of."""
    built_in: str = field(default="", compare=False)
    """The name of the built-in bot that it is, if it is one."""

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
    # It begins with a letter, or a spreadsheet would read some versions as numbers.
    return digest.lstrip("0123456789")[:12]


def numbered(bots: Sequence[Bot]) -> list[Bot]:
    """The same bots, with a number after each name that an earlier one has."""
    names = numbered_names([bot.name for bot in bots])
    return [replace(bot, name=name) for bot, name in zip(bots, names, strict=True)]
