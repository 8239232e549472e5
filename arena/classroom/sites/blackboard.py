"""Blackboard: loose files, as `Lab 1_jdoe_attempt_2027-03-04-21-15-09_main.py`, and a receipt per attempt."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from arena.base.timestamps import real_time
from arena.bots.files import is_file_within
from arena.bots.project import Project
from arena.classroom.sites.site_file import Owner, SiteFile, matching_names, shared_start
from arena.model.people import Sender

NAME = "Blackboard"

# The word "attempt" and a receipt's labels may be translated, so nothing here depends on them.
_ENTRY = re.compile(r"(.+?_.+?)_[^\W\d_]+_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
_SIGNATURE = re.compile(r"[^:]*:\s*(.*) \(([^()]+)\)")


def site_files(folder: Path, entries: Sequence[Path]) -> Iterator[SiteFile]:
    found = matching_names(_ENTRY, entries)
    unnamed = [entry for entry, parts in found.items() if parts[3] is None]
    receipts = Project({entry.name: entry for entry in unnamed if is_file_within(folder, entry)})
    signed, originals = {}, {}
    for name, receipt in receipts.files.items():
        head = found[receipt][1]
        lines = [line.strip() for line in receipts.text(name).strip().split("\n")]
        signature = _SIGNATURE.fullmatch(lines[0][:500])
        if signature and head.endswith(f"_{signature[2]}"):
            student, user = signature.groups()
            signed[head] = Owner(key=user, bot=user, senders=(Sender((student,), (user,)),))
        # In a receipt, the file's original name is on the line above the entry's name.
        for original, mangled in pairwise(line.partition(":")[2].strip() for line in lines):
            originals[mangled] = re.split(r"[/\\]", original)[-1]
    title = _title({parts[1] for parts in found.values()}, signed)
    for entry, parts in found.items():
        head, time, name = parts.groups()
        if name is None:
            yield SiteFile(entry)
            continue
        original = originals.get(entry.name, "")
        is_usable = original.strip(".") and original.isprintable() and len(original.encode()) < 256
        owner = signed.get(head) or _unsigned(head, title)
        yield SiteFile(entry, owner, original if is_usable else name, attempt=time, at=_time(time))


def _title(heads: set[str], signed: dict[str, Owner]) -> str:
    """Return the assignment's title, with the underscore that follows it."""
    for head, owner in signed.items():
        return head.removesuffix(owner.key)
    if len(heads) > 1:
        return shared_start(heads, "_")
    return min(heads, default="").partition("_")[0] + "_"


def _unsigned(head: str, title: str) -> Owner:
    """Return the owner of a file that has no receipt.

    A title and a user name may both hold underscores, so longer user names are also offered as ids.
    """
    user = head.removeprefix(title)
    longer = [head[cut.end() :] for cut in re.finditer("_", head) if cut.end() < len(head) - len(user)]
    return Owner(head, user, (Sender((user,), (user, *longer)),))


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return real_time(datetime.strptime(text, "%Y-%m-%d-%H-%M-%S"))
    return None
