"""The record that a build is whole. It is written last, once all that it lists is on the disk."""

import os
import unicodedata
from pathlib import Path

import msgspec
from msgspec import Struct

from arena.durable import sync, write_durably


class BuildRecord(Struct):
    run: tuple[str, ...]
    recognised: str
    """What the files were taken for, and what runs."""
    output: str
    wants_network: bool
    sizes: list[tuple[bytes, int]]
    """Each file's relative path, and its size."""


def make_runnable(folder: Path) -> list[str]:
    """Set the run bits that archives lose and that Landlock denies a build. Return the folders and files."""
    # os.walk recurses, and a build can make a tree deeper than Python's stack.
    found = [str(folder)]
    for place in found:
        os.chmod(place, 0o755)
        if os.path.isdir(place):
            with os.scandir(place) as entries:
                found += [
                    entry.path
                    for entry in entries
                    if entry.is_dir(follow_symlinks=False) or entry.is_file(follow_symlinks=False)
                ]
    return found


def add_composed_names(folder: Path, *, but: tuple[str, ...] = ()) -> None:
    """macOS stores "é" as two characters and opens it by either form. Here each form needs a name."""
    for place in make_runnable(folder)[1:]:
        parent, name = os.path.split(place)
        composed = os.path.join(parent, unicodedata.normalize("NFC", name))
        if not (name.lower().endswith(but) or os.path.lexists(composed)):
            os.symlink(name, composed)


def seal(folder: Path, record: BuildRecord) -> BuildRecord:
    for place in make_runnable(folder):
        sync(place)
        if os.path.isfile(place):
            record.sizes.append((os.fsencode(os.path.relpath(place, folder)), os.path.getsize(place)))
    write_durably(_path(folder), msgspec.json.encode(record))
    return record


def unseal(folder: Path) -> None:
    _path(folder).unlink(missing_ok=True)


def read_record(folder: Path, *, verify: bool) -> BuildRecord | None:
    """None unless the build is whole. With `verify`, that takes each of its files to be as long as it was."""
    try:
        record = msgspec.json.decode(_path(folder).read_bytes(), type=BuildRecord)
        if verify and any(os.path.getsize(folder / os.fsdecode(path)) < size for path, size in record.sizes):
            return None
    except (FileNotFoundError, NotADirectoryError, ValueError, msgspec.DecodeError):
        return None
    return record if folder.is_dir() else None


def _path(folder: Path) -> Path:
    return folder.with_suffix(".done")
