"""Course sites. Each module has a NAME, and `pieces`, which says what each entry of a download is."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from arena.classroom.sites import blackboard, brightspace, canvas, github, gradescope, moodle
from arena.classroom.sites.piece import Piece


class CourseSite(Protocol):
    NAME: str

    def pieces(self, folder: Path, entries: Sequence[Path]) -> Iterator[Piece]:
        """A piece for each of the folder's entries that is named as this site names them."""


# Of two that know as many entries, the first wins. Canvas's names are the least particular.
SITES: Sequence[CourseSite] = (gradescope, moodle, blackboard, brightspace, github, canvas)
