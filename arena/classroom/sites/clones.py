"""A folder of git clones whose names share a start, as `lab-1-jdoe`. The rest is a login or a team."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.classroom.sites.site_file import Owner, SiteFile, shared_start
from arena.model.people import Sender

NAME = "git clones"


def site_files(folder: Path, entries: Sequence[Path]) -> Iterator[SiteFile]:
    clones = [entry for entry in entries if (entry / ".git").exists() or (entry / ".github").exists()]
    names = [clone.name for clone in clones]
    # A single clone can share its start only with the folder, as in `lab-1-submissions`.
    prefix = shared_start(names if len(names) > 1 else [*names, folder.name], "-")
    if not prefix:
        return
    # What all names share may hold the start of each team's name too.
    cuts = [cut.end() for cut in re.finditer("-", prefix)]
    for clone in clones:
        logins = tuple(clone.name[cut:] for cut in reversed(cuts))
        sender = Sender((*logins, clone.name), logins)
        yield SiteFile(clone, Owner(clone.name, clone.name, (sender,)), is_clone=True)
