"""The tournament file, as it is written."""

import os
import re
from collections.abc import Mapping
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    create_model,
    field_validator,
    model_validator,
)

from arena.base.bundled import DATA
from arena.base.errors import BadInput
from arena.base.settings import Settings, Several, Whole, read_settings, validate
from arena.base.text import one_line, quoted, suggestion
from arena.bots.manifest import split_words
from arena.bots.names import checked_name, name_key, name_of_title, tidy_name
from arena.formats import FORMATS, default_format
from arena.model.tournament import Format, Method
from arena.protocol.limits import BotLimits

MOST_DEALS = 10**12
EVERYONE = "*"
"""Among the bots, this stands for every submitted one."""
_TITLE_LIMIT = 200
_FORMAT_KEYS = {key: owner for owner in FORMATS.values() for key in owner.keys}


def read_deals(given: object) -> int | str:
    text = str(given).strip().casefold().removesuffix(".0").replace("_", "")
    if text == "auto":
        return text
    if text.isascii() and text.isdigit() and len(text) < 14 and 0 < int(text) <= MOST_DEALS:
        return int(text)
    raise BadInput(f'{quoted(given)} is not a number of deals. Write a whole number from 1 up, or "auto".')


def read_time(given: object, hour: time = time.max) -> datetime:
    """Parse a date or time. Without an offset it has no zone yet. A date alone gets the time `hour`."""
    try:
        if isinstance(given, str):
            text = given.strip()
            given = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        # Near the ends of the calendar, a time cannot be moved to another zone.
        if isinstance(given, date) and 1970 < given.year < 9999:
            return given if isinstance(given, datetime) else datetime.combine(given, hour)
    except (ValueError, OverflowError):
        pass
    raise BadInput(f"{quoted(given)} is not a date and time. Write it as 2027-03-01T23:59:00+01:00.")


def read_start(given: object) -> datetime:
    return read_time(given, time.min)


def read_name(text: str) -> tuple[str, str | None]:
    """Return the tournament's name, and also a title if the text has spaces."""
    name = checked_name(name_of_title(text))
    return name, _title(text) if len(text.split()) > 1 else None


def _title(text: str) -> str:
    title = " ".join(text.split())
    if len(title) > _TITLE_LIMIT or one_line(title) != title:
        raise BadInput(
            f"{quoted(text)} is not a title. Use up to {_TITLE_LIMIT} characters that can be printed."
        )
    return title


def _word(given: object) -> object:
    return re.sub(r"[ _]", "-", given.strip().lower()) if isinstance(given, str) else given


def _known_format(name: str) -> str:
    if name not in FORMATS:
        raise BadInput(f"unknown format {quoted(name)}. {suggestion(name, FORMATS)}")
    return name


def _path_or_name(text: str) -> str:
    # In "double quotes", TOML reads the \t of "bots\tom" as a tab.
    if re.search("[\x00-\x1f]", text):
        raise BadInput(f"{quoted(text)} holds a control character. Write paths with /, not with \\.")
    return text


Name = Annotated[str, AfterValidator(checked_name)]
Deals = Annotated[int | str, BeforeValidator(read_deals)]


_AT_THE_TOP = (
    *("title", "format", "bots", "against", "from", "top", "method", "public", "play"),
    *("seed", "since", "deadline", "freeze", "max_minutes", *_FORMAT_KEYS),
)


class LimitsTable(BotLimits):
    max_forfeits: Annotated[Whole, Field(ge=0, le=10**9)] | None = None

    belongs_elsewhere: ClassVar = dict.fromkeys(("name", "deals", *_AT_THE_TOP), "Move it above [limits].")


_IN_LIMITS = dict.fromkeys(LimitsTable.model_fields, "It belongs under [limits].")


class Amount(Settings):
    """The keys that the file and each division both have."""

    deals: Deals | None = None
    margin: Annotated[float, Field(gt=0, lt=0.5)] | None = None
    max_deals: Annotated[Whole, Field(ge=1, le=MOST_DEALS)] | None = None
    limits: LimitsTable = LimitsTable()


class DivisionTable(Amount):
    name: Name | None = None
    game: Annotated[str, Field(min_length=1), AfterValidator(_path_or_name)]
    seats: Whole | None = None
    rules: dict[str, Any] = Field(default_factory=dict)

    belongs_elsewhere: ClassVar = _IN_LIMITS | dict.fromkeys(_AT_THE_TOP, "Move it to the top of the file.")


class BotEntry(Settings):
    bot: Annotated[str, Field(min_length=1), AfterValidator(_path_or_name)]
    name: Name | None = None
    args: Annotated[tuple[str, ...], PlainValidator(split_words)] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: object) -> object:
        return given if isinstance(given, dict) else {"bot": given}

    @model_validator(mode="after")
    def _everyone_stands_alone(self) -> Self:
        if self.bot == EVERYONE and (self.name or self.args):
            raise BadInput(
                '"*" stands for every submitted bot, and takes no name or args. Write it by itself.'
            )
        return self


Points = Annotated[float, Field(ge=0, le=10**6)]


class ScoreTable(Settings):
    against: str
    from_: float = Field(alias="from")
    to: float
    points: Points

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if not 0 <= self.from_ < self.to <= 1:
            raise BadInput('"from" must be below "to". They are shares from 0 to 1, such as 0.35 and 0.50.')
        return self


class MarksTable(Settings):
    works: Points | None = None
    beats: dict[str, Points] = Field(default_factory=dict)
    score: ScoreTable | None = None
    late: Annotated[float, Field(ge=-(10**6), le=0)] | None = None

    belongs_elsewhere: ClassVar = dict.fromkeys(("deals", *_AT_THE_TOP), "Move it to the top of the file.")


class ExceptionTable(Settings):
    deadline: Annotated[datetime, BeforeValidator(read_time)] | None = None
    version: Annotated[Whole, Field(ge=1, le=10**6)] | None = None
    points: Annotated[float, Field(ge=-(10**6), le=10**6)] | None = None
    mark: Points | None = None
    reason: str = ""

    @model_validator(mode="after")
    def _has_an_effect(self) -> Self:
        if (self.deadline, self.version, self.points, self.mark) == (None, None, None, None):
            raise BadInput('it changes nothing. Give a "deadline", a "version", "points" or a "mark".')
        if self.points is not None and self.mark is not None:
            raise BadInput('"points" adds to a mark, and "mark" replaces it. Remove one of them.')
        return self


class TournamentFile(Amount):
    name: str | None = None
    title: Annotated[str, Field(min_length=1), AfterValidator(_title)] | None = None
    format: Annotated[str, BeforeValidator(_word), AfterValidator(_known_format)] | None = None
    bots: Several[BotEntry] | None = None
    against: Annotated[Several[BotEntry], Field(min_length=1)] | None = None
    from_: Annotated[str, Field(min_length=1)] | None = Field(None, alias="from")
    top: Annotated[Whole, Field(ge=1, le=10**6)] | None = None
    method: Annotated[Method, BeforeValidator(_word)] = "batch"
    public: bool | None = None
    play: bool = False
    since: Annotated[datetime, BeforeValidator(read_start)] | None = None
    freeze: Annotated[datetime, BeforeValidator(read_start)] | None = None
    max_minutes: Annotated[float, Field(gt=0)] | None = None
    deadline: Annotated[datetime, BeforeValidator(read_time)] | None = None
    seed: Annotated[str, Field(min_length=1)] | None = None
    division: Several[DivisionTable] = Field(default_factory=list)
    marks: MarksTable | None = None
    exceptions: dict[str, ExceptionTable] = Field(default_factory=dict)

    belongs_elsewhere: ClassVar = _IN_LIMITS | {
        **dict.fromkeys(
            ("game", "games", "seats"), "Each game has its own [[division]], with game and seats."
        ),
        "rules": "Write rules = { … } under [[division]], or begin the table with [division.rules].",
        "private": "Write public = false.",
    }

    @field_validator("name")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        if name is not None:
            read_name(name)
        return name

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.top and not self.from_:
            raise BadInput('"top" has no effect without from = "…". Name the tournament, or remove it.')
        if self.since and self.deadline and self.since.astimezone() > self.deadline.astimezone():
            raise BadInput('"since" is after "deadline", so no bot could enter. Move one of them.')
        if any(entry.bot == EVERYONE for entry in self.against or []):
            raise BadInput('"against" cannot hold "*". Name each opponent, or play a round-robin.')
        return self

    @property
    def enters_everyone(self) -> bool:
        """Whether every submitted bot enters."""
        if self.bots is None:
            return not self.from_
        return any(entry.bot == EVERYONE for entry in self.bots)

    def read_format(self) -> Format:
        """Return the tournament's format. Raises BadInput if a key does not fit that format."""
        usual = default_format(has_opponents=bool(self.against))
        chosen = FORMATS[self.format] if self.format else usual
        if self.against and not chosen.has_opponents:
            raise BadInput(
                f'"against" makes it a {usual.name}, and "format" is "{chosen.name}". Remove one of them.'
            )
        if chosen.has_opponents and not self.against:
            raise BadInput(f'a {chosen.name} needs opponents. Name them as against = ["greedy"].')
        given = {key: getattr(self, key) for key in _FORMAT_KEYS if getattr(self, key) is not None}
        misplaced = given.keys() - chosen.keys.keys()
        if misplaced:
            key = next(iter(misplaced))
            raise BadInput(
                f'"{key}" has no effect without format = "{_FORMAT_KEYS[key].name}". Set that, or remove it.'
            )
        return chosen(**given)


def _whole_within(allowed: range) -> Any:
    return Annotated[Whole, Field(ge=allowed.start, le=allowed.stop - 1)] | None, None


_WithFormatKeys = create_model(
    "TournamentFile",
    __base__=TournamentFile,
    **{key: _whole_within(owner.keys[key]) for key, owner in _FORMAT_KEYS.items()},
)


def read_keys(keys: Mapping[str, object]) -> TournamentFile:
    """Return the settings that flags or a program give, under the keys of a tournament file."""
    return validate(keys, _WithFormatKeys, shown_as="")


def bundled_names() -> list[str]:
    return sorted(path.stem for path in (DATA / "tournaments").glob("*.toml"))


def is_bundled(path: Path) -> bool:
    return path.resolve().parent == (DATA / "tournaments").resolve()


def find_file(given: str) -> Path:
    """Return the tournament file, given a path (its extension is optional) or a bundled tournament's name."""
    path = Path(os.path.expanduser(given))
    for candidate in (path, Path(f"{path}.toml"), Path(f"{path}.toml.txt"), Path(f"{path}.txt")):
        if candidate.exists() and not candidate.is_dir():
            return candidate
    if name_key(given) in bundled_names():
        return DATA / "tournaments" / f"{name_key(given)}.toml"
    if path.is_dir():
        raise BadInput(f"{one_line(given)} is a folder, not a tournament file. To play a bot, use --bot.")
    near = [str(file) for file in path.parent.glob("*.toml")]
    raise BadInput(
        f"there is no tournament file {quoted(given)}. {suggestion(given, near + bundled_names())}"
    )


def read_file(path: Path) -> TournamentFile:
    """Return the file's settings, with its name filled in."""
    settings = read_settings(path, _WithFormatKeys, shown_as=one_line(str(path)))
    settings.name = settings.name or tidy_name(Path(path.name.removesuffix(".txt")).stem, "tournament")
    return settings


def read_limits(flags: Mapping[str, int | None]) -> dict[str, int]:
    """Return those of a bot's limits that flags give. The others are the game's."""
    table = validate(flags, LimitsTable, shown_as="")
    return table.model_dump(exclude_none=True, exclude={"max_forfeits"})
