"""Brightspace: `51234-88120 - Jane Doe - Mar 4, 2027 915 PM`, as a folder or in front of each file's name."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.classroom.sites.site_file import Owner, SiteFile
from arena.classroom.written_times import read_written_time
from arena.model.people import Sender

NAME = "Brightspace"

_ENTRY = re.compile(r"(\d+)-\d+ - (.+?) - ((?:(?! - ).){3,30}\d{4}(?:(?! - ).){3,30}?)(?: - (.+))?")


def site_files(folder: Path, entries: Sequence[Path]) -> Iterator[SiteFile]:
    for entry in entries:
        if entry.name == "index.html":
            yield SiteFile(entry)
            continue
        parts = _ENTRY.fullmatch(entry.name)
        if parts and (parts[4] or entry.is_dir()):
            number, who, when, name = parts.groups()
            owner = Owner(number, f"{who}_{number}", (_sender(who, number),))
            yield SiteFile(
                entry, owner, name or "", attempt=when, at=read_written_time(when), may_be_partial=True
            )


def _sender(who: str, number: str) -> Sender:
    """Return the sender. A site may put a user name or a student's number before the name."""
    found = re.fullmatch(r"(\S+) - (.+)", who) or re.fullmatch(r"(\S*[\d@]\S*|[a-z._]+) ([^a-z].*)", who)
    if found:
        return Sender((found[2], who), (found[1], number), has_internal_id=True)
    return Sender((who,), (number,), has_internal_id=True)
