"""Reading a game's manifest, game.toml."""

from math import isfinite
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field

from arena.base.errors import BadInput
from arena.base.settings import Settings, Several, Whole, read_settings
from arena.base.text import quoted
from arena.bots.manifest import Command, Patterns, RunCommand
from arena.protocol.limits import BotLimits

MANIFEST = "game.toml"
_MOST_SEATS = 16


def _plain_values(rules: dict[str, Any]) -> dict[str, Any]:
    for name, value in rules.items():
        is_plain = isfinite(value) if isinstance(value, float) else isinstance(value, bool | int | str)
        if not is_plain:
            raise BadInput(
                f"{quoted(name)} must be a number, text, or true or false. Write the rest as text."
            )
    return rules


class GameManifest(Settings):
    summary: str = Field(default="", max_length=1000)
    version: str = Field(default="", max_length=100)
    run: RunCommand
    build: Command = ()
    wrapper: Command = ()
    seats: Several[Annotated[Whole, Field(ge=2, le=_MOST_SEATS)]] = Field(default=[2], min_length=1)
    rules: Annotated[dict[str, Any], AfterValidator(_plain_values)] = Field(default_factory=dict)
    limits: BotLimits = BotLimits()
    has_secrets: bool = True
    download: bool = False
    ignore: Patterns = Field(default=[], max_length=100)

    belongs_elsewhere: ClassVar = {
        "game": "Put the keys at the top of the file, without a [header].",
        "name": "The game is named after its folder. Remove this line.",
        **dict.fromkeys(BotLimits.model_fields, "It belongs in limits = { … }."),
    }


def read_manifest(folder: Path, shown_as: str) -> GameManifest:
    return read_settings(folder / MANIFEST, GameManifest, shown_as=f"{shown_as.rstrip('/')}/{MANIFEST}")
