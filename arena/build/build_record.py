"""The record that shows a build is complete. It is written last, once every file it lists is on the disk."""

import os
import stat
import unicodedata
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from arena.base.durable import sync, write_durably
from arena.process import folders


class BuildRecord(Struct):
    run: tuple[str, ...]
    recognised: str
    """A sentence that says what kind of project was recognised, and what runs."""
    output: str
    wants_network: bool
    sizes: list[tuple[bytes, int]]
    """Each file's relative path, and its size."""


def make_runnable(folder: Path) -> dict[str, os.stat_result]:
    """Set the execute bits, which archives lose and which Landlock does not let a build set.

    Return the status of each folder and plain file, by its path.
    """
    found = {}
    for path, status in folders.walk(folder):
        if stat.S_ISDIR(status.st_mode) or stat.S_ISREG(status.st_mode):
            os.chmod(path, 0o755)
            found[path] = status
    return found


def add_composed_names(folder: Path, *, but: tuple[str, ...] = ()) -> None:
    """Add a link under the composed Unicode name of each file, except for names that end in `but`.

    macOS stores "é" as two characters and opens the file by either form. Here each form needs its own name.
    """
    for place in list(make_runnable(folder))[1:]:
        parent, name = os.path.split(place)
        composed = os.path.join(parent, unicodedata.normalize("NFC", name))
        if not (name.lower().endswith(but) or os.path.lexists(composed)):
            # A few letters are longer when composed, so the name may not fit.
            with suppress(OSError):
                os.symlink(name, composed)


def seal(folder: Path, record: BuildRecord) -> BuildRecord:
    for place, status in make_runnable(folder).items():
        sync(place)
        if stat.S_ISREG(status.st_mode):
            record.sizes.append((os.fsencode(os.path.relpath(place, folder)), status.st_size))
    write_durably(_path(folder), msgspec.json.encode(record))
    return record


def unseal(folder: Path) -> None:
    _path(folder).unlink(missing_ok=True)


def read_record(folder: Path, *, verify: bool) -> BuildRecord | None:
    """Return the build's record, or None if the build is not complete.

    With `verify`, a build is also incomplete if one of its files is missing or shorter than it was.
    """
    try:
        record = msgspec.json.decode(_path(folder).read_bytes(), type=BuildRecord)
        if verify:
            for path, size in record.sizes:
                if os.lstat(folder / os.fsdecode(path)).st_size < size:
                    return None
    except (FileNotFoundError, NotADirectoryError, ValueError, msgspec.DecodeError):
        return None
    return record if folder.is_dir() else None


def _path(folder: Path) -> Path:
    return folder.with_suffix(".done")
