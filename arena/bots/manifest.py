"""Reading a bot's manifest, bot.toml."""

import difflib
import re
import shlex
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from arena.base.errors import BadInput
from arena.base.settings import Settings, Several, Whole, read_settings
from arena.base.text import quoted
from arena.bots.files import ignore_rules
from arena.bots.names import KAGGLE, checked_author, checked_name, game_name_of, tidy_name
from arena.bots.spelling import with_slashes
from arena.games.catalogue import game_names, installed_name
from arena.games.openspiel.offered import OFFERED
from arena.process import folders

# Notepad adds ".txt" without asking.
_FILE_NAMES = ("bot.toml", "bot.toml.txt")
MANIFEST_PATTERN = "/[Bb][Oo][Tt].[Tt][Oo][Mm][Ll]*"
_COMMAND_LIMIT = 32_000
_SHELL_WORDS = {"&&", "||", "|", ";", ">", ">>", "<", "2>&1", "&"}


def split_words(given: object) -> tuple[str, ...]:
    """Return the arguments from a list, or from one string that is split as a shell would split it."""
    if len(str(given)) > _COMMAND_LIMIT:
        raise BadInput(f"{quoted(given, 30)} has over {_COMMAND_LIMIT:,} characters. Shorten it.")
    if isinstance(given, str):
        try:
            words = shlex.split(given)
        except ValueError as error:
            raise BadInput(
                f"{quoted(given)} cannot be split: {str(error).lower()}. Check its quotes and backslashes."
            ) from None
    elif isinstance(given, list | tuple) and all(type(word) in (str, int, float) for word in given):
        words = [str(word) for word in given]
    else:
        raise BadInput(f'{quoted(given)} is neither a string nor a list of them. Write ["a", "b"] or "a b".')
    if any("\0" in word for word in words):
        raise BadInput("an argument holds a NUL character. Remove it.")
    return tuple(words)


def _command(given: object) -> tuple[str, ...]:
    words = split_words(with_slashes(given) if isinstance(given, str) else given)
    for word in words:
        # In "double quotes", TOML reads the \b of "src\bot.py" as a backspace.
        if re.search("[\b\f\r]", word):
            raise BadInput(f"{quoted(word)} holds a control character. Write paths with /, not with \\.")
    for word in words:
        if isinstance(given, str) and word in _SHELL_WORDS:
            raise BadInput(f'no shell runs this command, so {quoted(word)} would not work. Use sh -c "…".')
    return (words[0].strip(), *words[1:]) if words else ()


def _run_command(given: object) -> tuple[str, ...]:
    words = _command(given)
    if not words or not words[0]:
        raise BadInput('the command is empty. Write one such as "python3 bot.py".')
    return words


def _name(name: str) -> str:
    """Return a valid name made from the manifest's `name`.

    People write a title here, and a hand-in must not fail because of a name that `--each` does not even use.
    """
    return checked_name(tidy_name(name[:1000], fallback=name))


def _pattern(pattern: str) -> str:
    # Each wildcard multiplies the time that a match can take.
    if len(re.findall(r"\*+", pattern)) > 3 or len(pattern) > 200:
        raise BadInput(f"{quoted(pattern)} is too complex. Use at most 3 wildcards and 200 characters.")
    pattern = re.sub(r"^(!?)\./", r"\1", pattern.replace("\\", "/"))
    ignore_rules([pattern])
    return pattern


def _cached_folder(given: str) -> str:
    path = given.replace("\\", "/").removeprefix("./").rstrip("/")
    if not all(re.fullmatch(r"[\w.+@ -]{1,100}", part) and part.strip(". ") for part in path.split("/")):
        raise BadInput(f'{quoted(given)} is not a folder inside the bot. Write one such as "target/".')
    return path


def _game(given: str) -> str:
    """Return a game's name. One that is not installed may be a folder's, unless it looks like a slip."""
    if "/" in given:
        return game_name_of(Path(given))
    if given.casefold().startswith(KAGGLE):
        return given.casefold()
    is_near = difflib.get_close_matches(given.casefold(), [*game_names(), *OFFERED], cutoff=0.75)
    try:
        return installed_name(given)
    except BadInput as error:
        if is_near or ":" in given:
            raise BadInput(f'{error} For a game that is a folder, write "./{tidy_name(given)}".') from None
    return tidy_name(given)


Command = Annotated[tuple[str, ...], PlainValidator(_command)]
RunCommand = Annotated[tuple[str, ...], PlainValidator(_run_command)]
Patterns = Several[Annotated[str, AfterValidator(_pattern)]]


class Manifest(Settings):
    name: Annotated[str, AfterValidator(_name)] | None = None
    author: Annotated[str, AfterValidator(checked_author)] = ""
    entry: str = Field(default="", max_length=600)
    run: RunCommand = ()
    build: Command = ()
    games: Several[Annotated[str, AfterValidator(_game)]] | None = Field(default=None, min_length=1)
    seats: Several[Annotated[Whole, Field(ge=2, le=255)]] | None = Field(default=None, min_length=1)
    cache: Several[Annotated[str, AfterValidator(_cached_folder)]] = Field(default=[], max_length=20)
    ignore: Patterns = Field(default=[], max_length=100)

    belongs_elsewhere: ClassVar = {
        "bot": "Put the keys at the top of the file, without a [header].",
        "args": "Put the arguments in run.",
    }

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.run and self.entry:
            raise BadInput("it has both run and entry. Remove one of them.")
        if not self.run and (self.build or self.cache):
            raise BadInput('run is missing, and build and cache need it. Add a line such as run = "./bot".')
        return self


def is_manifest(name: str) -> bool:
    return name.lower() in _FILE_NAMES


def find_manifest(folder: Path) -> Path | None:
    found = [path for path in folder.iterdir() if is_manifest(path.name) and path.is_file()]
    # bot.toml comes before bot.toml.txt, and lower case before upper case.
    return min(found, key=lambda path: (len(path.name), path.name.swapcase()), default=None)


def read_manifest(folder: Path, *, shown_as: str) -> Manifest | None:
    path = find_manifest(folder)
    if path is None:
        return None
    place = f"{shown_as.rstrip('/')}/{path.name}"
    if not folders.stays_inside(folder, path):
        raise BadInput(f"{place}: it is a link out of the bot's folder. Put the file itself there.")
    return read_settings(path, Manifest, shown_as=place)
