"""Course sites. Each module has a NAME, and `site_files`, which says what each entry of a download is."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from arena.classroom.sites import blackboard, brightspace, canvas, clones, gradescope, moodle
from arena.classroom.sites.site_file import SiteFile


class CourseSite(Protocol):
    NAME: str

    def site_files(self, folder: Path, entries: Sequence[Path]) -> Iterator[SiteFile]:
        """Yield a SiteFile for each entry of the folder whose name has this site's pattern."""


# If two sites recognise equally many entries, the first wins. Canvas is last: its names are the least
# specific.
SITES: Sequence[CourseSite] = (gradescope, moodle, blackboard, brightspace, clones, canvas)
