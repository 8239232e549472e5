"""Keeping the files in the folders above a home from affecting its builds.

Toolchains look for settings in every folder above the one they run in. Bubblewrap hides those folders. Under
Landlock, toolchains find the files and fail to read them. Without a sandbox, they would obey them.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.base.errors import SetupError
from arena.process import folders
from arena.process.languages import TOOLCHAINS


def fence(builds: Path) -> Path:
    """Put an empty package.json above every build, and return its path. Node looks no higher than that."""
    path = builds / "package.json"
    if not path.is_file() or not path.stat().st_size:
        builds.mkdir(parents=True, exist_ok=True)
        path.write_text("{}\n")
    return path


@contextmanager
def clear_place(folder: Path, languages: Iterable[str]) -> Iterator[Path]:
    """Yield the folder to build in.

    It is `folder`, or a temporary folder if these languages' tools would find settings above `folder`.
    """
    names = [name for language in languages for name in TOOLCHAINS[language].sought_above]
    settings = _settings_above(folder, names)
    if settings is None:
        yield folder
        return
    for place in map(Path, (tempfile.gettempdir(), "/var/tmp", "/tmp")):
        if place.is_dir() and not _settings_above(place / "x", names):
            with folders.temporary_folder(place) as outer:
                yield Path(outer, "bot")
            return
    raise SetupError(
        f"{settings} would become part of every build. Set TMPDIR to a folder with no such file above it."
    )


def _settings_above(folder: Path, names: list[str]) -> Path | None:
    for parent in folder.resolve().parents:
        for name in names:
            if (parent / name).exists():
                return parent / name
    return None
