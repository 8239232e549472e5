"""What a site's module says of one entry of a download."""

from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from arena.store.people import Sender
from arena.store.roster import Mark


def shared_start(names: Collection[str], mark: str) -> str:
    """What all these names begin with, up to and with its last `mark`."""
    first = min(names, default="")
    starts = (first[: index + 1] for index, letter in enumerate(first) if letter == mark)
    return max((start for start in starts if max(names).startswith(start)), default="")


class Owner(NamedTuple):
    key: str
    """What the site knows them by, which is the same in every download."""
    bot: str
    """What to call their bot."""
    senders: tuple[Sender, ...]


class Piece(NamedTuple):
    entry: Path
    owner: Owner | None = None
    """None for what the site itself adds."""
    name: str = ""
    """What the student called it. It is "" for a folder that holds their files."""
    attempt: str = ""
    """Equal for the pieces of one attempt, where the site tells attempts apart."""
    at: datetime | None = None
    serial: int | None = None
    """Where the site gives no time, a number that is higher for a later attempt."""
    mark: Mark = ""
    may_be_partial: bool = False
    """Whether the attempt may hold only the files that changed."""
    is_answer: bool = False
    """Whether it is a typed answer or a link, which a teacher may want to look at."""
