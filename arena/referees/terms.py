"""What a division stores of its referee."""

from typing import Annotated

from msgspec import Meta, Struct

from arena.bots.names import tidy_name


class Referee(Struct, frozen=True):
    hash: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
    """Of the game's files, without those that may change at any time."""
    version: str = ""
    """As its game.toml gives it."""
    has_chance: bool = False
    """Whether the seed has been seen to make a difference in this division."""

    @property
    def label(self) -> str:
        return f"{self.version} {self.hash[:12]}".strip()


def key_of(name: str, source_hash: str) -> str:
    """Return what tells a game's rules, viewer, kits and bots from those of every other."""
    return f"{source_hash}-{tidy_name(name)}"
