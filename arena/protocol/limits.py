"""A bot's limits, as a settings file or the flags give them. Those that are not given are None."""

from typing import Annotated

from pydantic import Field

from arena.base.settings import Settings, Whole

_DAY_MS = 86_400_000


class BotLimits(Settings):
    start_ms: Annotated[Whole, Field(ge=1, le=_DAY_MS)] | None = None
    move_ms: Annotated[Whole, Field(ge=1, le=_DAY_MS)] | None = None
    bank_ms: Annotated[Whole, Field(ge=0, le=_DAY_MS)] | None = None
    memory_mb: Annotated[Whole, Field(ge=1, le=1_048_576)] | None = None
