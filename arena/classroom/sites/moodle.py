"""Moodle: `Jane Doe_70412_assignsubmission_file`, as a folder or in front of each file's name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.classroom.sites.site_file import Owner, SiteFile, matching_names
from arena.model.people import Sender

NAME = "Moodle"

_HIDDEN = "Participant"
_ENTRY = re.compile(r"(.*?)_(\d+)_assignsubmission_([a-z]+)(?:_(.*))?")


def site_files(folder: Path, entries: Sequence[Path]) -> Iterator[SiteFile]:
    found = matching_names(_ENTRY, entries)
    everyone = {parts.group(1, 2) for parts in found.values()}
    # With anonymous submissions, one word in the site's language stands for everyone's name.
    is_blind = len(everyone) > 2 and len({who for who, _ in everyone}) == 1
    openings = Counter(opening for who, _ in everyone for opening, _ in _splits(who))
    for entry, parts in found.items():
        who, number, plugin, name = parts.groups()
        if plugin != "file" or not (name or entry.is_dir()):
            yield SiteFile(entry, is_answer=plugin == "onlinetext")
            continue
        # Older sites give each member of a group a copy, under "Group-Jane Doe".
        members = [
            rest for opening, rest in _splits(who) if openings[opening] > 1 or re.search(r"\d", opening)
        ]
        names = () if who == _HIDDEN or is_blind else (who, *members)
        sender = Sender(names, (number,), has_internal_id=True, may_be_group=True)
        # Groups and participants are numbered separately, so two owners could have the same number.
        yield SiteFile(entry, Owner(f"{who}_{number}", f"{who}_{number}", (sender,)), name or "")


def _splits(who: str) -> list[tuple[str, str]]:
    return [(who[: cut.start()], who[cut.end() :]) for cut in re.finditer("-", who)]
