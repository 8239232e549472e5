"""A bot's version: its files, how they are built and run, and its arguments."""

import json
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

OWN_PYTHON = "{python}"


@dataclass(frozen=True)
class Recipe:
    run: tuple[str, ...]
    build: tuple[str, ...] = ()
    games: tuple[str, ...] | None = None
    """None stands for all."""
    rename: tuple[str, str] | None = None
    """For a source file under a name that its toolchain would refuse."""


@dataclass(frozen=True)
class Bot:
    name: str
    author: str
    files: str
    """The hash of its files' paths and contents, under which the shelf keeps them."""
    recipe: Recipe
    args: tuple[str, ...] = ()

    @cached_property
    def version(self) -> str:
        return version_of(self.files, self.args)

    def plays(self, game: str) -> bool:
        return self.recipe.games is None or game in self.recipe.games


def version_of(files: str, args: tuple[str, ...] = ()) -> str:
    digest = sha256(json.dumps([files, *args]).encode()).hexdigest()
    # It begins with a letter, or a spreadsheet would read some versions as numbers.
    return digest.lstrip("0123456789")[:12]
