"""The messages of protocol version 1. Both sides ignore fields that they do not know."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator


class Model(BaseModel):
    model_config = ConfigDict(strict=True)


class Limits(Model):
    start_ms: int = Field(description="The time to start and to answer `hello`.")
    move_ms: int = Field(description="The time for each move.")
    bank_ms: int = Field(description="The time, per match, for moves that run over.")
    memory_mb: int = Field(description="The memory of all the bot's processes together.")


class Hello(Model):
    """Sent once, first. Every match of this process has this game, these rules and this many seats."""

    type: Literal["hello"]
    protocol: Literal[1]
    game: str
    seats: int
    rules: dict[str, bool | int | float | str] = Field(description="Every option with its value.")
    limits: Limits


class Start(Model):
    """A match begins. It takes no reply."""

    type: Literal["start"]
    seat: int = Field(ge=0)
    seed: int = Field(ge=0, lt=2**31, description="For the bot's own random choices.")


class Turn(Model):
    """The bot has a choice."""

    type: Literal["turn"]
    id: int = Field(ge=1, description="Counts this process's turns.")
    time_ms: int = Field(description="`move_ms` plus what is left of the match's bank.")
    legal: list[str] = Field(description="Two moves or more, or none in a game that does not list them.")
    view: Any = Field(description="What this seat sees now; the game's schema or rules have its fields.")
    events: list[Any] = Field(description="What happened since this match's last events.")


class End(Model):
    """The match is over. It takes no reply."""

    type: Literal["end"]
    places: list[int] = Field(description="By seat. Seats that tie share the better place.")
    events: list[Any] = Field(description="What happened since this match's last events.")


class Ready(Model):
    """The bot's answer to `hello`."""

    ready: bool = Field(json_schema_extra={"const": True})

    # Literal[True] would let 1 through.
    @field_validator("ready")
    @classmethod
    def _is_true(cls, ready: bool) -> bool:
        if not ready:
            raise ValueError("it must be true")
        return ready


class Reply(Model):
    """The bot's answer to `turn`."""

    id: int = Field(description="The turn's `id`.")
    move: str = Field(
        description="One of the turn's `legal` moves, exactly. If that is empty, any JSON value."
    )
    note: str | None = Field(default=None, description="Shown in replays, cut at 200 characters.")
    metrics: Any = Field(
        default=None,
        description="Up to 8 numbers, by names of up to 32 characters. Anything else is dropped.",
    )


class UnlistedReply(Reply):
    move: Any
