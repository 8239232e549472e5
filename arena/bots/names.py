"""The names of bots, tournaments and divisions, and of authors."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence

from arena.base.errors import BadInput
from arena.base.text import quoted

BUILT_IN = ("random", "greedy", "careful", "search", "expert")
HUMAN = "human"
RESERVED = (*BUILT_IN, HUMAN)
NAME_LIMIT = 64
AUTHOR_LIMIT = 100


def name_key(name: str) -> str:
    """What names are compared by."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


def folded(text: str) -> str:
    """Only its letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def tidy_name(text: str, fallback: str = "bot") -> str:
    """The nearest valid name to the name of a file."""
    kept = "".join(
        letter if letter in "-_." or unicodedata.category(letter)[0] in "LMN" else " "
        for letter in unicodedata.normalize("NFC", text)
    )
    name = re.sub(r"-* [ -]*", "-", kept.strip()).lstrip("-.")
    if len(name) > NAME_LIMIT:
        # The end is where a student's number or a version stands.
        name = f"{name[: NAME_LIMIT - 21]}-{name[-20:]}"
    return name or fallback


def name_with(name: str, args: Sequence[str]) -> str:
    """A name that tells a bot from itself with other arguments."""
    return tidy_name(" ".join([name, *(re.sub(r"(^|=)-(?=\.?\d)", r"\1minus ", word) for word in args)]))


def free_name(wanted: str, taken: Container[str]) -> str:
    """The name, with a number after it if its key is taken."""
    name, number = wanted, 1
    while name_key(name) in taken:
        number += 1
        name = f"{wanted[: NAME_LIMIT - 4]}-{number}"
    return name


def numbered_names(names: Iterable[str]) -> list[str]:
    """The same names, with a number after each that an earlier one has."""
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
            f'"-", "_" and ".", starting with no "-" or ".", such as {quoted(tidy_name(name[:1000]))}.'
        )
    return name


def name_of_title(text: str) -> str:
    """A tournament's name may be written with spaces, as people would read it."""
    return tidy_name(text[:1000], text) if len(text.split()) > 1 else text


def is_reserved(name: str) -> bool:
    return name_key(name) in RESERVED


def checked_bot_name(text: str) -> str:
    name = checked_name(text)
    if is_reserved(name):
        raise BadInput(f"the name {quoted(name)} is reserved. Name the bot otherwise, such as my-{name}.")
    return name


def checked_author(text: str) -> str:
    author = unicodedata.normalize("NFC", text.strip()).encode(errors="replace").decode()
    if len(author) > AUTHOR_LIMIT:
        raise BadInput(f"the author {quoted(author, 30)} is too long. Use at most {AUTHOR_LIMIT} characters.")
    return author
