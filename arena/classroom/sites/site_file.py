"""What a site's module says of one entry of a download."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from arena.model.people import Sender
from arena.store.assignments import SiteMark


def matching_names(pattern: re.Pattern[str], entries: Sequence[Path]) -> dict[Path, re.Match[str]]:
    """Return the entries whose whole names have this pattern, each with its match."""
    matches = {entry: pattern.fullmatch(entry.name) for entry in entries}
    return {entry: match for entry, match in matches.items() if match}


def shared_start(names: Collection[str], mark: str) -> str:
    """Return the longest prefix that all these names share and that ends in `mark`."""
    first = min(names, default="")
    starts = (first[: index + 1] for index, letter in enumerate(first) if letter == mark)
    return max((start for start in starts if max(names).startswith(start)), default="")


class Owner(NamedTuple):
    key: str
    """The site's identifier for the owner, which is the same in every download."""
    bot: str
    """The name for the owner's bot."""
    senders: tuple[Sender, ...]


class SiteFile(NamedTuple):
    """A file or a folder of a download, with what its name says."""

    entry: Path
    owner: Owner | None = None
    """Who handed it in, or None for a file that the site itself adds."""
    name: str = ""
    """The name that the student gave the file. It is "" for a folder that holds the student's files."""
    attempt: str = ""
    """Equal for the files of one attempt, where the site tells attempts apart."""
    at: datetime | None = None
    """It has no offset if the site gives none."""
    serial: int | None = None
    """Where the site gives no time, a number that is higher for a later attempt."""
    mark: SiteMark = ""
    may_be_partial: bool = False
    """Whether the attempt may hold only the files that changed."""
    is_clone: bool = False
    """Whether its last commit gives its time."""
    is_answer: bool = False
    """Whether it is a typed answer or a link, which a teacher may want to look at."""
