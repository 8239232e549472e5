"""The names of bots, tournaments and divisions, and of authors.

Text is compared in three ways. `name_key` and `id_key` say that two are the same, and the store keeps their
results, so they never change. `folded` says only that two look alike.
"""

import os
import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from arena.base.errors import BadInput
from arena.base.text import one_line, quoted

BUILT_IN = ("random", "greedy", "careful", "search", "expert", "mcts")
HUMAN = "human"
RESERVED = (*BUILT_IN, HUMAN)
KAGGLE = "kaggle:"
"""How the names of Kaggle's games and of its own agents begin."""
NAME_LIMIT = 64
AUTHOR_LIMIT = 100
NOTE_LIMIT = 100


def name_key(name: str) -> str:
    """Return the name in the form used to compare names."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


def folded(text: str) -> str:
    """Return only the letters and digits of the text, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def id_key(text: str) -> str:
    """Return a person's id in the form used to compare it. Spreadsheets drop leading zeros, and add ".0"."""
    # Brightspace writes a # before each id.
    text = text.removeprefix("#")
    if re.fullmatch(r"\d+(\.0)?", text):
        return re.sub(r"^0+(?=\d)|\.0$", "", text)
    return text.casefold()


def orders_of(name: str) -> list[str]:
    """Return each rotation of a person's names, because sites put the family name either first or last."""
    words = re.split(r"[\s,]+", name, maxsplit=8)
    return [" ".join(words[start:] + words[:start]) for start in range(len(words))]


def tidy_name(text: str, fallback: str = "bot") -> str:
    """Return the valid name that is closest to `text`, such as a file's name."""
    kept = "".join(
        letter if letter in "-_." or unicodedata.category(letter)[0] in "LMN" else " "
        for letter in unicodedata.normalize("NFC", text)
    )
    name = re.sub(r"-* [ -]*", "-", kept.strip()).lstrip("-.")
    if len(name) > NAME_LIMIT:
        # Keep the end, which often holds a student's number or a version.
        name = f"{name[: NAME_LIMIT - 21]}-{name[-20:]}"
    return name or fallback


def name_with(name: str, args: Sequence[str]) -> str:
    """Return a name that includes the arguments, to tell apart runs of one bot with different arguments."""
    # A name would lose the sign of a number.
    words = [re.sub(r"(^|=)-(?=\.?\d)", r"\1minus ", word) for word in args]
    return tidy_name(" ".join([name, *words]))


def game_name_of(folder: Path) -> str:
    return tidy_name(os.path.basename(os.path.abspath(folder)), "game")


def name_with_version(name: str, version: str) -> str:
    """Return a name that includes the version, to tell apart versions of one bot."""
    return f"{name[: NAME_LIMIT - 8]}.{version[:7]}"


def name_with_number(name: str, number: int) -> str:
    return f"{name}@v{number}"


def without_number(name: str) -> str:
    """Return the bot's own name from one such as mine@v3. No other name has an @."""
    return name.partition("@")[0]


def name_and_hash(given: str) -> tuple[str, str]:
    """Split mine@3f9 or mine@v3@3f9 before the hash. No hash has a v, so mine@v3 is all name."""
    name, at, last = given.rpartition("@")
    return (name, last) if at and not last.lower().startswith("v") else (given, "")


def free_name(wanted: str, taken: Container[str]) -> str:
    """Return `wanted`, with a number added if its `name_key` is in `taken`."""
    name, number = wanted, 1
    while name_key(name) in taken:
        number += 1
        name = f"{wanted[: NAME_LIMIT - 4]}-{number}"
    return name


def numbered_names(names: Iterable[str]) -> list[str]:
    """Return the same names, with a number added to each name that has already appeared."""
    found: dict[str, str] = {}
    for wanted in names:
        name = free_name(wanted, found)
        found[name_key(name)] = name
    return list(found.values())


def checked_name(text: str) -> str:
    name = unicodedata.normalize("NFC", text.strip())
    if tidy_name(name[:1000]) != name:
        raise BadInput(
            f"{quoted(text)} is not a valid name. Use up to {NAME_LIMIT} letters, digits, "
            f'"-", "_" and ".", not starting with "-" or ".", such as {quoted(tidy_name(name[:1000]))}.'
        )
    return name


def name_of_title(text: str) -> str:
    """Return the name for a tournament's title. A title with spaces is turned into a valid name."""
    return tidy_name(text[:1000], text) if len(text.split()) > 1 else text


def is_reserved(name: str) -> bool:
    return name_key(name) in RESERVED


def checked_bot_name(text: str) -> str:
    name = checked_name(text)
    if is_reserved(name):
        raise BadInput(f"the name {quoted(name)} is reserved. Choose another name, such as my-{name}.")
    return name


def checked_author(text: str) -> str:
    author = unicodedata.normalize("NFC", text.strip()).encode(errors="replace").decode()
    if len(author) > AUTHOR_LIMIT:
        raise BadInput(f"the author {quoted(author, 30)} is too long. Use at most {AUTHOR_LIMIT} characters.")
    return author


def checked_note(text: str) -> str:
    note = " ".join(text.split())
    if len(note) > NOTE_LIMIT or one_line(note) != note:
        raise BadInput(
            f"{quoted(note, 30)} is not a note. Use up to {NOTE_LIMIT} characters that can be printed."
        )
    return note
